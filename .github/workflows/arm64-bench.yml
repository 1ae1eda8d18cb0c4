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
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache-dependency-path: "**/go.sum"
      - name: Time against the Go peers
        shell: bash
        working-directory: bench
        run: |
          lscpu
          go run . | tee results.txt
      - uses: actions/upload-artifact@v4
        with:
          name: arm64-results
          path: bench/results.txt
