"""Holds YNNPACK to AVX2. XLA hands it products and reductions, and it heeds neither XLA's limit nor any setting."""
import ctypes
import pathlib
import subprocess

import jaxlib

UP_TO_FMA3 = 0x7f  # the bits of its flags below those of AVX-512


def hold_to_avx2():
    """Clears the wider instruction sets from the word in which it keeps what the CPU has. This must precede any use of XLA."""
    path = pathlib.Path(jaxlib.__file__).with_name("libjax_common.so").resolve()
    listing = subprocess.run(["nm", "--no-sort", path], capture_output=True, check=True).stdout
    with open("/proc/self/maps") as maps:
        base = next(int(line.split("-")[0], 16) for line in maps if line.rstrip().endswith(str(path)))

    def address(symbol):
        if (at := listing.find(b" " + symbol + b"\n")) < 0:
            raise RuntimeError("this jaxlib cannot be held to AVX2: use the version in scientific.yml")
        return base + int(listing[listing.rfind(b"\n", 0, at) + 1:at].split()[0], 16)
    ctypes.CFUNCTYPE(ctypes.c_uint64)(address(b"_ZN3ynn24get_supported_arch_flagsEv"))()
    ctypes.c_uint64.from_address(address(b"_ZZN3ynn24get_supported_arch_flagsEvE5flags")).value &= UP_TO_FMA3
