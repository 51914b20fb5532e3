"""pynndescent: the arguments of NNDescent() to build, and those of its query() to search."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import numba
import numpy as np
import pynndescent
from pynndescent import NNDescent

from anngrid_adapter import Ids, Index, Params, UnsupportedError, Vectors, refuse_unknown, serve

METRICS = {"euclidean": "euclidean", "cosine": "cosine", "ip": "mips"}

# What gets compiled depends on the data's size, up to about this many rows (any, under cosine).
WARM_UP_ROWS = 40_000


def arguments(function: Callable[..., Any], *taken: str) -> set[str]:
    return set(inspect.signature(function).parameters) - {"self", *taken}


SEARCH_PARAMS = arguments(NNDescent.query, "query_data", "k", "return_distances")


class Adapter(Index):
    name = "pynndescent"
    version = pynndescent.__version__
    build_defaults = None
    search_defaults = None
    compiled: ClassVar[bool] = False

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        known = arguments(NNDescent, "data", "metric", "n_jobs") | {"searchable"}
        refuse_unknown(params, known, "build")
        # Without the first, it answers on one thread. Its compiled code wants writable arrays.
        params = {"parallel_batch_queries": threads > 1, "random_state": 42, **params}
        self.searchable = params.pop("searchable", True)
        super().__init__(base.copy(), metric, threads, params)
        if not Adapter.compiled:
            self.create(self.base if metric == "cosine" else self.base[:WARM_UP_ROWS])
            Adapter.compiled = True

    def create(self, base: Vectors) -> Any:
        index = NNDescent(base, METRICS[self.metric], n_jobs=self.threads, **self.params)
        if self.searchable:
            index.prepare()
        return index

    def build(self) -> None:
        self.index = self.create(self.base)

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        if not self.searchable:
            raise UnsupportedError('with "searchable" false it serves only the mode extract')
        refuse_unknown(params, SEARCH_PARAMS, "search")
        super().prepare(queries, k, params)
        self.use_threads(self.threads)
        for count in (1, 256):  # compiles
            self.search(queries[:count], k)

    def use_threads(self, threads: int) -> None:
        numba.set_num_threads(threads)

    def search(self, queries: Vectors, k: int) -> Ids:
        ids: Ids = self.index.query(queries, k, return_distances=False, **self.search_params)
        return ids

    def prepare_extract(self, k: int, params: Params) -> None:
        refuse_unknown(params, SEARCH_PARAMS, "search")
        if self.metric == "ip" or self.index.compressed:
            raise UnsupportedError("under ip, or compressed, it keeps no graph; use the mode self")
        if k > self.index.n_neighbors:
            raise UnsupportedError(f"k {k} is more than its n_neighbors; raise that")

    def extract(self, k: int) -> Ids:
        # Its neighbor_graph would also convert and copy the distances.
        others = self.index._neighbor_graph[0][:, : k - 1]
        return np.column_stack((np.arange(len(others), dtype=others.dtype), others))

    def size_bytes(self) -> int:
        """The vectors, the graph and the trees; the library has no figure of its own."""
        index = self.index
        if not self.searchable:
            return int(index._raw_data.nbytes + index._neighbor_graph[0].nbytes)
        held = [index._raw_data, index._vertex_order, getattr(index, "_quantized_data", None)]
        held += [index._search_graph.indptr, index._search_graph.indices]
        held += [member for tree in index._search_forest for member in tree]
        return sum(array.nbytes for array in held if isinstance(array, np.ndarray))


if __name__ == "__main__":
    serve(Adapter)
