"""Text files that declare a format: Matrix Market is read, and others are refused by name."""

import gzip
import json
import pickle
import struct

from support import main
from text_files import ROWS, TextCase, WHOLE, integers, market, singles, table


class DeclaredFormats(TextCase):
    def test_matrix_market_is_its_matrix(self):
        rows = [[max(value - 6, 0) for value in row] for row in integers(200, 50, 10)]
        entries = [f"{i} {j} {value}\n" for i, row in enumerate(rows, 1)
                   for j, value in enumerate(row, 1) if value]
        text = market("coordinate integer general",
                      f"200 50 {len(entries)}\n" + "".join(reversed(entries)))
        self.assert_reads(text, rows, name="counts.mtx")
        self.assert_reads(gzip.compress(text.encode()), rows, name="counts.gz")
        self.assert_reads(text.replace("\n", "\r\n").encode("utf-16"), rows)
        self.anngrid("convert", "counts.mtx", "--set", "n=7", "--out", "first.npy")
        self.assertEqual(self.values("first.npy"), singles(rows[:7]))
        for kind, body, rows in [
            ("coordinate real general", "3 2 3\n1 2 .5\n1 2 2\n2 1 -1",
             [[0, 2.5], [-1, 0], [0, 0]]),
            ("coordinate pattern symmetric", "2 2 2\n2 1\n2 2\n", [[0, 1], [1, 1]]),
            ("coordinate real skew-symmetric", "2 2 1\n2 1 3\n", [[0, -3], [3, 0]]),
            ("array real general", "3 2\n1\n2\n3\n4\n5\n6\n", [[1, 4], [2, 5], [3, 6]]),
            ("array integer symmetric", "2 2\n1\n2\n3\n", [[1, 2], [2, 3]]),
            ("array real skew-symmetric", "3 3\n1\n2\n3\n", [[0, -1, -2], [1, 0, -3], [2, 3, 0]]),
        ]:
            self.assert_reads(market(kind, body), rows)

    def test_faulty_matrix_market_is_refused(self):
        for body, *phrases in [
            ("2 2 2\n1 1 1\n", "promises 2 entries"), ("2 2 1\n1 1 1\n2 2 1\n", "line 5", "more"),
            ("2 2 1\n0 1 1\n", "line 4, column 1"), ("2 2 1\n1 3 1\n", "line 4, column 2"),
            ("2 2 1\n1 1 nan\n", "NaN"), ("2 2 1\n1 1 1e39\n", "float32"),
            ("2 2 1\n1 1\n", "2 cells"), ("2 2\n", "line of sizes"), ("2 70000 0\n", "65,536"),
            ("2000000000 60000 1\n1 1 1\n", "dense", "memory"),
        ]:
            self.assert_refuses(market("coordinate real general", body), *phrases)
        self.assert_refuses(market("coordinate complex general", "1 1 1\n1 1 1 1\n"), "complex")
        self.assert_refuses(market("array real symmetric", "2 3\n"), "no symmetry")
        self.assert_refuses(market("array real general", "2000000000 60000\n1\n"), "cut off")
        self.assert_refuses(table(" "), "no Matrix Market banner", name="a.mtx")

    def test_other_formats_are_refused_by_name(self):
        rows, edges = table(" "), "1 2\n2 3\n3 1\n"
        for name, content in [
            ("ARFF", "% notes\n" * 300 + "@RELATION r\n@attribute a real\n@data\n" + table()),
            ("LIBSVM", "1 1:0.5 3:2\n-1 2:1\n"), ("JSON", json.dumps(ROWS, indent=1)),
            ("JSON", '{"v": [1, 2]}\n' * 3), ("XML", f'<?xml version="1.0"?>\n<a>\n{rows}'),
            ("HTML", f"<!DOCTYPE html>\n{rows}".encode("utf-16")),
            ("PLY", f"ply\nformat ascii 1.0\nelement vertex 6\nend_header\n{rows}"),
            ("PCD", f"# .PCD\nVERSION .7\nFIELDS x y z\nSIZE 4 4 4\nDATA ascii\n{rows}"),
            ("OFF", f"OFF\n6 0 0\n{rows}"), ("OBJ", table(" ", before="v ") + "f 1 2 3\n"),
            ("PGM", "P2\n# made\n2 2\n255\n1 2\n3 4\n"), ("PGM", b"P5 2 2 255\n\0\1\2\3"),
            ("GML", 'Creator "x"\ngraph\n[\n node [ id 1 ]\n]\n'),
            ("Pajek", f"*Vertices 3\n*Edges\n{edges}"), ("DIMACS", "c x\np sp 2 1\na 1 2 5\n"),
            ("KONECT", f"% sym unweighted\n{edges}"),
            ("edge list", f"# Nodes: 3 Edges: 3\n{edges}"),
            ("edge list", "Source,Target,Weight\n" + table(rows=WHOLE)),
            ("Git LFS", "version https://git-lfs.github.com/spec/v1\nsize 5\n"),
            ("Parquet", b"PAR1\x15\4\x15\0"), ("Arrow", b"ARROW1\0\0"), ("zip", b"PK\3\4\x14\0"),
            ("pickle", pickle.dumps(ROWS)), ("pickle", pickle.dumps(ROWS, 0)),
            ("safetensors", struct.pack("<Q", 8) + b'{"a": 1}'),
            ("bzip2", b"BZh91AY&SY\0\0"), ("xz", b"\xfd7zXZ\0\0\4"),
            ("Zstandard", b"\x28\xb5\x2f\xfd\4\0"),
            ("word2vec", b"2 1\nthe " + struct.pack("<f", 1) + b"\nof " + struct.pack("<f", 2)),
        ]:
            for file in "data.csv", "data.npy":
                self.assert_refuses(content, name, name=file)
        self.assert_refuses(edges, "edge list", "rename", name="a.edges")
        self.anngrid("cluster", "fit", self.write("a.csv", table()), "--clusters=2", "--model=m")
        self.refused(["knn", "m", "-k1"], "cluster model")

    def test_a_table_is_not_taken_for_another_format(self):
        for header in "PAR1,PAR2,PAR3", "[a],[b],[c]", "<a>,<b>,<c>", "ply", "Graph [1]":
            self.assert_reads(f"{header}\n{table()}")
        for first in "[", "{", "<unk>", "</s>", "off", "c", "v", "graph", "%":
            words = table(" ", before="w{i} ").replace("w0", first)
            self.assert_reads(words, name="glove.txt")


main()
