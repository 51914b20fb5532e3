"""SuperKMeans, with the arguments of its class. Unless they say otherwise, flat and on all rows."""

from __future__ import annotations

import inspect

import superkmeans

from anngrid_adapter import Clusterer, Params, Vectors, normalise, serve
from anngrid_blas import with_blas

# These follow from the data, the run and the method's own keys.
FIXED = ("n_clusters", "dimensionality", "iters", "seed", "n_threads", "angular")
ARGUMENTS = inspect.signature(superkmeans.SuperKMeans).parameters


class Adapter(Clusterer):
    name = "superkmeans"
    version = with_blas(superkmeans.__version__)
    build_defaults = {
        **{name: argument.default for name, argument in ARGUMENTS.items() if name not in FIXED},
        "hierarchical": False,
        "sampling_fraction": 1.0,
        "max_points_per_cluster": 2**31 - 1,
    }

    def __init__(self, base: Vectors, request: Params) -> None:
        super().__init__(base, request)
        self.base = base.copy()  # it rotates the rows, in place or into a copy within the fit
        self.kmeans = superkmeans.SuperKMeans(
            self.clusters,
            base.shape[1],
            iters=self.max_iters,
            seed=self.seed % 2**32,
            n_threads=self.threads,
            angular=self.metric == "cosine",
            **self.params,
        )

    def fit(self) -> Vectors:
        if self.metric == "cosine":
            normalise(self.base)
        in_place = self.params["sampling_fraction"] == 1
        centroids: Vectors = self.kmeans.train(self.base, overwrite_input=in_place)
        return self.kmeans.unrotate(centroids) if in_place else centroids

    def iterations(self) -> int | None:
        return None if self.kmeans.hierarchical_ else len(self.kmeans.iteration_stats)


if __name__ == "__main__":
    serve(Adapter)
