"""Files of bytes and fp16 stay in their own type, and binary files are used where they lie."""

import gzip
import os
import random
import re
import struct
import sys

from support import PROGRAM, SOURCE, Case, main, npy, untimed, vecs

EXACT = {"type": "exhaustive"}
IVF = {"type": "ivf", "nlist": 4, "nprobe": 2}
CODES = {"u1": "B", "i1": "b", "f2": "e", "f4": "f"}
SUFFIXES = {"u1": "u8bin", "i1": "i8bin", "f2": "f16bin", "f4": "fbin"}


def draw(dtype, count, seed=1):
    """Rows of 11 values that the type holds exactly. The fourth is a zero vector."""
    low, scale = (0 if dtype == "u1" else -128), (1 if dtype[0] != "f" else 1 / 8)
    source = random.Random(seed)
    return [[0 if row == 3 else source.randrange(low, low + 256) * scale for _ in range(11)]
            for row in range(count)]


def packed(rows, dtype):
    return b"".join(struct.pack(f"<{len(row)}{CODES[dtype]}", *row) for row in rows)


def big_ann(rows, dtype):
    return struct.pack("<II", len(rows), len(rows[0])) + packed(rows, dtype)


def npy_at(offset, rows, dtype):
    """A .npy file whose values start at this offset."""
    header = f"{{'descr': '<{dtype}', 'fortran_order': False, 'shape': {len(rows), len(rows[0])}}}"
    return (b"\x93NUMPY\1\0" + struct.pack("<H", offset - 10) + header.ljust(offset - 10).encode()
            + packed(rows, dtype))


def forms(rows, dtype):
    """The rows in every format that holds their type."""
    files = {
        f"a.{SUFFIXES[dtype]}": big_ann(rows, dtype),
        f"a.{SUFFIXES[dtype]}.gz": gzip.compress(big_ann(rows, dtype)),
        "aligned.npy": npy_at(128, rows, dtype),
        "misaligned.npy": npy_at(127, rows, dtype),
        "fortran.npy": npy(rows, "<" + dtype, fortran=True),
        "swapped.npy": npy(rows, ">" + dtype),
    }
    if dtype in ("u1", "f4"):
        files["a.bvecs" if dtype == "u1" else "a.fvecs"] = vecs(rows, CODES[dtype])
    if dtype in ("u1", "i1"):
        files["a.idx"] = (struct.pack(">4BII", 0, 0, 8 if dtype == "u1" else 9, 2, len(rows), 11)
                          + packed(rows, dtype))
    return files


class SameAnswers(Case):
    """The float32 copy is a file of float64, which is converted and never mapped."""

    def test_knn_on_each_format_and_type(self):
        for dtype in CODES:
            rows = draw(dtype, 60)
            expected = self.knn(self.write("wide.npy", npy(rows, "<f8")), "-k", 5)
            for name, content in forms(rows, dtype).items():
                with self.subTest(name, dtype=dtype):
                    self.assertEqual(self.knn(self.write(name, content), "-k", 5), expected)

    def results(self, base, **top):
        datasets = [{"base": base, "queries": "q.npy", "n": 150, "metric": "cosine"},
                    {"base": base, "n_queries": 30}]
        rows = untimed(self.run_grid([EXACT, IVF], datasets, modes=["query", "self"], k=5, **top))
        self.assertIn("1 zero vector", self.done.stderr)
        return [(row["status"], row["dataset"]["fingerprint"], {**row["metrics"], "size_mb": 0})
                for row in rows]

    def test_run_with_subsets_held_out_queries_and_samples(self):
        for dtype, name, sample in (("u1", "a.bvecs", 0), ("i1", "a.i8bin", 40),
                                    ("f2", "aligned.npy", 0), ("f4", "a.fvecs", 40)):
            with self.subTest(name):
                rows = draw(dtype, 200)
                self.write("q.npy", npy(draw(dtype, 3, seed=2), "<" + dtype))
                expected = self.results(self.write("wide.npy", npy(rows, "<f8")), sample=sample)
                found = self.results(self.write(name, forms(rows, dtype)[name]), sample=sample)
                self.assertEqual(found, expected)
                self.assertNotIn("Computing the true", self.done.stderr)  # the cache's keys agree

    def test_nan_and_infinity_are_refused_in_a_file_that_would_be_mapped(self):
        for dtype in "f2", "f4":
            for value, word in (float("nan"), "NaN"), (float("-inf"), "infinity"):
                rows = draw(dtype, 9)
                rows[7][10] = value
                self.refused(["knn", self.write("a.npy", npy_at(128, rows, dtype)), "-k", 1],
                             f"row 7, column 10 (counting from 0) is {word}")


