"""FAISS, which needs an environment of its own. It searches only float32."""
import faiss
import numpy as np


def smallest(k):
    def peers(x, y):
        return {"FAISS": lambda: faiss.knn(x, y, min(k, len(y)))[1]} if x.dtype == np.float32 else {}
    return peers


def largest(x, y):
    if x.dtype != np.float32:
        return {}
    units = y / np.linalg.norm(y, axis=1, keepdims=True)
    return {"FAISS": lambda: faiss.knn(x, units, min(10, len(y)), faiss.METRIC_INNER_PRODUCT)[1]}


OPERATIONS = {"nearest": smallest(1), "topk": smallest(10), "top1000": smallest(1000), "largest": largest}


def describe():
    return [f"FAISS {faiss.__version__} ({faiss.get_compile_options().strip()})"]
