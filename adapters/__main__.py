"""Runs the shipped adapter that the argument names, or says why it cannot."""

import importlib
import json
import os
import sys


def main() -> None:
    # Before any import, as a library may print while it loads.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        helper = importlib.import_module("anngrid_adapter")
        adapter = importlib.import_module(f"{sys.argv[1]}_index")
    except ImportError as error:
        reason = (
            f"{error} in {sys.executable}; run scripts/peers, "
            'or set "python" to an interpreter that has the library'
        )
        request = json.loads(sys.stdin.readline())
        reply = {"id": request["id"], "status": "unsupported", "reason": reason}
        print(json.dumps(reply), file=replies, flush=True)
    else:
        helper.serve(adapter.Adapter, replies)


main()
