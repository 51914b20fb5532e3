"""anngrid reproduce: verdicts from made-up saved rows, and real runs of shrunken tables."""

import csv
import json
import re

from support import SOURCE, Case, main

PUBLISHED = SOURCE / "configs/published"
FIGURES = list(csv.DictReader((PUBLISHED / "figures.csv").read_text().splitlines()))
TABLES = list(dict.fromkeys(figure["table"] for figure in FIGURES))
GAUSSIAN = "ivf-gpu-gaussian-euclidean-150k-32d"
CORRELATED = "ivf-gpu-correlated-euclidean-150k-32d"
CAGRA = "cagra-gaussian-euclidean-150k-32d"
GRAPH = "knn-graph-lowrank-euclidean-250k-32d"
ON_CPU, ON_AUTO = "ivf-cpu-lowrank-euclidean-500k-64d", "ivf-gpu-lowrank-euclidean-500k-64d"
SHRUNK = ("--set", "n=300", "--set", "dim=16", "--set", "n_queries=20", "--set", "repeats=1",
          "--set", "nlist=4", "--set", "nprobe=2", "--threads", "1", "--out", "out")
COLUMNS = ("device", "verdict", "recall", "their recall", "ratio", "their ratio", "build",
           "their build", "query", "their query", "size", "their size")


