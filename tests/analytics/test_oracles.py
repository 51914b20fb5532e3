"""Every variant, on both devices, gives what igraph and SciPy give."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

from specimens import DEVICES, GraphCase, specimens
from support import main


def variants(*names):
    return [{"variant": name} for name in names]


class Oracles(GraphCase):
    def test_distances_equal_scipys(self):
        parallel = variants("delta_stepping", "near_far", "bellman_ford")
        for graph in specimens():
            expected = csgraph.dijkstra(graph.matrix(), graph.directed, 0)
            for found, what in self.answers("sssp", graph, parallel + variants("dijkstra"),
                                            DEVICES[:1]):
                assert_allclose(found, expected, 1e-14, err_msg=what)
            for found, what in self.answers("sssp", graph, parallel, DEVICES[1:]):
                assert_allclose(found, expected, 1e-5, err_msg=what)

    def test_any_delta_gives_the_same_distances(self):
        graph = specimens()[3]
        expected = graph.igraph().distances(5, weights="weight")[0]
        settings = [{"variant": name, "delta": delta, "source": 5}
                    for name in ("delta_stepping", "near_far") for delta in (1e-30, 1, 1e38)]
        for found, what in self.answers("sssp", graph, settings, DEVICES[:2]):
            assert_array_equal(found, expected, what)

    def test_a_path_follows_edges_and_is_as_long_as_the_distance(self):
        graph = specimens()[3]
        for device in DEVICES[:2]:
            distances = self.answer("sssp", graph, device, source=5, target=399)
            path = [int(line.split()[0]) for line in self.done.stdout.splitlines()[1:]]
            self.assertEqual((path[0], path[-1]), (5, 399))
            self.assertEqual(sum(graph.lightest()[step] for step in zip(path, path[1:])),
                             distances[399])

    def test_levels_equal_igraphs(self):
        for graph in specimens():
            hops = np.array(graph.igraph().distances(0)[0])
            for found, what in self.answers(
                    "bfs", graph, variants("direction_optimising", "top_down", "bottom_up")):
                assert_array_equal(found, np.where(np.isinf(hops), -1, hops), what)

    def test_components_equal_igraphs(self):
        for graph in specimens():
            expected = graph.igraph().connected_components("weak").membership
            for found, what in self.answers("components", graph):
                assert_array_equal(found, expected, what)

    def test_ranks_equal_igraphs(self):
        for graph in specimens():
            for settings, weights in ({"variant": "rows"}, None), ({}, None), (
                    {"weights": "use"}, "weight"):
                expected = graph.igraph(sum).pagerank(damping=0.8, weights=weights)
                settings = {"damping": 0.8, "tolerance": 1e-11, **settings}
                for found, what in self.answers("pagerank", graph, [settings]):
                    self.assertLess(np.abs(found - expected).sum(), 1e-9, what)


main()
