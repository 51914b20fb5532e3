"""Reading and writing vector files, through knn, generate and convert."""

import gzip
import itertools
import math
import random
import struct

from support import BUILD, STRUCT_CODES, Case, main, npy, vecs

ROWS = [[0, 0, 0, 1], [3, 4, 0, 1], [0, 0, 100, 1]]
NEAREST = [[(1, 5)], [(0, 5)], [(0, 100)]]


def idx(rows, code=0x08, struct_code="B", axes=(2, 2)):
    values = [value for row in rows for value in row]
    header = struct.pack(f">HBB{1 + len(axes)}I", 0, code, 1 + len(axes), len(rows), *axes)
    return header + struct.pack(f">{len(values)}{struct_code}", *values)


def xbin(rows, code="f", width="I", shape=None):
    values = [value for row in rows for value in row]
    shape = shape or (len(rows), len(rows[0]))
    return struct.pack(f"<2{width}{len(values)}{code}", *shape, *values)


def noise(count, dim):
    draw = random.Random(1)
    return [[draw.random() for _ in range(dim)] for _ in range(count)]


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

    def test_vecs_bin_and_idx_plain_or_gzipped(self):
        for name, content in [
            ("a.fvecs", vecs(ROWS)), ("a.ivecs", vecs(ROWS, "i")), ("a.npy", npy(ROWS)),
            ("images-idx3-ubyte", idx(ROWS)), ("a.idx", idx(ROWS, 0x0D, "f", [4])),
            ("a.idx", idx(ROWS, 0x0B, "h")), ("a.idx", idx(ROWS, 0x0E, "d")),
            ("a.bvecs", vecs(ROWS, "B")),
            *((f"a.{kind}bin", xbin(ROWS, code, width)) for width in "IQ"
              for kind, code in zip(("f", "f16", "u8", "i8", "i"), "febBi")),
        ]:
            self.assert_reads(name, content)
            self.assert_reads(name + ".gz", gzip.compress(content[:9]) + gzip.compress(content[9:]))

    def test_a_count_may_have_the_first_bytes_of_gzip(self):
        for name, content in [
            ("a.fvecs", vecs([[1.5] * 0x8B1F])),
            ("a.fbin", struct.pack("<2I", 0x8B1F, 1) + struct.pack("<f", 1.5) * 0x8B1F),
            ("a.u8bin", struct.pack("<2I", 0x088B1F, 1) + bytes(0x088B1F)),
        ]:
            with self.subTest(name):
                self.anngrid("convert", self.write(name, content), "--out", "plain.npy")
                self.anngrid("convert", self.write(name, gzip.compress(content)), "--out", "z.npy")
                self.assertEqual(self.bytes_of("plain.npy"), self.bytes_of("z.npy"))

    def test_a_suffix_inside_the_name_as_in_big_ann_subsets(self):
        uncorrected = xbin(ROWS, "B", shape=(10**9, 4))
        for name, content in [
            ("base.u8bin.crop_nb_3", xbin(ROWS, "B")), ("base.1B.u8bin.crop_nb_3", uncorrected),
            ("base.u8bin.crop_nb_3.gz", gzip.compress(uncorrected)),
            ("base.fbin.crop_nb_2", xbin(ROWS)), ("a.fbin.fvecs.1", vecs(ROWS)),
            ("a.fbin_copy", npy(ROWS)), ("a.fbin.txt", b"0 0 0 1\n3 4 0 1\n0 0 100 1\n"),
        ]:
            self.assert_reads(name, content)
        for name, content in ("a.u8bin.crop_nb_3", uncorrected[:-1]), ("a.u8bin.1", uncorrected):
            self.refused(["knn", self.write(name, content), "-k1"], "cut off")

    def test_bytes_have_the_sign_of_their_format(self):
        for name, content in [("a.u8bin", xbin([[255], [1]], "B")),
                              ("a.bvecs", vecs([[255], [1]], "B")),
                              ("a.i8bin", xbin([[-127], [127]], "b"))]:
            self.assert_reads(name, content, [[(1, 254)], [(0, 254)]])

    def test_a_subset_reads_no_further(self):
        rows = noise(100, 16)
        rows += noise(30000, 16) + [[math.nan] * 16]
        for name, content in ("a.fbin", xbin(rows)), ("a.fvecs", vecs(rows)), ("a.npy", npy(rows)):
            packed = gzip.compress(content, 1)
            damaged = packed[:-3000] + bytes(2992) + packed[-8:]
            for path in self.write(name, content), self.write(name + ".gz", damaged):
                with self.subTest(path):
                    self.anngrid("convert", path, "--set", "n=100", "--out", "part.npy")
                    self.assertEqual(self.bytes_of("part.npy")[128:], npy(rows[:100])[-6400:])
                    self.refused(["convert", path, "--out", "all.npy"], path)

    def test_a_subset_of_a_gzipped_file_trusts_neither_name_nor_header(self):
        lie = xbin(ROWS, shape=(2**30 + 3, 4))  # its size is right modulo 2^32, as gzip notes it
        for name, content, n, phrase in [("a.u8bin.gz", xbin(ROWS), 1, "fit fbin"),
                                         ("a.fbin.gz", xbin(ROWS)[:-4], 1, "cut off"),
                                         ("a.fbin.gz", lie, 2**30, "cut off"),
                                         ("a.fvecs.gz", vecs(ROWS), 4, "only 3 rows")]:
            self.write(name, gzip.compress(content))
            self.refused(["convert", name, "--set", f"n={n}", "--out", "b.npy"], phrase)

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
            ("a.fvecs", xbin(ROWS), "fit fbin or ibin"),
            ("a.fvecs", vecs(ROWS * 5, "B"), "fit bvecs"),
            ("a.fbin", xbin(ROWS, "B"), "fit u8bin or i8bin"),
            ("a.fbin", xbin(ROWS, "e", "Q"), "fit f16bin"),
            ("a.bin", xbin(ROWS), "rename it to end in .fbin"),
            ("a.ibin", xbin(ROWS, "i") + bytes(48), "fit big-ann truth"),
            ("a.fbin", b"1.5,2.5\r\n3,4\r\n", "holds text", ".csv"),
            ("a.dat", bytes(30), "not a format"),
            ("a.hdf5", npy(ROWS)[1:], "does not start as an HDF5 file"),
            ("a.fbin", xbin(ROWS)[:-1], "take 56 bytes, but it has 55", "cut off"),
            ("a.fbin", xbin(ROWS)[:7], "cut off"),
            ("a.fbin", xbin(ROWS, shape=(2**31 - 1, 65536)), "cut off"),
            ("a.fbin.gz", gzip.compress(xbin(ROWS, shape=(2**31 - 1, 65536))), "cut off"),
            ("a.fbin", xbin(ROWS, width="Q", shape=(3, 2**63)), "limit of 65,536"),
            ("a.fbin", xbin([], shape=(0, 4)), "no vectors"),
            ("a.f16bin", xbin([[1, 2, -math.inf]], "e"), "row 0, column 2", "infinity"),
            ("a.fvecs", vecs(ROWS)[:-4], "cut off"),
            ("a.fvecs", vecs([[1, 2, 3], [1], [1]]), "row 1 does not start"),
            ("a.fvecs.gz", gzip.compress(vecs(ROWS))[:-9], "cut off"),
            ("labels-idx1-ubyte", idx([[1], [2]], axes=[]), "labels"),
            ("a.xlsx", b"PK\3\4\x14\0\6\0", "zip archive"),
        ]:
            with self.subTest(phrases):
                self.refused(["knn", self.write(name, content), "-k", 1], name, *phrases)
        self.refused(["knn", "bin", "-k", 1], "not a plain file")

    def test_bad_values_in_a_later_dataset_stop_the_run_before_it_starts(self):
        datasets = [{"base": self.write("good.npy", npy(ROWS))},
                    {"base": self.write("bad.npy", npy([[1], [math.nan]]))}]
        self.refused(["run", self.config([{"type": "ivf"}], datasets)], "datasets[1]", "NaN")
        self.assertFalse((self.folder / "results").exists())


