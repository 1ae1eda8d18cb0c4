# What scientific.py needs. docs/performance.md says how to use this file.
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
  - pykdtree
  - jax=0.10.2
  - jaxlib=0.10.2=*cpu*
