"""What the end-to-end tests share: a scratch folder, the program, file writers and TAP output."""

import argparse
import html.parser
import json
import os
import pathlib
import struct
import subprocess
import sys
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("ANNGRID_BUILD", SOURCE / "build"))
PROGRAM = BUILD / "anngrid"
DATA_HOME = os.environ.get("XDG_DATA_HOME") or pathlib.Path.home() / ".local/share"
PEERS_PYTHON = f"{DATA_HOME}/anngrid/peers/bin/python"
SMALL = {"generator": "gaussian", "n": 400, "dim": 8}
HOSTILE = "=`touch hit` \"q\" 'r' <script>]]> a_b^c|d %s @x $1 (1\\n\nnext é\x1b[2J"
STRUCT_CODES = dict(zip("f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split(), "efdbhiqBHIQ"))


def npy(rows, dtype="<f4", fortran=False, version=1, shape=None):
    values = [value for line in (zip(*rows) if fortran else rows) for value in line]
    shape = (len(rows), len(rows[0])) if shape is None else shape
    header = f"{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n"
    order = ">" if dtype[0] == ">" else "<"
    return (
        b"\x93NUMPY" + bytes([version, 0])
        + struct.pack("<H" if version == 1 else "<I", len(header)) + header.encode()
        + struct.pack(f"{order}{len(values)}{STRUCT_CODES.get(dtype[1:], 'f')}", *values)
    )


def vecs(rows, code="f"):
    return b"".join(struct.pack(f"<i{len(row)}{code}", len(row), *row) for row in rows)


def untimed(rows):
    """The rows without what differs from one run to the next."""
    return [{**row, "samples": None, "spread": None, "noisy": None,
             "metrics": {name: value for name, value in row["metrics"].items()
                         if not name.endswith(("_ms", "crossed_mb"))
                         and name not in ("qps", "peak_rss_mb")}}
            for row in rows]


class Page(html.parser.HTMLParser):
    """An HTML page's table rows, the addresses that it loads, and the text of its elements."""

    def __init__(self, text):
        super().__init__()
        self.rows, self.addresses, self.elements, self.tag = [], [], [], None
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self.rows += [[]] if tag == "tr" else []
        self.elements.append([tag, ""])
        self.tag = tag

    def handle_data(self, data):
        if self.tag:
            self.elements[-1][1] += data

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.rows[-1].append(self.elements[-1][1])
        self.tag = None

    def texts(self, tag):
        return [text for name, text in self.elements if name == tag]


class Case(unittest.TestCase):
    program = PROGRAM
    patience_s = 600

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name).resolve()
        # Only the plot tests pay for gnuplot; PoCL needs the linker.
        (self.folder / "bin").mkdir()
        (self.folder / "bin/ld").symlink_to("/usr/bin/ld")
        self.environment = {
            **os.environ,
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "PATH": str(self.folder / "bin"),
        }

    def with_tools(self):
        self.environment["PATH"] = os.environ["PATH"]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def execute(self, *command, status=0, **options):
        done = subprocess.run(
            [str(word) for word in command], cwd=self.folder, env=self.environment,
            capture_output=True, encoding="utf-8", errors="replace", timeout=self.patience_s,
            **options,
        )
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error|after its work")
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def anngrid(self, *words, **options):
        return self.execute(self.program, *words, **options)

    def refused(self, words, *phrases):
        """Asserts exit status 2, nothing on standard output, and these phrases in the message."""
        done = self.anngrid(*words, status=2)
        self.assertEqual(done.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def config(self, methods, datasets=(SMALL,), name="grid.json", **top):
        config = {"repeats": 1, **top, "datasets": datasets, "methods": methods}
        return self.write(name, json.dumps(config))

    def rows(self, folder="out"):
        return [json.loads(line) for line in self.read(f"{folder}/results.jsonl").splitlines()]

    def run_grid(self, methods, datasets=(SMALL,), flags=(), status=0, **top):
        config = self.config(methods, datasets, **top)
        self.done = self.anngrid("run", config, "--out", "out", "--force", *flags, status=status)
        return self.rows()

    def knn(self, *words):
        """Returns each query's list of (id, distance)."""
        self.done = self.anngrid("knn", *words)
        lines = self.done.stdout.splitlines()
        self.assertEqual(lines[0], "query\trank\tid\tdistance")
        answers = {}
        for query, _, point, distance in (line.split("\t") for line in lines[1:]):
            answers.setdefault(query, []).append((int(point), float(distance)))
        return list(answers.values())


class StoredRun:
    """Beside Case: the tests of a suite's run in tests/fixtures."""

    def stored(self):
        lines = (self.fixture / "results.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def report_of(self, rows, *words):
        self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        return self.anngrid("report", "rows.jsonl", *words)

    def test_it_gives_the_same_tables(self):
        self.assertEqual(self.anngrid("report", self.fixture).stdout,
                         (self.fixture / "tables.txt").read_text())

    def test_its_config_gives_the_same_keys_and_data(self):
        self.anngrid("run", self.fixture / "config.json", "--out", "out")
        self.assertEqual(*[[(row["key"], row["dataset"], row["status"]) for row in rows]
                           for rows in (self.rows(), self.stored())])


def chosen_tests():
    """The calling file's tests, or those that the command line chooses by class or by method."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help="a class or a method to run")
    parser.add_argument("--without", action="append", default=[], metavar="NAME",
                        help="a class or a method to leave out")
    arguments = parser.parse_args()
    suites = unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"])
    tests = [test for suite in suites for test in suite]

    def is_named(test, names):
        return any(name in test.id().split(".") for name in names)

    for name in arguments.only + arguments.without:
        if not any(is_named(test, [name]) for test in tests):
            parser.error(f"this file has no class or method {name}")
    return [test for test in tests if not is_named(test, arguments.without)
            and (not arguments.only or is_named(test, arguments.only))]


def main():
    """Runs the calling file's tests, and prints TAP."""
    tests = chosen_tests()
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        name = test.id().removeprefix("__main__.")
        name += "".join(f" # SKIP {reason}" for _, reason in result.skipped)
        print(f"{'ok' if result.wasSuccessful() else 'not ok'} {number} - {name}", flush=True)
        for case, trace in result.errors + result.failures:
            print("\n".join(f"# {line}" for line in f"{case}\n{trace}".splitlines()))


if __name__ == "__main__":  # runs a test that imports the peers
    os.execv(PEERS_PYTHON, [PEERS_PYTHON, *sys.argv[1:]])
