"""Makes a Python class an external method of anngrid: see docs/reference/protocol.md.

Subclass Index, Clusterer, anngrid_graph.Analyser or anngrid_array.Primitives, and call serve() with
the class. anngrid puts this module on the PYTHONPATH of the programs that it starts.

A class whose version depends on its build parameters, such as one that names its device, has a
static method version_for(params) instead of the attribute.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import json
import mmap
import os
import sys
import time
import traceback
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, TextIO

import numpy as np
from numpy.typing import NDArray

PROTOCOL = 1

Params = dict[str, Any]
Vectors = NDArray[np.float32]
Ids = NDArray[np.integer[Any]]


class UnsupportedError(Exception):
    """Skips the row: a fair request, which this index cannot serve."""


class ParameterError(Exception):
    """Fails the row, with no traceback."""


class Index:
    """One index. Each build gets a new instance, and build(), search() and extract() are timed."""

    name: ClassVar[str] = ""
    version: ClassVar[str] = ""

    # Every parameter that a config may give, with its default. None lets any through.
    build_defaults: ClassVar[Params | None] = {}
    search_defaults: ClassVar[Params | None] = {}

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        self.base = base  # read-only
        self.metric = metric  # "euclidean", "cosine" or "ip"
        self.threads = threads
        self.params = params

    def build(self) -> None:
        """Makes the index ready to search."""

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        """Takes the parameters of the searches that follow. None of the earlier ones may linger."""
        self.search_params = params

    def use_threads(self, threads: int) -> None:
        """Sets the threads of the searches that follow: 1 if each has one query, or else all."""

    def search(self, queries: Vectors, k: int) -> Ids:
        """Returns k rows of the base for each query, with -1 where there is no neighbour."""
        raise NotImplementedError

    def prepare_extract(self, k: int, params: Params) -> None:
        """Takes the place of prepare() in the mode extract, for an index that has a graph."""
        raise UnsupportedError("it has no graph to extract; use the mode self")

    def extract(self, k: int) -> Ids:
        """Returns each row of the base and its k - 1 nearest, as the index has stored them."""
        raise NotImplementedError

    def size_bytes(self) -> int | None:
        """What the index needs to search, vectors included. Asked once a build."""
        return None

    def distance_evals(self) -> int | None:
        """The distances evaluated since prepare()."""
        return None


class Clusterer:
    """One k-means. Each fit gets a new instance, and only fit() is timed."""

    name: ClassVar[str] = ""
    version: ClassVar[str] = ""

    # Every parameter that a config may give, with its default. None lets any through.
    build_defaults: ClassVar[Params | None] = {}

    def __init__(self, base: Vectors, request: Params) -> None:
        self.base = base  # read-only
        self.metric: str = request["metric"]  # "euclidean" or "cosine"
        self.threads: int = request["threads"]
        self.clusters: int = request["clusters"]
        self.max_iters: int = request["max_iters"]
        self.seed: int = request["seed"]
        self.params = with_defaults(request["params"], self.build_defaults, "build")

    def fit(self) -> Vectors:
        """Returns the centroids."""
        raise NotImplementedError

    def iterations(self) -> int | None:
        """How many the fit took."""
        return None

    def device_bytes(self) -> int | None:
        """The fit's peak on a device that has its own memory."""
        return None


def refuse_unknown(given: Iterable[str], known: Iterable[str], stage: str) -> None:
    names = sorted(known)
    for name in given:
        if name not in names:
            listed = ", ".join(names) or "none"
            raise ParameterError(f'unknown {stage} parameter "{name}"; it has {listed}')


def with_defaults(given: Params, defaults: Params | None, stage: str) -> Params:
    if defaults is None:
        return given
    refuse_unknown(given, defaults, stage)
    return {**defaults, **given}


def normalise(vectors: Vectors) -> None:
    """Scales each row to unit length, in place. A zero vector stays one."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.where(lengths > 0, lengths, 1)[:, None]


def map_array(array: Mapping[str, Any]) -> NDArray[Any]:
    """Maps every page now, so that no timed step has to."""
    writable = array["writable"]
    if 0 in array["shape"]:  # an empty file cannot be mapped
        return np.empty(array["shape"], array["dtype"])
    with open(array["path"], "r+b" if writable else "rb") as file:
        memory = mmap.mmap(
            file.fileno(),
            0,
            flags=mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0),
            prot=mmap.PROT_READ | (mmap.PROT_WRITE if writable else 0),
        )
    values: NDArray[Any] = np.frombuffer(memory, array["dtype"]).reshape(array["shape"])
    return values


def known(amounts: Mapping[str, int | None]) -> Params:
    return {name: int(amount) for name, amount in amounts.items() if amount is not None}


def store(answer: Ids, ids: Ids) -> None:
    found = np.asarray(answer)
    if found.shape != ids.shape or found.dtype.kind not in "iu":
        raise TypeError(
            f"search() must return integers of shape {ids.shape}, "
            f"not {found.dtype} of shape {found.shape}"
        )
    ids[:] = found


class Session:
    """The operations of one suite. Each takes a request, and returns its reply's fields."""

    SUITE: ClassVar[str]
    SERVES: ClassVar[type]
    OPERATIONS: ClassVar[tuple[str, ...]]

    def __init__(self, kind: type[Any]) -> None:
        self.kind = kind

    def hello(self, request: Params) -> Params:
        name = self.kind.name or self.kind.__name__
        version_for = getattr(self.kind, "version_for", lambda params: self.kind.version)
        version = version_for(request.get("params", {}))
        return {"protocol": PROTOCOL, "name": name, "version": version}


