"""Makes a Python class an external method of the suite graph, with anngrid_adapter.serve()."""

from __future__ import annotations

import gc
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anngrid_adapter import (
    Params,
    Session,
    UnsupportedError,
    known,
    map_array,
    restart_peak,
    status_bytes,
    with_defaults,
)


class Analyser:
    """One graph in a library. Each build gets a new instance.

    A method named after an algorithm, such as sssp(source), runs it. Those and build() are timed.
    """

    name: ClassVar[str] = ""
    version: ClassVar[str] = ""

    # Every parameter that a config may give, with its default. None lets any through.
    build_defaults: ClassVar[Params | None] = {}

    def __init__(self, request: Params) -> None:
        arrays = {name: map_array(array).ravel() for name, array in request["arrays"].items()}
        # Compressed sparse rows, read-only. An undirected graph has each edge both ways, and so a
        # self-loop twice.
        self.offsets: NDArray[np.int64] = arrays["offsets"]
        self.targets: NDArray[np.int32] = arrays["targets"]
        self.weights: NDArray[np.float32] | None = arrays.get("weights")
        self.vertices = len(self.offsets) - 1
        self.directed: bool = request["directed"]
        self.algorithm: str = request["algorithm"]
        self.threads: int = request["threads"]
        self.params = with_defaults(request["params"], self.build_defaults, "build")

    def edges(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64] | None]:
        """The starts, ends and weights, with each undirected edge once."""
        starts = np.repeat(np.arange(self.vertices), np.diff(self.offsets))
        kept = np.ones(len(starts), bool) if self.directed else starts < self.targets
        if not self.directed:
            kept[np.flatnonzero(starts == self.targets)[::2]] = True
        weights = None if self.weights is None else self.weights[kept].astype(np.float64)
        return starts[kept], self.targets[kept].astype(np.int64), weights

    def triangles_from(self, coefficients: ArrayLike) -> NDArray[np.float64]:
        """Each vertex's triangles, from its local clustering coefficient."""
        degrees = np.diff(self.offsets)
        pairs = degrees * (degrees - 1) // 2
        triangles: NDArray[np.float64] = np.rint(np.asarray(coefficients) * pairs)
        return triangles

    def build(self) -> None:
        """Makes the library's own graph."""

    def forget(self) -> None:
        """Comes before each run, to drop whatever the library remembers of the last."""

    def values(self, result: Any) -> ArrayLike:
        """Turns what an algorithm returned into the answer's values. It is not timed."""
        return np.asarray(result)

    def rounds(self, result: Any) -> int | None:
        """How many the algorithm took."""
        return None


class GraphSession(Session):
    SUITE = "graph"
    SERVES = Analyser
    OPERATIONS = ("hello", "load", "build", "prepare", "solve", "collect")
    kind: type[Analyser]

    def load(self, request: Params) -> Params:
        if not hasattr(self.kind, request["algorithm"]):
            raise UnsupportedError(f"it has no {request['algorithm']}")
        if hasattr(self, "analyser"):
            del self.analyser
            gc.collect()
        self.analyser: Analyser = self.kind(request)
        self.resident = restart_peak()
        return {}

    def build(self, request: Params) -> Params:
        self.analyser.build()
        self.is_new = True
        return {}

    def prepare(self, request: Params) -> Params:
        self.result: Any = None
        self.question: Params = request["question"]
        self.analyser.forget()
        if self.is_new:  # what the build took on the way does not count
            restart_peak()
            self.is_new = False
        return {}

    def solve(self, request: Params) -> Params:
        self.result = getattr(self.analyser, self.analyser.algorithm)(**self.question)
        return {}

    def collect(self, request: Params) -> Params:
        held = max(0, status_bytes("VmHWM:") - self.resident)
        values = map_array(request["arrays"]["values"]).ravel()
        found = np.asarray(self.analyser.values(self.result))
        if found.shape != values.shape:
            raise TypeError(f"there must be values of shape {values.shape}, not {found.shape}")
        values[:] = found
        self.is_new = True
        return known({"bytes": held, "rounds": self.analyser.rounds(self.result)})
