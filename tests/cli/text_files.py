"""What the tests of text files share: tables as people save them, and how to read one."""

import random
import struct

from support import Case

ROWS = [[0.5, -1.25, 3.0], [2.5, 0.125, -4.75], [7.25, 1.5, 0.75], [-3.5, 6.0, 2.25],
        [1.75, -0.5, 9.5], [4.5, 8.25, -6.5]]
WHOLE = [[5, 9, 2], [7, 1, 8], [3, 3, 6], [9, 4, 4], [2, 8, 7]]


def table(between=",", before="", after="", end="\n", cell="{}", mark=".", rows=ROWS):
    """`before` and `after` may hold {i}, which counts rows from 0, and {n}, from 1."""
    return "".join(
        before.format(i=i, n=i + 1)
        + between.join(cell.format(value).replace(".", mark) for value in row)
        + after.format(i=i, n=i + 1) + end
        for i, row in enumerate(rows)
    )


def integers(count, dim, end=60):
    draw = random.Random(5)
    return [[draw.randrange(end) for _ in range(dim)] for _ in range(count)]


def inserted(rows, column, values):
    return [[*row[:column], value, *row[column:]] for row, value in zip(rows, values)]


def singles(rows):
    return [struct.pack(f"<{len(row)}f", *row) for row in rows]


def sets(keys):
    return [f"--set={key}" for key in keys.split()]


def market(kind, body):
    return f"%%MatrixMarket matrix {kind}\n% a comment\n{body}"


class TextCase(Case):
    def values(self, name, keys=""):
        """The float32 bytes of each row that anngrid reads."""
        self.done = self.anngrid("convert", name, "--out", "read.fvecs", *sets(keys))
        data = (self.folder / "read.fvecs").read_bytes()
        size = 4 + 4 * struct.unpack_from("<i", data)[0]
        return [data[at + 4:at + size] for at in range(0, len(data), size)]

    def assert_reads(self, content, rows=ROWS, warning=None, name="data.csv", keys=""):
        with self.subTest(content=content[:200], keys=keys):
            self.assertEqual(self.values(self.write(name, content), keys), singles(rows))
            if warning:
                self.assertIn(warning, self.done.stderr)
            else:
                self.assertNotIn("warning", self.done.stderr)

    def assert_refuses(self, content, *phrases, name="data.csv", keys=""):
        with self.subTest(content=content[:200]):
            self.refused(["knn", self.write(name, content), "-k", 1, *sets(keys)], name, *phrases)