def row_like(figure):
    """A row of ours with the published recall, and a label that says nothing."""
    on_gpu = figure["device"] == "gpu"
    opencl = {"opencl_device": "Chip", "opencl_platform": "PoCL", "opencl_gpu": False}
    return {
        "format": 1, "suite": "ann", "method": "?", "status": "ok", "k": 15,
        "type": figure["type"], "mode": figure["mode"], "device": "opencl" if on_gpu else "cpu",
        "dataset": {"generator": figure["generator"], "metric": figure["metric"],
                    "n": int(figure["n"]), "dim": int(figure["dim"])},
        "params": {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", figure["params"])},
        "metrics": {"recall_ids": float(figure["recall"]) + (figure["mode"] == "extract") / 15,
                    "recall": 0.5, "dist_ratio": 1.25, "build_ms": 11, "query_ms": 22},
        "environment": {"cpu": "Ours", "isa": "plain", "threads": 1, **(opencl if on_gpu else {})},
    }


def rows_like(table):
    return {figure["method"]: row_like(figure) for figure in FIGURES if figure["table"] == table}


class Saved(Case):
    def save(self, table, rows=None, change=lambda config: None):
        rows = rows_like(table) if rows is None else rows
        config = json.loads((PUBLISHED / f"{table}.json").read_text())
        change(config)
        self.write(f"out/{table}/config.json", json.dumps(config))
        self.write(f"out/{table}/results.jsonl",
                   "".join(json.dumps(row) + "\n" for row in reversed(rows.values())))

    def report(self, *words, status=0):
        self.text = self.anngrid("reproduce", "--report", "out", *words, status=status).stdout
        return self.text

    def shown(self, method):
        [line] = [line for line in self.text.splitlines() if line.startswith(method + "  ")]
        return dict(zip(COLUMNS, re.split(r"  +", line)[1:]))

    def test_every_published_row_finds_its_own_row(self):
        for table in TABLES:
            self.save(table)
        self.report()
        self.assertIn("29 tables, 461 rows: 461 reproduced, 0 better, 0 short\n", self.text)
        recalls = re.findall(r"  reproduced  (\d\.\d+)  (\d\.\d+)", self.text)
        self.assertEqual(len(recalls), 461)
        self.assertEqual([pair for pair in recalls if pair[0] != pair[1]], [])
        self.assertEqual(sorted(path.name for path in self.folder.glob("out/*/*")),
                         ["config.json"] * 29 + ["results.jsonl"] * 29)

    def test_the_tolerances_at_their_edges(self):
        for table, method, tolerance in [
            (GAUSSIAN, "GPU-Exhaustive (self)", 0.0001),
            (GAUSSIAN, "IVF-GPU-nl273-np13 (query)", 0.015),
            (CORRELATED, "IVF-GPU-nl273-np13 (query)", 0.002),
            (ON_CPU, "IVF-nl500 (self)", 0.002),
            (CAGRA, "CAGRA-bw16 (self)", 0.01),
            (GRAPH, "CPU-NNDescent (k=15)", 0.01),
            (GRAPH, "GPU-NND bk=1x refine=0 (extract)", 0.01),
        ]:
            for shift, verdict in [(-tolerance - 1e-6, "short"), (-tolerance, "reproduced"),
                                   (tolerance, "reproduced"), (tolerance + 1e-6, "better")]:
                rows = rows_like(table)
                rows[method]["metrics"]["recall_ids"] += shift
                self.save(table, rows)
                self.report(table, status=int(verdict == "short"))
                self.assertEqual(self.shown(method)["verdict"], verdict, (table, method, shift))
                self.assertEqual(f"Short: {table}, {method}" in self.text, verdict == "short")

    def test_the_flaws_of_the_source_are_allowed_for(self):
        self.save(GRAPH)
        self.report()
        extract = self.shown("GPU-NND bk=1x refine=0 (extract)")
        self.assertEqual([extract[name] for name in ("their recall", "their ratio", "their size")],
                         ["0.9602", "-", "-"])
        self.assertEqual(self.shown("GPU-NND bk=1x refine=0 (self-beam)")["their ratio"], "1.0004")
        self.assertEqual(self.shown("GPU-Exhaustive (ground truth)")["their size"], "30.5")
        for table, method, size in [(ON_CPU, "IVF-nl500 (self)", "122.2"),
                                    (ON_AUTO, "IVF-GPU-nl500 (self)", "-")]:
            self.save(table)
            self.report(table)
            self.assertEqual(self.shown(method)["their size"], size)

    def test_each_row_says_where_it_ran_and_what_is_an_estimate(self):
        rows = rows_like(CAGRA)
        rows["CAGRA-bw16 (self)"]["environment"]["opencl_gpu"] = True
        rows["CAGRA-bw30 (self)"].update(device="cpu", environment={"cpu": "Ours"})
        rows["GPU-Exhaustive (self)"]["estimated"] = ["query_ms"]
        rows["GPU-Exhaustive (self)"]["metrics"]["scored_queries"] = 777
        self.save(CAGRA, rows)
        self.report()
        for method, device, query in [
            ("CPU-Exhaustive (self)", "cpu", "22"),
            ("GPU-Exhaustive (self)", "CL, not a GPU", "~22"),
            ("CAGRA-bw16 (self)", "CL, a GPU", "22"), ("CAGRA-bw30 (self)", "cpu", "22"),
        ]:
            self.assertEqual([self.shown(method)[name] for name in ("device", "query")],
                             [device, query])
        for phrase in "M1 Max", "CPU: Ours", "Chip (PoCL, not a GPU)", "sample of 777 points":
            self.assertIn(phrase, self.text)

    def test_a_row_without_a_recall_fails_the_table(self):
        method = "CAGRA-auto (query)"
        for status, verdict in [("failed", "failed (1)"), ("wrong", "wrong (1)"),
                                ("skipped", "not run (1)"), (None, "not run")]:
            rows = rows_like(CAGRA)
            rows[method].update(status=status, reason="the \x1b[2Jreason")
            self.save(CAGRA, {name: row for name, row in rows.items() if row["status"]})
            self.report(status=1)
            self.assertEqual([self.shown(method)[name] for name in ("verdict", "recall")],
                             [verdict, "-"])
            self.assertEqual("(1) the  [2Jreason" in self.text, status is not None)
        self.save(CAGRA)
        self.report("--all", status=1)
        self.assertIn("14 reproduced, 0 better, 0 short, 447 not run", self.text)

    def test_only_the_published_data_and_methods_are_judged(self):
        self.save(CAGRA, change=lambda config: (
            config.update(repeats=1, sample=10, threads=3, isa="plain", device="cpu"),
            config["methods"][1].pop("device")))
        self.report()
        for key, change in [("datasets", lambda config: config["datasets"][0].update(seed=43)),
                            ("methods", lambda config: config["methods"][1].update(degree=64)),
                            ("k", lambda config: config.update(k=5))]:
            self.save(CAGRA, change=change)
            self.assertIn(f'this run changed "{key}"', self.report(status=1))
            self.assertIn("0 reproduced, 0 better, 0 short, 14 not judged", self.text)
        self.save(CAGRA, rows_like("cagra-lowrank-euclidean-150k-32d"))
        self.assertIn("14 not judged", self.report(status=1))

    def test_rows_with_codes_are_not_judged_whatever_their_config_says(self):
        rows = rows_like(CAGRA)
        rows["CAGRA-bw16 (self)"]["params"]["codes"] = "fp16"
        self.save(CAGRA, rows)
        self.assertIn('this run changed "codes"', self.report(status=1))

    def test_the_summary_and_the_plots_are_saved(self):
        self.with_tools()
        rows = rows_like(CAGRA)
        rows["CAGRA-bw16 (self)"]["metrics"]["recall_ids"] += 0.05
        rows["CAGRA-bw64 (self)"]["metrics"]["recall_ids"] -= 0.02
        self.save(CAGRA, rows)
        done = self.anngrid("reproduce", "--report", "out", "--out", "saved", status=1)
        self.assertNotIn("warning", done.stderr)
        self.assertIn("+0.0030 on average over 10 rows", done.stdout)
        self.assertEqual(self.read("saved/reproduction.txt"), done.stdout)
        self.assertRegex(self.read("saved/reproduction.md"),
                         rf"\| {CAGRA} \| +14 \| +12 \| +1 \| +1 \| +\+0.0030 \|")
        self.assertIn("CAGRA-bw64 (self)",
                      self.read(f"saved/{CAGRA}/plots/00-recall-published.svg"))
        self.assertTrue((self.folder / "saved/plots/00-recall-agreement.png").exists())


class Measured(Case):
    def setUp(self):
        super().setUp()
        self.environment["OCL_ICD_VENDORS"] = str(self.folder / "bin")  # so auto means cpu

    def reproduce(self, *words):
        """A shrunken table is never judged, hence the status. Counts the rows measured."""
        self.done = self.anngrid("reproduce", *SHRUNK, *words, status=1)
        return self.done.stderr.count(": done in")

    def origins(self, table):
        return [row.get("shared_from") for row in self.rows(f"out/{table}")]

    def test_tables_share_their_work(self):
        self.assertEqual(self.reproduce(ON_AUTO, ON_CPU), 4)
        self.assertIn("NOT THE PUBLISHED TABLE", self.done.stdout)
        self.assertEqual((self.origins(ON_CPU), self.origins(ON_AUTO)), ([None] * 4, [ON_CPU] * 6))
        self.assertIn("cpu *", self.done.stdout)
        self.assertTrue((self.folder / "out" / ON_AUTO / "tables.txt").exists())

        # A copy is the row that a run of its own table gives, but for the times.
        self.anngrid("run", ON_AUTO, *SHRUNK, "--out", "alone")
        copied, alone = (
            {row["key"]: {**row, "metrics": row["metrics"]["recall"], "samples": 0,
                          "spread": 0, "noisy": 0, "shared_from": 0}
             for row in self.rows(folder)} for folder in (f"out/{ON_AUTO}", "alone"))
        self.assertEqual(copied, alone)

    def test_sharing_within_a_table_and_with_an_earlier_command(self):
        self.assertEqual(self.reproduce(ON_AUTO), 4)
        self.assertEqual(self.origins(ON_AUTO), [None] * 4 + [ON_AUTO] * 2)
        self.assertEqual(self.reproduce(ON_CPU), 0)
        self.assertIn("2 tables", self.read("out/reproduction.md"))
        self.assertEqual(self.reproduce(ON_CPU, "--force"), 4)

    def test_only_equal_cells_are_shared(self):
        self.reproduce(ON_CPU)
        for words, measured in [(("--sample", "50"), 2), (("--set", "max_iters=1"), 2),
                                (("--set", "dataset.seed=1"), 4), (("--set", "metric=cosine"), 4),
                                (("--set", "k=3"), 4), (("--threads", "2"), 4)]:
            self.assertEqual(self.reproduce(ON_AUTO, *words), measured, words)
            (self.folder / "out" / ON_AUTO).rename(self.folder / words[1])

    def test_resume_runs_only_what_is_missing(self):
        self.reproduce(ON_CPU)
        path = f"out/{ON_CPU}/results.jsonl"
        whole = self.read(path)
        self.refused(["reproduce", "ivf-cpu-lowrank-euclidean-250k-64d", ON_CPU, *SHRUNK],
                     "--resume")
        self.refused(["reproduce", ON_CPU, *SHRUNK, "--resume", "--sample", "9"], '"sample"')
        self.assertEqual(list(self.folder.glob("out/*250k*")), [])
        self.assertEqual(self.reproduce(ON_CPU, "--resume"), 0)
        self.assertEqual(self.read(path), whole)

        kept = "".join(whole.splitlines(keepends=True)[:3])
        self.write(path, kept + '{"format":1,"sui')
        self.assertEqual(self.reproduce(ON_CPU, "--resume"), 1)
        self.assertTrue(self.read(path).startswith(kept))
        self.assertEqual(len(self.rows(f"out/{ON_CPU}")), 4)

    def test_a_finished_table_makes_no_data(self):
        self.reproduce(ON_CPU)
        # Only making the data could show that this fingerprint is not its own.
        path = f"out/{ON_CPU}/results.jsonl"
        lines = self.read(path).replace('"fingerprint":"', '"fingerprint":"x').splitlines(True)
        self.write(path, "".join(lines))
        self.assertEqual(self.reproduce(ON_CPU, "--resume"), 0)
        self.write(path, "".join(lines[:3]))
        self.refused(["reproduce", ON_CPU, *SHRUNK, "--resume"], "has changed")

    def test_rows_of_a_missing_device_did_not_run(self):
        self.assertEqual(self.reproduce(GAUSSIAN), 2)
        self.assertRegex(self.done.stdout, r"GPU-Exhaustive \(self\) +- +not run \(1\)")

    def test_the_list_follows_the_sample(self):
        def seconds(*words):
            text = self.anngrid("reproduce", "--list", "--device", "cpu", *words).stdout
            lines = re.findall(r"^(\S+) .* ([\d.]+) (s|min|h)$", text, re.MULTILINE)
            return {name: float(number) * {"s": 1, "min": 60, "h": 3600}[unit]
                    for name, number, unit in lines}
        full = seconds()
        self.assertEqual(sorted(full), sorted(TABLES))
        self.assertEqual([list(full)[0], list(full)[-1]], [GAUSSIAN, TABLES[-1]])
        # A sample takes the quadratic work away. Ratios leave out the probe, and its noise.
        small, large = "knn-graph-lowrank-euclidean-500k-32d", TABLES[-1]
        sampled = seconds(small, large, "--sample", "100")
        self.assertLess(sampled[large] / sampled[small], 0.9 * full[large] / full[small])

    def test_bad_usage(self):
        for words, phrase in [
            ([], "--list"), ([CAGRA, "--all"], "not both"), (["--list", "--resume"], "--resume"),
            (["cagra-gausian-euclidean-150k-32d"], f'did you mean "{CAGRA}"'),
            (["cagra-gaussian"], f"choose from {CAGRA}, cagra-gaussian-cosine-150k-32d\n"),
            ([ON_CPU, "--resume", "--force"], "give one"), ([ON_CPU, "--set", "nprob=1"], "nprobe"),
            (["--report", "out", "--sample", "5"], "--sample"), (["--report", "out"], "holds no"),
        ]:
            self.refused(["reproduce", *words], phrase)
        self.assertEqual(list(self.folder.glob("results/*")), [])
        self.refused(["run", "nothing"], "reproduce --list", "quick")


main()
