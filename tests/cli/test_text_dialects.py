"""Text vectors as programs save them: every value is read, and read exactly."""

import gzip
import random
import struct

from support import main, npy
from text_files import ROWS, TextCase, WHOLE, inserted, integers, singles, table


class AsSaved(TextCase):
    def test_any_separator_under_any_name(self):
        for between in [",", ";", "\t", " ", "|", ", ", " , ", "   ", " \t "]:
            self.assert_reads(table(between))
        for name in ["a.tsv", "a.txt", "a.vec", "a.dat", "A.CSV", "a"]:
            self.assert_reads(table(), name=name)
        self.assert_reads(gzip.compress(table().encode()), name="a.csv.gz")

    def test_r(self):
        self.assert_reads('"","V1","V2","V3"\n' + table(before='"{n}",'))
        self.assert_reads('"";"V1";"V2";"V3"\n' + table(";", before='"{n}";', mark=","))
        self.assert_reads('"V1" "V2" "V3"\n' + table(" ", before='"{n}" '))
        self.assert_reads('"V1" "V2" "V3"\n' + table(" ", before='"{n}7" ', mark=","))
        self.assert_reads('"X.1" "X.2" "X.3"\n' + table(" ", before='"a \\"b\\" {n}" '))
        self.assert_reads("V1\tV2\tV3\n" + table("\t", before="{n}\t"))
        self.assert_reads("a,b,c\n" + table(before="cell{n},"))
        self.assert_reads(table(" ", before='"{n}" '))
        self.assert_reads('"10","20","40"\n' + table())
        self.assert_reads('"x"\n"1" 0.5\n"2" 1.5\n', [[0.5], [1.5]])

    def test_pandas(self):
        self.assert_reads(",0,1,2\n" + table(before="{i},"))
        self.assert_reads(",0,1,2\n" + table(before="{i},", rows=WHOLE), WHOLE)
        self.assert_reads(",0\n0,4\n1,2\n", [[4], [2]])
        self.assert_reads(",,a,b,c\n" + table(before="x,{n}0,"))
        self.assert_reads(",Unnamed: 0,0,1,2\n" + table(before="{i},{i},"))
        self.assert_reads("id,0,1,2\n" + table(before="{i},"))
        self.assert_reads("day,a,b,c\n" + table(before="2024-01-0{n},"))
        self.assert_reads(" 0 1 2\n" + table(" ", before="{i} "))
        self.assert_reads("a,b,c\n" + table(before="{i},"))
        self.assert_reads("\ta\tb\tc\n" + table("\t", before="Sample {n}\t"))
        self.assert_reads(",a,b,c\n" + table(before='"Sample {n}\nagain",'))
        self.assert_reads("0,1,2\n" + table(), warning="line 1: taken as the header")
        self.assert_reads("gene,0,1,2\n" + table(before="g{i},"), warning="taken as the header")

    def test_pandas_with_numbers_or_levels_for_names(self):
        self.assert_reads(",g,g,g\n,0,1,2\n" + table(before="{i},"), warning="line 2: taken")
        self.assert_reads(",400.5,403.5,410\n" + table(before="{i},"))
        wide = integers(6, 4)
        self.assert_reads(",1990,1995,2000,2005\n" + table(before="c{i},", rows=wide), wide)
        self.assert_refuses("land,1990,1995,2000,2005\n" + table(before="c{i},", rows=wide),
                            "line 1", "a header or a point")
        self.assert_reads("1,2,3,4\n" + table(rows=wide), [[1, 2, 3, 4], *wide],
                          warning="evenly spaced")
        self.assert_refuses((",0,1,2\n" + table(before="{i},")) * 2, "line 8", "header again")
        self.assert_refuses('x\n0.5\n""\n1.5\n', "line 3", "missing value")

    def test_matlab_octave_and_fortran(self):
        self.assert_reads("% 6 by 3\n" + table(" ", cell="{:16.7e}") + "% 1 2\n")
        self.assert_reads("name,a,b,c\n" + table(before="% of {i},"))
        self.assert_reads(table(" ", cell="{:.6E}").replace("E", "D"))
        octave = "# Created by Octave\n# name: X\n# type: matrix\n# rows: 6\n# columns: 3\n"
        self.assert_reads(octave + table(" "))
        self.assert_refuses((octave + table(" ")) * 2, "line 14", "second variable")

    def test_numpy(self):
        self.assert_reads("# x y z\n" + table(" ", cell="{:.18e}") + "# the end\n")
        self.assert_reads("# made today\n# id,x,y,z\n" + table(before="{i},"))
        self.assert_reads("# 1,2,3\n" + table(after="\n  # 4,5,6"))
        self.assert_reads(table("", cell="{:10.4f}"))

    def test_spreadsheets(self):
        text = "größe;höhe;länge\n" + table(";", mark=",")
        for encoding in ["utf-8-sig", "utf-16", "cp1252"]:
            for end in ["\r\n", "\r", "\r\r\n"]:
                self.assert_reads(text.replace("\n", end).encode(encoding))
        self.assert_reads(("\ufeff" + table("\t", mark=",")).encode("utf-16-be"))
        self.assert_reads("sep=;\r\n" + text)
        self.assert_reads(table(cell='"{}"', mark=","))
        self.assert_reads('"a","b, ""c""","d\n(cm)"\n' + table(cell='"{}"'))
        self.assert_reads("a,b,c\n\n,,\n" + table(after=",,", end="\n,,,,\n \n") + "\x1a")
        self.assert_reads(",,,\n,a,b,c\n" + table(before=","))
        self.assert_reads("a,b,c\ncm,kg,s\n" + table().rstrip(), warning="line 2: taken as part")
        self.assert_reads(table(cell="{}\u00a0").replace("-", "\u2212"))

    def test_a_title_is_no_row_and_costs_no_column(self):
        for title in ["Vectors", "Vectors,,", "Run 7 of 2024\nsecond line", "Mine, all mine",
                      '"Open quote', "2024-01-31"]:
            self.assert_reads(f"{title}\n{table()}")
            self.assert_reads(f"{title}\n\na,b,c\n{table()}")
        self.assert_reads("Exported,2024\nid,a,b,c\n" + table(before="{n},"))
        self.assert_reads("One, two, three, four, five\na,b,c\n" + table())
        self.assert_reads("One, two, three, four\nid,a,b,c\n" + table(before="{n},"))
        self.assert_reads("Results of run 3\na\tb\tc\n" + table("\t", rows=ROWS[:1]), ROWS[:1])
        self.assert_reads("My vectors\n" + table(" "))
        self.assert_reads("The vectors of run 7\nx y z\n" + table(" "))

    def test_word_vectors(self):
        for words in [['"', "#", "the", ",", "2008", '"'], ["#tag", "nan", ". . .", "a", "b", "c"]]:
            for between in " \t":
                text = "".join(w + between + table(between, rows=[row], after=" ")
                               for w, row in zip(words, ROWS))
                self.assert_reads(text, name="glove.txt")
        self.assert_reads("6 3\n" + table(" ", before="w{i} ", after=" "), name="words.vec")
        self.assert_reads("6 3\n" + table(" ", before="{n}3 "), name="nodes.emb")
        self.assert_reads("6 3\n" + table(" "))

    def test_labels_are_left_out_aloud(self):
        self.assert_reads("a,b,c,Species\n" + table(after=",setosa"),
                          warning='column 4: leaving out the column "Species", as it holds text')
        self.assert_reads("label,a,b,c\n" + table(before="7,"), warning='"label"')
        self.assert_reads("a,b,c,user_id\n" + table(after=",{n}5"), warning='"user_id"')
        self.assert_reads("grid,acid,refractive index\n" + table())

    def test_small_plain_files_keep_every_row_and_column(self):
        for rows in [[[1, 2, 3], [4, 5, 6]], [[0, 1, 2], [3, 4, 5]], [[0, 1, 2]], [[3, 1], [1, 5]],
                     [[4097], [4096]], [[1.5]], [[1, 234], [2, 567]]]:
            for between in ", ":
                self.assert_reads(table(between, rows=rows), rows)
        self.assert_reads("0\n0\n5\n", [[0], [0], [5]], warning="taken as a point")


