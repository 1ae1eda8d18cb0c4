# The peers that "go run . -peers" times. docs/performance.md says how to use this file.
name: simdkern-peers
channels: [conda-forge]
dependencies:
  - python=3.12
  - libblas=*=*openblas
  - numpy
  - scipy
  - scikit-learn
  - threadpoolctl
  - pytorch-cpu
  - faiss-cpu
  - jax
  - jaxlib=*=*cpu*
