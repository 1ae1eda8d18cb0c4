"""Times the peers of the modules that the command line names. The Go command starts this and drives it.

A module's OPERATIONS map a name to a function, which takes the inputs and returns each peer's way to
compute the result. Its describe(), if it has one, lists its libraries.

Each request is a line of JSON on standard input, followed by the bytes of its
Inputs, and gets a line of JSON in reply.
"""
import importlib
import json
import sys
import time

import numpy as np
import threadpoolctl


def comparable(op, inputs, result):
    """Turns a peer's result into what the Go side reports. This is not timed."""
    result = np.asarray(result)
    if op == "nystrom":  # features are defined up to a rotation
        result = result[-64:] @ result[-64:].T
    elif op == "lu":
        result = np.triu(result)
    count = min(result.size, 4099)
    places = np.arange(count) * (result.size - 1) // max(count - 1, 1)
    picked = result.ravel()[places]
    if picked.dtype.kind in "iu":  # neighbours are compared by their values
        x, y = inputs[0][places // (result.size // len(inputs[0]))], inputs[-1][picked]
        picked = np.square(x - y).sum(1)
        if op == "largest":
            picked = (x * y).sum(1) / np.linalg.norm(x, axis=1) / np.linalg.norm(y, axis=1)
    return picked.tolist()


def best(run, budget):
    shortest, deadline = float("inf"), time.perf_counter() + budget
    while True:
        start = time.perf_counter()
        run()
        end = time.perf_counter()
        shortest = min(shortest, end - start)
        if end >= deadline:
            return shortest


def park():
    """Waits, for a second at most, until no thread of this process is spinning."""
    for _ in range(200):
        used = time.process_time()
        time.sleep(0.005)
        if time.process_time() - used < 0.0005:
            return


def receive(dtype, Rows, Cols, Stride, Bytes):
    flat = np.empty(Rows * Stride, dtype)
    sys.stdin.buffer.readinto(flat.view(np.uint8)[:Bytes])
    return flat.reshape(Rows, Stride)[:, :Cols]


def describe(modules):
    blas = [f"{lib['prefix'].removeprefix('lib')} {lib['version']} ({lib.get('architecture')} kernels)"
            for lib in threadpoolctl.threadpool_info() if lib["user_api"] == "blas"]
    return ", ".join([library for m in modules if hasattr(m, "describe") for library in m.describe()] + blas)


def serve(modules):
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        match request["Do"]:
            case "describe":
                reply = {"Libraries": describe(modules), "Operations": [op for m in modules for op in m.OPERATIONS]}
            case "load":
                op, dtype = request["Op"], {"f64": np.float64, "f32": np.float32}[request["Precision"]]
                inputs = [receive(dtype, **array) for array in request["Inputs"]]
                peers = {name: run for m in modules if op in m.OPERATIONS for name, run in m.OPERATIONS[op](*inputs).items()}
                reply = {"Peers": list(peers)}
            case "once":
                reply = {"Result": comparable(op, inputs, peers[request["Peer"]]())}
            case "best":
                reply = {"Seconds": best(peers[request["Peer"]], request["Budget"])}
        park()
        print(json.dumps(reply), flush=True)


serve([importlib.import_module(name) for name in sys.argv[1:]])
