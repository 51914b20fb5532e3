"""The suite kmeans, end to end. test_kmeans_peers.py has the shipped adapters."""

import csv
import gzip
import io
import json
import math
import struct
import sys

from support import BUILD, HOSTILE, SOURCE, Case, Page, StoredRun, main, npy

FIXTURE = SOURCE / "tests/fixtures/format-1-kmeans"
BLOBS = {"generator": "gaussian", "n": 600, "dim": 24, "clusters": 4}
OURS = {"type": "kmeans"}

# Two squares of side 2, far apart: each point is at a squared distance of 2 from its centre.
SQUARES = [[x + shift, y] for shift in (0, 100) for x in (1, 3) for y in (1, 3)]
SIDES = [7] * 4 + [-2] * 4

# Answers with the centroids that its parameters list, and logs what it is told.
PEER = """
import json, struct, sys
for line in sys.stdin:
    request, reply = json.loads(line), {}
    print(line, end="", file=open("requests.jsonl", "a"), flush=True)
    if request["operation"] == "hello":
        reply = {"protocol": 1, "name": "listed", "version": "7"}
    if request["operation"] == "load":
        loaded = request
    if request["operation"] == "fit":
        values = [float(word) for word in loaded["params"]["centroids"].split()]
        with open(loaded["arrays"]["centroids"]["path"], "r+b") as file:
            file.write(struct.pack(f"{len(values)}f", *values))
    if request["operation"] == "describe":
        reply = {"iterations": 4, "extra_bytes": 3 * 2**20}
    print(json.dumps({"id": request["id"], "status": "ok", **reply}), flush=True)
"""


def figures(rows, name):
    return [row["metrics"][name] for row in rows]


def steady(rows):
    """The rows without what differs from one run to the next."""
    return [(row["key"], row["method"], row["dataset"], row["params"], row["status"],
             {name: value for name, value in row["metrics"].items()
              if not name.endswith(("_ms", "_mb"))}) for row in rows]


class KmeansCase(Case):
    def config(self, methods, datasets=(BLOBS,), name="grid.json", **top):
        return super().config(methods, datasets, name, **{"suite": "kmeans", **top})

    def fit(self, methods, datasets=(BLOBS,), **options):
        return self.run_grid(methods, datasets, **options)

    def squares(self, **more):
        return [{"base": self.write("squares.npy", npy(SQUARES)), **more}]


