"""Config checking, grid expansion and --set."""

import json
import re

from support import SMALL, Case, main, npy

IVF = {"type": "ivf"}


class Grid(Case):
    def planned(self, methods, datasets=(SMALL,), flags=(), **top):
        config = self.config(methods, datasets, **top)
        self.done = self.anngrid("run", config, "--dry-run", *flags)
        self.assertFalse((self.folder / "results").exists())
        return [re.split(" {2,}", line)[1] for line in self.done.stdout.splitlines()[2:-2]]

    def test_the_sweep_is_the_published_ladder(self):
        labels = self.planned(
            [{**IVF, "nlist": "sweep", "nprobe": "sweep"},
             {**IVF, "nlist": "sweep", "modes": "self"}],
            [{**SMALL, "n": 150000, "dim": 32}],
        )
        ladder = {273: (13, 16, 23), 387: (19, 27), 547: (23, 27, 33)}
        self.assertEqual(labels, [
            f"IVF-nl{nlist}-np{nprobe} ({mode})"
            for nlist, nprobes in ladder.items()
            for nprobe, mode in [(each, "query") for each in nprobes] + [(nprobes[-1], "self")]
        ])
        self.assertIn("Cells: 11, of which 0 would be skipped. Builds: 3.", self.done.stdout)

    def test_lists_and_ranges_multiply(self):
        nprobes = [{"from": 1, "to": 5, "times": 2}, {"from": 4, "to": 7, "step": 3}]
        self.assertEqual(
            self.planned([{**IVF, "nlist": [8, 9], "nprobe": nprobes}]),
            [f"IVF-nl{nlist}-np{nprobe} (query)" for nlist in (8, 9) for nprobe in (1, 2, 4, 7)],
        )

    def test_a_range_of_reals_reaches_its_end(self):
        noise = {"from": 0.1, "to": 0.3, "step": 0.1}
        self.assertEqual(len(self.planned([IVF], [{**SMALL, "query_noise": noise}])), 3)
        self.assertIn("query_noise 0.3:", self.done.stdout)

    def test_opencl_parameters_do_not_multiply_cpu_cells(self):
        method = {"type": "exhaustive", "device": ["cpu", "opencl"], "shape": "sweep"}
        self.assertEqual(self.planned([method]), [
            "Exhaustive (query)", "Exhaustive-CL-shape=gpu (query)",
            "Exhaustive-CL-shape=cpu (query)",
        ])
        self.planned([{"type": "exhaustive", "kernel": "clblast"}])
        self.assertIn("kernel has no effect", self.done.stderr)

    def test_set_reaches_methods_datasets_and_the_top_level(self):
        flags = ["--set", "nprobe=[2,3]", "--set", "dataset.n=900", "--set", "modes=self",
                 "--set=kmeans.clusters=5", "--set", "generator=lowrank", "--device", "cpu"]
        methods = [{**IVF, "modes": "query", "device": "opencl"}, {"type": "kmeans"}]
        self.assertEqual(
            self.planned(methods, flags=flags),
            ["IVF-nl30-np2 (self)", "IVF-nl30-np3 (self)", "KMeans-c5-r0 (self)"],
        )
        self.assertIn("lowrank: 900 × 8", self.done.stdout)

    def test_a_cell_too_large_for_memory_is_skipped_with_the_figures(self):
        rows = self.run_grid([IVF], [{**SMALL, "n": 2**31 - 1, "dim": 65536}, SMALL])
        self.assertEqual([row["status"] for row in rows], ["skipped", "ok"])
        self.assertRegex(rows[0]["reason"], r"needs about \d+ MB .* may use \d+ MB")

    def test_a_key_holds_what_was_asked_for(self):
        rows = self.run_grid([{**IVF, "nprobe": 2}, {"nprobe": [2], "nlist": "auto", **IVF}])
        self.assertEqual([row["key"] for row in rows], [
            "ann|gaussian,dim=8,metric=euclidean,n=400|ivf,device=cpu,k=15,mode=query,nprobe=2"
        ])

    def test_windows_encodings_are_read(self):
        text = json.dumps({"datasets": [SMALL], "methods": [IVF]}, indent=1).replace("\n", "\r\n")
        for encoding in "utf-8-sig", "utf-16":
            done = self.anngrid("run", self.write("w.json", text.encode(encoding)), "--dry-run")
            self.assertIn("IVF-nl20-np6", done.stdout)

    def test_shipped_configs_run_by_name(self):
        self.assertIn("KMeans-CL", self.anngrid("run", "quick", "--dry-run").stdout)
        self.assertIn("IVF-nl387-max_iters=30-train_per_list=256-np19",
                      self.anngrid("run", "speed", "--dry-run").stdout)
        done = self.anngrid("run", "fashion-mnist", "--dry-run")
        self.assertIn("Fashion-MNIST: 60,000 × 784, euclidean, 10,000 queries", done.stdout)
        self.assertIn("HNSW16", self.anngrid("run", "peers-builds", "--dry-run").stdout)

        self.refused(["run", "peers", "--dry-run"], "minilm/base.npy", "scripts/embeddings")
        for name in "base", "sentences", "words":
            for model in "minilm", "mpnet":
                self.write(f"embeddings/{model}/{name}.npy", npy([[i, 1] for i in range(2000)]))
        self.assertIn("SymphonyQG", self.anngrid("run", "peers", "--dry-run").stdout)
        self.assertIn("IVF-binary", self.anngrid("run", "codes", "--dry-run").stdout)