class Exactness(TextCase):
    def test_numbers_round_as_strtod_and_then_a_cast_would(self):
        draw = random.Random(1)
        texts = ["-0", "+.5", "5.", "1E5", "1e-46", "3.40282347e+38", "0." + "0" * 40 + "7",
                 "1" + "0" * 30, "16777217", "1.00000005960464477539062500"]
        for _ in range(2000):
            bits = draw.randrange(0x7f000000) if draw.random() < 0.3 else draw.randrange(
                0x38000000, 0x48000000)
            low, high = struct.unpack("<2f", struct.pack("<2I", bits, bits + 1))
            texts += [f"{low:.9g}", f"{-low:.18e}", repr((low + high) / 2), f"{low:.4f}"]
        self.assertEqual(self.values(self.write("a.txt", "\n".join(["x", *texts]))),
                         singles([float(text)] for text in texts))

    def test_what_anngrid_writes_reads_back(self):
        draw = random.Random(2)
        reals = [[draw.gauss(0, 1) for _ in range(3)] for _ in range(8)]
        for rows in [reals, [[0, 1, 2], *reals], [[0, 1, 2], *ROWS], [[0, 1, 2], *WHOLE],
                     [[i, *row] for i, row in enumerate(reals)], [[0], [0.5], [1.5], [2.5], [3.5]],
                     [[2, 1], [1, 234], [5, 678]], [[-0.0, 1, 2], [1e-45, 3e38, 1e10]],
                     [[1.125], [2.375], [5]], inserted(integers(20, 2), 2, range(20)),
                     [[0, 1, 2], [1e10, 1e-10, 1e20], [1e11, 1e-11, 1e21]]]:
            for name in ["own.csv", "own.tsv.gz"]:
                with self.subTest(rows=rows, name=name):
                    self.anngrid("convert", self.write("own.npy", npy(rows)), "--out", name)
                    self.assertEqual(self.values(name), singles(rows))
                    self.assertNotIn("warning", self.done.stderr)

    def test_lines_and_characters_may_straddle_any_buffer(self):
        draw = random.Random(3)
        rows = [[draw.randrange(10 ** draw.randrange(1, 7)) + 0.5] * 2 for _ in range(20000)]
        text = table(before='"𝒳\n{i}",', rows=rows, end="\r\n").replace("𝒳\n", "𝒳é\n")
        for encoding in ["utf-8", "utf-16"]:
            self.assert_reads(text.encode(encoding), rows)
            self.assert_refuses(f"{text}a,1,x".encode(encoding), "line 40001, column 3")
        wide = [[0.5] * 65536] * 2
        self.assert_reads(table(before="word{i},", rows=wide), wide)


main()
