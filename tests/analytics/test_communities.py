"""Triangles, similarities and communities, held against igraph and planted partitions."""

import re

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from specimens import DEVICES, GraphCase, Specimen, specimens
from support import main

ONE_THREAD = ("--device", "cpu", "--threads", 1)


def undirected():
    return [graph for graph in specimens() if not graph.directed]


def planted(blocks, size, between, seed=3):
    """The graph, and its blocks. Edges within a block are heavy."""
    random = np.random.default_rng(seed)
    vertices = blocks * size
    starts = np.tile(np.arange(vertices), 8)
    inside = np.c_[starts, (starts + blocks * random.integers(size, size=len(starts))) % vertices]
    ends = np.r_[inside, random.integers(vertices, size=(between, 2))]
    weights = np.where((ends[:, 0] - ends[:, 1]) % blocks == 0, 1, 0.001)
    return Specimen("planted", vertices, ends, weights), np.arange(vertices) % blocks


class Counts(GraphCase):
    def test_triangles_equal_igraphs(self):
        for graph in undirected():
            corners = np.array(graph.igraph().list_triangles(), int).ravel()
            for found, what in self.answers("triangles", graph):
                assert_array_equal(found, np.bincount(corners, minlength=graph.vertices), what)
                self.assertIn(f"triangles: {len(corners) // 3}\n", self.done.stderr)

    def test_similarities_of_edges_equal_igraphs(self):
        for graph in undirected():
            edges = sorted(pair[::-1] for pair in graph.lightest())
            for name, loops in ("open", False), ("closed", True):
                expected = graph.igraph().similarity_jaccard(pairs=edges, loops=loops)
                for found, what in self.answers("jaccard", graph, [{"neighbourhood": name}]):
                    assert_allclose(found, expected, 1e-15, err_msg=what)

    def test_similarities_of_given_pairs_equal_igraphs(self):
        for graph in undirected()[:2]:
            pairs = np.random.default_rng(1).integers(graph.vertices, size=(3000, 2)).tolist()
            self.write("pairs.txt", "".join(f"{a} {b}\n" for a, b in pairs))
            for device, loops in zip(DEVICES, (False, True, False)):
                found = self.answer("jaccard", graph, device, "--pairs", "pairs.txt",
                                    neighbourhood="closed" if loops else "open")
                assert_allclose(found, graph.igraph().similarity_jaccard(pairs=pairs, loops=loops))


class Communities(GraphCase):
    def reported(self, name):
        return float(re.search(rf"{name}: (\S+)", self.done.stderr)[1])

    def methods(self):
        return [("leiden", DEVICES[0]), *(("louvain", device) for device in DEVICES)]

    def test_reported_modularity_and_cut_equal_igraphs(self):
        for specimen in undirected()[:-1]:
            graph = specimen.igraph(sum)
            weights = {"ignore": [1] * graph.ecount(), "use": graph.es["weight"],
                       "jaccard": graph.similarity_jaccard(pairs=graph.get_edgelist())}
            for (use, values), resolution in zip(weights.items(), (1, 0.5, 2)):
                for name, device in self.methods()[:3]:
                    labels = self.answer(name, specimen, device, weights=use, resolution=resolution)
                    self.assertAlmostEqual(self.reported("modularity"),
                                           graph.modularity(labels, values, resolution), 7)
                    cut = sum(value for (a, b), value in zip(graph.get_edgelist(), values)
                              if labels[a] != labels[b])
                    assert_allclose(self.reported("edge_cut"), cut, 1e-6)
                    self.assertTrue((np.diff(np.bincount(labels)) <= 0).all())

    def test_modularity_is_near_igraphs(self):
        for specimen in undirected()[1], planted(40, 20, 4000)[0]:
            theirs = specimen.igraph().community_multilevel().modularity
            for name, device in self.methods():
                self.answer(name, specimen, device)
                self.assertGreater(self.reported("modularity"), 0.98 * theirs)

    def test_planted_partitions_are_recovered(self):
        for between, weights in (1500, "ignore"), (1500, "jaccard"), (60000, "use"):
            graph, blocks = planted(6, 300, between)
            for name, device in self.methods():
                labels = self.answer(name, graph, device, weights=weights)
                self.assertEqual(adjusted_rand_score(blocks, labels), 1, (name, device, weights))

    def test_leidens_communities_are_connected(self):
        for specimen in undirected():
            labels = self.answer("leiden", specimen, DEVICES[0], max_size=40)
            graph = specimen.igraph()
            graph.delete_edges([edge for edge in graph.get_edgelist()
                                if labels[edge[0]] != labels[edge[1]]])
            self.assertEqual(len(graph.connected_components()), labels.max() + 1)

    def test_a_seed_repeats_on_one_thread(self):
        graph = undirected()[0]
        for name, device in [("louvain", ONE_THREAD), ("leiden", ONE_THREAD),
                             ("louvain", DEVICES[1])]:
            first, again, other = (self.answer(name, graph, device, seed=s) for s in (1, 1, 2))
            assert_array_equal(first, again)
            self.assertTrue((first != other).any())

    def test_no_community_is_above_max_size_even_in_a_clique(self):
        clique = Specimen("clique", 30, np.argwhere(np.tri(30)), np.ones(465))
        for name, device in self.methods()[:3]:
            for graph, most in (clique, 7), (undirected()[3], 400), (planted(4, 200, 100)[0], 150):
                sizes = np.bincount(self.answer(name, graph, device, max_size=most))
                self.assertLessEqual(sizes.max(), most)
            self.assertGreater(sizes.max(), 10)

    def test_each_level_joins_communities_of_the_last(self):
        chain = undirected()[4]
        for device in DEVICES[:2]:
            labels = self.answer("louvain", chain, device, "--levels", "levels.npy", refine="none")
            levels = np.load(self.folder / "levels.npy").T
            self.assertGreater(len(levels), 2)
            self.assertEqual(adjusted_rand_score(levels[-1], labels), 1)
            for fine, coarse in zip(levels, levels[1:]):
                self.assertEqual(len(set(zip(fine, coarse))), len(set(fine)))
                self.assertLess(len(set(coarse)), len(set(fine)))
            self.answer("louvain", chain, device, max_levels=2)
            self.assertEqual(self.reported("levels"), 2)