class Fits(KmeansCase):
    def test_the_figures_of_two_squares_are_those_worked_out_by_hand(self):
        labels = self.write("sides.txt", "".join(f"{side}\n" for side in SIDES))
        [row] = self.fit([OURS], self.squares(labels=labels), clusters=2)
        self.assertEqual((row["suite"], row["method"], row["mode"]),
                         ("kmeans", "KMeans-c2 (fit)", "fit"))
        self.assertEqual(row["key"], "kmeans|files,base=squares.npy,labels=sides.txt,"
                                     "metric=euclidean|kmeans,clusters=2,device=cpu,mode=fit")
        metrics = row["metrics"]
        self.assertAlmostEqual(metrics["inertia"], 16)
        self.assertAlmostEqual(metrics["davies_bouldin"], 2 * math.sqrt(2) / 100)
        self.assertAlmostEqual(metrics["calinski_harabasz"], 8 * 50**2 / (16 / 6))
        self.assertAlmostEqual(metrics["silhouette"], 1 - (4 + math.sqrt(8)) / 3 / 100, places=3)
        self.assertEqual([metrics[name] for name in ("adjusted_rand", "size_least", "size_most")],
                         [1, 4, 4])
        self.assertAlmostEqual(metrics["iteration_ms"], metrics["fit_ms"] / metrics["iterations"])
        self.assertEqual(row["samples"], {"fit_ms": [metrics["fit_ms"]]})

    def test_every_generator_gives_its_true_labels(self):
        datasets = [{**BLOBS, "generator": ["gaussian", "correlated", "lowrank"]}]
        rows = self.fit([OURS], datasets, clusters=[4, 1])
        self.assertEqual(figures(rows, "adjusted_rand"), [1, 0] * 3)

    def test_the_data_is_that_of_the_ann_suite(self):
        self.anngrid("generate", "gaussian", "--n", 600, "--dim", 24, "--set", "clusters=4",
                     "--out", "base.npy")
        drawn, read = self.fit([OURS], [BLOBS, {"base": "base.npy"}], clusters=9)
        self.assertEqual(drawn["dataset"]["fingerprint"], read["dataset"]["fingerprint"])
        self.assertEqual(drawn["metrics"]["inertia"], read["metrics"]["inertia"])
        self.assertNotIn("adjusted_rand", read["metrics"])

    def test_every_variant_passes_the_checks_on_both_devices_and_metrics(self):
        rows = self.fit([{**OURS, "variant": "sweep", "tolerance": 0, "max_iters": 30}],
                        [{**BLOBS, "metric": ["euclidean", "cosine"]}], clusters=4,
                        device=["cpu", "opencl"])
        self.assertEqual([row["status"] for row in rows], ["ok"] * 16)
        self.assertGreater(min(figures(rows, "adjusted_rand")), 0.6)
        self.assertEqual([figure > 0 for figure in figures(rows, "device_mb")],
                         [row["device"] == "opencl" for row in rows])

    def test_extra_memory_is_the_fits_own(self):
        data = {**BLOBS, "n": 4000, "dim": 2048}  # 31 MiB
        few, many = self.fit([{**OURS, "seeding": "random"}], [data], clusters=[2, 1000],
                             max_iters=0)
        self.assertLess(few["metrics"]["extra_mb"], 20)
        self.assertGreater(many["metrics"]["extra_mb"], 1000 * 2048 * 4 / 2**20)

    def test_a_spoiled_fit_is_wrong(self):
        self.program = BUILD / "tests/anngrid-spoiled"
        rows = self.fit([{**OURS, "tolerance": 0}], self.squares(), clusters=2,
                        seed=[1, 2, 3, 4, 5, 6], status=1)
        self.assertEqual([row["status"] for row in rows], ["wrong"] * 5 + ["ok"])
        for row, phrase in zip(rows, ["row 7 got the label 2", "is nearer", "not finite",
                                      "no mean of rows", "came to rest"]):
            self.assertIn(phrase, row["reason"])

    def test_what_cannot_be_fitted_is_skipped_with_the_reason(self):
        rows = self.fit([OURS], [{**BLOBS, "n": 3}, {**BLOBS, "metric": "ip"},
                                 {**BLOBS, "n": 2 * 10**9, "dim": 4096}], clusters=4)
        self.assertEqual([row["status"] for row in rows], ["skipped"] * 3)
        for row, phrase in zip(rows, ["more than the 3 points", "ip is not", "MB of memory"]):
            self.assertIn(phrase, row["reason"])


class Labels(KmeansCase):
    def test_labels_come_in_the_usual_forms(self):
        column = [[side] for side in SIDES]
        forms = {
            "flat.npy": npy(column, "<i8", shape=(8,)),
            "column.npy": npy(column, "<i4"),
            "named.csv": "label\n" + "".join(f"{side}\n" for side in SIDES),
            "labels-idx1-ubyte.gz": gzip.compress(struct.pack(">II", 0x801, 8) + b"aaaabbbb"),
        }
        datasets = self.squares(labels=[self.write(*form) for form in forms.items()])
        self.assertEqual(figures(self.fit([OURS], datasets, clusters=2), "adjusted_rand"), [1] * 4)

    def test_a_subset_takes_its_labels_and_other_labels_are_other_data(self):
        mixed = self.write("mixed.npy", npy([[0], [1]] * 4, "<i4"))
        sides = self.write("sides.npy", npy([[side] for side in SIDES], "<i4"))
        rows = self.fit([OURS], self.squares(labels=[mixed, sides], n=6), clusters=2)
        self.assertLess(rows[0]["metrics"]["adjusted_rand"], 0)
        self.assertEqual(rows[1]["metrics"]["adjusted_rand"], 1)
        self.assertNotEqual(*[row["dataset"]["fingerprint"] for row in rows])

    def test_labels_that_do_not_fit_are_refused_before_the_run(self):
        for content, phrase in [(npy([[1]] * 7, "<i4"), "7 labels, for the 8 rows"),
                                (npy([[1]] * 9, "<i4"), "9 labels, for the 8 rows"),
                                (npy([[1, 2]] * 8, "<i4"), "2 values a row"),
                                (npy([[0.5]] * 8), "0.5")]:
            datasets = self.squares(labels=self.write("labels.npy", content))
            self.refused(["run", self.config([OURS], datasets)], "labels.npy", phrase)


