"""Adding items to a cluster model, noticing drift, and fitting again."""

import numpy as np
from clusters import Cluster, blobs, distances
from support import main


class Add(Cluster):
    def test_items_join_the_present_centroids(self):
        self.fit()
        before, new = self.centroids, blobs(10, 2)[0]
        found = self.table("add", "m", self.save("new.npy", new), columns="id cluster")
        self.assertEqual(found[:, 0].tolist(), list(range(600, 610)))
        self.assert_nearest(new, found[:, 1])
        facts = self.outputs("stats", "m")
        np.testing.assert_array_equal(self.centroids, before)
        self.assert_nearest(np.vstack([self.rows, new]), self.labels)
        self.assertAlmostEqual(facts["added_error"], (distances(new, before).min(1) ** 2).mean())

    def test_moved_centroids_are_the_means_of_their_items(self):
        self.fit()
        batches = [blobs(100, seed)[0] + 0.5 for seed in (2, 3)]
        for batch in batches:
            self.add(batch, "--move-centroids")
        self.outputs("stats", "m")
        rows = np.vstack([self.rows, *batches])
        means = [rows[self.labels == cluster].mean(0) for cluster in range(6)]
        np.testing.assert_allclose(self.centroids, means, atol=1e-4)

    def test_a_refit_is_due_past_the_threshold(self):
        self.fit()
        facts = self.add(blobs(60, 2)[0], "--quiet")
        self.assertEqual((facts["refit_threshold"], facts["refit_due"], self.done.stderr),
                         (60, False, ""))
        facts = self.add(blobs(1, 3)[0], "--quiet")
        self.assertEqual([facts[name] for name in ("first_id", "too_many", "drifted", "refit_due")],
                         [660, True, False, True])
        self.assertRegex(self.done.stderr, "61 items .* refit_threshold of 60.* cluster refit m")
        facts = self.described("refit", "m")
        self.assertEqual((facts["added"], facts["refit_threshold"]), (0, 67))
        self.assertTrue(self.add(blobs(3, 4)[0], "--set", "refit_threshold=2")["too_many"])
        self.assertEqual(self.described("refit", "m")["refit_threshold"], 2)

    def test_fresh_points_of_the_same_kind_are_no_drift(self):
        draw = np.random.default_rng(5)
        for dim, count, clusters in (1, 300, 60), (2, 500, 50), (64, 300, 100), (16, 40, 40):
            self.fit(rows=draw.normal(size=(count, dim)), clusters=clusters)
            for size in 1, 20, 2000:
                self.assertFalse(self.add(draw.normal(size=(size, dim)))["drifted"], (dim, size))
            self.assertTrue(self.add(draw.normal(9, size=(50, dim)))["drifted"], dim)

    def test_an_outlier_is_no_drift(self):
        self.fit()
        self.assertFalse(self.add(blobs(1, 2)[0] + 1000)["drifted"])
        self.assertFalse(self.add(blobs(100, 3)[0])["drifted"])

    def test_a_few_far_items_are_drift(self):
        self.fit()
        self.assertTrue(self.add(blobs(10, 2)[0] + 30)["refit_due"])
        self.assertTrue(self.add(blobs(30, 3)[0])["drifted"])

    def test_a_fitted_outlier_hides_no_drift(self):
        self.fit(rows=np.vstack([blobs(600, 1)[0], np.full(8, 1e4)]), clusters=7)
        self.assertFalse(self.add(blobs(100, 2)[0])["drifted"])
        self.assertTrue(self.add(blobs(100, 3, 1.6)[0])["drifted"])

    def test_drift_shows_in_small_steps_and_after_a_long_good_run(self):
        self.fit()
        verdicts = [self.add(blobs(10, seed, 1.6)[0])["drifted"] for seed in range(2, 6)]
        self.assertEqual((verdicts[0], verdicts[-1]), (False, True))
        self.assertFalse(self.add(blobs(5000, 6)[0])["drifted"])
        self.assertTrue(self.add(blobs(50, 7, 1.6)[0])["drifted"])
        self.assertIn("the latest items have drifted", self.done.stderr)
        self.assertFalse(self.add(blobs(50, 8, 1.6)[0], "--set", "drift_threshold=3")["drifted"])

    def test_clusters_that_shift_keep_their_numbers(self):
        self.fit("--seed", 3)
        before, new = self.centroids, blobs(600, 2)[0] + 1.5
        self.assertTrue(self.add(new)["drifted"])
        stale = self.described("stats", "m")
        facts = self.outputs("refit", "m", "--set", "seed=4")
        self.assertEqual(distances(self.centroids, before).argmin(1).tolist(), list(range(6)))
        self.assertLess(facts["inertia"], 0.8 * stale["inertia"])
        self.assertEqual((facts["items"], facts["refit_due"]), (1200, False))
        self.assert_nearest(np.vstack([self.rows, new]), self.labels)

    def assert_refit_matches_fresh(self, old, new, clusters, *flags):
        """Returns the old rows' labels, before and after."""
        fresh = self.fit(*flags, rows=np.vstack([old, new]), clusters=clusters)
        self.fit(*flags, rows=old, clusters=clusters)
        before = self.labels
        self.assertTrue(self.add(new)["refit_due"])
        facts = self.outputs("refit", "m", *(flags if "--device" in flags else ()))
        self.assertLess(facts["inertia"], 1.05 * fresh["inertia"], flags)
        self.assertFalse(facts["refit_due"])
        self.assert_nearest(np.vstack([old, new]).astype("f4"), self.labels, facts["metric"])
        return before, self.labels[:len(old)]

    def test_a_refit_finds_new_topics_and_keeps_the_numbers_of_the_old(self):
        draw = np.random.default_rng(4)
        topics = np.repeat(np.arange(20), 40)
        rows = 3 * draw.normal(size=(20, 128))[topics] + draw.normal(size=(800, 128))
        variants = [("--set", f"variant={name}") for name in ("minibatch", "hierarchical", "pq")]
        for flags in (), ("--metric", "cosine"), ("--device", "opencl"), *variants:
            before, after = self.assert_refit_matches_fresh(rows[:400], rows[400:], 20, *flags)
            for old, new in zip(before.reshape(10, 40), after.reshape(10, 40)):
                self.assertIn(np.bincount(new).argmax(), old, flags)

    def test_a_refit_follows_a_change_in_where_the_items_are_dense(self):
        draw = np.random.default_rng(5)
        centres = 4 * draw.normal(size=(20, 4))
        old = np.repeat(centres, 20, 0) + 0.5 * draw.normal(size=(400, 4))
        self.assert_refit_matches_fresh(old, centres[0] + 0.5 * draw.normal(size=(6000, 4)), 20)


main()
