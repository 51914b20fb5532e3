"""pynndescent: the arguments of NNDescent() to build, and those of its query() to search."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pynndescent
from pynndescent import NNDescent

from anngrid_adapter import Ids, Index, Params, Vectors, refuse_unknown, serve

METRICS = {"euclidean": "euclidean", "cosine": "cosine", "ip": "mips"}


def arguments(function: Callable[..., Any], *taken: str) -> set[str]:
    return set(inspect.signature(function).parameters) - {"self", *taken}


class Adapter(Index):
    name = "pynndescent"
    version = pynndescent.__version__
    build_defaults = None
    search_defaults = None
    compiled: ClassVar[bool] = False

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        refuse_unknown(params, arguments(NNDescent, "data", "metric", "n_jobs"), "build")
        # Without the first, it answers on one thread. Its compiled code wants writable arrays.
        params = {"parallel_batch_queries": threads > 1, "random_state": 42, **params}
        super().__init__(base.copy(), metric, threads, params)
        # What gets compiled depends on the data's size too, so only the real build warms it all.
        if not Adapter.compiled:
            self.build()
            del self.index
            Adapter.compiled = True

    def build(self) -> None:
        self.index = NNDescent(self.base, METRICS[self.metric], n_jobs=self.threads, **self.params)
        self.index.prepare()

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        refuse_unknown(params, arguments(NNDescent.query, "query_data", "k"), "search")
        super().prepare(queries, k, params)
        for count in (1, 256):  # compiles
            self.search(queries[:count], k)

    def search(self, queries: Vectors, k: int) -> Ids:
        ids: Ids = self.index.query(queries, k, **self.search_params)[0]
        return ids

    def size_bytes(self) -> int:
        """The vectors, the search graph and the trees; the library has no figure of its own."""
        index = self.index
        held = [index._raw_data, index._vertex_order, getattr(index, "_quantized_data", None)]
        held += [index._search_graph.indptr, index._search_graph.indices]
        held += [member for tree in index._search_forest for member in tree]
        return sum(array.nbytes for array in held if isinstance(array, np.ndarray))


if __name__ == "__main__":
    serve(Adapter)
