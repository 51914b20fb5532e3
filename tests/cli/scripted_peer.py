"""An exact external index on the standard library alone, which misbehaves as its parameters say.

It logs each request to requests.jsonl in its folder.
"""

import heapq
import json
import math
import mmap
import os
import struct
import subprocess
import sys
import time

NAP_S = 0.4


def rows_of(array):
    assert array["dtype"] == "float32"
    with open(array["path"], "rb") as file:
        return list(struct.iter_unpack(f"{array['shape'][1]}f", file.read()))


def log(entry):
    with open("requests.jsonl", "a") as file:
        print(json.dumps(entry), file=file)


def pair():
    """Which of a gate's pairs of samples this process belongs to."""
    with open("requests.jsonl") as file:
        return (file.read().count('"hello"') - 1) // 2


def leave_a_child():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    log({"pids": [os.getpid(), child.pid]})


def misbehave(fault, request):
    """Returns the reply, if the fault is one."""
    if fault in ("crash", "exit", "hang"):
        leave_a_child()
        os.write(2, b"early\n" * 1000 + b"my \x1b[31mlast\0\xff\nwords\n")
    if fault == "crash":
        os.kill(os.getpid(), 9)
    if fault == "exit":
        os._exit(3)
    if fault == "hang":
        print("hanging", file=open("hanging", "w"), flush=True)
        time.sleep(600)
    if fault == "garbage":
        os.write(1, b"progress: 50%\x07\n")
    if fault == "twice":
        print(json.dumps({"id": request["id"], "status": "ok"}))
    while fault in ("flood", "babble"):
        os.write(1 if fault == "flood" else 2, b"blah " * 10000)
    if fault in ("error", "unsupported"):
        return {"status": fault, "reason": "not\ntoday"}
    return None


class Peer:
    def hello(self, request):
        variables = {name: value for name, value in os.environ.items() if "THREADS" in name}
        log({"variables": variables, "descriptors": len(os.listdir("/proc/self/fd"))})
        protocol = 2 if "future" in sys.argv else 1
        modes = {"modes": ["extract"]} if "extracts" in sys.argv else {}
        timing = {"times_calls": True} if "times" in sys.argv else {}
        return {"protocol": protocol, "name": "scripted", "version": "1.2", **modes, **timing}

    def load(self, request):
        self.built_with = request["params"]
        self.base = rows_of(request["arrays"]["base"])
        if self.built_with.get("scribble"):
            with open(request["arrays"]["base"]["path"], "r+b") as file:
                file.write(bytes(4 * len(self.base) * len(self.base[0])))

    def build(self, request):
        return misbehave(self.built_with.get("fault"), request)

    def prepare(self, request):
        self.params, self.k, self.searches = request["params"], request["k"], 0
        self.lost = self.params.get("lose", 0) + self.params.get("wobble", 0) * (pair() % 3)
        self.ids = request["arrays"]["ids"]["path"]
        self.answers = [
            heapq.nsmallest(self.k, range(len(self.base)), lambda i: math.dist(self.base[i], query))
            for query in rows_of(request["arrays"]["queries"])
        ]

    def search(self, request):
        fault = self.params.get("fault")
        self.searches += request["count"]
        if fault == "stall" and self.searches // request["count"] % 2:
            time.sleep(NAP_S / 4)
        if fault == "truncate":
            return os.truncate(self.ids, 0)
        if fault == "once" and self.searches > request["count"]:
            return None
        with open(self.ids, "r+b") as file, mmap.mmap(file.fileno(), 0) as ids:
            for row in range(request["first"], request["first"] + request["count"]):
                found = self.answers[row][::-1]
                found[0] = self.params.get("id", found[0]) + self.params.get("add", 0)
                found[0] = -1 if row < self.lost else found[0]
                struct.pack_into(f"{self.k}q", ids, 8 * self.k * row, *found)
        if "batch" in request and "ms" in self.params:
            calls = math.ceil(request["count"] / request["batch"]) + self.params.get("spare", 0)
            return {"latencies_ms": [self.params["ms"] * call for call in range(1, calls + 1)]}
        return misbehave(fault, request)

    def describe(self, request):
        if self.built_with.get("tell"):
            return {"size_bytes": 3 << 20, "distance_evals": self.searches * len(self.base)}
        return None


peer = Peer()
for line in sys.stdin:
    request = json.loads(line)
    log(request)
    if request["operation"] in sys.argv:
        time.sleep(NAP_S)
    reply = getattr(peer, request["operation"])(request) or {}
    print(json.dumps({"id": request["id"], "status": "ok", **reply}), flush=True)
