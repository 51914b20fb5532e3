"""An external index in Python: exact search among the first `share` of the points."""

import numpy as np

from anngrid_adapter import Ids, Index, UnsupportedError, Vectors, serve


class Scan(Index):
    search_defaults = {"share": 1.0}

    def build(self) -> None:
        if self.metric != "euclidean":
            raise UnsupportedError("it is Euclidean only")
        self.points = self.base.astype(np.float64)
        self.squares = (self.points**2).sum(axis=1)

    def search(self, queries: Vectors, k: int) -> Ids:
        n = max(k, int(len(self.points) * self.search_params["share"]))
        ranks = (
            np.argpartition(self.squares[:n] - 2 * (self.points[:n] @ q), k - 1) for q in queries
        )
        return np.array([rank[:k].copy() for rank in ranks])


serve(Scan)