class Refusals(Case):
    def test_syntax_faults_have_a_line_a_column_and_a_cause(self):
        for text, place, cause in [
            ('{\n  // note\n}', "2, column 3", "no comments"),
            ('{"k": 1,\n}', "1, column 8", "trailing comma"),
            ('{"k": [1, 2,]}', "1, column 12", "trailing comma"),
            ('{"k": 1,\n "k": 2}', "2, column 2", 'duplicate key "k"'),
            ("{'k': 1}", "1, column 2", "double quotes"),
            ('{"k": 1 "x": 2}', "1, column 9", "comma"),
            ('{"k": 1e999}', "1, column 7", "too large"),
            ('{"k": 015}', "1, column 7", "not a JSON number"),
            ('{"k": NaN}', "1, column 7", "no NaN"),
            ('{"k": ten}', "1, column 7", "expected a value"),
            ('{\r"k": None}', "2, column 6", "null"),
            ("```json\n{}\n```", "1, column 1", "Markdown fence"),
            ('{"é": "a\\u0000"}', "1, column 9", "u0000"),
            ('{"base": "C:\\data"}', "1, column 13", "backslash"),
            ('{"k": 1} x', "1, column 10", "after the end"),
            ('{"k": [1', "1, column 9", "ends too soon"),
            ("", "1, column 1", "empty"),
            ("[]", "1, column 1", "one JSON object"),
            ("[" * 33 + "]" * 33, "1, column 33", "32 levels"),
            (b'{"title": "caf\xe9"}', "1, column 15", "UTF-8"),
        ]:
            with self.subTest(text):
                self.refused(["run", self.write("c.json", text)], f"c.json, line {place}", cause)

    def test_faulty_methods_are_named_by_their_path(self):
        for method, *phrases in [
            ({**IVF, "nprob": 8}, "methods[1].nprob", 'did you mean "nprobe"'),
            ({**IVF, "NPROBE": 8}, 'did you mean "nprobe"'),
            ({**IVF, "nprobe": [1, 2.5]}, "line 1, column", "methods[1].nprobe[1]", "integer"),
            ({**IVF, "nprobe": "8"}, "an integer"),
            ({**IVF, "nprobe": []}, "empty"),
            ({**IVF, "nprobe": None}, "not null"),
            ({**IVF, "nprobe": {"from": 1, "to": 8}}, '"step" or "times"'),
            ({**IVF, "nprobe": {"from": 1, "to": 8, "times": 1}}, "must rise"),
            ({**IVF, "nprobe": {"from": 1, "to": 1e9, "step": 1}}, "100,000"),
            ({**IVF, "k": 1025}, "from 1 to 1024"),
            ({**IVF, "device": "gpu"}, "opencl:all or auto"),
            ({**IVF, "modes": ["query", "all"]}, "query, self or extract"),
            ({"type": "ivff"}, "methods[1].type", 'did you mean "ivf"'),
            ({"nlist": 4}, '"type" is missing'),
            ("ivf", "expected an object"),
        ]:
            with self.subTest(method):
                self.refused(["run", self.config([IVF, method])], *phrases)
        self.assertFalse((self.folder / "results").exists())

    def test_faulty_datasets_are_refused_before_anything_runs(self):
        for dataset, *phrases in [
            ({"generator": "gaussian", "n": 5}, '"dim" is missing'),
            ({**SMALL, "dim": 65537}, "to 65536"),
            ({**SMALL, "n": 2**31}, "to 2147483647"),
            ({**SMALL, "n_queries": 401}, "more than n"),
            ({**SMALL, "deviation_min": 3}, "above deviation_max"),
            ({**SMALL, "rank": 3}, 'unknown key "rank"'),
            ({"generator": "correlated", "n": 9, "dim": 1}, "lower clusters"),
            ({"base": "absent.npy"}, "absent.npy", "No such file"),
        ]:
            with self.subTest(dataset):
                config = self.config([IVF], [SMALL, dataset])
                self.refused(["run", config], "datasets[1]", *phrases)
        self.assertFalse((self.folder / "results").exists())

    def test_the_top_level(self):
        self.refused(["run", self.config([IVF], metric="cosine")], "belongs in a dataset")
        self.refused(["run", self.config([IVF], threads=[1, 2])], "a single value")
        self.refused(["run", self.config([IVF], suite="anm")], 'did you mean "ann"')
        self.refused(["run", self.config([])], "at least one")
        self.refused(["run", "absent"], "quick")

    def test_missing_fashion_mnist_names_the_package(self):
        self.refused(["run", "fashion-mnist", "--set", "base=absent"], "apt-get install dataset-")

    def test_limits(self):
        self.refused(["run", self.config([IVF], title="x" * 2**20)], "limit of 1 MiB")
        many = {"from": 1, "to": 400, "step": 1}
        self.refused(["run", self.config([{**IVF, "nlist": many, "nprobe": many}])], "100,000")

    def test_set(self):
        config = self.config([IVF, {"type": "kmeans"}])
        for flag, *phrases in [
            ("seed=1", "ambiguous", "dataset.seed", "ivf.seed"),
            ("nprob=1", 'did you mean "nprobe"'),
            ("cagra.degree=1", 'unknown prefix "cagra"'),
            ("nprobe=[1,0]", "--set nprobe=[1,0]", "not 0"),
            ("nprobe", "KEY=VALUE"),
        ]:
            with self.subTest(flag):
                self.refused(["run", config, "--set", flag], *phrases)

    def test_usage(self):
        self.refused([], "Usage")
        self.refused(["rum"], 'did you mean "run"')
        self.refused(["run"], "usage: anngrid run CONFIG")
        self.refused(["run", "quick", "extra"], "one argument too many")
        self.refused(["run", "quick", "--dryrun"], 'did you mean "--dry-run"')
        self.refused(["run", "quick", "--out"], "needs a value")
        self.refused(["run", "quick", "--threads", "two"], "--threads two", "an integer")
        self.refused(["run", "quick", "--isa", "sse"], "avx2")
        self.assertIn("--resume", self.anngrid("run", "--help").stdout)


main()