class Drift(KmeansCase):
    def test_recall_decays_as_new_clusters_arrive_and_a_refit_restores_it(self):
        data = {"generator": "gaussian", "n": 2000, "dim": 128, "clusters": 20, "n_additions": 2000}
        rows = self.fit([{**OURS, "modes": ["add", "refit"], "added": [0, 1000, 2000]}], [data],
                        clusters=20, k=5)
        self.assertEqual(rows[1]["method"], "KMeans-c20-added=1000 (add)")
        before, halfway, after, same, _, refitted = figures(rows, "recall")
        self.assertGreater(before, halfway + 0.03)
        self.assertGreater(halfway, after + 0.02)
        self.assertGreater(refitted, after + 0.1)
        self.assertEqual(same, before)
        self.assertLess(rows[5]["metrics"]["inertia"], rows[2]["metrics"]["inertia"])
        self.assertEqual(len(set(figures(rows, "fit_ms"))), 1)
        self.assertEqual(self.done.stdout.count("Recall@k"), 1)

    def test_a_refit_moves_centroids_to_new_clusters(self):
        # Each of the first three pairs has a centroid to spare for a new pair.
        def pairs(*places):
            return npy([[place + offset, 0] for place in places for offset in (0, 2)])

        data = {"base": self.write("first.npy", pairs(0, 10, 20)),
                "additions": self.write("later.npy", pairs(1000, 2000, 3000))}
        rows = self.fit([{**OURS, "device": ["cpu", "opencl"]}], [data], clusters=6, modes="refit",
                        added=6, k=1)
        self.assertEqual(figures(rows, "inertia"), [12, 12])

    def test_lookups_among_added_rows_are_counted_exactly(self):
        # The two additions are each other's nearest, across the border at x = 52.
        additions = self.write("later.npy", npy([[51, 2], [53, 2]]))
        rows = self.fit([{**OURS, "modes": "add", "added": [0, 2], "related": [0, 1]}],
                        self.squares(additions=additions), clusters=2, k=1)
        self.assertEqual(figures(rows, "recall"), [1, 0.8, 1, 1])
        self.assertEqual(figures(rows, "candidates"), [3, 4, 7, 9])
        self.assertAlmostEqual(rows[1]["metrics"]["inertia"], 16 + 2 * 49**2)

    def test_lookups_that_cannot_be_made_are_skipped(self):
        rows = self.fit([{**OURS, "added": 1}, {**OURS, "related": 2}, {**OURS, "k": 8}],
                        self.squares(), clusters=2, modes="refit", k=1)
        self.assertEqual([row["status"] for row in rows], ["skipped"] * 3)
        for row, phrase in zip(rows, ["0 additions", "1 other clusters", "7 other points"]):
            self.assertIn(phrase, row["reason"])

    def test_additions_must_suit_the_base(self):
        wide = self.write("wide.npy", npy([[1, 2, 3]]))
        self.refused(["run", self.config([OURS], self.squares(additions=wide))], "wide.npy have 3")
        self.refused(["run", self.config([OURS], self.squares(n_additions=1))], '"additions"')


