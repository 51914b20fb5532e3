"""Reading and writing vector files, through knn and generate."""

import gzip
import itertools
import math
import struct

from support import STRUCT_CODES, Case, main, npy, vecs

ROWS = [[0, 0, 0, 1], [3, 4, 0, 1], [0, 0, 100, 1]]
NEAREST = [[(1, 5)], [(0, 5)], [(0, 100)]]


def idx(rows, code=0x08, struct_code="B", axes=(2, 2)):
    values = [value for row in rows for value in row]
    header = struct.pack(f">HBB{1 + len(axes)}I", 0, code, 1 + len(axes), len(rows), *axes)
    return header + struct.pack(f">{len(values)}{struct_code}", *values)


class Reading(Case):
    def assert_reads(self, name, content, nearest=NEAREST):
        with self.subTest(name=name, start=content[:40]):
            self.assertEqual(self.knn(self.write(name, content), "-k1", "--exclude-self"), nearest)

    def test_every_npy_type_order_and_version(self):
        for kind in STRUCT_CODES:
            for order in "<>":
                self.assert_reads("a.npy", npy(ROWS, order + kind, fortran=order == ">"))
        self.assert_reads("a.npy", npy(ROWS, "|u1", version=2))
        self.assert_reads("A.NPY", npy(ROWS, version=3, shape=(3, 2, 2)))
        self.assert_reads("unnamed", npy(ROWS))

    def test_signs_and_half_precision(self):
        for kind in "i1", "i2", "i4", "i8", "f2":
            self.assert_reads("a.npy", npy([[-100], [27]], "<" + kind), [[(1, 127)], [(0, 127)]])
        [[(_, distance)], _] = self.knn(self.write("a.npy", npy([[2**-24], [0]], "<f2")),
                                        "-k1", "--exclude-self")
        self.assertAlmostEqual(distance / 2**-24, 1)

    def test_vecs_and_idx_plain_or_gzipped(self):
        for name, content in [
            ("a.fvecs", vecs(ROWS)), ("a.ivecs", vecs(ROWS, "i")), ("a.npy", npy(ROWS)),
            ("images-idx3-ubyte", idx(ROWS)), ("a.idx", idx(ROWS, 0x0D, "f", [4])),
            ("a.idx", idx(ROWS, 0x0B, "h")), ("a.idx", idx(ROWS, 0x0E, "d")),
        ]:
            self.assert_reads(name, content)
            self.assert_reads(name + ".gz", gzip.compress(content[:9]) + gzip.compress(content[9:]))

    def test_a_subset_of_a_fortran_file_is_its_first_rows(self):
        rows = [[row, row * row, -row] for row in range(50)]
        datasets = [{"base": self.write("f.npy", npy(rows, fortran=True)), "n": 20},
                    {"base": self.write("c.npy", npy(rows[:20]))}]
        first, second = self.run_grid([{"type": "exhaustive"}], datasets)
        self.assertEqual(first["dataset"]["fingerprint"], second["dataset"]["fingerprint"])

    def test_bad_files_are_refused_with_the_cause(self):
        for name, content, *phrases in [
            ("a.npy", npy([[1, 2], [3, math.nan]]), "row 1, column 1", "NaN"),
            ("a.npy", npy([[1, math.inf], [3, 4]], "<f2", True), "row 0, column 1", "infinity"),
            ("a.npy", npy([[1e300]], "<f8"), "too large for float32"),
            ("a.npy", npy(ROWS)[:-1], "cut off"),
            ("a.npy", npy(ROWS)[:20], "cut off"),
            ("a.npy", npy(ROWS) * 2, "one array to a file"),
            ("a.npy", npy(ROWS, shape=(2**31 - 1, 65536)), "cut off"),
            ("a.npy", npy(ROWS, shape=(2**62, 4)), "limit of 2,147,483,647"),
            ("a.npy", npy(ROWS, shape=(3, 2**40, 2**40)), "limit of 65,536"),
            ("a.npy", npy(ROWS, shape=(12,)), "reshape"),
            ("a.npy", npy([], shape=(0, 4)), "no vectors"),
            ("a.npy", npy(ROWS, "<c8"), "dtype '<c8'"),
            ("a.npy", b"", "empty"),
            ("a.npy", vecs(ROWS), "fit fvecs"),
            ("a.fbin", vecs(ROWS), "fit fvecs"),
            ("a.fvecs", npy(ROWS), "fit npy"),
            ("a.fvecs", vecs(ROWS)[:-4], "cut off"),
            ("a.fvecs", vecs([[1, 2, 3], [1], [1]]), "row 1 does not start"),
            ("a.fvecs.gz", gzip.compress(vecs(ROWS))[:-9], "cut off"),
            ("labels-idx1-ubyte", idx([[1], [2]], axes=[]), "labels"),
            ("a.xlsx", b"PK\3\4\x14\0\6\0", "not a format"),
        ]:
            with self.subTest(phrases):
                self.refused(["knn", self.write(name, content), "-k", 1], name, *phrases)
        self.refused(["knn", "bin", "-k", 1], "not a plain file")

    def test_bad_values_in_a_later_dataset_stop_the_run_before_it_starts(self):
        datasets = [{"base": self.write("good.npy", npy(ROWS))},
                    {"base": self.write("bad.npy", npy([[1], [math.nan]]))}]
        self.refused(["run", self.config([{"type": "ivf"}], datasets)], "datasets[1]", "NaN")
        self.assertFalse((self.folder / "results").exists())


