"""An external index for the points 0, 1, 2, ... on a line, at k = 1, with a recall of level / 100.

Past its first `familiar` distinct queries it does worse by `handicap`. It refuses levels outside
`least` and `most`, and logs each set of queries to asked.jsonl.
"""

import json
import struct
import sys

seen = {}
for line in sys.stdin:
    request = json.loads(line)
    reply = {"id": request["id"], "status": "ok", "protocol": 1, "name": "graded"}
    if request["operation"] == "load":
        build = {"familiar": 0, "handicap": 0, "least": 0, "most": 1000, **request["params"]}
    if request["operation"] == "prepare":
        level, arrays = request["params"]["level"], request["arrays"]
        with open(arrays["queries"]["path"], "rb") as file:
            queries = [int(value) for value, in struct.iter_unpack("f", file.read())]
        with open("asked.jsonl", "a") as file:
            print(json.dumps({"level": level, "queries": queries}), file=file)
        if not build["least"] <= level <= build["most"]:
            reply.update(status="unsupported", reason="out of range")
    if request["operation"] == "search":
        ids = []
        for query in queries:
            strange = seen.setdefault(query, len(seen)) >= build["familiar"]
            ids.append(query if query * 37 % 100 < level - strange * build["handicap"] else -1)
        with open(arrays["ids"]["path"], "r+b") as file:
            file.write(struct.pack(f"{len(ids)}q", *ids))
    print(json.dumps(reply), flush=True)