class Programs(KmeansCase):
    def listed(self, centroids, **more):
        command = [sys.executable, self.write("peer.py", PEER)]
        return {"type": "external", "name": "mine", "command": command,
                "build": {"centroids": centroids}, **more}

    def test_a_program_is_asked_as_we_are_and_scored_from_its_centroids(self):
        ours, theirs = self.fit([OURS, self.listed("2 2 101 2")], self.squares(), clusters=2,
                                max_iters=9, seed=5, threads=1)
        for row in ours, theirs:
            self.assertEqual([row["params"][name] for name in ("clusters", "max_iters", "seed")],
                             [2, 9, 5])
        metrics = theirs["metrics"]
        self.assertEqual([metrics["inertia"], metrics["iterations"], metrics["extra_mb"]],
                         [20, 4, 3])
        self.assertIn("External: listed 7", self.done.stdout)
        requests = [json.loads(line) for line in self.read("requests.jsonl").splitlines()]
        self.assertEqual([request["operation"] for request in requests],
                         ["hello", "load", "fit", "load", "fit", "describe"])
        told = requests[1]
        self.assertEqual([told[name] for name in ("suite", "metric", "clusters", "max_iters",
                                                  "seed", "threads")],
                         ["kmeans", "euclidean", 2, 9, 5, 1])
        self.assertEqual(told["arrays"]["base"]["shape"], [8, 2])

    def test_both_kinds_of_method_have_the_same_defaults(self):
        ours, theirs = self.fit([OURS, self.listed("2 2 102 2")], self.squares())
        for name in "clusters", "max_iters", "seed":
            self.assertEqual(ours["params"][name], theirs["params"][name])

    def test_centroids_that_cannot_be_right_are_wrong(self):
        rows = self.fit([self.listed(["2 2", "2 2 inf 2", "2 2 900 2"])], self.squares(),
                        clusters=2, status=1)
        self.assertEqual([row["status"] for row in rows], ["wrong"] * 3)
        self.assertIn("centroid 1 is not finite, or was never written", rows[0]["reason"])

    def test_a_program_only_fits(self):
        [row] = self.fit([self.listed("", modes="refit")])
        self.assertEqual((row["status"], row["reason"]),
                         ("skipped", "an external method has only the mode fit"))

    def test_each_suite_has_its_own_adapters(self):
        hnswlib = {"type": "external", "adapter": "hnswlib"}
        self.refused(["run", self.config([hnswlib])], "unknown adapter", "superkmeans")
        self.refused(["run", self.config([{**hnswlib, "adapter": "sklearn"}], suite="ann")],
                     "unknown adapter")


class Pairing(KmeansCase):
    DATASETS = [{**BLOBS, "name": "small"}, {**BLOBS, "generator": "lowrank"}]

    def test_a_method_may_name_its_datasets(self):
        rows = self.fit([{**OURS, "clusters": 2, "datasets": "small"}, {**OURS, "clusters": 3},
                         {**OURS, "clusters": 5, "datasets": ["lowrank"]}], self.DATASETS)
        self.assertEqual([(row["dataset"]["generator"], row["params"]["clusters"]) for row in rows],
                         [("gaussian", 2), ("gaussian", 3), ("lowrank", 3), ("lowrank", 5)])
        self.assertNotIn("datasets", rows[0]["key"])

    def test_a_name_must_be_a_datasets(self):
        for names, phrase in [("smal", 'did you mean "small"'), ([], "name in quotes"),
                              (["small", 3], "name in quotes")]:
            self.refused(["run", self.config([{**OURS, "datasets": names}], self.DATASETS)], phrase)
        self.refused(["run", self.config([{**OURS, "datasets": "a"}], self.squares())],
                     "no dataset has a name")


class Commands(KmeansCase):
    def test_the_shipped_sizes_are_paired(self):
        plan = self.anngrid("run", "kmeans-scale", "--dry-run").stdout
        cells = [(line.split()[1], line.split("KMeans")[1].split("-max_iters=10")[0])
                 for line in plan.splitlines() if "× 1024" in line]
        sizes = {"1,000": 10, "10,000": 100, "100,000": 500, "1,000,000": 1000, "10,000,000": 5000}
        self.assertEqual(cells, [(n, f"{device}-c{clusters}") for n, clusters in sizes.items()
                                 for device in ("", "-CL")])

    def test_the_other_shipped_configs_give_their_cells(self):
        for name, cells in ("kmeans-drift", 12), ("kmeans-variants", 5), ("kmeans-peers", 85):
            self.assertIn(f"Cells: {cells},", self.anngrid("run", name, "--dry-run").stdout)

    def test_set_reaches_the_fit_unless_it_names_the_dataset(self):
        [row] = self.fit([{**OURS, "clusters": 9}],
                         flags=["--set", "clusters=3", "--set", "dataset.clusters=2"])
        self.assertEqual((row["params"]["clusters"], row["dataset"]["params"]["clusters"]), (3, 2))

    def test_resumed_and_sharded_runs_give_the_same_rows(self):
        whole = self.fit([{**OURS, "modes": ["fit", "refit"], "added": 50}],
                         [{**BLOBS, "n_additions": 100}], clusters=[3, 7, 20])
        self.write("out/results.jsonl", json.dumps(whole[0]) + "\n")
        self.anngrid("run", "grid.json", "--out", "out", "--resume")
        self.assertEqual(steady(self.rows()), steady(whole))
        for shard in 0, 1:
            self.anngrid("run", "grid.json", "--shard", f"{shard}/2", "--out", f"part{shard}")
        self.anngrid("report", "part0", "part1", "--out", "merged")
        self.assertEqual(steady(self.rows("merged")), steady(whole))

    def test_floors_hold_for_saved_figures_and_for_the_speed_up(self):
        methods = [{**OURS, "floors": {"adjusted_rand": {"least": 0.99}}},
                   {**OURS, "device": "opencl", "floors": {"speed_up": {"least": 1e-9}}}]
        self.fit(methods, clusters=4)
        self.fit(methods, clusters=2, status=1)
        self.assertIn("adjusted_rand must be at least 0.99", self.done.stderr)
        self.assertIn("1 floor is not met", self.done.stderr)

    def test_compare_and_gate_see_a_worse_fit(self):
        config = self.config([{**OURS, "seeding": "random"}], clusters=20)
        self.anngrid("run", config, "--out", "good")
        self.anngrid("run", config, "--out", "again")
        self.anngrid("compare", "good", "again", "--no-times")
        [row] = self.rows("good")
        row["metrics"]["inertia"] *= 1.01
        self.write("worse.jsonl", json.dumps(row) + "\n")
        self.assertIn("Inertia",
                      self.anngrid("compare", "good", "worse.jsonl", "--no-times", status=1).stdout)
        self.anngrid("gate", config, "--threshold", "1e7")
        done = self.anngrid("gate", config, "--threshold", "1e7", "--set", "max_iters=1",
                            "--baseline-set", "max_iters=50", status=1)
        self.assertIn("Inertia", done.stdout)

    def test_tune_refuses_the_suite(self):
        self.refused(["tune", self.config([OURS]), "--recall", "0.9"], "tune is for the suite ann")

    def test_params_lists_the_suite(self):
        listed = self.anngrid("params", "kmeans").stdout
        for word in "train_size", "kmeans/method", "seeding", "superkmeans", "labels":
            self.assertIn(word, listed)
        self.assertNotIn("seeding", self.anngrid("params", "kmeans/files").stdout)


