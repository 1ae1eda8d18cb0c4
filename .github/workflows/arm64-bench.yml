name: Benchmarks on Arm

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bench:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: stable
          cache-dependency-path: "**/go.sum"
      - name: Time against the Go peers
        shell: bash
        working-directory: bench
        run: |
          lscpu
          go run . | tee results.txt
      - uses: actions/upload-artifact@v7
        with:
          name: arm64-results
          path: bench/results.txt
