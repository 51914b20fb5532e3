"""hnswlib, with its own names and defaults."""

from importlib.metadata import version

import hnswlib

from anngrid_adapter import Ids, Index, Params, Vectors, serve

SPACES = {"euclidean": "l2", "cosine": "cosine", "ip": "ip"}


class Adapter(Index):
    name = "hnswlib"
    version = version("hnswlib")
    build_defaults = {"M": 16, "ef_construction": 200, "random_seed": 100}
    search_defaults = {"ef": 10}

    def build(self) -> None:
        count, dim = self.base.shape
        self.index = hnswlib.Index(space=SPACES[self.metric], dim=dim)
        self.index.init_index(max_elements=count, **self.params)
        self.index.set_num_threads(self.threads)
        self.index.add_items(self.base)

    def prepare(self, queries: Vectors, k: int, params: Params) -> None:
        self.index.set_ef(params["ef"])

    def use_threads(self, threads: int) -> None:
        self.index.set_num_threads(threads)

    def search(self, queries: Vectors, k: int) -> Ids:
        ids: Ids = self.index.knn_query(queries, k)[0]
        return ids

    def size_bytes(self) -> int:
        return int(self.index.index_file_size())


if __name__ == "__main__":
    serve(Adapter)
