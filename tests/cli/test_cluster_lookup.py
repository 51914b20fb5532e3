"""Looking up related and similar items in a cluster model."""

import numpy as np
from clusters import Cluster, blobs, distances
from support import main


class Lookup(Cluster):
    def test_related_and_similar_are_exact(self):
        for metric in "euclidean", "cosine":
            self.fit("--metric", metric, clusters=12)
            self.add(blobs(50, 2)[0])
            rows = np.vstack([self.rows, blobs(50, 2)[0]])
            sizes = np.array(self.outputs("stats", "m")["sizes"])
            between = distances(self.centroids, self.centroids, metric)
            for item in 3, 640:
                own = self.labels[item]
                order = np.argsort(between[own])
                found = self.table("similar", "m", own, "-k", 99,
                                   columns="cluster rank similar distance size")
                np.testing.assert_array_equal(found[:, [2, 4]].T, [order[1:], sizes[order[1:]]])
                np.testing.assert_allclose(found[:, 3], between[own, order[1:]], rtol=1e-5)
                for similar in 0, 2:
                    ids = np.array([other for cluster in order[:similar + 1] for other
                                    in np.flatnonzero(self.labels == cluster) if other != item])
                    self.check_related(item, similar, ids,
                                       distances(rows[[item]], rows[ids], metric)[0])

    def check_related(self, item, similar, ids, lengths):
        words = "related", "m", item, "--similar", similar
        found = self.table(*words, columns="item id cluster")
        np.testing.assert_array_equal(found[:, 1:].T, [ids, self.labels[ids]])
        for k in 5, 1000:
            found = self.table(*words, "-k", k, columns="item rank id cluster distance")
            np.testing.assert_array_equal(found[:, 2], ids[np.argsort(lengths)[:k]])
            np.testing.assert_allclose(found[:, 4], np.sort(lengths)[:k], rtol=1e-5)

    def test_the_nearest_items_are_the_true_ones_unless_similar_narrows_them(self):
        rows = np.random.default_rng(3).normal(size=(1200, 24)).astype("f4")
        items = [0, 500, 1100, 1199]
        for metric in "euclidean", "cosine":
            self.fit("--metric", metric, rows=rows[:1100], clusters=30)
            self.add(rows[1100:])
            lengths = distances(rows[items], rows, metric)
            for k in 10, 1024:
                found = self.table("related", "m", *items, "-k", k,
                                   columns="item rank id cluster distance").reshape(4, k, 5)
                np.testing.assert_array_equal(found[..., 2], lengths.argsort()[:, 1:k + 1])
                np.testing.assert_allclose(found[..., 4], np.sort(lengths)[:, 1:k + 1], rtol=1e-5)

    def test_several_items_and_ties(self):
        self.fit(rows=np.array([[0], [1], [-1], [1], [50], [51]]), clusters=2)
        found = self.table("related", "m", 0, 5, "-k", 2, columns="item rank id cluster distance")
        self.assertEqual(found[:, :3].tolist(), [[0, 1, 1], [0, 2, 2], [5, 1, 4], [5, 2, 1]])


main()
