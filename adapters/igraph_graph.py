"""igraph, through its Python interface. Its PageRank is PRPACK, whose tolerance is 1e-10."""

from __future__ import annotations

from typing import Any

import igraph
import numpy as np
from numpy.typing import ArrayLike

from anngrid_adapter import serve
from anngrid_graph import Analyser


class Adapter(Analyser):
    name = "igraph"
    version = igraph.__version__
    build_defaults = {"iterations": 2}  # of Leiden

    def build(self) -> None:
        # Its own generator is faster than Python's, and takes no seed.
        igraph.set_random_number_generator(None)
        starts, ends, weights = self.edges()
        self.graph = igraph.Graph(self.vertices, directed=self.directed)
        self.graph.add_edges(np.column_stack([starts, ends]))
        # It reads a list faster than an array.
        self.weight_list = None if weights is None else weights.tolist()
        self.pairs = self.graph.get_edgelist() if self.algorithm == "jaccard" else None

    def forget(self) -> None:
        # It remembers that a graph is connected, and would not look again.
        getattr(self.graph, "__invalidate_cache")()

    def sssp(self, source: int) -> Any:
        algorithm = "auto" if self.weight_list is None else "dijkstra"
        return self.graph.distances(source, weights=self.weight_list, algorithm=algorithm)[0]

    def bfs(self, source: int) -> Any:
        return self.graph.distances(source)[0]

    def components(self) -> Any:
        return igraph.GraphBase.connected_components(self.graph, "weak")

    def pagerank(self, damping: float, tolerance: float) -> Any:
        return self.graph.pagerank(damping=damping, weights=self.weight_list)

    def triangles(self) -> Any:
        return self.graph.transitivity_local_undirected(mode="zero")

    def jaccard(self) -> Any:
        return self.graph.similarity_jaccard(pairs=self.pairs, loops=False)

    def louvain(self, resolution: float, seed: int) -> Any:
        find = igraph.GraphBase.community_multilevel
        return find(self.graph, self.weight_list, return_levels=False, resolution=resolution)

    def leiden(self, resolution: float, seed: int) -> Any:
        return igraph.GraphBase.community_leiden(
            self.graph,
            edge_weights=self.weight_list,
            resolution=resolution,
            normalize_resolution=True,
            n_iterations=self.params["iterations"],
        )[0]

    def values(self, result: Any) -> ArrayLike:
        if self.algorithm == "triangles":
            return self.triangles_from(result)
        values = np.asarray(result)
        return np.where(np.isinf(values), -1, values) if self.algorithm == "bfs" else values


if __name__ == "__main__":
    serve(Adapter)
