"""Spectral clustering on long, thin and split graphs, held against SciPy and scikit-learn."""

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import eigsh
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans, spectral_clustering
from sklearn.metrics import adjusted_rand_score

from specimens import DEVICES, GraphCase, Specimen
from support import main

CPU = ("--device", "cpu", "--threads", 1)
BOTH = (CPU, DEVICES[1])


def graph_of(*lists, vertices=None, weights=None):
    ends = np.concatenate(lists)
    kept = np.unique(np.sort(ends), axis=0, return_index=True)[1]
    kept = kept[ends[kept, 0] != ends[kept, 1]]
    return Specimen("graph", vertices or ends.max() + 1, ends[kept],
                    np.ones(len(kept)) if weights is None else weights[kept])


def path(length, first=0):
    return first + np.c_[np.arange(length - 1), np.arange(1, length)]


def ring(length, first=0):
    return np.r_[path(length, first), [[first + length - 1, first]]]


def clique(size, first=0):
    return first + np.argwhere(np.tri(size, k=-1))


def nearest(points):
    ids = cKDTree(points).query(points, 16)[1][:, 1:]
    return graph_of(np.c_[np.repeat(np.arange(len(points)), 15), ids.ravel()])


def adjacency(graph):
    half = scipy.sparse.csr_matrix((graph.weights, np.int32(graph.ends.T)), (graph.vertices,) * 2)
    return half + half.T


def cut(graph, labels):
    return np.count_nonzero(labels[graph.ends[:, 0]] != labels[graph.ends[:, 1]])


def exact_labels(graph, clusters):
    """The same method, on eigenvectors from a sparse factorisation in float64."""
    matrix = adjacency(graph)
    strengths = scipy.sparse.diags(np.ravel(matrix.sum(1)))
    vectors = eigsh((strengths - matrix).tocsc(), clusters, strengths.tocsc(), sigma=-1e-9)[1]
    rows = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return KMeans(clusters, n_init=3, random_state=0).fit_predict(rows)


class Thin(GraphCase):
    def test_a_curve_is_cut_where_scikit_learn_cuts_it(self):
        random = np.random.default_rng(1)
        along = random.random(10000)
        graph = nearest(np.c_[30 * along, np.sin(20 * along)]
                        + 0.02 * random.normal(size=(10000, 2)))
        halves = spectral_clustering(adjacency(graph), n_clusters=2, random_state=0)
        for labels, what in self.answers("spectral", graph, [{"clusters": 2}], BOTH):
            self.assertGreater(adjusted_rand_score(halves, labels), 0.98, what)
        labels = self.answer("spectral", graph, CPU)
        self.assertGreater(adjusted_rand_score(exact_labels(graph, 8), labels), 0.97)

    def test_a_ring_falls_into_as_many_even_arcs_as_clusters(self):
        graph = graph_of(ring(3000))
        for clusters in 2, 8:
            variants = [{"clusters": clusters, "seed": seed} for seed in range(3)]
            variants.append({"clusters": clusters, "variant": "modularity"})
            for labels, what in [*self.answers("spectral", graph, variants, [CPU]),
                                 *self.answers("spectral", graph, variants[:1], DEVICES[1:2])]:
                self.assertEqual(cut(graph, labels), clusters, what)
                np.testing.assert_allclose(np.bincount(labels), 3000 / clusters, 0.02, err_msg=what)

    def test_a_path_whose_eigenvalue_is_below_the_rounding_of_float32_is_halved(self):
        order = np.random.default_rng(2).permutation(40000)
        graph = graph_of(order[path(40000)])
        labels = self.answer("spectral", graph, CPU, clusters=2)
        self.assertEqual(cut(graph, labels), 1)
        self.assertAlmostEqual(labels.mean(), 0.5, delta=0.005)

    def test_a_ring_round_a_hub_has_large_eigenvalues_with_tiny_gaps(self):
        rim = graph_of(ring(3000))
        wheel = graph_of(rim.ends, np.c_[np.arange(3000), np.full(3000, 3000)])
        self.assertEqual(cut(rim, self.answer("spectral", wheel, CPU, clusters=2)), 2)

    def test_a_square_grid_falls_into_quarters(self):
        cells = np.arange(3600).reshape(60, 60)
        graph = graph_of(np.c_[cells[:-1].ravel(), cells[1:].ravel()],
                         np.c_[cells[:, :-1].ravel(), cells[:, 1:].ravel()])
        self.assertEqual(cut(graph, self.answer("spectral", graph, CPU, clusters=4)), 120)

    def test_uneven_weights_give_the_clusters_of_exact_eigenvectors(self):
        graph = graph_of(path(3000), weights=10 ** np.random.default_rng(3).uniform(-4, 0, 2999))
        labels = self.answer("spectral", graph, CPU, clusters=4, weights="use")
        self.assertGreater(adjusted_rand_score(exact_labels(graph, 4), labels), 0.97)

    def test_very_light_vertices_follow_their_neighbours(self):
        hairs = np.c_[np.arange(0, 400, 4), np.arange(400, 500)]
        graph = graph_of(path(400), hairs, weights=np.r_[np.ones(399), np.full(100, 1e-25)])
        labels = self.answer("spectral", graph, CPU, clusters=3, weights="use")
        self.assertEqual(cut(graph, labels), 2)

    def test_one_eigenvalue_may_fill_the_whole_spectrum(self):
        star = np.c_[np.zeros(5000, int), np.arange(1, 5001)]
        for graph in graph_of(clique(60)), graph_of(star):
            self.assertEqual(self.answer("spectral", graph, CPU).max(), 7)