class Truth(Case):
    IDS = [[0, 1], [1, 0], [2, 0]]

    def config_with(self, name, content):
        base = self.write("base.fbin", xbin(ROWS))
        dataset = {"base": base, "queries": base, "truth": self.write(name, content)}
        return self.config([{"type": "exhaustive"}], [dataset], k=2)

    def test_big_ann_truth_goes_by_any_name(self):
        ids, distances = xbin(self.IDS, "i"), struct.pack("<6f", 0, 5, 0, 5, 0, 100)
        for name, content in [
            ("gt.ibin", ids), ("gt.ibin", ids + distances), ("gt.fbin", ids), ("gt", ids),
            ("gt.bin", xbin(self.IDS, "i", "Q") + distances), ("gt.txt", ids + distances),
            ("gt.ivecs", ids + distances), ("gt100.gz", gzip.compress(ids + distances)),
            ("gt.ivecs", vecs(self.IDS, "i")), ("gt.npy", npy(self.IDS, "<i8")),
        ]:
            with self.subTest(name=name, size=len(content)):
                done = self.anngrid("run", self.config_with(name, content), "--out=out", "--force")
                self.assertNotRegex(done.stderr, "recomputed|Computing")
                self.assertEqual(self.rows()[0]["metrics"]["recall_ids"], 1)

    def test_cut_off_truth_is_refused(self):
        for content in xbin(self.IDS, "i")[:-4], xbin(self.IDS, "i") + bytes(20):
            self.refused(["run", self.config_with("gt.bin", content)], "big-ann truth", "cut off")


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
        found = self.on_both_devices([[0], [1], [100], [101]], "-k3", "--index", "kmeans",
                                     "--set", "related=0")
        self.assertEqual(found[3], [(3, 0), (2, 1), (-1, math.inf)])

    def test_outputs_follow_their_extensions(self):
        words = ["knn", self.write("base.npy", npy(ROWS)), "-k", 1, "--exclude-self"]
        done = self.anngrid(*words, "--ids", "i.ivecs.gz", "--distances", "d.npy")
        self.assertEqual(done.stdout, "")
        ids = gzip.decompress(self.bytes_of("i.ivecs.gz"))
        self.assertEqual(ids, vecs([[1], [0], [0]], "i"))
        distances = self.bytes_of("d.npy")
        self.assertIn(b"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 1), }", distances)
        self.assertEqual(distances[127:], b"\n" + struct.pack("<3f", 5, 5, 100))
        self.anngrid(*words, "--ids", "i.tsv")
        self.assertEqual(self.read("i.tsv"), "query\tneighbour\n0\t1\n1\t0\n2\t0\n")
        self.anngrid(*words, "--ids", "i.ibin", "--distances", "d.fbin")
        self.assertEqual(self.bytes_of("i.ibin"), xbin([[1], [0], [0]], "i"))
        self.assertEqual(self.bytes_of("d.fbin"), xbin([[5], [5], [100]]))
        self.anngrid(*words, "-k", 2, "--ids", "i.csv")
        self.assertEqual(self.read("i.csv"), "query,neighbour_1,neighbour_2\n0,1,2\n1,0,2\n2,0,1\n")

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
        for suffix in "npy", "fvecs.gz", "idx", "fbin", "csv", "tsv.gz":
            datasets.append({"base": f"b.{suffix}", "queries": f"q.{suffix}"})
            self.anngrid("generate", "lowrank", "--n", 90, "--dim", 20, "--seed", 7, "--set",
                         "noise=0.5", "--out", f"b.{suffix}", "--queries", f"q.{suffix}")
        rows = self.run_grid([{"type": "exhaustive"}], datasets)
        self.assertEqual([row["dataset"]["fingerprint"] for row in rows],
                         [rows[0]["dataset"]["fingerprint"]] * len(datasets))

    def test_refusals(self):
        words = ["generate", "gaussian", "--n", 5, "--dim", 2]
        self.refused(words, "--out is missing")
        self.refused([*words, "--out", "a.xyz"], ".npy")
        self.refused([*words, "--out", "a.npy", "--n", "2e9", "--dim", 60000], "MB of memory")
        self.refused(["generate", "gauss1an", "--out", "a.npy"], 'did you mean "gaussian"')


