"""Makes a Python class an external method of the suite array, with anngrid_adapter.serve()."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anngrid_adapter import Params, Session, UnsupportedError, map_array, with_defaults

Values = NDArray[Any]
Call = Callable[[], Any]


class Primitives:
    """One question. Each cell gets a new instance.

    A method named after a primitive, such as add(x, y), is given one input. It returns a function
    of no arguments that computes the result, and only that function is timed.
    """

    name: ClassVar[str] = ""
    version: ClassVar[str] = ""

    # Every parameter that a config may give, with its default. None lets any through.
    build_defaults: ClassVar[Params | None] = {}

    def __init__(self, request: Params) -> None:
        self.primitive: str = request["primitive"]
        self.element: str = request["element"]
        self.length: int = request["length"]
        self.width: int = request["width"]
        self.k: int = request["k"]
        self.table_size: int = request["table_size"]
        self.params = with_defaults(request["params"], self.build_defaults, "build")

    def unpack(self, bits: Values, count: int) -> NDArray[np.bool_]:
        """Bits come packed into bytes, the first in the lowest place."""
        return np.unpackbits(bits, count=count, bitorder="little").view(np.bool_)

    def values(self, result: Any) -> ArrayLike:
        """Turns what a call returned into numbers, with 0 or 1 for a bit. It is not timed."""
        return np.asarray(result)


class ArraySession(Session):
    SUITE = "array"
    SERVES = Primitives
    OPERATIONS = ("hello", "prepare", "call", "collect")
    kind: type[Primitives]

    def prepare(self, request: Params) -> Params:
        if not hasattr(self.kind, request["primitive"]):
            raise UnsupportedError(f"it has no {request['primitive']}")
        self.primitives = self.kind(request)
        make_call = getattr(self.primitives, request["primitive"])
        arrays = {name: map_array(array) for name, array in request["arrays"].items()}
        self.values = arrays["values"].ravel()
        self.calls: list[Call] = [
            make_call(x, y) for x, y in zip(arrays["x"], arrays["y"], strict=True)
        ]
        self.rotation = itertools.cycle(self.calls)
        return {}

    def call(self, request: Params) -> Params:
        for call in itertools.islice(self.rotation, request["calls"]):
            call()
        return {}

    def collect(self, request: Params) -> Params:
        found = np.ravel(self.primitives.values(self.calls[request["input"]]()))
        self.values[: len(found)] = found[: len(self.values)]
        return {"count": len(found)}