class AnnSession(Session):
    SUITE = "ann"
    SERVES = object
    OPERATIONS = ("hello", "load", "build", "prepare", "search", "describe")
    kind: type[Index]

    def hello(self, request: Params) -> Params:
        prepare = getattr(self.kind, "prepare_extract", Index.prepare_extract)
        extract = [] if prepare is Index.prepare_extract else ["extract"]
        modes = ["query", "self", *extract]
        return {**super().hello(request), "modes": modes, "times_calls": True}

    def load(self, request: Params) -> Params:
        if hasattr(self, "index"):
            del self.index
            gc.collect()
        params = with_defaults(request["params"], self.kind.build_defaults, "build")
        base = map_array(request["arrays"]["base"])
        self.index: Index = self.kind(base, request["metric"], request["threads"], params)
        self.size_bytes: int | None = None
        return {}

    def build(self, request: Params) -> Params:
        self.index.build()
        return {}

    def prepare(self, request: Params) -> Params:
        params = with_defaults(request["params"], self.kind.search_defaults, "search")
        self.queries = map_array(request["arrays"]["queries"])
        self.ids = map_array(request["arrays"]["ids"])
        self.extracts = request["mode"] == "extract"
        if self.extracts:
            self.index.prepare_extract(request["k"], params)
        else:
            self.index.prepare(self.queries, request["k"], params)
        return {}

    def search(self, request: Params) -> Params:
        rows = slice(request["first"], request["first"] + request["count"])
        queries, ids = self.queries[rows], self.ids[rows]
        k = ids.shape[1]
        if hasattr(self.index, "use_threads"):
            alone = request.get("batch", len(ids)) == 1
            self.index.use_threads(1 if alone else request["threads"])
        if "batch" in request:
            return {"latencies_ms": self.time_calls(queries, ids, request["batch"])}
        store(self.index.extract(k) if self.extracts else self.index.search(queries, k), ids)
        return {}

    def time_calls(self, queries: Vectors, ids: Ids, batch: int) -> list[float]:
        """Only the call is on the clock. Its answer is stored at once, as it may be a buffer."""
        search, clock, k = self.index.search, time.perf_counter_ns, ids.shape[1]
        calls = [(queries[i : i + batch], ids[i : i + batch]) for i in range(0, len(ids), batch)]
        nanoseconds = []
        for some, places in calls:
            start = clock()
            found = search(some, k)
            nanoseconds.append(clock() - start)
            store(found, places)
        return [each / 1e6 for each in nanoseconds]

    def describe(self, request: Params) -> Params:
        if self.size_bytes is None:
            self.size_bytes = self.index.size_bytes()
        amounts = {"size_bytes": self.size_bytes, "distance_evals": self.index.distance_evals()}
        return known(amounts)


def status_bytes(field: str) -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith(field))


def restart_peak() -> int:
    """Returns what is resident. Freed memory goes back first, or a fit would find it for free."""
    with contextlib.suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
    with contextlib.suppress(OSError), open("/proc/self/clear_refs", "w") as control:
        control.write("5")
    return status_bytes("VmRSS:")


class KmeansSession(Session):
    SUITE = "kmeans"
    SERVES = Clusterer
    OPERATIONS = ("hello", "load", "fit", "describe")
    kind: type[Clusterer]

    def load(self, request: Params) -> Params:
        if hasattr(self, "clusterer"):
            del self.clusterer
            gc.collect()
        self.clusterer: Clusterer = self.kind(map_array(request["arrays"]["base"]), request)
        self.centroids = map_array(request["arrays"]["centroids"])
        self.resident = restart_peak()
        return {}

    def fit(self, request: Params) -> Params:
        centroids = np.asarray(self.clusterer.fit())
        if centroids.shape != self.centroids.shape:
            raise TypeError(
                f"fit() must return centroids of shape {self.centroids.shape}, "
                f"not {centroids.shape}"
            )
        self.centroids[:] = centroids
        return {}

    def describe(self, request: Params) -> Params:
        on_device, iterations = self.clusterer.device_bytes(), self.clusterer.iterations()
        extra = max(0, status_bytes("VmHWM:") - self.resident) + (on_device or 0)
        return known({"extra_bytes": extra, "device_bytes": on_device, "iterations": iterations})


def answer(session: Session, request: Params) -> Params:
    operation = request["operation"]
    try:
        if request["suite"] != session.SUITE or operation not in session.OPERATIONS:
            raise UnsupportedError(f'it has no "{operation}" of the suite "{request["suite"]}"')
        return {"status": "ok", **getattr(session, operation)(request)}
    except UnsupportedError as error:
        return {"status": "unsupported", "reason": str(error)}
    except ParameterError as error:
        return {"status": "error", "reason": str(error)}
    except Exception as error:
        traceback.print_tb(error.__traceback__, limit=-3)
        return {"status": "error", "reason": f"{type(error).__name__}: {error}"}


def serve(kind: type[Any], replies: TextIO | None = None) -> None:
    """Answers requests until the input ends. Meanwhile, whatever is printed goes to stderr."""
    if replies is None:
        replies = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    sessions = [each for each in Session.__subclasses__() if issubclass(kind, each.SERVES)]
    session = sessions[-1](kind)  # the first takes any class
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply = {"id": request["id"], **answer(session, request)}
        sys.stderr.flush()
        replies.write(json.dumps(reply) + "\n")
        replies.flush()
