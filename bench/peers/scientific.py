"""The peers in Python's scientific libraries.

A function below takes an operation's inputs, and returns each peer's fastest known way to compute it.
"""
import os
import re

import jax
import jax.numpy as jnp
import numpy as np
import scipy
import sklearn
import torch
from numpy.lib.introspect import opt_func_info
from scipy import linalg, special
from scipy.spatial.distance import cdist
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import pairwise
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import KernelCenterer

import native
import ynnpack

if "--xla_cpu_max_isa=AVX2" in os.environ.get("XLA_FLAGS", ""):
    ynnpack.hold_to_avx2()
jax.config.update("jax_enable_x64", True)
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
torch.set_grad_enabled(False)
tensor = torch.from_numpy


def xla(function, *arrays):
    compiled, resident = jax.jit(function), [jnp.array(a) for a in arrays]
    return lambda: compiled(*resident).block_until_ready()


def xla_sqdist(x, y):
    return jnp.maximum(jnp.sum(x * x, 1, keepdims=True) - 2 * (x @ y.T) + jnp.sum(y * y, 1), 0)


def buffer(x, y):
    return np.empty((len(x), len(y)), x.dtype)


def augmented(x, y, scale):
    """Returns a and b, two columns wider, whose product a·bᵀ is scale·‖x−y‖²."""
    def norms(m):
        return np.einsum("ij,ij->i", m, m)
    a = np.column_stack([x * (-2 * scale), norms(x) * scale, np.full(len(x), scale, x.dtype)])
    return a, np.column_stack([y, np.ones(len(y), y.dtype), norms(y)])


def expert(x, y, scale, finish):
    """One OpenBLAS product into a ready buffer, which PyTorch then finishes in place."""
    out = buffer(x, y)
    shared = tensor(out)

    def run():
        a, b = augmented(x, y, scale)
        np.matmul(a, b.T, out=out)
        return finish(shared)
    return run


def expert_product(x, y, finish):
    out, tx, ty = tensor(buffer(x, y)), tensor(x), tensor(y)
    return lambda: finish(torch.mm(tx / x.shape[1], ty.T, out=out).add_(1))


def gemm(a, b):
    out = buffer(a, b.T)
    return {"OpenBLAS": lambda: np.matmul(a, b, out=out), "XLA": xla(jnp.matmul, a, b)}


def sqdist(x, y):
    peers = {"scikit-learn": lambda: pairwise.euclidean_distances(x, y, squared=True),
             "BLAS+PyTorch": expert(x, y, 1, lambda d: d.clamp_min_(0)), "XLA": xla(xla_sqdist, x, y)}
    if x.dtype == np.float64 and x.shape[1] <= 16:
        out = buffer(x, y)
        peers["SciPy"] = lambda: cdist(x, y, "sqeuclidean", out=out)
    return peers


def rbf(x, y):
    g = 1 / x.shape[1]
    return {"scikit-learn": lambda: pairwise.rbf_kernel(x, y, gamma=g), "BLAS+PyTorch": expert(x, y, -g, torch.exp_),
            "XLA": xla(lambda x, y: jnp.exp(-g * xla_sqdist(x, y)), x, y)}


def laplacian(x, y):
    g = 1 / x.shape[1]
    return {"scikit-learn": lambda: np.exp(-g * pairwise.euclidean_distances(x, y)),
            "BLAS+PyTorch": expert(x, y, g * g, lambda d: d.clamp_min_(0).sqrt_().neg_().exp_()),
            "XLA": xla(lambda x, y: jnp.exp(-g * jnp.sqrt(xla_sqdist(x, y))), x, y)}


def polynomial(x, y):
    g = 1 / x.shape[1]
    return {"scikit-learn": lambda: pairwise.polynomial_kernel(x, y, degree=3, gamma=g, coef0=1),
            "BLAS+PyTorch": expert_product(x, y, lambda s: s.pow_(3)),
            "XLA": xla(lambda x, y: (g * (x @ y.T) + 1) ** 3, x, y)}


def sigmoid(x, y):
    g = 1 / x.shape[1]
    return {"scikit-learn": lambda: pairwise.sigmoid_kernel(x, y, gamma=g, coef0=1),
            "BLAS+PyTorch": expert_product(x, y, torch.tanh_),
            "XLA": xla(lambda x, y: jnp.tanh(g * (x @ y.T) + 1), x, y)}


def softmax(m):
    scores, out = tensor(m), tensor(np.empty_like(m))
    return {"SciPy": lambda: special.softmax(m, axis=1), "PyTorch": lambda: torch.softmax(scores, 1, out=out),
            "XLA": xla(jax.nn.softmax, m)}


def logsumexp(m):
    scores = tensor(m)
    return {"PyTorch": lambda: scores.logsumexp(1), "XLA": xla(lambda m: jax.nn.logsumexp(m, 1), m)}


