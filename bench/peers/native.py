"""The peers in C++, which g++ compiles for this CPU, with any further flags from CXXFLAGS."""
import ctypes
import os
import pathlib
import subprocess
import tempfile

import numpy as np


def compiled(name, *flags):
    """Returns the library that a source file beside this one makes."""
    flags = [*flags, "-march=native", "-fopenmp", "-fPIC", *os.environ.get("CXXFLAGS", "").split()]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["g++", *flags, "-c", pathlib.Path(__file__).with_name(name), "-o", f"{folder}/native.o"], check=True)
        # Linking with -ffast-math would make the whole process flush subnormal numbers to zero.
        subprocess.run(["g++", "-shared", "-fopenmp", f"{folder}/native.o", "-o", f"{folder}/native.so", "-lmvec"], check=True)
        return ctypes.CDLL(f"{folder}/native.so")


loops = compiled("native.cc", "-O3", "-ffast-math")


def call(library, name, *arguments):
    """Calls the function for the first argument's precision."""
    def converted(a):
        if isinstance(a, np.ndarray):
            return a.ctypes.data_as(ctypes.c_void_p)
        return ctypes.c_long(a) if isinstance(a, int) else ctypes.c_double(a)
    getattr(library, f"{name}_{arguments[0].dtype}")(*map(converted, arguments))


def rbfmul(x, y, v, g):
    x, v, out = np.ascontiguousarray(x), np.ascontiguousarray(v), np.empty(len(x), x.dtype)

    def run():
        call(loops, "rbfmul", x, np.ascontiguousarray(y.T), v, out, len(x), len(y), x.shape[1], g)
        return out
    return run


def describe():
    loops.instruction_set.restype = ctypes.c_char_p
    return loops.instruction_set().decode()
