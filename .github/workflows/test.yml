name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: Lint, vet and emulation
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26"
          cache-dependency-path: "**/go.sum"
      - run: .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        go: [oldstable, stable]
        include:
          - { os: ubuntu-latest, go: "1.25" } # the least that go.mod allows
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: ${{ matrix.go }}
      - run: go test ./...
      - run: go run ./examples/digits

  beam:
    name: The Beam example
    strategy:
      fail-fast: false
      matrix:
        go: [oldstable, stable]
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: examples/beam
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: ${{ matrix.go }}
          cache-dependency-path: examples/beam/go.sum
      - run: go mod tidy -diff
      - run: go vet ./...
      - run: go test ./...
