"""Lloyd's k-means in PyTorch, from random rows, for exactly max_iters iterations.

An iteration is a float32 matrix product and argmax for each chunk of rows, and index_add_ for the
sums. The rows start on the host, and the centroids end there. An empty cluster keeps its centroid.
"""

from __future__ import annotations

import numpy as np
import torch

import anngrid_torch
from anngrid_adapter import Clusterer, Params, Vectors, serve
from anngrid_torch import euclidean_bias, normalise, open_device, positive_integer, upload


class Adapter(Clusterer):
    name = "PyTorch"
    version_for = staticmethod(anngrid_torch.version_for)
    build_defaults = {"device": anngrid_torch.DEFAULT_DEVICE, "row_chunk": 2**18}

    def __init__(self, base: Vectors, request: Params) -> None:
        super().__init__(base, request)
        self.device = open_device(self.params["device"])
        self.row_chunk = positive_integer(self.params, "row_chunk")
        if self.device.type == "cuda":
            # CUDA loads each kernel at its first launch, and a long fit gets no warm-up run.
            self.lloyd(base[: max(self.row_chunk, self.clusters)], 1)
            torch.cuda.reset_peak_memory_stats(self.device)

    def iterate(self, rows: torch.Tensor, centroids: torch.Tensor) -> torch.Tensor:
        bias = euclidean_bias(centroids) if self.metric == "euclidean" else None
        chunks = rows.split(self.row_chunk)
        labels = torch.cat(
            [torch.nn.functional.linear(x, centroids, bias).argmax(1) for x in chunks]
        )
        sums = torch.zeros_like(centroids).index_add_(0, labels, rows)
        sizes = torch.bincount(labels, minlength=self.clusters)[:, None]
        means = torch.where(sizes > 0, sums / sizes, centroids)
        if self.metric == "cosine":
            normalise(means)
        return means

    def lloyd(self, base: Vectors, iterations: int) -> Vectors:
        rows = upload(base, self.device)
        if self.metric == "cosine":
            normalise(rows)
        seeds = np.random.default_rng(self.seed).choice(len(base), self.clusters, replace=False)
        centroids = rows[upload(seeds, self.device)]
        for _ in range(iterations):
            centroids = self.iterate(rows, centroids)
        fitted: Vectors = centroids.cpu().numpy()
        return fitted

    def fit(self) -> Vectors:
        return self.lloyd(self.base, self.max_iters)

    def iterations(self) -> int:
        return self.max_iters

    def device_bytes(self) -> int | None:
        on_gpu = self.device.type == "cuda"
        return int(torch.cuda.max_memory_allocated(self.device)) if on_gpu else None


if __name__ == "__main__":
    serve(Adapter)
