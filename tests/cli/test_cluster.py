"""The cluster command, against numpy, and against a reader of models that follows the manual."""

import ctypes
import fcntl
import json
import os
import resource
import struct
import subprocess
import time

import numpy as np
from support import HOSTILE, SOURCE, Case, main

FIXTURE = SOURCE / "tests/fixtures/format-1/cluster.model"
CENTRES = np.random.default_rng(0).uniform(-10, 10, (6, 8))


def blobs(count, seed, spread=1.0):
    draw = np.random.default_rng(seed)
    kinds = draw.integers(len(CENTRES), size=count)
    return (CENTRES[kinds] + draw.normal(0, spread, (count, 8))).astype("f4"), kinds


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def distances(rows, others, metric="euclidean"):
    rows, others = rows.astype("f8"), others.astype("f8")
    if metric == "cosine":
        return 1 - unit(rows) @ unit(others).T
    return np.linalg.norm(rows[:, None] - others, axis=2)


def arrays_of(model):
    """Where each array of a stored file starts and ends."""
    places, end = [], 32
    while end < len(model) - 16:
        start = -(-(end + 8) // 64) * 64
        end = start + struct.unpack_from("<Q", model, start - 8)[0]
        places.append((start, end))
    return places


def sealed(model):
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.argtypes, checksum.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    body = bytes(model[:-16]) + struct.pack("<Q", len(model))
    return body + struct.pack("<Q", checksum(body, len(body)))


class Cluster(Case):
    def save(self, name, array):
        np.save(self.folder / name, array)
        return name

    def load(self, name):
        return np.load(self.folder / name)

    def table(self, *words, columns):
        self.done = self.anngrid("cluster", *words)
        heading, *lines = self.done.stdout.splitlines()
        self.assertEqual(heading.split("\t"), columns.split())
        return np.array([line.split("\t") for line in lines], "f8")

    def described(self, *words):
        self.done = self.anngrid("cluster", *words, "--json")
        return json.loads(self.done.stdout)

    def outputs(self, *words):
        facts = self.described(*words, "--labels", "l.npy", "--centroids", "c.npy")
        self.labels, self.centroids = self.load("l.npy").ravel(), self.load("c.npy")
        return facts

    def fit(self, *flags, rows=None, clusters=6):
        self.rows = blobs(600, 1)[0] if rows is None else rows.astype("f4")
        return self.outputs("fit", self.save("data.npy", self.rows), "--clusters", clusters,
                            "--model", "m", "--force", *flags)

    def add(self, rows, *flags):
        return self.described("add", "m", self.save("new.npy", rows.astype("f4")), *flags)

    def assert_nearest(self, rows, labels, metric="euclidean"):
        np.testing.assert_array_equal(labels, distances(rows, self.centroids, metric).argmin(1))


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


class Files(Cluster):
    def start(self, *words):
        process = subprocess.Popen([self.program, "cluster", *words, "--quiet"], cwd=self.folder,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                                   env=self.environment)
        self.addCleanup(process.kill)
        return process

    def draft_bytes(self):
        try:
            return (self.folder / "m.0.part").stat().st_size
        except FileNotFoundError:
            return 0

    def test_the_layout_is_as_the_manual_says(self):
        self.fit("--metric", "cosine")
        self.add(blobs(7, 2)[0])
        self.outputs("stats", "m")
        model = self.bytes_of("m")
        summary, options, *arrays = (model[start:end] for start, end in arrays_of(model))
        fields = struct.unpack("<6Q" + "Qdd" * 3, summary)
        self.assertEqual((fields[:3], fields[6::3]), ((1, 8, 6), (600, 7, 7)))
        self.assertIn(b"max_iters=300".ljust(64, b"\0"), options)
        self.assertEqual(arrays, [array.tobytes() for array in
                                  (self.centroids, self.labels, self.rows, blobs(7, 2)[0])])
        self.assertEqual(sealed(model), model)

    def test_a_model_of_format_1_still_works(self):
        self.write("m", FIXTURE.read_bytes())
        facts = self.outputs("stats", "m")
        self.assertEqual([facts[name] for name in ("items", "added", "refit_threshold", "inertia")],
                         [7, 1, 5, 15])
        self.assertEqual(sorted(self.centroids.tolist()), [[1, 0], [10, 2]])
        found = self.table("related", "m", 6, "-k", 1, columns="item rank id cluster distance")
        self.assertEqual(found[0, [2, 4]].tolist(), [1, 1.41421354])
        self.assertEqual(self.described("refit", "m")["items"], 7)

    def test_a_model_of_format_2_remembers_that_items_were_added(self):
        self.write("m", (SOURCE / "tests/fixtures/format-2/cluster.model").read_bytes())
        facts = self.described("stats", "m")
        self.assertEqual([facts[name] for name in ("items", "added", "inertia")], [7, 0, 4])
        self.write("again.csv", "0,0\n1,1\n")
        self.refused(["cluster", "fit", "again.csv", "--clusters", 1, "--set", "header=no",
                      "--model", "m"], "--force")

    def assert_refused_by_all(self, model, *phrases):
        self.write("bad", model)
        for action, *rest in ("stats",), ("add", "data.npy"), ("refit",), ("related", 0):
            self.refused(["cluster", action, "bad", *rest], "bad", *phrases)
        self.assertEqual(self.bytes_of("bad"), model)

    def test_damage_is_refused(self):
        self.fit()
        model = self.bytes_of("m")
        for place in 70, len(model) // 2, len(model) - 1:
            flipped = model[:place] + bytes([model[place] ^ 1]) + model[place + 1:]
            self.assert_refused_by_all(flipped, "damaged", "checksum")
        self.assert_refused_by_all(model[:-100], "cut off")
        self.assert_refused_by_all(b"", "empty")
        self.assert_refused_by_all(self.bytes_of("data.npy"), "not an anngrid model")
        self.assert_refused_by_all(sealed(model[:24] + b"\3" + model[25:]), "newer")

    def test_nonsense_is_refused_though_the_checksum_holds(self):
        self.fit()
        self.add(blobs(7, 2)[0])
        model = self.bytes_of("m")
        summary, options, centroids, labels, fitted, added = (at for at, _ in arrays_of(model))
        nan = struct.pack("<f", np.nan)
        for place, value in [
            (summary, b"\2"), (summary + 8, bytes(8)), (summary + 16, b"\7"),
            (summary + 40, b"\xff"), (summary + 48, b"\xff" * 8), (summary + 56, b"\xff" * 8),
            (summary + 96, b"\x08"), (options, b"x" * 64), (options, b"variant=other\0"),
            (centroids, nan), (labels, b"\6"), (labels + 4, b"\xff" * 4), (fitted, nan),
            (added + 4, nan),
        ]:
            self.write("bad", sealed(model[:place] + value + model[place + len(value):]))
            self.refused(["cluster", "stats", "bad"], "bad is damaged")

    def test_bad_requests_change_nothing(self):
        self.fit()
        before = {name: self.bytes_of(name) for name in ("m", "data.npy", "l.npy")}
        wide, holed = self.save("wide.npy", np.ones((3, 9))), self.save("nan.npy", [[np.nan] * 8])
        self.write("m.npy", before["m"])
        self.save("few.npy", [1, 2, 3])
        for words, *phrases in [
            ("", "an action is missing"), ("fitt", '"fit"'), ("fit data.npy", "--clusters"),
            ("fit data.npy --clusters 601 --model m", "600 points"),
            ("fit data.npy --clusters 0", "--clusters 0"),
            ("fit data.npy --clusters 2 --metric ip", "euclidean or cosine"),
            ("fit data.npy --clusters 2 --set max_iter=3", "max_iters"),
            ("fit data.npy --clusters 2 --model ./data.npy", "overwrite the input"),
            ("fit data.npy --clusters 2 --true-labels l.npy --labels l.npy", "overwrite the input"),
            ("fit data.npy --clusters 2 --model l.npy --labels l.npy", "both name"),
            ("fit data.npy --clusters 2 --model m --labels l.doc", "l.doc"),
            ("refit m --true-labels few.npy", "3 labels", "600 items"),
            (f"add m {wide}", "wide.npy has 9 dimensions", "has 8"),
            (f"predict m {wide}", "wide.npy has 9 dimensions"), (f"add m {holed}", "NaN"),
            ("add m data.npy --labels data.npy", "overwrite the input"),
            ("add m data.npy --labels none/l.npy", "none/l.npy"),
            ("add none data.npy", "none", "No such file"),
            ("stats m.npy --centroids m.npy", "overwrite the input"),
            ("refit m --set clusters=3", "fit a new model"),
            ("related m 0 600", "0 to 599"), ("related m 1.5", "ITEM"),
            ("related m 0 -k 1025", "1024"), ("similar m 6", "0 to 5"),
        ]:
            self.refused(["cluster", *words.split()], *phrases)
        self.assertEqual({name: self.bytes_of(name) for name in before}, before)

    def test_a_full_disk_leaves_the_model_whole(self):
        self.fit()
        before = self.bytes_of("m")
        room = (len(before) - 100,) * 2
        for words in ("add", "m", "data.npy"), ("refit", "m"):
            done = self.anngrid("cluster", *words, status=1,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
            self.assertEqual(self.bytes_of("m"), before)
            self.assertIn("cannot write", done.stderr)
        self.assertEqual(list(self.folder.glob("*.part")), [])

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def test_a_failure_changes_no_file(self):
        self.fit()
        self.save("new.npy", blobs(50, 2)[0])
        before = self.files()
        reader, writer = os.pipe()
        os.close(reader)
        room = (len(before["m"]) // 2,) * 2
        with open("/dev/full", "w") as full, open(writer, "w") as unread:
            for words in ("add m new.npy", "add m new.npy --json --labels l.npy",
                          "refit m --set seed=1 --labels l2.npy --centroids c.npy",
                          "fit data.npy --clusters 3 --model m --labels l.npy",
                          "fit data.npy --clusters 3 --model m2 --centroids c.npy"):
                for failure in (lambda: os.dup2(full.fileno(), 1),
                                lambda: os.dup2(unread.fileno(), 1), lambda: os.close(1),
                                lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)):
                    done = self.anngrid("cluster", *words.split(), status=1, preexec_fn=failure)
                    self.assertIn("cannot write", done.stderr)
                    self.assertEqual(self.files(), before, words)

    def test_closed_descriptors_leave_a_whole_model(self):
        self.fit()
        self.anngrid("cluster", "add", "m", self.save("new.npy", blobs(200, 2)[0]), "--labels",
                     "added.npy", preexec_fn=lambda: os.closerange(0, 3))
        self.assertEqual(self.outputs("stats", "m")["items"], 800)
        np.testing.assert_array_equal(self.load("added.npy").ravel(), self.labels[600:])

    def test_a_fit_replaces_only_what_a_fit_can_make_again(self):
        self.fit()
        words = ["cluster", "fit", "data.npy", "--clusters", 2, "--model"]
        self.anngrid("cluster", "refit", "m")
        for name in "m", self.write("empty", ""):
            self.anngrid(*words, name)
        self.add(blobs(5, 2)[0])
        self.write("refitted", self.bytes_of("m"))
        for _ in range(2):
            self.anngrid("cluster", "refit", "refitted")
        self.write("notes", "my notes")
        self.write("cut", self.bytes_of("m")[:-1])
        before = self.files()
        for name, phrase in [("m", "added items"), ("refitted", "added items"),
                             ("notes", "cannot be read as"), ("cut", "cannot be read as")]:
            # The data is missing, which shows that the refusal comes before any work.
            self.refused([*words[:2], "none.npy", *words[3:], name], phrase, "--force")
            self.assertEqual(self.bytes_of(name), before[name])
            self.anngrid(*words, name, "--force")
            self.anngrid(*words, name)

    def test_a_fit_waits_its_turn_and_may_be_killed_meanwhile(self):
        self.fit()
        before = self.bytes_of("m")
        with open(self.folder / "m") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            process = self.start("fit", "data.npy", "--clusters", "2", "--model", "m")
            while self.draft_bytes() == 0:
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            self.assertEqual(self.described("stats", "m")["clusters"], 6)
            process.kill()
            process.communicate()
        self.assertEqual(self.bytes_of("m"), before)
        self.assertEqual(self.add(self.rows)["items"], 1200)

    def test_commands_at_the_same_time_lose_no_item(self):
        self.fit()
        batches = [blobs(30, seed)[0] for seed in range(2, 10)]
        names = [self.save(f"{i}.npy", batch) for i, batch in enumerate(batches)]
        adding = [self.start("add", "m", name, "--json") for name in names[:4]]
        refitting = self.start("refit", "m")
        adding += [self.start("add", "m", name, "--json") for name in names[4:]]
        firsts = [json.loads(process.communicate()[0])["first_id"] for process in adding]
        refitting.communicate()
        model = self.bytes_of("m")
        stored = b"".join(model[start:end] for start, end in arrays_of(model)[4:])
        expected = np.vstack([self.rows, *(batches[i] for i in np.argsort(firsts))])
        self.assertEqual((refitting.returncode, stored), (0, expected.tobytes()))

    def test_a_change_keeps_a_link_and_the_permissions(self):
        self.fit()
        (self.folder / "m").rename(self.folder / "real")
        (self.folder / "m").symlink_to("real")
        os.chmod(self.folder / "real", 0o600)
        self.add(self.rows)
        self.assertEqual(self.described("stats", "real")["items"], 1200)
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o600)


main()