class HeldOnce(Case):
    """Compares two sizes of file, so that the memory of the program itself drops out."""

    def setUp(self):
        super().setUp()
        self.environment.pop("MALLOC_PERTURB_", None)
        self.write("q.npy", npy([[1] * 512]))

    def assert_held_once(self, peak_mb):
        peaks = []
        for megabytes in 32, 64:
            values = random.Random(1).randbytes(megabytes << 20)
            self.write("a.u8bin", struct.pack("<II", len(values) // 512, 512) + values)
            peaks.append(peak_mb())
        self.assertLess(peaks[1] - peaks[0], 1.25 * 32)

    def test_by_knn(self):
        measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
                   "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)")
        self.assert_held_once(lambda: float(self.execute(
            sys.executable, "-c", measure, PROGRAM, "knn", "a.u8bin", "--queries", "q.npy",
            "-k", 1).stdout.split()[-1]))

    def test_by_a_worker(self):
        self.assert_held_once(lambda: self.run_grid(
            [EXACT], [{"base": "a.u8bin", "queries": "q.npy"}])[0]["metrics"]["peak_rss_mb"])


class DuringARun(Case):
    """An external method runs a command while the worker has the base mapped."""

    def run_with(self, command, status=0, base="a.u8bin", dtype="u1"):
        self.with_tools()
        self.write(base, forms(draw(dtype, 2000), dtype)[base])
        self.write("other.u8bin", big_ann(draw("u1", 2000, seed=2), "u1"))
        self.write("q.npy", npy(draw("u1", 3, seed=3)))
        os.utime(self.folder / base, (0, 0))  # so that any clock shows a later change
        # The command runs once the worker has copied the base for the program, and asks it to load.
        script = ('while read -r line; do case "$line" in *\'"load"\'*) ' + command
                  + ' >&2;; esac; echo "$line"; done | exec "$@"')
        peer = {"type": "external", "command": ["sh", "-c", script, "sh", sys.executable,
                                                str(SOURCE / "tests/cli/scripted_peer.py")]}
        return self.run_grid([peer, EXACT], [{"base": base, "queries": "q.npy"}], k=3,
                             status=status)

    def test_a_worker_maps_the_file_or_else_a_copy_in_its_own_type(self):
        for base, dtype, mapped in (
                ("a.u8bin", "u1", True), ("a.bvecs", "u1", True), ("a.idx", "i1", True),
                ("aligned.npy", "f2", True), ("a.fvecs", "f4", True), ("a.i8bin.gz", "i1", False),
                ("fortran.npy", "u1", False), ("misaligned.npy", "f2", False)):
            with self.subTest(base):
                self.run_with("grep r--s /proc/$PPID/maps | tee maps", base=base, dtype=dtype)
                maps = self.read("maps")
                start, end = re.search(r"^(\w+)-(\w+) r--s.*memfd:anngrid", maps, re.M).groups()
                copies = (int(end, 16) - int(start, 16)) // (2000 * 11 * int(dtype[1]))
                self.assertEqual((base in maps, copies), (mapped, 0 if mapped else 1))

    def test_a_file_that_is_replaced_is_still_the_one_that_was_checked(self):
        rows = self.run_with("mv other.u8bin a.u8bin")
        self.assertFalse((self.folder / "other.u8bin").exists())
        self.assertEqual([row["metrics"]["recall_ids"] for row in rows], [1, 1])

    def test_no_row_passes_once_the_file_is_rewritten(self):
        for row in self.run_with("cp other.u8bin a.u8bin", status=1):
            self.assertEqual(row["status"], "failed")
            self.assertIn("a.u8bin has changed while it was in use", row["reason"])

    def test_a_truncation_is_named(self):
        rows = self.run_with("truncate -s 0 a.u8bin", status=1)
        self.assertEqual([row["status"] for row in rows], ["failed", "failed"])
        self.assertIn("a.u8bin was truncated", self.done.stderr)


main()
