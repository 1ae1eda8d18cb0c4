"""The peers for a search among embeddings. They may keep whatever they can work out from y beforehand."""
import numpy as np

from scientific import topk


def lookup(x, y):
    peers, k = topk(x, y), min(10, len(y))
    if 1 < len(x) <= 100:
        halves = np.einsum("ij,ij->i", y, y) / 2

        def by_product():
            scores = halves - (y @ x.T).T
            best = np.argpartition(scores, k - 1)[:, :k]
            return np.take_along_axis(best, np.take_along_axis(scores, best, 1).argsort(), 1)
        peers["NumPy"] = by_product
    return peers


OPERATIONS = {"lookup": lookup, "lookupindex": lookup}
