"""scikit-learn's KMeans. It has no spherical form, so under cosine it fits the unit vectors."""

from __future__ import annotations

import sklearn
from sklearn.cluster import KMeans

from anngrid_adapter import Clusterer, Params, Vectors, normalise, serve
from anngrid_blas import with_blas


class Adapter(Clusterer):
    name = "scikit-learn"
    version = with_blas(sklearn.__version__)
    # Its own defaults, but that it would fit ten times from random rows.
    build_defaults = {"algorithm": "lloyd", "init": "k-means++", "tol": 1e-4, "n_init": 1}

    def __init__(self, base: Vectors, request: Params) -> None:
        super().__init__(base, request)
        self.base = base.copy()  # it centres the rows in place, and would copy them within the fit
        self.kmeans = KMeans(
            self.clusters,
            max_iter=self.max_iters,
            random_state=self.seed % 2**32,
            copy_x=False,
            **self.params,
        )

    def fit(self) -> Vectors:
        if self.metric == "cosine":
            normalise(self.base)
        centroids: Vectors = self.kmeans.fit(self.base).cluster_centers_
        return centroids

    def iterations(self) -> int:
        return int(self.kmeans.n_iter_)


if __name__ == "__main__":
    serve(Adapter)