class Stored(StoredRun, KmeansCase):
    fixture = FIXTURE

    def report(self, *words):
        return self.anngrid("report", FIXTURE, *words).stdout

    def test_every_format_has_the_speed_up(self):
        on_cpu, on_opencl = (next(row for row in self.stored() if row["device"] == device)
                             for device in ("cpu", "opencl"))
        expected = on_cpu["metrics"]["fit_ms"] / on_opencl["metrics"]["fit_ms"]
        rows = json.loads(self.report("--format", "json"))
        found = [row["metrics"].get("speed_up") for row in rows]
        self.assertIsNone(found[0])
        self.assertAlmostEqual(next(filter(None, found)), expected)
        records = csv.DictReader(io.StringIO(self.report("--format", "csv")))
        self.assertAlmostEqual(next(float(r["speed_up"]) for r in records if r["speed_up"]),
                               expected)
        self.assertIn(f" {expected:.2f} |", self.report("--format", "markdown"))
        self.assertIn(f"{expected:.2f}", Page(self.report("--format", "html")).texts("td"))
        self.assertIn("speed_up", self.report("--format", "benchmark-bigger"))

    def test_it_has_every_plot_whatever_its_names(self):
        self.with_tools()
        rows = [{**row, "build": row["build"] + HOSTILE, "series": row["series"] + HOSTILE}
                for row in self.stored()]
        self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        done = self.anngrid("report", "rows.jsonl", "--out", "out")
        self.assertNotIn("could not draw", done.stderr)
        names = {path.stem.rpartition("-")[2] for path in self.folder.glob("out/plots/*.png")}
        self.assertEqual(names, {"fit", "up", "quality", "drift", "sizes"})
        self.assertEqual(list(self.folder.rglob("hit")), [])

    def test_the_script_gives_medians_over_seeds_and_their_ratios(self):
        self.with_tools()
        first = self.stored()[0]
        rows = [{**first, "type": kind, "method": f"{kind}-seed={seed}",
                 "params": {**first["params"], "seed": seed},
                 "metrics": {"fit_ms": scale * ms, "inertia": 100 * ms + scale, "iterations": 5}}
                for kind, scale in (("kmeans", 1), ("external", 4))
                for seed, ms in enumerate([90, 10, 20])]
        self.write("out/results.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        self.assertIn("| external | 3 | 80 | 5 | 2004 | - | 0.25 | 0.9985 |",
                      self.execute(SOURCE / "scripts/kmeans-speed", "out").stdout)


main()
