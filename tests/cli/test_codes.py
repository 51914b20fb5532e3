"""`codes` as a grid axis of the ann suite, and bases that are not float32."""

import json
import sys

import numpy as np
from support import SOURCE, Case, main, npy, untimed

IVF = {"type": "ivf", "nlist": 8, "nprobe": 2}
EXTERNAL = {"type": "external", "name": "mine",
            "command": [sys.executable, str(SOURCE / "tests/cli/scripted_peer.py")]}


class Axis(Case):
    def builds(self, methods, **options):
        return [row["build"] for row in self.run_grid(methods, **options)]

    def test_every_index_takes_it_and_its_label_shows_it(self):
        types = ["exhaustive", "ivf", "kmeans", "nndescent", "cagra"]
        rows = self.run_grid([{"type": types, "codes": ["none", "fp16"]}])
        self.assertEqual([(row["type"], row["status"]) for row in rows],
                         [(name, "ok") for name in types for _ in range(2)])
        for plain, coded in zip(rows[::2], rows[1::2]):
            self.assertRegex(coded["method"], r"^\w+(-\w+)?-fp16\b")
            self.assertEqual(coded["method"].replace("-fp16", "-none"), plain["method"])
            self.assertEqual(coded["params"], {**plain["params"], "codes": "fp16"})
            self.assertIn("codes=fp16", coded["key"])

    def test_a_config_without_it_has_no_trace_of_it(self):
        (row,) = self.run_grid([IVF])
        self.assertNotIn("codes", json.dumps(row))

    def test_it_is_a_build_stage_axis(self):
        self.assertEqual(self.builds([{**IVF, "nprobe": [1, 2], "codes": ["auto", "fp16"]}]),
                         ["IVF-nl8"] * 2 + ["IVF-fp16-nl8"] * 2)
        self.assertEqual(self.rows()[-1]["method"], "IVF-fp16-nl8-np2 (query)")
        self.assertRegex(self.done.stdout, r"\nIVF-fp16, queries ")

    def test_the_top_level_and_flags_leave_external_methods_alone(self):
        methods = [IVF, EXTERNAL]
        alone = untimed(self.run_grid([EXTERNAL]))
        for options in ({"codes": "fp16"}, {"flags": ["--set", "codes=fp16"]},
                        {"flags": ["--set", "ivf.codes=fp16"]}):
            self.assertEqual(self.builds(methods, **options), ["IVF-fp16-nl8", "mine"])
            self.assertEqual(untimed(self.rows()[1:]), alone)

    def test_a_method_overrides_the_top_level(self):
        self.assertEqual(self.builds([{**IVF, "codes": "none"}], codes="fp16"), ["IVF-none-nl8"])
        self.assertEqual(self.builds([IVF], codes="none"), ["IVF-nl8"])

    def test_what_does_not_take_it_refuses_it(self):
        self.refused(["run", self.config([{**EXTERNAL, "codes": "fp16"}])], "codes")
        self.refused(["run", self.config([{"type": "kmeans"}], suite="kmeans", codes="fp16")],
                     "codes")
        self.refused(["run", self.config([IVF], codes="fp8")], "fp16")

    def test_params_lists_it(self):
        self.assertRegex(self.anngrid("params", "method").stdout,
                         r"\ncodes +none, fp16, int8, int4, binary or auto +auto ")


class Scalar(Case):
    def test_rerank_shares_a_build_and_applies_only_with_originals(self):
        rows = self.run_grid([{"type": "exhaustive", "codes": ["none", "int4"], "rerank": [1, 4],
                               "originals": ["memory", "mapped", "none"]}])
        self.assertEqual([row["method"].replace("Exhaustive-", "") for row in rows], [
            "none (query)", "int4-rerank=1 (query)", "int4-rerank=4 (query)",
            "int4-originals=mapped-rerank=1 (query)", "int4-originals=mapped-rerank=4 (query)",
            "int4-originals=none (query)"])
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        exact, few, many, mapped, _, bare = (row["metrics"] for row in rows)
        self.assertEqual(few["build_ms"], many["build_ms"])
        self.assertLess(few["recall"], many["recall"])
        self.assertEqual((few["recall"], few["code_bits"]), (bare["recall"], 4))
        self.assertEqual((few["mapped_mb"], mapped["mapped_mb"]), (0, exact["size_mb"]))
        self.assertAlmostEqual(few["size_mb"], mapped["size_mb"] + mapped["mapped_mb"])

    def test_the_default_is_codes_for_searches_and_exact_for_exhaustive(self):
        data = {"generator": "gaussian", "n": 10000, "dim": 32, "n_queries": 50, "clusters": 1}
        rows = self.run_grid([{"type": ["exhaustive", "ivf", "cagra"]},
                              {"type": "cagra", "degree": 4, "n_trees": [1, "auto"]}], [data])
        fast = rows[0]["environment"]["isa"] != "plain"
        self.assertEqual([bool(row["metrics"].get("code_bits")) for row in rows[:3]],
                         [False, fast, fast])
        self.assertEqual([row["params"]["build_nprobe"] for row in rows[2:]], [16, 0, 0])

    def test_tune_turns_to_codes_to_meet_a_limit_on_size(self):
        base = np.random.default_rng(1).normal(size=(11000, 64))
        np.save(self.folder / "b.npy", base.astype("f4"))
        self.anngrid("tune", "--base", "b.npy", "--recall", "0.5", "--index", "ivf",
                     "--max-size", "1", "--set", "nlist=16", "--set", "n_queries=200",
                     "--out", "tuned", "--no-plots")
        (method,) = json.loads((self.folder / "tuned/winner.json").read_text())["methods"]
        self.assertIn(method["originals"], ["mapped", "none"])


class Rounding(Case):
    def exhaustive(self, base, queries):
        files = {"base": self.write("base.npy", npy(base)),
                 "queries": self.write("queries.npy", npy(queries))}
        return self.run_grid([{"type": "exhaustive"}], [files], k=1, codes=["none", "fp16"])

    def test_a_miss_that_rounding_explains_is_not_wrong(self):
        # Near 1,000, halves lie 0.5 apart: the first point moves to 1000.5, and the second to 1000.
        rows = self.exhaustive([[1000.3, 0], [1000.1, 0], [0, 0]], [[1000.22, 0]])
        self.assertEqual([(row["status"], row["metrics"]["recall"]) for row in rows],
                         [("ok", 1), ("ok", 0)])

    def test_values_that_fp16_cannot_hold_skip_the_row(self):
        plain, coded = self.exhaustive([[1e6, 0], [1, 0], [0, 0]], [[1, 1]])
        self.assertEqual((plain["status"], coded["status"]), ("ok", "skipped"))
        self.assertIn("fp16 holds values up to 65504", coded["reason"])


class NarrowBase(Case):
    def test_an_external_program_gets_it_as_float32(self):
        rows = [[i, 7 * i % 251, 13 * i % 241] for i in range(120)]
        files = {"base": self.write("base.npy", npy(rows, "|u1")),
                 "queries": self.write("queries.npy", npy([[3, 20, 40], [90, 130, 200]]))}
        found = self.run_grid([EXTERNAL], [files], k=3, modes=["query", "self"])
        self.assertEqual([row["metrics"]["recall"] for row in found], [1, 1])


if __name__ == "__main__":
    main()