class Split(GraphCase):
    def test_two_spiral_arms_are_not_cut(self):
        random = np.random.default_rng(4)
        turn, arm = random.uniform(2, 14, 5000), np.pi * (np.arange(5000) % 2)
        graph = nearest(np.c_[turn * np.cos(turn + arm), turn * np.sin(turn + arm)]
                        + 0.05 * random.normal(size=(5000, 2)))
        variants = [{"clusters": 2, "seed": seed} for seed in range(3)]
        variants.append({"clusters": 2, "variant": "modularity"})
        for labels, what in self.answers("spectral", graph, variants, [CPU]):
            self.assertEqual(adjusted_rand_score(arm > 0, labels), 1, what)

    def test_more_components_than_clusters_are_shared_evenly(self):
        graph = graph_of(ring(500), ring(300, 500), ring(150, 800), ring(50, 950))
        labels = self.answer("spectral", graph, CPU, clusters=2)
        self.assertEqual((cut(graph, labels), np.bincount(labels).tolist()), (0, [500, 500]))

    def test_spare_clusters_go_to_the_components_that_are_cheapest_to_cut(self):
        graph = graph_of(clique(80), path(600, 80), clique(3, 680))
        for labels, what in self.answers("spectral", graph, [{"clusters": 7}], BOTH):
            counts = [len(set(part)) for part in np.split(labels, [80, 680])]
            self.assertEqual((counts, cut(graph, labels)), ([1, 5, 1], 4), what)

    def test_of_two_equal_components_only_one_is_cut(self):
        graph = graph_of(path(500), path(500, 500))
        labels = self.answer("spectral", graph, CPU, clusters=3)
        self.assertEqual(cut(graph, labels), 1)
        np.testing.assert_allclose(np.bincount(labels), [500, 250, 250], atol=2)

    def test_an_edge_that_weighs_nothing_joins_nothing(self):
        graph = graph_of(path(1000), weights=1.0 * (np.arange(999) != 99))
        labels = self.answer("spectral", graph, CPU, clusters=2, weights="use")
        self.assertEqual(labels.tolist(), [1] * 100 + [0] * 900)

    def test_isolated_vertices_take_a_cluster_only_if_it_would_be_empty(self):
        labels = self.answer("spectral", graph_of(ring(600), vertices=610), CPU, clusters=2)
        self.assertEqual((np.bincount(labels).tolist(), labels[600:].max()), ([310, 300], 0))
        labels = self.answer("spectral", graph_of(path(2), vertices=5), CPU, clusters=4)
        self.assertEqual(len(set(labels[:4])), 4)


main()
