"""In PyTorch, the primitives that anngrid has on OpenCL.

As there, the arguments are already on the device, the result stays there, and each call is waited
for.
"""

from __future__ import annotations

from typing import Any

import torch
from numpy.typing import ArrayLike

import anngrid_torch
from anngrid_adapter import Params, serve
from anngrid_array import Call, Primitives, Values
from anngrid_torch import euclidean_bias, open_device, upload, wait_for


class Adapter(Primitives):
    name = "PyTorch"
    version_for = staticmethod(anngrid_torch.version_for)
    build_defaults = {"device": anngrid_torch.DEFAULT_DEVICE}

    def __init__(self, request: Params) -> None:
        super().__init__(request)
        self.device = open_device(self.params["device"])

    def values(self, result: Any) -> ArrayLike:
        parts = result if isinstance(result, tuple) else [result]
        return super().values(torch.cat(parts).cpu())

    def rows(self, values: Values) -> torch.Tensor:
        return upload(values.reshape(-1, self.width), self.device)

    def waited_for(self, launch: Call) -> Call:
        def call() -> Any:
            result = launch()
            wait_for(self.device)
            return result

        return call

    def offsets(self, x: Values, y: Values) -> Call:
        counts = upload(x, self.device)
        return self.waited_for(lambda: counts.cumsum(0, dtype=counts.dtype))

    def group(self, x: Values, y: Values) -> Call:
        labels = upload(x, self.device)
        every = torch.arange(self.table_size + 1, dtype=labels.dtype, device=self.device)
        narrow = torch.int16 if self.table_size < 2**15 else labels.dtype  # for fewer radix passes

        def launch() -> Any:
            ascending, order = labels.to(narrow).sort(stable=True)
            return order, torch.searchsorted(ascending, every.to(narrow))

        return self.waited_for(launch)

    def nearest(self, x: Values, y: Values) -> Call:
        rows, queries = self.rows(x), self.rows(y)
        bias = euclidean_bias(rows)
        return self.waited_for(lambda: torch.nn.functional.linear(queries, rows, bias).argmax(1))

    def top_k(self, x: Values, y: Values) -> Call:
        rows = self.rows(x)
        return self.waited_for(lambda: rows.topk(self.k, largest=False).indices)


if __name__ == "__main__":
    serve(Adapter)
