"""USearch, with its own names and defaults."""

from importlib.metadata import version

import numpy as np
from usearch.index import Index as Graph

from anngrid_adapter import Ids, Index, Params, UnsupportedError, Vectors, serve

METRICS = {"euclidean": "l2sq", "cosine": "cos", "ip": "ip"}


class Adapter(Index):
    name = "usearch"
    version = version("usearch")
    build_defaults = {"connectivity": None, "expansion_add": None, "dtype": None}
    search_defaults = {"expansion_search": None}

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        super().__init__(base, metric, threads, params)
        if params["dtype"] == "i8" and metric != "cosine":
            raise UnsupportedError("i8 scales every vector to unit length, which suits only cosine")
        # A search needs no table from keys to rows.
        self.index = Graph(
            ndim=base.shape[1], metric=METRICS[metric], enable_key_lookups=False, **params
        )
        self.usual_expansion = self.index.expansion_search

    def build(self) -> None:
        self.index.add(np.arange(len(self.base)), self.base, threads=self.threads)

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        expansion = params["expansion_search"]
        self.index.expansion_search = self.usual_expansion if expansion is None else expansion

    def search(self, queries: Vectors, k: int) -> Ids:
        matches = self.index.search(queries, k, threads=min(self.threads, len(queries)))
        ids: Ids = matches.keys.view(np.int64)
        if len(queries) == 1:  # its matches come as one row, without padding
            return (ids if len(ids) == k else np.append(ids, np.full(k - len(ids), -1)))[None]
        return np.where(np.arange(k) < matches.counts[:, None], ids, -1)

    def size_bytes(self) -> int:
        """As saved. Its memory_usage counts pages that are reserved and never touched."""
        return int(self.index.serialized_length)


if __name__ == "__main__":
    serve(Adapter)
