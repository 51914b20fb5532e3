"""rabitqlib: SymphonyQG and IVF-RaBitQ, with the library's own names and defaults."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rabitqlib

from anngrid_adapter import (
    Ids,
    Index,
    ParameterError,
    Params,
    UnsupportedError,
    Vectors,
    refuse_unknown,
    serve,
)

METRICS = {"euclidean": "l2", "cosine": "cosine", "ip": "ip"}
LEAST_DIM = 64

# The arguments of each class, and those of its search(). The first of those sets the effort.
BUILD_PARAMS = {
    "SymqgIndex": ("nbits", "max_degree", "ef_construction", "init", "seed"),
    "IvfIndex": ("num_clusters", "nbits", "routing", "seed", "fast_quantization"),
}
SEARCH_PARAMS = {"SymqgIndex": ("ef_search",), "IvfIndex": ("nprobe", "high_accuracy")}


def padded(vectors: Vectors) -> Vectors:
    """Zeros change no distance."""
    wide = np.zeros((len(vectors), LEAST_DIM), np.float32)
    wide[:, : vectors.shape[1]] = vectors
    return wide


class Adapter(Index):
    name = "rabitqlib"
    version = rabitqlib.__version__
    build_defaults = None
    search_defaults = None

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        super().__init__(base, metric, threads, {"seed": 42, **params})
        self.kind = self.params.pop("index", "SymqgIndex")
        if self.kind not in BUILD_PARAMS:
            raise ParameterError(f'"index" is SymqgIndex or IvfIndex, not {self.kind!r}')
        refuse_unknown(params, ("index", *BUILD_PARAMS[self.kind]), "build")
        if self.kind == "IvfIndex":
            self.params.setdefault("num_clusters", round(len(base) ** 0.5))
        taken = "fast_quantization" in self.params
        self.adding = {"fast_quantization": self.params.pop("fast_quantization")} if taken else {}
        self.narrow = base.shape[1] < LEAST_DIM
        create = getattr(rabitqlib, self.kind)
        self.index = create(max(base.shape[1], LEAST_DIM), metric=METRICS[metric], **self.params)
        least = self.index.num_clusters if self.kind == "IvfIndex" else self.index.max_degree + 1
        if len(base) < least:
            raise UnsupportedError(f"these settings need {least} points, and there are {len(base)}")

    def build(self) -> None:
        base = padded(self.base) if self.narrow else self.base
        self.index.add(base, num_threads=self.threads, **self.adding)

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        names = SEARCH_PARAMS[self.kind]
        refuse_unknown(params, names, "search")
        if "nprobe" in params and params["nprobe"] > self.index.num_clusters:
            raise UnsupportedError(
                f"nprobe {params['nprobe']} is more than the {self.index.num_clusters} lists; "
                "lower it"
            )
        self.effort = params.pop(names[0], None)
        self.search_params = params

    def use_threads(self, threads: int) -> None:
        # One thread is the default, and a call without keywords is cheaper.
        self.keywords = {**self.search_params, **({"num_threads": threads} if threads > 1 else {})}

    def search(self, queries: Vectors, k: int) -> Ids:
        if self.narrow:
            queries = padded(queries)
        ids: Ids = self.index.search(queries, k, self.effort, **self.keywords)[0]
        return ids

    def size_bytes(self) -> int:
        """The index as it is saved; the library has no figure of its own."""
        with TemporaryDirectory() as folder:
            saved = Path(folder, "index")
            self.index.save(saved)
            return saved.stat().st_size


if __name__ == "__main__":
    serve(Adapter)