class Spectral(GraphCase):
    def test_blocks_are_recovered_whether_or_not_they_touch(self):
        variants = [{"variant": name, "clusters": 5} for name in ("balanced_cut", "modularity")]
        for between in 0, 1500:
            graph, blocks = planted(5, 300, between)
            for labels, what in self.answers("spectral", graph, variants):
                self.assertEqual(adjusted_rand_score(blocks, labels), 1, what)

    def test_more_components_than_clusters_are_kept_whole(self):
        graph, blocks = planted(9, 50, 0)
        for labels, what in self.answers("spectral", graph, [{"clusters": 3}]):
            self.assertEqual((len(set(zip(blocks, labels))), len(set(labels))), (9, 3), what)

    def test_awkward_graphs_get_an_answer(self):
        variants = [{"variant": name, "clusters": 3, "weights": "use"}
                    for name in ("balanced_cut", "modularity")]
        for graph in undirected():
            for labels, what in self.answers("spectral", graph, variants, DEVICES[:2]):
                self.assertIn(labels.max(), (0, 1, 2), what)

    def test_failure_to_converge_is_reported(self):
        done = self.anngrid("graph", "spectral", self.write("g.mtx", undirected()[4].market()),
                            "--set", "max_iters=3", "--out", "labels.csv", status=1)
        self.assertIn("did not converge", done.stderr)
        self.assertFalse((self.folder / "labels.csv").exists())


class Changes(GraphCase):
    def test_bfs_and_pagerank_run_on_the_snapshot(self):
        random = np.random.default_rng(4)
        for before in specimens()[:3]:
            added = random.integers(before.vertices, size=(900, 2))
            removed = np.r_[added[::3], before.ends[::2]]
            for name, pairs in ("added.txt", added), ("removed.txt", removed):
                np.savetxt(self.folder / name, pairs, "%d")

            def edges(ends, like=before):
                return set(Specimen("", 0, ends, np.ones(len(ends)), like.directed).merged())

            left = np.array(sorted((edges(before.ends) | edges(added)) - edges(removed)))
            after = Specimen("", before.vertices, left, np.ones(len(left)),
                             before.directed).igraph()
            hops = np.array(after.distances(0)[0])
            for device in DEVICES:
                words = before, device, "--insert", "added.txt", "--delete", "removed.txt"
                assert_array_equal(self.answer("bfs", *words), np.where(np.isinf(hops), -1, hops))
                assert_allclose(self.answer("pagerank", *words, tolerance=1e-11), after.pagerank(),
                                1e-6)


main()