def minmask(m):
    out = np.empty_like(m)
    scores, mask = tensor(m), tensor(np.empty_like(m))
    return {"NumPy": lambda: np.equal(m, m.min(1, keepdims=True), out=out, casting="unsafe"),
            "PyTorch": lambda: torch.eq(scores, scores.amin(1, keepdim=True), out=mask),
            "XLA": xla(lambda m: (m == m.min(1, keepdims=True)).astype(m.dtype), m)}


def center(m):
    peers = {"XLA": xla(lambda m: m - m.mean(1, keepdims=True) - m.mean(0) + m.mean(), m)}
    if m.shape[0] == m.shape[1]:
        peers["scikit-learn"] = lambda: KernelCenterer().fit(m).transform(m, copy=False)
    return peers


def nearest(x, y):
    peers = {"scikit-learn": lambda: pairwise.pairwise_distances_argmin(x, y, metric="sqeuclidean")}
    if len(x) * len(y) <= 2e8:  # XLA stores the matrix
        peers["XLA"] = xla(lambda x, y: xla_sqdist(x, y).argmin(1), x, y)
    return peers


def topk(x, y):
    k = min(10, len(y))
    index = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(y)
    peers = {"scikit-learn": lambda: index.kneighbors(x, return_distance=False)}
    if len(x) == 1:
        halves = np.einsum("ij,ij->i", y, y) / 2
        peers["NumPy"] = lambda: least(halves - y @ x[0], k)
    return peers


def largest(x, y):
    if len(x) > 1:
        return {}
    units = y / np.linalg.norm(y, axis=1, keepdims=True)
    return {"NumPy": lambda: least(units @ -x[0], min(10, len(y)))}


def least(scores, k):
    best = np.argpartition(scores, k - 1)[:k]
    return best[np.argsort(scores[best])]


def rbfmul(x, y, v):
    g, v, block = 1 / x.shape[1], v[0], tensor(np.empty((128, len(y)), x.dtype))

    def in_blocks():
        a, b = map(tensor, augmented(x, y, -g))
        return torch.cat([torch.mm(rows, b.T, out=block[:len(rows)]).exp_().mv(tensor(v)) for rows in a.split(128)])

    def xla_in_blocks(x, y, v):  # taken whole, 20,000 by 20,000 in float64 comes out wrong
        return jax.lax.map(lambda row: jnp.exp(-g * xla_sqdist(row[None], y)[0]) @ v, x, batch_size=250)
    return {"PyTorch": in_blocks, "XLA": xla(xla_in_blocks, x, y, v), "C++": native.rbfmul(x, y, v, g)}


def attention(x, y, v):
    heads = [tensor(m)[None, None] for m in (x, y, v.reshape(y.shape))]  # four axes select the fused kernel
    return {"PyTorch": lambda: torch.nn.functional.scaled_dot_product_attention(*heads)}


def nystrom(x, landmarks):
    return {"scikit-learn": lambda: Nystroem(gamma=1 / x.shape[1], n_components=len(landmarks)).fit(landmarks).transform(x)}


def lapack(solve):
    """Gives SciPy the column-major arrays that it would otherwise copy."""
    def peers(*inputs):
        a, b = map(np.asfortranarray, inputs)
        return {"SciPy": lambda: solve(a, b)}
    return peers


OPERATIONS = {f.__name__: f for f in (gemm, sqdist, rbf, laplacian, polynomial, sigmoid, softmax, logsumexp, minmask,
                                      center, nearest, topk, largest, rbfmul, attention, nystrom)} | {
    "mul": lapack(lambda a, b: b @ b),
    "cholesky": lapack(lambda a, b: linalg.cholesky(a, check_finite=False)),
    "lu": lapack(lambda a, b: linalg.lu_factor(b, check_finite=False)[0]),
    "qr": lapack(lambda a, b: linalg.qr(b, mode="raw", check_finite=False)[1]),
    "solve": lapack(lambda a, b: linalg.lu_solve(linalg.lu_factor(b, check_finite=False), a, check_finite=False)),
    "inverse": lapack(lambda a, b: linalg.inv(b, check_finite=False)),
    "eigensym": lapack(lambda a, b: linalg.eigh(a, driver="evd", check_finite=False)[0]),
    "svd": lapack(lambda a, b: linalg.svdvals(b, check_finite=False)),
}


def describe():
    """Names each library, with the instruction set that it says it runs."""
    compiled = jax.jit(jnp.exp).lower(jnp.ones(1024)).compile().runtime_executable().serialize()
    features = re.findall(rb"\+(avx512f|avx2|sve|neon)\b", compiled) or [b"baseline"]
    return [f"NumPy {np.__version__} ({opt_func_info('^exp$', 'float32')['exp']['ff']['current']})",
            f"SciPy {scipy.__version__}", f"scikit-learn {sklearn.__version__}",
            f"PyTorch {torch.__version__} ({torch.backends.cpu.get_cpu_capability()})",
            f"JAX {jax.__version__} ({max(features).decode()})", native.describe()]
