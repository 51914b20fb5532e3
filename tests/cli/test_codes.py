"""`codes` as a grid axis of the ann suite, and bases that are not float32."""

import json
import sys

from support import SOURCE, Case, main, npy, untimed

IVF = {"type": "ivf", "nlist": 8, "nprobe": 2}
EXTERNAL = {"type": "external", "name": "mine",
            "command": [sys.executable, str(SOURCE / "tests/cli/scripted_peer.py")]}


class Axis(Case):
    def builds(self, methods, **options):
        return [row["build"] for row in self.run_grid(methods, **options)]

    def test_every_index_takes_it_and_only_lossy_codes_show(self):
        types = ["exhaustive", "ivf", "kmeans", "nndescent", "cagra"]
        rows = self.run_grid([{"type": types, "codes": ["none", "fp16"]}])
        self.assertEqual([(row["type"], row["status"]) for row in rows],
                         [(name, "ok") for name in types for _ in range(2)])
        for plain, coded in zip(rows[::2], rows[1::2]):
            self.assertRegex(coded["method"], r"^\w+(-\w+)?-fp16\b")
            self.assertEqual(coded["method"].replace("-fp16", ""), plain["method"])
            self.assertEqual(coded["params"], {"codes": "fp16", **plain["params"]})
            self.assertIn("codes=fp16", coded["key"])

    def test_a_config_without_it_has_no_trace_of_it(self):
        (row,) = self.run_grid([IVF])
        self.assertNotIn("codes", json.dumps(row))

    def test_it_is_a_build_stage_axis(self):
        self.assertEqual(self.builds([{**IVF, "nprobe": [1, 2], "codes": "sweep"}]),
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
        self.assertEqual(self.builds([{**IVF, "codes": "none"}], codes="fp16"), ["IVF-nl8"])

    def test_what_does_not_take_it_refuses_it(self):
        self.refused(["run", self.config([{**EXTERNAL, "codes": "fp16"}])], "codes")
        self.refused(["run", self.config([{"type": "kmeans"}], suite="kmeans", codes="fp16")],
                     "codes")
        self.refused(["run", self.config([IVF], codes="fp8")], "fp16")

    def test_params_lists_it(self):
        self.assertRegex(self.anngrid("params", "method").stdout, r"\ncodes +none or fp16 +none ")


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
