"""cluster fit: its labels, centroids and quality, and how it chooses the number of clusters."""

import numpy as np
from clusters import Cluster, blobs, distances
from support import HOSTILE, main


class Fit(Cluster):
    def test_the_outputs_and_the_quality_agree(self):
        truth = self.save("truth.npy", blobs(600, 1)[1] * 7 - 3)
        for device in "cpu", "opencl":
            facts = self.fit("--true-labels", truth, "--device", device)
            self.assert_nearest(self.rows, self.labels)
            means = [self.rows[self.labels == cluster].mean(0) for cluster in range(6)]
            np.testing.assert_allclose(self.centroids, means, atol=1e-4)
            inertia = (distances(self.rows, self.centroids).min(1) ** 2).sum()
            self.assertAlmostEqual(facts["inertia"] / inertia, 1, 6)
            self.assertEqual(facts["sizes"], np.bincount(self.labels).tolist())
            self.assertEqual((facts["adjusted_rand"], facts["converged"]), (1, True))

    def test_the_table_holds_what_the_json_does(self):
        facts = self.fit("--set", "max_iters=50")
        lines = dict(line.split("\t") for line in
                     self.anngrid("cluster", "stats", "m").stdout.splitlines())
        self.assertEqual(self.described("stats", "m"), facts)
        self.assertAlmostEqual(float(lines["silhouette"]), facts["silhouette"], 8)
        self.assertEqual([lines[name] for name in ("name", "items", "params.max_iters", "drifted")],
                         ["value", "600", "50", "false"])
        self.assertNotIn("inertia", self.described("stats", "m", "--brief"))
        sizes = self.table("stats", "m", "--sizes", columns="cluster size")
        self.assertEqual(sizes[:, 1].tolist(), facts["sizes"])

    def test_written_tables_name_their_rows_and_columns(self):
        self.fit(rows=np.array([[1, 2], [1, 4]]), clusters=1)
        self.anngrid("cluster", "stats", "m", "--labels", "l.csv", "--centroids", "c.csv")
        self.assertEqual(self.read("l.csv"), "item,cluster\n0,0\n1,0\n")
        self.assertEqual(self.read("c.csv"), "cluster,x_1,x_2\n0,1,3\n")

    def test_every_variant_and_metric_predicts_its_own_labels(self):
        for metric in "euclidean", "cosine":
            for variant in "lloyd", "minibatch", "hierarchical", "pq":
                self.fit("--metric", metric, "--set", f"variant={variant}", clusters=9)
                found = self.table("predict", "m", "data.npy", columns="row cluster distance")
                np.testing.assert_array_equal(found[:, 1], self.labels)
                np.testing.assert_allclose(
                    found[:, 2], distances(self.rows, self.centroids, metric).min(1), rtol=1e-5)
                self.assertEqual(self.described("refit", "m")["params"]["variant"], variant)

    def test_a_seed_gives_one_file_on_any_thread_count(self):
        self.fit("--threads", 1, clusters=20)
        first = self.bytes_of("m")
        self.fit("--threads", 3, clusters=20)
        self.assertEqual(self.bytes_of("m"), first)
        self.fit("--seed", 7, clusters=20)
        self.assertNotEqual(self.bytes_of("m"), first)

    def test_auto_chooses_and_plots(self):
        self.with_tools()
        name = self.save(HOSTILE + ".npy", blobs(600, 1)[0])
        facts = self.described("fit", name, "--clusters", "auto", "--set", "max_clusters=15")
        self.assertEqual(facts["clusters"], 6)
        self.assertEqual([point["clusters"] for point in facts["gaps"]], list(range(1, 16)))
        [folder] = self.folder.glob("results/cluster-*")
        self.assertIn(folder.name, self.done.stderr)
        self.assertGreater((folder / "01-clusters-gap.png").stat().st_size, 10_000)
        svg = (folder / "01-clusters-gap.svg").read_text()
        for words in "Gap statistic", "elbow", "Clusters: 6", "`touch hit`":
            self.assertIn(words, svg)
        self.assertFalse((self.folder / "hit").exists())

    def test_auto_says_when_it_ran_out_of_room_or_of_gnuplot(self):
        self.fit("--set", "max_clusters=4", "--plots", "p", clusters="auto")
        self.assertIn("max_clusters=8", self.done.stderr)
        self.assertIn("gnuplot is not installed", self.done.stderr)
        self.assertIn("Chosen = 4", self.read("p/01-clusters-gap.gp"))

    def test_auto_finds_no_clusters_in_ratings(self):
        ratings = np.random.default_rng(1).integers(1, 6, (2000, 3))
        facts = self.fit("--plots", "p", rows=ratings, clusters="auto")
        self.assertEqual((facts["clusters"], facts["chosen_by"]), (1, "gap"))

    def test_auto_takes_the_elbow_of_data_without_a_natural_number(self):
        draw = np.random.default_rng(2)
        sheet = np.sin(draw.uniform(-1, 1, (800, 3)) @ draw.normal(0, 1.5, (3, 24)))
        chosen = []
        for limit in 40, 80:
            facts = self.fit("--plots", "p", "--set", f"max_clusters={limit}", "--quiet",
                             rows=sheet, clusters="auto")
            self.assertEqual(facts["chosen_by"], "elbow")
            self.assertIn("no natural number of clusters", self.done.stderr)
            self.assertNotIn("max_clusters", self.done.stderr)
            chosen.append(facts["clusters"])
        self.assertTrue(5 <= min(chosen) and max(chosen) <= min(30, min(chosen) + 5), chosen)

    def test_the_smallest_models_work(self):
        for rows, clusters in (np.ones((1, 3)), 1), (np.eye(3), 3), (np.zeros((5, 3)), 2):
            self.fit(rows=rows, clusters=clusters)
            self.assertEqual(self.add(rows)["items"], 2 * len(rows))
            found = self.table("related", "m", 0, "--similar", 9, columns="item id cluster")
            self.assertEqual(sorted(found[:, 1]), list(range(1, 2 * len(rows))))
            self.assertEqual(self.described("refit", "m")["inertia"], 0)


main()
