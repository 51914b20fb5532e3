"""Runs the shipped adapter that the arguments name, with its suite, or says why it cannot."""

import importlib
import json
import os
import sys

from anngrid_blas import choose_widest_kernel


def main(name: str, suite: str) -> None:
    # Before any import, as a library may print while it loads.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    choose_widest_kernel()
    try:
        helper = importlib.import_module("anngrid_adapter")
        adapter = importlib.import_module(f"{name}_index" if suite == "ann" else f"{name}_{suite}")
    except ImportError as error:
        install = "install PyTorch and NumPy for it" if name == "torch" else "run scripts/peers"
        reason = (
            f"{error} in {sys.executable}; {install}, "
            'or set "python" to an interpreter that has the library'
        )
        request = json.loads(sys.stdin.readline())
        reply = {"id": request["id"], "status": "unsupported", "reason": reason}
        print(json.dumps(reply), file=replies, flush=True)
    else:
        helper.serve(adapter.Adapter, replies)


main(*sys.argv[1:])
