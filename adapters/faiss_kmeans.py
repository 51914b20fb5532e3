"""FAISS's k-means on all rows, with any of its ClusteringParameters by FAISS's own name."""

from __future__ import annotations

import faiss

from anngrid_adapter import Clusterer, ParameterError, Params, Vectors, serve
from anngrid_blas import with_blas

# What a method says beside "build", under another name.
COMMON = {"niter": "max_iters", "seed": "seed"}


class Adapter(Clusterer):
    name = "faiss"
    version = with_blas(f"{faiss.__version__} ({faiss.get_compile_options().strip()})")
    build_defaults = None

    def __init__(self, base: Vectors, request: Params) -> None:
        super().__init__(base, request)
        faiss.omp_set_num_threads(self.threads)
        for name in COMMON.keys() & self.params.keys():
            raise ParameterError(
                f'remove "{name}" from build, and give the method "{COMMON[name]}"'
            )
        if self.metric == "cosine":
            self.base = base.copy()  # to be normalised in place
        settings = {
            "niter": self.max_iters,
            "seed": self.seed % 2**31,
            "spherical": self.metric == "cosine",
            "max_points_per_centroid": len(base),
            "min_points_per_centroid": 1,
            "check_input_data_for_NaNs": False,
            **self.params,
        }
        # Kmeans takes this switch, and ignores it.
        kind = faiss.SuperKmeans if settings.pop("use_super_kmeans", False) else faiss.Kmeans
        try:
            self.kmeans = kind(base.shape[1], self.clusters, **settings)
        except (AttributeError, TypeError, OverflowError) as error:
            raise ParameterError(f"a build parameter does not fit: {error}") from error

    def fit(self) -> Vectors:
        if self.metric == "cosine":
            faiss.normalize_L2(self.base)
        self.kmeans.train(self.base)
        centroids: Vectors = self.kmeans.centroids
        return centroids

    def iterations(self) -> int:
        return len(self.kmeans.iteration_stats)


if __name__ == "__main__":
    serve(Adapter)