class Convert(Case):
    def test_csv_restores_every_float32(self):
        draw = random.Random(2)
        values = [value for [value] in struct.iter_unpack("<f", draw.randbytes(8000))
                  if math.isfinite(value)][:1896] + [-0.0, 2**-149, 2**127 * (2 - 2**-23), 0.1]
        original = xbin([values[i:i + 10] for i in range(0, 1900, 10)])
        self.anngrid("convert", self.write("a.fbin", original), "--out", "a.csv")
        header, *lines = (line.split(",") for line in self.read("a.csv").splitlines())
        self.assertEqual(header, ["id", *(f"x_{n}" for n in range(1, 11))])
        self.assertEqual([int(line[0]) for line in lines], list(range(190)))
        self.assertEqual(xbin([list(map(float, line[1:])) for line in lines]), original)
        self.anngrid("convert", "a.csv", "--out", "b.fbin")
        self.assertEqual(self.bytes_of("b.fbin"), original)

    def test_rows_are_held_out_only_for_a_file_of_queries_and_as_a_config_does(self):
        base = self.write("a.fvecs", vecs(noise(50, 3)))
        self.anngrid("convert", base, "--out", "all.fbin")
        self.assertEqual(self.bytes_of("all.fbin"), xbin(noise(50, 3)))
        self.anngrid("convert", base, "--out", "b.npy", "--out-queries", "q.npy", "--set", "seed=3")
        datasets = [{"base": base, "seed": 3}, {"base": "b.npy", "queries": "q.npy"}]
        first, second = self.run_grid([{"type": "exhaustive"}], datasets)
        self.assertEqual((second["dataset"]["n"], second["dataset"]["queries"]), (45, 5))
        self.assertEqual(first["dataset"]["fingerprint"], second["dataset"]["fingerprint"])

    def test_a_refusal_leaves_files_as_they_were(self):
        base, queries = self.write("a.npy", npy(ROWS)), self.write("q.npy", npy(ROWS))
        self.write("old.fbin", "precious")
        for words, phrase in [
            (["--out", "./a.npy"], "overwrite the input"),
            (["--queries", queries, "--out-queries", queries], "overwrite the input"),
            (["--queries", queries], "no place for queries"),
            (["--out-queries", "q.xyz"], "cannot write floats"),
            (["--out", "b.u8bin"], ".fbin"),
            (["--out", "b.hdf5.gz"], "drop the .gz"),
            (["--set", "n=4"], "only 3 rows"),
            (["--set", "base=q.npy"], "base"),
        ]:
            with self.subTest(words):
                self.refused(["convert", base, "--out", "old.fbin", *words], phrase)
        self.assertEqual(self.read("old.fbin"), "precious")
        self.assertEqual([self.bytes_of(base), self.bytes_of(queries)], [npy(ROWS)] * 2)

    def test_a_build_without_hdf5_says_so(self):
        self.program = BUILD / "tests/anngrid-no-hdf5"
        self.refused(["knn", self.write("a.hdf5", b"\x89HDF\r\n\x1a\n"), "-k1"], "libhdf5-dev")
        base = self.write("a.npy", npy(ROWS))
        self.refused(["convert", base, "--out", "b.hdf5"], "b.hdf5", "built without HDF5")
        self.anngrid("convert", base, "--out", "b.fbin")


main()
