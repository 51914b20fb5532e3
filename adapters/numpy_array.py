"""NumPy, by the quickest way that we know to each result.

It gets its own forms of the arguments beforehand, such as a byte for each boolean and indices of
its own size, and writes into a result that it already has wherever it can.
"""

from __future__ import annotations

import ctypes
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from anngrid_adapter import Params, serve
from anngrid_array import Call, Primitives, Values

WIDER: dict[str, DTypeLike] = {"i8": np.int16, "i16": np.int32, "i32": np.float64}
PANEL = 16


def keep_freed_memory() -> None:
    """Or glibc would map and clear fresh pages for each large temporary."""
    trim_threshold, mmap_threshold = -1, -3
    libc = ctypes.CDLL(None)
    if hasattr(libc, "mallopt"):
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 2**25)


def quickest(*calls: Call) -> Call:
    """For results whose best way depends on the processor."""
    return min(calls, key=lambda call: min(timeit.repeat(call, number=1, repeat=3)))


def first_places(values: Values, absent: int) -> Values:
    """For a type of up to 16 bits: where each of its values first occurs."""
    places = np.full(256**values.itemsize, absent, np.int32)
    places[values[::-1]] = np.arange(len(values) - 1, -1, -1, dtype=np.int32)
    return places


def unsigned(values: Values) -> Values:
    return values.view(f"u{values.itemsize}")


