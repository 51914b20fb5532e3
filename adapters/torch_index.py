"""Exhaustive search in PyTorch: a float32 matrix product and topk, one chunk at a time.

The base stays on the device. The queries start on the host, and the ids end there.
"""

from __future__ import annotations

import torch

import anngrid_torch
from anngrid_adapter import Ids, Index, Params, Vectors, serve
from anngrid_torch import euclidean_bias, normalise, open_device, positive_integer, upload, wait_for


class Adapter(Index):
    name = "PyTorch"
    version_for = staticmethod(anngrid_torch.version_for)
    build_defaults = {"device": anngrid_torch.DEFAULT_DEVICE}
    search_defaults = {"query_chunk": 1024, "base_chunk": 2**20}

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        super().__init__(base, metric, threads, params)
        self.device = open_device(params["device"])

    def build(self) -> None:
        self.points = upload(self.base, self.device)
        if self.metric == "cosine":  # a query's own length does not change its order
            normalise(self.points)
        elif self.metric == "euclidean":
            # As one more dimension, in which every query is 1, the bias needs no pass over the
            # products. cuBLAS is fastest on rows that are multiples of 16 bytes.
            dim, bias = self.points.shape[1], euclidean_bias(self.points)
            self.points = torch.nn.functional.pad(self.points, (0, 4 - dim % 4))
            self.points[:, dim] = bias
        wait_for(self.device)

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        self.query_chunk = positive_integer(params, "query_chunk")
        self.base_chunk = positive_integer(params, "base_chunk")
        self.searched = 0

    def use_threads(self, threads: int) -> None:
        torch.set_num_threads(threads)

    def nearest(self, queries: torch.Tensor, k: int) -> torch.Tensor:
        scores, ids = [], []
        for first in range(0, len(self.points), self.base_chunk):
            products = queries @ self.points[first : first + self.base_chunk].T
            best = products.topk(min(k, products.shape[1]), sorted=False)
            scores.append(best.values)
            ids.append(best.indices + first if first else best.indices)
        if len(ids) == 1:
            return ids[0]
        return torch.cat(ids, 1).gather(1, torch.cat(scores, 1).topk(k, sorted=False).indices)

    def search(self, queries: Vectors, k: int) -> Ids:
        self.searched += len(queries)
        padding = self.points.shape[1] - queries.shape[1]
        padded = torch.nn.functional.pad(upload(queries, self.device), (0, padding), value=1)
        chunks = padded.split(self.query_chunk)
        ids: Ids = torch.cat([self.nearest(chunk, k) for chunk in chunks]).cpu().numpy()
        return ids

    def size_bytes(self) -> int:
        return int(4 * self.points.numel())

    def distance_evals(self) -> int:
        return self.searched * len(self.base)


if __name__ == "__main__":
    serve(Adapter)
