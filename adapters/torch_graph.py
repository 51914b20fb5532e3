"""PageRank in PyTorch, by products of a sparse CSR matrix with the ranks.

The matrix stays on the device, and the ranks end on the host. It stops by the same rule as ours.
"""

from __future__ import annotations

import math
import warnings
from typing import Any

import torch
from numpy.typing import ArrayLike

import anngrid_torch
from anngrid_adapter import ParameterError, Params, serve
from anngrid_graph import Analyser
from anngrid_torch import open_device, upload, wait_for

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


class Adapter(Analyser):
    name = "PyTorch"
    version_for = staticmethod(anngrid_torch.version_for)
    build_defaults = {"device": anngrid_torch.DEFAULT_DEVICE, "dtype": "float32"}

    def __init__(self, request: Params) -> None:
        super().__init__(request)
        self.device = open_device(self.params["device"])
        if self.params["dtype"] not in ("float32", "float64"):
            raise ParameterError(
                f'"dtype" must be float32 or float64, not {self.params["dtype"]!r}'
            )
        self.dtype = getattr(torch, self.params["dtype"])

    def build(self) -> None:
        """A row for each vertex, with the share of each neighbour's rank that it receives."""
        n = self.vertices
        targets = upload(self.targets, self.device)
        sources = torch.repeat_interleave(upload(self.offsets, self.device).diff())
        if self.weights is None:
            weights = torch.ones_like(targets, dtype=torch.float64)
        else:
            weights = upload(self.weights, self.device).double()
        totals = weights.new_zeros(n).index_add_(0, sources, weights)
        shares = (weights / totals[sources]).nan_to_num_().to(self.dtype)
        order = targets.sort(stable=True).indices
        starts = torch.nn.functional.pad(torch.bincount(targets, minlength=n).cumsum(0), (1, 0))
        index = torch.int32 if len(targets) < 2**31 else torch.int64
        self.matrix = torch.sparse_csr_tensor(
            starts.to(index), sources[order].to(index), shares[order], (n, n)
        )
        wait_for(self.device)

    def pagerank(self, damping: float, tolerance: float) -> Any:
        n = self.vertices
        # Without MKL, PyTorch's CPU build multiplies a sparse matrix by a column, but by no vector.
        shape = (n, 1) if self.device.type == "cpu" else (n,)
        ranks = torch.full(shape, 1 / n, dtype=self.dtype, device=self.device)
        # After this many iterations, any change above the tolerance is only rounding.
        most = 2 + int(math.log(tolerance / 2) / math.log(max(damping, 0.01)))
        rounds, change = 0, math.inf
        while rounds < most and change > tolerance:
            following = (self.matrix @ ranks).mul_(damping)
            following += (1 - following.sum()) / n  # the rank that follows no arc
            change = torch.dist(following, ranks, 1).item()
            ranks, rounds = following, rounds + 1
        return ranks.flatten().cpu().numpy(), rounds

    def values(self, result: Any) -> ArrayLike:
        return super().values(result[0])

    def rounds(self, result: Any) -> int:
        return int(result[1])


if __name__ == "__main__":
    serve(Adapter)
