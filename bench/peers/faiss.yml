# What with_faiss.py needs. conda-forge's later builds of FAISS are compiled without SIMD.
name: simdkern-faiss
channels: [conda-forge]
dependencies:
  - python=3.11
  - faiss=1.7.4=*cpu*
  - libfaiss-avx2=1.7.4=*cpu*
  - libopenblas=*=*openmp*
  - numpy<2
  - threadpoolctl
