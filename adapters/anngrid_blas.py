"""The kernel of OpenBLAS. On a processor that it does not know, it takes a far slower one."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path

# numpy's own copy, which no peer computes with, has yet another name for it.
GETTERS = ("openblas_get_corename", "scipy_openblas_get_corename")


def choose_widest_kernel() -> None:
    """Call it before OpenBLAS is loaded. A choice in the environment stands."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    for flag, kernel in ("avx512vl", "SkylakeX"), ("avx2", "Haswell"):
        if flag in flags:
            os.environ.setdefault("OPENBLAS_CORETYPE", kernel)


def with_blas(version: str) -> str:
    """Adds to a library's version the kernel of each OpenBLAS that is loaded."""
    mappings = Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines()
    paths = (Path(mapping.split(maxsplit=5)[-1]) for mapping in mappings)
    kernels = set()
    for path in {path for path in paths if "openblas" in path.name and path.is_file()}:
        for name in GETTERS:
            if getter := getattr(ctypes.CDLL(str(path)), name, None):
                getter.restype = ctypes.c_char_p
                kernels.add(f" on OpenBLAS {getter().decode()}")
    return version + "".join(sorted(kernels))
