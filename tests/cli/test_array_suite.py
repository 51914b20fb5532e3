"""The suite array: its rows, NumPy beside it, and its reports."""

from support import HOSTILE, PEERS_PYTHON, SOURCE, Case, StoredRun, main

RANDOM = {"generator": "random"}

# Its sum wraps round.
OWN = """
from anngrid_adapter import serve
from anngrid_array import Primitives

class Plain(Primitives):
    def add(self, x, y):
        return lambda: x + y

serve(Plain)
"""


class ArrayCase(Case):
    def measure(self, *methods, **options):
        return self.run_grid(methods, [RANDOM], suite="array", **options)


class Rows(ArrayCase):
    def test_short_calls_are_batched_and_rotate_through_many_inputs(self):
        short, long = (row["metrics"] for row in self.measure(
            {"type": "native", "primitive": "sort", "length": [100, 100000]}))
        self.assertEqual((short["inputs"], long["inputs"]), (655, 3))
        self.assertEqual(long["working_set_mb"] * 2**20, 4 * 400000)
        for metrics in short, long:
            self.assertAlmostEqual(metrics["gigabytes_per_s"] * metrics["ns_per_value"], 8)
            self.assertAlmostEqual(metrics["over_memcpy"] * metrics["memcpy_ns"],
                                   metrics["ns_per_value"])

    def test_a_second_axis_multiplies_only_the_primitives_that_have_it(self):
        rows = self.measure({"type": "native", "primitive": ["reverse", "transpose"], "length": 100,
                             "width": [7, 8]})
        self.assertEqual([row["metrics"]["values"] for row in rows], [100, 98, 96])

    def test_a_gather_reads_no_more_of_its_table_than_it_picks(self):
        [row] = self.measure({"type": "native", "primitive": "select", "length": 10})
        metrics = row["metrics"]
        self.assertAlmostEqual(metrics["gigabytes_per_s"] * metrics["ns_per_value"], 12)

    def test_a_device_has_its_transfer_apart(self):
        rows = self.measure({"type": "native", "primitive": "group", "length": [10, 1000],
                             "device": ["cpu", "opencl"]})
        self.assertEqual(["with_transfer_ns" in row["metrics"] for row in rows],
                         [False, False, True, True])
        self.assertIn("anngrid-CL-group-i32 beats the CPU", self.done.stdout)

    def test_what_has_no_meaning_is_skipped_with_the_mend(self):
        rows = self.measure({"type": "native", "primitive": "sqrt"},
                            {"type": "native", "instructions": "avx2"},
                            {"type": "native", "primitive": "sort", "device": "opencl"},
                            isa="plain")
        for row, phrase in zip(rows, ["f32, f64", "avx2", "device cpu"], strict=True):
            self.assertEqual(row["status"], "skipped")
            self.assertIn(phrase, row["reason"])

    def test_bad_configs_are_refused(self):
        for keys, phrase in [({"primitive": "sotr"}, "sort"), ({"length": 0}, "length"),
                             ({"element": "u8"}, "i8"), ({"density": 2}, "density")]:
            config = self.config([{"type": "native", **keys}], [RANDOM], suite="array")
            self.refused(["run", config], phrase)

    def test_compare_and_gate_take_its_rows(self):
        config = self.config([{"type": "native", "length": 50}], [RANDOM], suite="array")
        self.anngrid("run", config, "--out", "good")
        self.anngrid("run", config, "--out", "again")
        self.anngrid("compare", "good", "again", "--no-times")
        self.assertIn("1 row", self.anngrid("gate", config, "--threshold", "1e7").stdout)


class Peers(ArrayCase):
    def test_numpy_gives_every_result_that_we_do(self):
        rows = self.measure({"type": ["native", "external"], "adapter": "numpy", "length": 20011,
                             "primitive": "sweep", "element": "sweep", "overflow": "sweep"})
        statuses = [row["status"] for row in rows]
        self.assertEqual(statuses[:len(rows) // 2], statuses[len(rows) // 2:])
        self.assertEqual(set(statuses), {"ok", "skipped"})
        self.assertIn("Speed over external", self.done.stdout)

    def test_a_users_wrong_answer_is_wrong(self):
        command = [PEERS_PYTHON, self.write("own.py", OWN)]
        rows = self.measure({"type": "external", "command": command,
                             "primitive": ["add", "sort"], "overflow": "sweep", "length": 99},
                            status=1)
        self.assertEqual([row["status"] for row in rows], ["ok", "wrong", "skipped"])
        self.assertIn("should be", rows[1]["reason"])


class Stored(StoredRun, Case):
    fixture = SOURCE / "tests/fixtures/format-1-array"

    def test_a_device_wins_from_the_length_after_its_last_loss(self):
        rows = [row for row in self.stored() if row["params"]["primitive"] == "group"]
        for row, time in zip(rows, [2, 2, 2, 1, 3, 1], strict=True):
            row["metrics"].update(ns_per_value=time, with_transfer_ns=5)
        self.assertIn("beats the CPU from 100,000 values; with transfer, at no length here",
                      self.report_of(rows).stdout)

    def test_it_has_every_plot_whatever_its_names(self):
        self.with_tools()
        done = self.report_of([{**row, "series": row["series"] + HOSTILE} for row in self.stored()],
                              "--out", "out")
        self.assertNotIn("could not draw", done.stderr)
        names = [path.stem.split("-", 2)[2] for path in self.folder.glob("out/*/*.png")]
        self.assertEqual(sorted(names), ["density", "length", "length-instructions"])
        [curves] = self.folder.glob("out/plots/*-length.svg")
        for phrase in "L1, ", "memcpy of the same bytes", "with transfer":
            self.assertIn(phrase, curves.read_text())
        self.assertEqual(list(self.folder.rglob("hit")), [])


main()
