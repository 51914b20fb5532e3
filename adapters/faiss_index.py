"""FAISS: any factory string, and any setting of the index or of its parts, by FAISS's own name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import faiss
import numpy as np

from anngrid_adapter import Ids, Index, ParameterError, Params, UnsupportedError, Vectors, serve
from anngrid_blas import with_blas

# The members in which an index keeps other indices, and structs of settings.
INNER_INDICES = ("index", "base_index")
STRUCTS = ("hnsw", "nsg", "nndescent", "cp", "pq", "rq", "lsq", "sq")

# FAISS lets these be set, and then breaks.
STRUCTURAL = ("d", "ntotal", "is_trained", "metric_type", "code_size", "nlist", "M", "nbits", "R")


def parts(index: Any, with_quantizers: bool = False) -> Iterator[Any]:
    """The index and what it holds, outermost first."""
    index = faiss.downcast_index(index)
    yield index
    yield from (getattr(index, name) for name in STRUCTS if hasattr(index, name))
    for name in INNER_INDICES + (("quantizer",) if with_quantizers else ()):
        if isinstance(getattr(index, name, None), faiss.Index):
            yield from parts(getattr(index, name), with_quantizers)


def settings_of(part: Any) -> Params:
    members = ((name, getattr(type(part), name)) for name in dir(type(part)))
    names = (name for name, member in members if isinstance(member, property) and member.fset)
    values = {name: getattr(part, name) for name in names if not name.startswith(("own", "this"))}
    for value in values.values():
        if hasattr(value, "disown"):  # a C++ value that SWIG cannot free, and would complain of
            value.disown()
    return {name: value for name, value in values.items() if isinstance(value, (int, float))}


def apply(index: Any, name: str, value: Any) -> None:
    """Sets a member of that name, or else what faiss.ParameterSpace knows by it."""
    if name in STRUCTURAL:
        raise ParameterError(f'"{name}" follows from the data and the factory string; remove it')
    try:
        for part in parts(index):
            if name in settings_of(part):
                is_switch = isinstance(getattr(part, name), bool) and value in (0, 1)
                setattr(part, name, bool(value) if is_switch else value)
                return
        faiss.ParameterSpace().set_index_parameter(index, name, value)
    except (TypeError, OverflowError) as error:
        raise ParameterError(f'"{name}" does not take {value!r}') from error
    except RuntimeError as error:
        raise ParameterError(f'this index has no parameter "{name}"') from error


class Adapter(Index):
    name = "faiss"
    version = with_blas(f"{faiss.__version__} ({faiss.get_compile_options().strip()})")
    build_defaults = None
    search_defaults = None

    def __init__(self, base: Vectors, metric: str, threads: int, params: Params) -> None:
        super().__init__(base, metric, threads, params)
        faiss.omp_set_num_threads(threads)
        self.index = self.create(params.pop("factory", "Flat"))
        for name, value in params.items():
            apply(self.index, name, value)
        self.ivf = faiss.try_extract_index_ivf(self.index)
        if self.ivf and self.ivf.nlist > len(base):
            raise UnsupportedError(f"{self.ivf.nlist} lists are more than the {len(base)} points")
        self.as_built: list[tuple[Any, Params]] = []

    def create(self, factory: str) -> Any:
        # Unit vectors rank alike by both, and quantisers keep distances far better than products.
        # But a zero vector stays one, and would seem near to everything.
        has_zeros = self.metric == "cosine" and not self.base.any(axis=1).all()
        kind = faiss.METRIC_INNER_PRODUCT if self.metric == "ip" or has_zeros else faiss.METRIC_L2
        try:
            return faiss.index_factory(self.base.shape[1], str(factory), kind)
        except RuntimeError as error:
            cause = str(error).rpartition("Error")[2].lstrip(": ")
            raise ParameterError(f'the factory string "{factory}" does not fit: {cause}') from error

    def scaled(self, vectors: Vectors) -> Vectors:
        if self.metric == "cosine":
            vectors = vectors.copy()
            faiss.normalize_L2(vectors)
        return vectors

    def build(self) -> None:
        base = self.scaled(self.base)
        self.index.train(base)
        if isinstance(self.index, faiss.IndexIDMap):
            self.index.add_with_ids(base, np.arange(len(base)))
        else:
            self.index.add(base)

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        if not self.as_built:
            every_part = parts(self.index, with_quantizers=True)
            self.as_built = [(part, settings_of(part)) for part in every_part]
        for part, settings in self.as_built:
            for name, value in settings.items():
                setattr(part, name, value)
        for name, value in params.items():
            apply(self.index, name, value)
        if self.ivf and self.ivf.nprobe > self.ivf.nlist:
            raise UnsupportedError(
                f"nprobe {self.ivf.nprobe} is more than the {self.ivf.nlist} lists; lower it"
            )
        faiss.cvar.indexIVF_stats.reset()
        faiss.cvar.hnsw_stats.reset()
        self.searched = 0

    def use_threads(self, threads: int) -> None:
        faiss.omp_set_num_threads(threads)

    def search(self, queries: Vectors, k: int) -> Ids:
        self.searched += len(queries)
        ids: Ids = self.index.search(self.scaled(queries), k)[1]
        return ids

    def size_bytes(self) -> int | None:
        """The index as FAISS saves it, and the tables that it derives on loading."""
        sizes = [
            4 * part.precomputed_table.size()
            for part in parts(self.index)
            if hasattr(part, "precomputed_table")
        ]

        def count(chunk: bytes) -> int:
            sizes.append(len(chunk))
            return len(chunk)

        try:
            faiss.write_index(self.index, faiss.PyCallbackIOWriter(count))
        except RuntimeError:  # not every index can be saved
            return None
        return sum(sizes)

    def distance_evals(self) -> int | None:
        """Only for the indices whose every distance FAISS counts."""
        index = self.index
        if isinstance(index, faiss.IndexFlat):
            return int(self.searched * index.ntotal)
        if isinstance(index, faiss.IndexHNSW):
            return int(faiss.cvar.hnsw_stats.ndis) or None
        scanned = int(faiss.cvar.indexIVF_stats.ndis)
        if scanned and isinstance(index, faiss.IndexIVF):
            if isinstance(faiss.downcast_index(index.quantizer), faiss.IndexFlat):
                return scanned + int(self.searched * index.nlist)
        return None


if __name__ == "__main__":
    serve(Adapter)