class Knn(Case):
    def on_both_devices(self, rows, *words):
        self.write("base.npy", npy(rows))
        cpu, opencl = (self.knn("base.npy", *words, "--device", each) for each in ("cpu", "opencl"))
        self.assertEqual(cpu, opencl)
        return cpu

    def test_values_that_cancel(self):
        queries = self.write("q.npy", npy([[4096]]))
        self.assertEqual(self.on_both_devices([[4097], [4096]], "-k1", "--queries", queries),
                         [[(1, 0)]])

    def test_duplicates_name_each_other(self):
        self.assertEqual(self.on_both_devices([[0], [0], [5]], "-k", 1, "--exclude-self"),
                         [[(1, 0)], [(0, 0)], [(0, 5)]])

    def test_cosine_of_zero_parallel_and_opposite_vectors(self):
        found = self.on_both_devices([[0, 0], [3, 0], [7, 0], [-1, 0]], "-k4", "--metric=cosine")
        self.assertEqual(found[0], [(0, 1), (1, 1), (2, 1), (3, 1)])
        self.assertEqual(found[2], [(1, 0), (2, 0), (0, 1), (3, 2)])
        self.assertIn("1 zero vector", self.done.stderr)

    def test_equal_angles_tie_by_id(self):
        rows = [[scale * value for value in row] for scale, row in zip(
            (1, 3, 7, 11, 5, 13), itertools.permutations((1, 2, 3)))]
        [found] = self.knn(self.write("base.npy", npy(rows)), "-k4", "--metric=cosine",
                           "--queries", self.write("q.npy", npy([[1, 1, 1]])))
        self.assertEqual([point for point, _ in found], [0, 1, 2, 3])

    def test_distances_beyond_float32_are_ranked_on_the_cpu_and_refused_on_opencl(self):
        words = [self.write("base.npy", npy([[3e38], [2e38], [-3e38]])), "-k3"]
        self.assertEqual([point for point, _ in self.knn(*words)[2]], [2, 1, 0])
        self.refused(["knn", *words, "--device", "opencl"], "scale the data down")

    def test_float64_that_float32_blurs_gets_a_warning(self):
        for offset, warned in (0, False), (1e9, True):
            self.knn(self.write("a.npy", npy([[offset + 0.1], [offset + 0.7]], "<f8")), "-k1")
            self.assertEqual("subtract the mean" in self.done.stderr, warned)

    def test_an_empty_place_is_minus_one(self):
        found = self.on_both_devices([[0], [1], [100], [101]], "-k3", "--index", "kmeans")
        self.assertEqual(found[3], [(3, 0), (2, 1), (-1, math.inf)])

    def test_outputs_follow_their_extensions(self):
        words = ["knn", self.write("base.npy", npy(ROWS)), "-k", 1, "--exclude-self"]
        done = self.anngrid(*words, "--ids", "i.ivecs.gz", "--distances", "d.npy")
        self.assertEqual(done.stdout, "")
        ids = gzip.decompress((self.folder / "i.ivecs.gz").read_bytes())
        self.assertEqual(ids, vecs([[1], [0], [0]], "i"))
        distances = (self.folder / "d.npy").read_bytes()
        self.assertIn(b"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 1), }", distances)
        self.assertEqual(distances[127:], b"\n" + struct.pack("<3f", 5, 5, 100))
        self.anngrid(*words, "--ids", "i.tsv")
        self.assertEqual(self.read("i.tsv"), "1\n0\n0\n")

    def test_a_refusal_leaves_files_as_they_were(self):
        base, other = self.write("base.npy", npy(ROWS)), self.write("other.npy", npy([[1]]))
        self.write("ids.npy", "precious")
        for words, *phrases in [
            (["-k", 4], "k 4 is more than the 3 points"),
            (["-k", 3, "--exclude-self"], "2 other points"),
            ([], '"k" is missing'),
            (["-k", 1, "--queries", other], "4 dimensions", "have 1"),
            (["-k", 1, "--index", "ivf", "--set", "nprobe=9"], "more than nlist"),
            (["-k", 1, "--distances", "d.ivecs"], ".fvecs"),
            (["-k", 1, "--distances", "./base.npy"], "overwrite the input"),
            (["-k", 1, "--distances", "./ids.npy"], "its own file"),
            (["-k", 1, "--distances", "absent/d.npy"], "cannot write absent/d.npy"),
        ]:
            with self.subTest(words):
                self.refused(["knn", base, "--ids", "ids.npy", *words], *phrases)
        self.refused(["knn", base, "-k1", "--ids", "new.npy", "--distances", "./new.npy"], "own")
        self.assertEqual(self.read("ids.npy"), "precious")
        self.assertEqual(list(self.folder.glob("*.part")), [])


class Generate(Case):
    def test_files_hold_what_a_config_generates(self):
        datasets = [{"generator": "lowrank", "n": 90, "dim": 20, "seed": 7, "noise": 0.5}]
        for suffix in "npy", "fvecs.gz", "idx":
            datasets.append({"base": f"b.{suffix}", "queries": f"q.{suffix}"})
            self.anngrid("generate", "lowrank", "--n", 90, "--dim", 20, "--seed", 7, "--set",
                         "noise=0.5", "--out", f"b.{suffix}", "--queries", f"q.{suffix}")
        rows = self.run_grid([{"type": "exhaustive"}], datasets)
        self.assertEqual([row["dataset"]["fingerprint"] for row in rows],
                         [rows[0]["dataset"]["fingerprint"]] * 4)

    def test_refusals(self):
        words = ["generate", "gaussian", "--n", 5, "--dim", 2]
        self.refused(words, "--out is missing")
        self.refused([*words, "--out", "a.xyz"], ".npy")
        self.refused([*words, "--out", "a.npy", "--n", "2e9", "--dim", 60000], "MB of memory")
        self.refused(["generate", "gauss1an", "--out", "a.npy"], 'did you mean "gaussian"')


main()
