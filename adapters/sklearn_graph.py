"""scikit-learn's spectral clustering, of the graph's adjacency matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
import sklearn
from scipy.sparse import csr_matrix
from sklearn.cluster import spectral_clustering

from anngrid_adapter import serve
from anngrid_blas import with_blas
from anngrid_graph import Analyser


class Adapter(Analyser):
    name = "scikit-learn"
    version = with_blas(sklearn.__version__)
    # Its own defaults, but that it would use ARPACK, which factorises the Laplacian.
    build_defaults = {
        "eigen_solver": "lobpcg",
        "eigen_tol": "auto",
        "assign_labels": "kmeans",
        "n_init": 10,
    }

    def build(self) -> None:
        weights = np.ones(len(self.targets)) if self.weights is None else self.weights
        self.matrix = csr_matrix(
            (weights.astype(np.float64), self.targets.copy(), self.offsets.copy()),
            shape=(self.vertices, self.vertices),
        )

    def spectral(self, clusters: int, seed: int) -> Any:
        return spectral_clustering(
            self.matrix, n_clusters=clusters, random_state=seed % 2**32, **self.params
        )


if __name__ == "__main__":
    serve(Adapter)
