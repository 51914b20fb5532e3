"""An external index for 2,000 points that rise along a line, with a recall of level / 100 at k = 1.

It does worse by `handicap` past its first `familiar` distinct queries, and by `whole_handicap` if
it holds every point. It refuses levels outside `least` and `most`, and logs queries to asked.jsonl.
If `reversed`, its recall is that of 142 - level. While a file named "stall" holds the number of
lines in the log, it creates "stalled" and does not answer.
"""

import bisect
import heapq
import json
import pathlib
import signal
import struct
import sys

DEFAULTS = {"familiar": 0, "handicap": 0, "whole_handicap": 0, "least": 0, "most": 1000,
            "reversed": 0}


def values_of(array):
    with open(array["path"], "rb") as file:
        return [round(value) for value, in struct.iter_unpack("f", file.read())]


def answer(query, k):
    place = bisect.bisect(base, query)
    around = range(max(0, place - k), min(len(base), place + k))
    ids = heapq.nsmallest(k, around, lambda i: abs(base[i] - query))
    strange = seen.setdefault(query, len(seen)) >= build["familiar"]
    loss = strange * build["handicap"] + (len(base) == 2000) * build["whole_handicap"]
    effort = 142 - level if build["reversed"] else level
    return ids if query * 37 % 100 < effort - loss else [*ids[:-1], -1]


def stall_if_told():
    stall, asked = pathlib.Path("stall"), pathlib.Path("asked.jsonl")
    if stall.exists() and int(stall.read_text()) == len(asked.read_text().splitlines()):
        pathlib.Path("stalled").touch()
        signal.pause()


seen = {}
for line in sys.stdin:
    request = json.loads(line)
    reply = {"id": request["id"], "status": "ok", "protocol": 1, "name": "graded"}
    if request["operation"] == "load":
        build, base = {**DEFAULTS, **request["params"]}, values_of(request["arrays"]["base"])
    if request["operation"] == "prepare":
        level, k, arrays = request["params"]["level"], request["k"], request["arrays"]
        queries = values_of(arrays["queries"])
        with open("asked.jsonl", "a") as file:
            print(json.dumps({"level": level, "queries": queries}), file=file)
        stall_if_told()
        if not build["least"] <= level <= build["most"]:
            reply.update(status="unsupported", reason="out of range")
    if request["operation"] == "search":
        ids = [point for query in queries for point in answer(query, k)]
        with open(arrays["ids"]["path"], "r+b") as file:
            file.write(struct.pack(f"{len(ids)}q", *ids))
    print(json.dumps(reply), flush=True)
