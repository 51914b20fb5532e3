"""NetworKit. Its searches keep no paths, and its results stay in C++ until they are collected."""

from __future__ import annotations

import sys
from typing import Any

import networkit
import numpy as np
from numpy.typing import ArrayLike

from anngrid_adapter import serve
from anngrid_graph import Analyser


class Adapter(Analyser):
    name = "NetworKit"
    version = networkit.__version__
    build_defaults = {
        "parallel": False,  # whether its threads find the components of an undirected graph
        "refine": False,  # whether Louvain moves vertices again on its way back down the levels
        "iterations": 3,  # of Leiden
    }

    def build(self) -> None:
        networkit.setNumberOfThreads(self.threads)
        starts, ends, weights = self.edges()
        self.graph = networkit.Graph(self.vertices, weights is not None, self.directed)
        if len(starts):
            self.graph.addEdges((starts, ends) if weights is None else (weights, (starts, ends)))
        if self.algorithm == "pagerank" and not self.directed:
            # Its PageRank counts a self-loop at one end only.
            for edge in np.flatnonzero(starts == ends):
                weight = 1 if weights is None else weights[edge]
                self.graph.addEdge(starts[edge], ends[edge], weight)

    def sssp(self, source: int) -> Any:
        return networkit.distance.Dijkstra(self.graph, source, storePaths=False).run()

    def bfs(self, source: int) -> Any:
        return networkit.distance.BFS(self.graph, source, storePaths=False).run()

    def components(self) -> Any:
        if self.directed:
            return networkit.components.WeaklyConnectedComponents(self.graph).run()
        if self.params["parallel"]:
            return networkit.components.ParallelConnectedComponents(self.graph).run()
        return networkit.components.ConnectedComponents(self.graph).run()

    def pagerank(self, damping: float, tolerance: float) -> Any:
        centrality = networkit.centrality
        spread = centrality.SinkHandling.DistributeSinks
        ranks = centrality.PageRank(self.graph, damping, tolerance, distributeSinks=spread)
        ranks.norm = centrality.Norm.L1_NORM
        return ranks.run()

    def triangles(self) -> Any:
        return networkit.centrality.LocalClusteringCoefficient(self.graph, turbo=True).run()

    def louvain(self, resolution: float, seed: int) -> Any:
        networkit.setSeed(seed, True)
        return networkit.community.PLM(self.graph, self.params["refine"], resolution).run()

    def leiden(self, resolution: float, seed: int) -> Any:
        networkit.setSeed(seed, True)
        leiden = networkit.community.ParallelLeiden
        return leiden(self.graph, iterations=self.params["iterations"], gamma=resolution).run()

    def values(self, result: Any) -> ArrayLike:
        if self.algorithm == "triangles":
            return self.triangles_from(result.scores())
        if self.algorithm == "pagerank":
            # It loses the rank of an undirected graph's lone vertices, which only scales the rest.
            scores = np.asarray(result.scores())
            return np.asarray(scores / scores.sum())
        if self.algorithm in ("components", "louvain", "leiden"):
            return np.unique(result.getPartition().getVector(), return_inverse=True)[1]
        distances = np.asarray(result.getDistances())
        unreached = -1 if self.algorithm == "bfs" else np.inf
        return np.where(distances == sys.float_info.max, unreached, distances)

    def rounds(self, result: Any) -> int | None:
        return int(result.numberOfIterations()) if self.algorithm == "pagerank" else None


if __name__ == "__main__":
    serve(Adapter)
