"""The k-d trees. All but treequery's are built within the time."""
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree

import native

nanoflann = native.compiled("trees.cc", "-O3")


def allknn(x):
    x, k = np.ascontiguousarray(x), min(10, len(x))
    index, distances = np.empty((len(x), k), np.uint32), np.empty((len(x), k), x.dtype)

    def with_nanoflann():
        native.call(nanoflann, "allknn", x, len(x), x.shape[1], k, index, distances)
        return distances
    return {
        "nanoflann": with_nanoflann,
        "pykdtree": lambda: KDTree(x).query(x, k)[0],
        "cKDTree": lambda: cKDTree(x, balanced_tree=False).query(x, k, workers=-1)[0],
    }


def allwithin(x, radius):
    """cKDTree sits this out: it makes a Python list for each point, and takes many times as long."""
    x, counts = np.ascontiguousarray(x), np.empty(len(x), x.dtype)

    def with_nanoflann():
        native.call(nanoflann, "allwithin", x, len(x), x.shape[1], float(radius[0, 0]), counts)
        return counts
    return {"nanoflann": with_nanoflann}


def treequery(x, y):
    tree = cKDTree(y)
    return {"cKDTree": lambda: tree.query(x, 10)[0]}


def describe():
    return ["nanoflann and pykdtree (scalar code)"]


OPERATIONS = {"allknn": allknn, "allwithin": allwithin, "treequery": treequery}
