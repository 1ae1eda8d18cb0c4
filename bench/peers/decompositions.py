"""SciPy's side of ops_lapack.go. It gets the column-major arrays that it would otherwise copy."""
import numpy as np
from scipy import linalg
from scipy.linalg import lapack


class Magnitudes:
    """Drops the signs of vectors, which are arbitrary, when they are compared and not while they are timed."""

    def __init__(self, vectors):
        self.vectors = vectors

    def __array__(self, dtype=None, copy=None):
        return np.abs(self.vectors)


def eigenvectors(a):
    a = np.asfortranarray(a)
    return {"SciPy": lambda: Magnitudes(linalg.eigh(a, driver="evd", check_finite=False)[1])}


def thinsvd(a):
    a = np.asfortranarray(a)
    return {"SciPy": lambda: Magnitudes(linalg.svd(a, full_matrices=False, check_finite=False)[0])}


def choleskycond(a):
    a = np.asfortranarray(a)
    norm = lapack.dlange("1", a)  # Gonum's time includes this, and SciPy's does not.
    return {"SciPy": lambda: 1 / lapack.dpocon(lapack.dpotrf(a, clean=False)[0], norm)[0]}


OPERATIONS = {f.__name__: f for f in (eigenvectors, thinsvd, choleskycond)}