class Adapter(Primitives):
    name = "NumPy"
    version = np.__version__

    def __init__(self, request: Params) -> None:
        super().__init__(request)
        keep_freed_memory()
        self.rooms: dict[Any, Values] = {}
        self.packed = self.element == "bit" and self.primitive in ("multiply", "less", "equal")

    def room(self, dtype: DTypeLike, *shape: int) -> Values:
        """All inputs share it, as ours do."""
        shape = shape or (self.length,)
        return self.rooms.setdefault((np.dtype(dtype), shape), np.empty(shape, dtype))

    def values(self, result: Any) -> ArrayLike:
        if self.primitive == "group":
            return np.concatenate([result[0], [0], result[1]])
        return self.unpack(result, self.length) if self.packed else np.asarray(result)

    def checked(self, function: np.ufunc, x: Values, y: Values) -> Call:
        out = self.room(x.dtype)
        if self.element not in WIDER:
            return lambda: function(x, y, out=out)
        wide, limits = self.room(WIDER[self.element]), np.iinfo(x.dtype)
        exact: Callable[[int, int], int] = getattr(int, f"__{function.__name__[:3]}__")

        def call() -> Any:
            ends = (int(x.min()), int(x.max())), (int(y.min()), int(y.max()))
            if all(limits.min <= exact(a, b) <= limits.max for a in ends[0] for b in ends[1]):
                return function(x, y, out=out)
            function(x, y, out=wide, dtype=wide.dtype)
            fits = limits.min <= wide.min() and wide.max() <= limits.max
            return wide.astype(x.dtype) if fits else wide

        return call

    def paired(self, function: np.ufunc, x: Values, y: Values, dtype: DTypeLike) -> Call:
        out = self.room(dtype, len(x))
        return lambda: function(x, y, out=out)

    def add(self, x: Values, y: Values) -> Call:
        return self.checked(np.add, x, y)

    def subtract(self, x: Values, y: Values) -> Call:
        return self.checked(np.subtract, x, y)

    def multiply(self, x: Values, y: Values) -> Call:
        if self.packed:
            return self.paired(np.bitwise_and, x, y, np.uint8)
        return self.checked(np.multiply, x, y)

    def less(self, x: Values, y: Values) -> Call:
        return (lambda: ~x & y) if self.packed else self.paired(np.less, x, y, bool)

    def equal(self, x: Values, y: Values) -> Call:
        return (lambda: ~(x ^ y)) if self.packed else self.paired(np.equal, x, y, bool)

    def divide(self, x: Values, y: Values) -> Call:
        return self.paired(np.divide, x, y, x.dtype)

    def sqrt(self, x: Values, y: Values) -> Call:
        out = self.room(x.dtype)
        return lambda: np.sqrt(x, out=out)

    def outer(self, x: Values, y: Values) -> Call:
        out = self.room(WIDER.get(self.element, x.dtype), len(x), len(y))
        return lambda: np.einsum("i,j->ij", x.astype(out.dtype), y.astype(out.dtype), out=out)

    def sum(self, x: Values, y: Values) -> Call:
        if self.element == "bit":
            words = x.view(np.uint64)
            return lambda: np.bitwise_count(words).sum()
        if self.element in WIDER:
            return lambda: x.sum(dtype=np.int32 if x.itemsize == 1 and len(x) < 2**24 else np.int64)
        return lambda: np.einsum("i->", x)

    def max(self, x: Values, y: Values) -> Call:
        return x.max

    def argmin(self, x: Values, y: Values) -> Call:
        return x.argmin

    def scan(self, function: np.ufunc, x: Values) -> Call:
        out = self.room(x.dtype)

        def widely() -> Values:
            return function.accumulate(x.astype(np.int32), dtype=np.int32).astype(x.dtype)

        def plainly() -> Values:
            return function.accumulate(x, dtype=x.dtype, out=out)

        return quickest(plainly, widely) if self.element in ("i8", "i16") else plainly

    def scan_sum(self, x: Values, y: Values) -> Call:
        return self.scan(np.add, x)

    offsets = scan_sum

    def scan_max(self, x: Values, y: Values) -> Call:
        return self.scan(np.maximum, x)

    def scan_xor(self, x: Values, y: Values) -> Call:
        return self.scan(np.logical_xor, self.unpack(x, self.length))

    def select(self, x: Values, y: Values) -> Call:
        indices = x.astype(np.intp)
        return lambda: y.take(indices)

    def select_rows(self, x: Values, y: Values) -> Call:
        indices, rows = x.astype(np.intp), y.reshape(-1, self.width)
        return lambda: rows.take(indices, axis=0)

    def copy(self, view: Values) -> Call:
        out = self.room(view.dtype, *view.shape)

        def call() -> Values:
            np.copyto(out, view)
            return out

        return call

    def reverse(self, x: Values, y: Values) -> Call:
        return self.copy((self.unpack(x, self.length) if self.element == "bit" else x)[::-1])

    def reshape(self, x: Values, y: Values) -> Call:
        period = self.unpack(x, self.width) if self.element == "bit" else x
        inner = -(-min(self.length, 1024) // self.width)
        outer = -(-self.length // (inner * self.width))
        return lambda: period[None].repeat(inner, 0)[None].repeat(outer, 0).ravel()[: self.length]

    def transpose(self, x: Values, y: Values) -> Call:
        return self.copy(x.reshape(-1, self.width).T)

    def pack(self, x: Values, y: Values) -> Call:
        return self.copy(x.reshape(-1, PANEL, self.width).transpose(0, 2, 1))

    def compress(self, x: Values, y: Values) -> Call:
        mask = self.unpack(y, self.length)
        return lambda: x.compress(mask)

    def replicate(self, x: Values, y: Values) -> Call:
        counts = y.astype(np.intp)
        return lambda: x.repeat(counts)

    def group(self, x: Values, y: Values) -> Call:
        narrow = np.min_scalar_type(self.table_size - 1)  # which it may sort by radix
        return lambda: (
            x.astype(narrow).argsort(kind="stable"),
            np.bincount(x, minlength=self.table_size).cumsum(),
        )

    def sort(self, x: Values, y: Values) -> Call:
        if x.itemsize > 2:
            return lambda: np.sort(x)
        half = 256**x.itemsize // 2
        values = np.arange(-half, half).astype(x.dtype)
        return quickest(
            lambda: np.sort(x),
            lambda: np.sort(x, kind="stable"),
            lambda: values.repeat(np.roll(np.bincount(unsigned(x), minlength=2 * half), half)),
        )

    def grade(self, x: Values, y: Values) -> Call:
        if x.itemsize <= 2:
            return lambda: x.argsort(kind="stable")

        def call() -> Values:  # its unstable sort is several times as fast
            order = x.argsort()
            ascending = x.take(order)
            tied = ascending[1:] == ascending[:-1]
            places = np.flatnonzero(np.r_[tied, False] | np.r_[False, tied])
            order[places] = order[places][np.lexsort((order[places], ascending[places]))]
            return order

        return call

    def member(self, x: Values, y: Values) -> Call:
        if x.itemsize > 2:
            return lambda: np.isin(x, y)
        return lambda: (first_places(y, -1) >= 0).take(unsigned(x))

    def index_of(self, x: Values, y: Values) -> Call:
        if x.itemsize <= 2:
            return lambda: first_places(y, len(y)).take(unsigned(x))

        def call() -> Values:
            order = y.argsort(kind="stable")
            places = order.take(y.take(order).searchsorted(x), mode="clip")
            return np.where(y.take(places) == x, places, len(y))

        return call

    def firsts(self, x: Values) -> tuple[Values, Values]:
        """A small number for each value, and for each such number its first place, or len(x)."""
        if x.itemsize <= 2:
            return unsigned(x), first_places(unsigned(x), len(x))
        distinct, numbers = np.unique(x, return_inverse=True)
        places = np.empty(len(distinct), np.intp)
        places[numbers[::-1]] = np.arange(len(x) - 1, -1, -1)
        return numbers, places

    def deduplicate(self, x: Values, y: Values) -> Call:
        def call() -> Values:
            places = self.firsts(x)[1]
            return x.take(np.sort(places[places < len(x)]))

        return call

    def classify(self, x: Values, y: Values) -> Call:
        def call() -> Values:
            numbers, places = self.firsts(x)
            present = np.flatnonzero(places < len(x))
            places[present[places[present].argsort()]] = np.arange(len(present))
            return places.take(numbers)

        return call

    def bins(self, x: Values, y: Values) -> Call:
        if x.itemsize > 2 or len(x) < 256**x.itemsize:
            return lambda: y.searchsorted(x)
        every = np.arange(256**x.itemsize).astype(x.dtype)
        return lambda: y.searchsorted(every).take(unsigned(x))

    def tile(self, x: Values, y: Values) -> Call:
        columns = x.reshape(-1, self.width, PANEL).transpose(1, 0, 2).reshape(self.width, -1)
        queries = y.reshape(-1, self.width)
        out = self.room(x.dtype, len(queries), columns.shape[1])
        return lambda: np.matmul(-queries, columns, out=out)

    def nearest(self, x: Values, y: Values) -> Call:
        rows, queries = x.reshape(-1, self.width), y.reshape(-1, self.width)
        halves = np.einsum("ij,ij->i", rows, rows) / 2
        out = self.room(x.dtype, len(queries), len(rows))
        return lambda: np.subtract(halves, np.matmul(queries, rows.T, out=out), out=out).argmin(1)

    def distances(self, x: Values, y: Values) -> Call:
        indices, rows = x.astype(np.intp), y.reshape(-1, self.width)

        def call() -> Any:
            differences = rows.take(indices, axis=0)
            differences -= rows[0]
            return np.einsum("ij,ij->i", differences, differences)

        return call

    def top_k(self, x: Values, y: Values) -> Call:
        rows = x.reshape(-1, self.width)

        def call() -> Values:
            least = rows.argpartition(self.k - 1)[:, : self.k]
            return np.take_along_axis(least, np.take_along_axis(rows, least, 1).argsort(), 1)

        return call


if __name__ == "__main__":
    serve(Adapter)
