"""ScaNN: a tree, asymmetric hashing and reordering, with the arguments of its builder's steps."""

from __future__ import annotations

from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import scann

from anngrid_adapter import (
    Ids,
    Index,
    ParameterError,
    Params,
    UnsupportedError,
    Vectors,
    normalise,
    refuse_unknown,
    serve,
)

STEPS = {
    "tree": (
        "num_leaves",
        "training_sample_size",
        "min_partition_size",
        "training_iterations",
        "spherical",
        "quantize_centroids",
        "avq",
        "soar_lambda",
        "overretrieve_factor",
    ),
    "score_ah": ("dimensions_per_block", "anisotropic_quantization_threshold"),
    "reorder": ("quantize",),
}
ONLY_FOR_PRODUCTS = ("avq", "soar_lambda")
CENTRES_A_BLOCK = 16


class Adapter(Index):
    name = "scann"
    version = version("scann")
    build_defaults = None
    search_defaults = {"leaves_to_search": None, "pre_reorder_num_neighbors": None}

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        refuse_unknown(params, (name for names in STEPS.values() for name in names), "build")
        defaults = {"num_leaves": round(len(base) ** 0.5), "dimensions_per_block": 2}
        super().__init__(base, metric, threads, {**defaults, **params})
        self.leaves: int = self.params["num_leaves"]
        least = max(self.leaves, CENTRES_A_BLOCK)
        if len(base) < least:
            raise UnsupportedError(f"these settings need {least} points, and there are {len(base)}")
        for name in ONLY_FOR_PRODUCTS:
            if name in params and metric == "euclidean":
                raise UnsupportedError(f'"{name}" needs the metric cosine or ip')
        if "quantize" in params:
            types = scann.ReorderType.__members__
            if params["quantize"] not in types:
                raise ParameterError(f'"quantize" is one of {", ".join(types)}')
            self.params["quantize"] = types[params["quantize"]]

    def arguments(self, step: str) -> Params:
        return {name: self.params[name] for name in STEPS[step] if name in self.params}

    def build(self) -> None:
        base = self.base
        if self.metric == "cosine":  # a query's length does not change the order of its products
            base = base.copy()
            normalise(base)
        measure = "squared_l2" if self.metric == "euclidean" else "dot_product"
        # Each search gives its own numbers of neighbours, leaves and candidates.
        builder = scann.scann_ops_pybind.builder(base, 1, measure)
        builder.set_n_training_threads(self.threads)
        builder.tree(num_leaves_to_search=1, **self.arguments("tree"))
        builder.score_ah(**self.arguments("score_ah"))
        builder.reorder(1, **self.arguments("reorder"))
        self.index = builder.build()
        if self.threads > 1:
            self.index.set_num_threads(self.threads - 1)  # the caller works beside the pool

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        leaves, candidates = params["leaves_to_search"], params["pre_reorder_num_neighbors"]
        leaves = max(1, self.leaves // 20) if leaves is None else leaves
        candidates = 10 * k if candidates is None else candidates
        if leaves > self.leaves:
            raise UnsupportedError(
                f"leaves_to_search {leaves} is more than the {self.leaves} leaves; lower it"
            )
        if candidates < k:
            raise UnsupportedError(f"k {k} is more than pre_reorder_num_neighbors; raise that")
        self.effort = (candidates, leaves)

    def search(self, queries: Vectors, k: int) -> Ids:
        ids: Ids
        if len(queries) == 1:
            ids = self.index.search(queries[0], k, *self.effort)[0]
            if len(ids) < k:
                ids = np.append(ids, np.full(k - len(ids), -1))
            return ids[None]
        index = self.index
        search = index.search_batched_parallel if self.threads > 1 else index.search_batched
        ids, distances = search(queries, k, *self.effort)
        return np.where(np.isnan(distances), -1, ids.astype(np.int64))

    def size_bytes(self) -> int:
        """The index as it is saved, but with two codes in a byte, as they are in memory."""
        with TemporaryDirectory() as folder:
            self.index.serialize(folder)
            return sum(
                file.stat().st_size // (2 if file.name.startswith("hashed_dataset") else 1)
                for file in Path(folder).iterdir()
            )


if __name__ == "__main__":
    serve(Adapter)
