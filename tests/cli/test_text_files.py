"""CSV, TSV and text vectors as people save them: the clean file's values, or a clear message."""

import gzip
import itertools
import json
import pickle
import random
import struct

from support import Case, main, npy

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


class Doubtful(TextCase):
    def test_row_numbers_are_never_a_dimension_in_silence(self):
        self.assert_refuses(table(before="{i},"), "line 1, column 1", "row numbers")
        self.assert_refuses("X,a,b,c\n" + table(before="{n},"), "line 2, column 1")
        self.assert_refuses("a b c\n" + table(" ", before="{n}0 "), "line 1", "one cell shorter")
        self.assert_refuses(",b,c\n" + table(), "line 1, column 1", "no name")
        numbered = [[i, *row] for i, row in enumerate(ROWS)]
        self.assert_reads("0.0" + table(rows=numbered)[1:], numbered)
        self.assert_refuses(table(cell="{:e}", rows=numbered), "column 1", "counts up")
        self.assert_reads("+" + table(cell="{:e}", rows=numbered), numbered)
        self.assert_reads("My own points\n" + table(" ", before="{i} ", rows=WHOLE), WHOLE,
                          warning="the header has no name for it")
        numbered = [[i, *row] for i, row in enumerate(WHOLE)]
        self.assert_reads(table(rows=numbered), numbered, warning="column 1: taken as a dimension")
        spaced = [[1000 + 7 * i, *row] for i, row in enumerate(ROWS)]
        self.assert_reads("customer,a,b,c\n" + table(rows=spaced), spaced, warning="look like ids")

    def test_ids_are_treated_alike_wherever_they_stand(self):
        whole = integers(40, 3)
        reals = [[value + 0.25 for value in row] for row in whole]
        shuffled = random.Random(6).sample(range(100000, 200000), 40)
        for column, rows in itertools.product([0, 1, 3], [whole, reals]):
            place = f"column {column + 1}"
            counted = inserted(rows, column, range(100001, 100041))
            text = table("\t", rows=counted)
            self.assert_refuses(text, place, "row numbers or a dimension")
            self.assert_refuses(table(" ", cell="{:.18e}", rows=counted), place, "counts up")
            self.assert_reads(text.replace("100001", "100001.0"), counted)
            for name, kept in ("id", rows), ("", rows), ("x_9", counted):
                self.assert_reads(table("\t", rows=inserted(["abc"], column, [name])) + text, kept)
            quoted = inserted(rows, column, (f'"{n}"' for n in range(40)))
            self.assert_reads(table(rows=quoted), rows)
            for ids in shuffled, sorted(shuffled):
                loose = inserted(rows, column, ids)
                self.assert_reads(table(rows=loose), loose, warning=f"{place}: taken as a dim")
        classes = inserted(reals, 3, itertools.cycle([0, 2, 1]))
        self.assert_reads(table(cell="{:e}", rows=classes), classes, warning="column 4: taken as")

    def test_a_comma_that_may_lie_inside_a_number(self):
        commas = "0,5\n1,25\n3,75\n2,5\n"
        tenths = "".join(f"{a},{b % 10}\n" for a, b in integers(20, 2))
        for name in "commas.txt", "commas.csv":
            for text in [commas, "1,50\n2,05\n", "3\n1,5\n2,5\n", "3\n4\n1,5\n", "-0,5\n1,5\n",
                         "1,5E-03\n2,25E-02\n", "1.234,5\n2.500,25\n", "x\n3,0\n1,5\n", tenths]:
                self.assert_refuses(text, "decimal comma", "2 columns", name=name)
            self.assert_refuses("0,5,1,05\n2,25,3,5\n", "decimal commas", "4 columns", name=name)
            for text in ["1,234,567\n2,045,100\n", "1,034.5\n2,500.5\n", "1,234\n999\n12,500\n",
                         "1 034,5\n2 500,5\n"]:
                self.assert_refuses(text, "thousands", "columns", name=name)
            for rows in [integers(40, 2), integers(40, 3, 10), integers(40, 4, 1000),
                         [[1, -5], [2, 5]]]:
                self.assert_reads(table(rows=rows), rows, name=name)
        self.assert_refuses("1,5\n2,5\n", "decimal comma", name="commas.txt")
        self.assert_reads("1,5\n7,5\n2,5\n", [[1, 5], [7, 5], [2, 5]], warning="as two columns")
        self.assert_reads("sep=;\n" + commas, [[0.5], [1.25], [3.75], [2.5]])
        for text in "sep=,\n" + commas, "x,y\n" + commas, commas.replace(",", ", "):
            self.assert_reads(text, [[0, 5], [1, 25], [3, 75], [2, 5]], name="commas.txt")

    def test_a_row_that_counts_or_sums_the_others(self):
        rows = integers(12, 2)
        self.assert_refuses("12 2\n" + table(" ", rows=rows), "line 1", "count the 12 rows")
        self.assert_reads("+12 2\n" + table(" ", rows=rows), [[12, 2], *rows])
        rows.append([sum(column) for column in zip(*rows)])
        self.assert_refuses("a,b\n" + table(rows=rows), "line 14", "sums of the columns")
        self.assert_reads("id,a,b\n" + table(before="{i},", rows=rows), rows)
        self.assert_refuses(f",a,b,c\n{table(before='{i},')}mean,1,2,3\nstd,1,1,1", "sum up")

    def test_a_single_column_may_end_in_its_sum(self):
        for values in [[3, 9, 4, 12, 7, 1, 8], [1.25, -7.5, 3.125, 0.75, -2.5, 6.25, 0.5]]:
            rows = [[value] for value in [*values, sum(values)]]
            self.assert_refuses("x\n" + table(rows=rows), "line 9", "sums of the columns")
        for values in [[1, -1, 1, 2, -2, 1, -1], [0, 0, 0.25, 0, 0, 0, 0]]:
            rows = [[value] for value in [*values, sum(values)]]
            self.assert_reads("x\n" + table(rows=rows), rows)

    def test_a_header_of_a_few_years(self):
        for years in [2020], [2019, 2020], [2021, 2015, 2010]:
            for rows in integers(9, len(years)), [row[:len(years)] for row in ROWS]:
                text = table(before="land,", rows=[years]) + table(before="c{i},", rows=rows)
                self.assert_refuses(text, "line 1", "years")
        self.assert_refuses("2019,2020,2021\n" + table(rows=WHOLE), "line 1", "years")
        lives = [[1912, 1954], [1906, 1992], [1815, 1852], [1930, 2002]]
        self.assert_reads(table(before="p{i},", rows=lives), lives)

    def test_a_first_row_with_a_note_is_no_title(self):
        text = "name,town,x,note\nAnn,Ayr,1.5,late\nBo,Rye,2.5,\nCy,Ely,3.5,\n"
        self.assert_reads(text, [[1.5], [2.5], [3.5]], warning='"note"')

    def test_a_header_of_numbers_is_never_a_point_in_silence(self):
        self.assert_refuses("0,1,2\n" + table(rows=WHOLE), "line 1", "pandas")
        for rows in "0,1,2\n3,4,5\n6,7,8\n", "1,2,3\n4,5,6\n":
            self.assert_refuses("0,1,2\n" + rows, "line 1", "pandas")
        self.assert_reads("0,1,2\n3,4,5\n6,7,8\n", [[0, 1, 2], [3, 4, 5], [6, 7, 8]])
        self.assert_reads("+0,1\n" + "1,0\n0,0\n" * 10, [[0, 1], *[[1, 0], [0, 0]] * 10])
        self.assert_reads("0.0,1,2\n" + table(rows=WHOLE), [[0, 1, 2], *WHOLE])
        self.assert_reads("1,2,3\n" + table(), [[1, 2, 3], *ROWS], warning="alone has whole")
        self.assert_refuses("name,400,410,420\n" + table(before="s{i},"), "a header or a point")

    def test_a_faulty_first_row_is_no_header_or_title(self):
        for first, place in [("1.O,2,3", ", column 1"), ("abc,2,3", ", column 1"),
                             ("1,2,x", ", column 3"), (",0.5,3", ", column 1"),
                             ("NA,NA,NA", ", column 1"), ("#N/A,2,3", ", column 1"),
                             ("1.5,2.5", ", column 3"), ("1.52.5,3.5", ", column 3"),
                             ("1;2;3", ", column 2"), ("1.5 2.5 3.5", ", column 2"),
                             ("1,2,3,4", ", column 4"), ("7", ", column 2")]:
            self.assert_refuses(f"{first}\n{table()}", f"line 1{place}")
            self.assert_refuses(f"a,b,c\n{first}\n{table()}", f"line 2{place}")
        for first in ["1.O", "O.5", "1..5", "nan"]:
            self.assert_refuses(f"{first}\n2.5\n3.5\n", "line 1, column 1")
        self.assert_refuses("name,a,b,c\nfirst,,,\n" + table(before="s{i},"), "line 2, column 2")
        self.assert_reads("x\nfirst;oops\nsecond;2\nthird;3\n", [[2], [3]], warning="line 2: taken")
        self.assert_refuses("first,NA,NA,NA\n" + table(before="s{i},"), "line 1, column 2")

    def test_a_faulty_column_is_no_label(self):
        self.assert_refuses(table(before="{n}.5%,"), "line 1, column 1", "without a unit")
        self.assert_refuses(table(after=",TRUE"), "line 1, column 4", "true as 1")
        self.assert_refuses(table(after=",NA"), "line 1, column 4", "missing value")
        self.assert_refuses("a,b,c,d\n" + table(after=","), "line 2, column 4", "empty cell")
        self.assert_refuses(table(before="[", after="]"), "brackets")
        self.assert_refuses("n,v\n" + table(before='w{i},"[', after=']"'), "brackets")
        self.assert_refuses(table("\t", before="dose 0.{n}\t"), "column 1", "name in quotes")
        self.assert_refuses(table(before="word\t"), "line 1, column 1", "not a number")
        self.assert_refuses(table(before=",") * 30 + "1,2,3,4\n", "line 181, column 1", "empty")

    def test_marks_that_may_group_thousands(self):
        self.assert_refuses("1,234\t17\n5\t12,500\n", "line 1, column 1", "thousands")
        self.assert_refuses("17;1.234\n5;12.500\n", "line 1, column 2", "thousands")
        self.assert_refuses("0,5;1.234\n0,25;7\n", "line 1, column 2", "thousands")
        self.assert_refuses('0.5,"1,234,567"\n', "line 1, column 2", "thousands")
        for text in ['"-1,234,567.5",0.5', "-1.234.567,5;0,5", "-1\u202f234\u202f567,5\t0,5"]:
            self.assert_reads(text, [[-1234567.5, 0.5]])
        self.assert_refuses('"x"\n1,5\n2,25\n', "line 2", "decimal comma")
        self.assert_refuses("983\t1.523\n1.040\t17\n5\t2.200\n", "line 1, column 2", "thousands")
        self.assert_reads("1,234;2,500\n", [[1.234, 2.5]])
        self.assert_reads("1,234\t0,500\n", [[1.234, 0.5]])

    def test_faults_are_refused_with_their_place(self):
        for row, *phrases in [
            ("1,,3", "column 2", "empty cell"), ("1,2,", "column 3", "empty cell"),
            ("1,NaN,3", "column 2", "NaN"), ("1,2,-Inf", "column 3", "infinity"),
            ("1,1e39,3", "column 2", "float32"), ("1e99999999999,2,3", "column 1", "float32"),
            ("1,2", "2 columns, but the table has 3"), ("1,2,3,4", "4 columns"),
            ("a,b,c", "column 1", '"a" is not a number'), ("0x10,2,3", "column 1"),
            ("1,2,\x1b[2J", '" [2J"'), ("1,2\0,3", "zero byte"),
        ]:
            for count in [1, 40]:
                self.assert_refuses(f"a,b,c\r\n\r\n{table() * count}{row}\n{table()}",
                                    f"line {3 + 6 * count}", *phrases)
        self.assert_refuses(f",a,b,c\n{table(before='s{i},')}Total,1,2,3", "line 8", "sum up")
        self.assert_refuses("1\t\t3\n4\t\t6\n", "line 1, column 2", "empty cell")

    def test_files_that_are_no_table(self):
        self.assert_refuses("\n# nothing\n", "no vectors")
        self.assert_refuses("a,b,c\n", "no row of numbers")
        self.assert_refuses("id\n1\n2\n", "every column")
        self.assert_refuses(table().encode("utf-16-le"), "byte order mark")
        self.assert_refuses(table().encode("utf-16")[:-1], "cut off")
        self.assert_refuses(gzip.compress(table().encode())[:-9], "cut off")
        self.assert_refuses("1," * 65537, "65,536")
        self.assert_refuses("1" + "," * (4 << 20), "line 1", "65,536")
        self.assert_refuses("1" * (9 << 20), "line 1", "8 MiB")
        self.assert_refuses("2000000000 3\n" + table(" ", before="w "), "promises 2000000000 rows")


class Keys(TextCase):
    def assert_chooses(self, content, readings, status=2, name="data.csv"):
        """Without keys, a message names those of each reading. With them, there is none."""
        done = self.anngrid("knn", self.write(name, content), "-k1", status=status)
        for keys, rows in readings.items():
            for key in keys.split():
                self.assertIn(f"--set {key}", done.stderr, content)
            self.assert_reads(content, rows, name=name, keys=keys)

    def test_columns_settles_ids_and_labels(self):
        numbered = inserted(ROWS, 0, range(6))
        self.assert_chooses(table(rows=numbered), {"columns=2-4": ROWS, "columns=1-4": numbered})
        classes = inserted(ROWS, 1, [0, 2, 1, 1, 0, 2])
        self.assert_chooses(table(rows=classes), {"columns=1,3-4": ROWS, "columns=1-4": classes}, 0)
        tens = inserted(ROWS, 0, range(10, 70, 10))
        short = "a b c\n" + table(" ", rows=tens)
        self.assert_chooses(short, {"columns=2-": ROWS, "columns=1-": tens})
        self.assert_refuses(short, "one cell shorter", keys="columns=a,b")
        self.assert_chooses(",b,c\n" + table(),
                            {"columns=2-": [row[1:] for row in ROWS], "columns=1-": ROWS})
        self.assert_reads("id\n1\n2\n", [[1], [2]], keys="columns=id")

    def test_columns_come_in_the_order_given_and_others_may_hold_anything(self):
        text = "kind,a,A,c-d,flag,note\n" + table(before="k{i},", after=",TRUE,NA")
        self.assert_reads(text, keys="columns=a,A,C-D")
        self.assert_reads(text, [[c, a, b] for a, b, c in ROWS], keys="columns=c-d,2-3")
        self.assert_reads("a,b,c\n" + table(before="{n},"), keys="columns=a,b,c")
        for columns in "0", "7", "2-7", "3-2", "z", "", "a,,A", "-3", "9" * 30:
            self.assert_refuses(text, "no column", "1 to 6", keys=f"columns={columns}")
        self.assert_refuses(text, "column 2", "twice", keys="columns=2-4,a")
        for row in "4 c 6", "4 c 6 7 8":
            self.assert_refuses(f"1 a 2 3\n7 b 5 1\n{row}\n3 d 9 2\n", "line 3", keys="columns=3")
        self.assert_refuses("a,a,c\n" + table(), "several columns", keys="columns=a")

    def test_header_settles_the_first_line(self):
        wide, pairs = integers(12, 4), integers(12, 2)
        for first, rows, before, status in [
            ([0, 1, 2], WHOLE, "", 2), ([0, 1, 2], ROWS, "", 0), ([1, 2, 3], ROWS, "", 0),
            ([10, 20, 30, 40], wide, "c{i},", 2), ([2019, 2020], pairs, "c{i},", 2),
            ([12, 2], pairs, "", 2),
        ]:
            self.assert_chooses(table(before=before, rows=[first, *rows]),
                                {"header=yes": rows, "header=no": [first, *rows]}, status)
        self.assert_reads("Pairs\n0,1\n" + table(rows=pairs), pairs, keys="header=yes")
        self.assert_chooses("a,b,c\ncm,kg,s\n" + table(), {"header=yes": ROWS}, 0)
        self.assert_chooses("x,7,3\n" + table(), {"header=yes": ROWS})
        for top in "a,b,c\n", "# a,b,c\n", "# a,b,c\n0,1,2\n", "Title\n8,3,5\n":
            self.assert_reads(top + table(), keys="header=yes")
        self.assert_reads("Title\n" + table(), keys="header=no")
        self.assert_refuses("a,b,c\n" + table(), "line 1, column 1", keys="header=no")
        self.assert_reads("0\n5\n0\n", [[5], [0]], keys="header=yes")
        self.assert_refuses(("0,1,2\n" + table()) * 2, "header again", keys="header=yes")

    def test_separator_and_decimal_settle_the_marks(self):
        readings = {"separator=comma": [[0, 5], [7, 5], [3, 5]],
                    "decimal=comma": [[0.5], [7.5], [3.5]]}
        for status, name in (0, "data.csv"), (2, "data.txt"):
            self.assert_chooses("0,5\n7,5\n3,5\n", readings, status, name)
        self.assert_chooses("1,045,300\n2,500,000\n",
                            {"separator=comma": [[1, 45, 300], [2, 500, 0]],
                             "separator=none decimal=point": [[1045300], [2500000]]})
        spaced = "1 045,5\n2 500,25\n"
        self.assert_chooses(spaced, {"separator=space": [[1, 45.5], [2, 500.25]]})
        self.assert_reads(spaced, [[1045.5], [2500.25]], keys="separator=none decimal=comma")
        for text in "1,250\t17\n5\t-12,500\n", '"1,250",17\n5,"-12,500"\n':
            self.assert_chooses(text, {"decimal=point": [[1250, 17], [5, -12500]],
                                       "decimal=comma": [[1.25, 17], [5, -12.5]]})
        self.assert_reads("1,234,567\t2,000,000\t3,000,000\n" * 2, [[1234567, 2e6, 3e6]] * 2,
                          keys="decimal=point")
        for cell in "1,25", "0,125", "1.234,5":
            self.assert_refuses(f"1\t{cell}\n", "column 2", "decimal=point", keys="decimal=point")

    def test_footer_settles_the_last_rows(self):
        rows = integers(12, 2)
        summed = [*rows, [sum(column) for column in zip(*rows)]]
        self.assert_chooses("a,b\n" + table(rows=summed), {"footer=1": rows, "footer=0": summed})
        text = f"id,a,b,c\n{table(before='{i},')}mean,1,2,3\nstd,1,1,1\n\n"
        self.assert_reads(text, keys="footer=2")
        self.assert_refuses(text, "--set footer=2")
        for count in 1, 40:
            self.assert_reads(table() * count + "*\nFrom: us\n", ROWS * count, keys="footer=2")
        self.assert_reads(table() + "*\n", ROWS[:4], keys="footer=1 n=4")
        self.assert_refuses(f"{table()}*\n{table()}", "line 7", keys="footer=1")
        self.assert_refuses(table(), "no rows", keys="footer=6")

    def test_every_command_takes_them(self):
        clean = self.write("clean.npy", npy(ROWS))
        messy = self.write("messy.csv", "7,8,9,10\n" + table(before="{i},") + "end\n")
        keys = sets("header=yes columns=2- footer=1")
        self.assertEqual(self.knn(messy, "--queries", messy, "-k2", *keys), self.knn(clean, "-k2"))
        for action in ["fit", "{}", "--clusters=2", "--model={}.m"], ["add", "{}.m", "{}"]:
            for name, words in (clean, []), (messy, keys):
                self.anngrid("cluster", *(word.format(name) for word in action), *words,
                             f"--labels={name}.tsv")
            self.assertEqual(self.read(f"{messy}.tsv"), self.read(f"{clean}.tsv"))
        self.anngrid("tune", "--base", messy, "--queries", clean, "--recall=0.5", "-k1",
                     "--index=exhaustive", "--out=tuned", *keys)

    def test_every_suite_takes_them_and_keys_its_rows_by_those_given(self):
        clean = self.write("clean.npy", npy(ROWS))
        messy = self.write("messy.csv", table(before="{i},"))
        for suite, other, rest in [
            ("ann", ["queries"], {"methods": [{"type": "exhaustive"}], "k": 2}),
            ("kmeans", ["additions"], {"methods": [{"type": "kmeans", "clusters": 2}]}),
            ("graph", [], {"methods": [{"type": "components"}]}),
        ]:
            datasets = [{**dict.fromkeys(["base", *other], name), **({} if other else {"k": 2})}
                        for name in (clean, messy)]
            datasets[1]["columns"] = "2-"
            config = self.config(datasets=datasets, suite=suite, **rest)
            self.anngrid("run", config, "--out=out", "--force")
            first, second = self.rows()
            self.assertEqual(first["dataset"]["fingerprint"], second["dataset"]["fingerprint"])
            self.assertNotRegex(first["key"], "columns|header|footer|separator|decimal")
            self.assertIn(",columns=2-", second["key"])
            self.refused(["run", config, "--set=header=yes"], "header is for", clean)

    def test_they_are_not_ignored_for_other_formats(self):
        clean = self.write("clean.npy", npy(ROWS))
        matrix = self.write("a.mtx", market("array real general", "1 1\n1\n"))
        for key in "separator=tab", "decimal=point", "header=no", "footer=0", "columns=1":
            self.refused(["knn", clean, "-k1", *sets(key)], f"{key.split('=')[0]} is for", clean)
        self.refused(["convert", matrix, "--out=a.npy", "--set=columns=1"], "columns is for")
        graph = {"suite": "graph", "methods": [{"type": "components"}],
                 "datasets": [{"graph": self.write("g.txt", "0 1\n1 2\n"), "footer": 1}]}
        self.refused(["run", self.write("g.json", json.dumps(graph))], "footer is for")
        queries = self.write("queries.csv", table(before="{i},"))
        done = self.anngrid("knn", clean, "--queries", queries, "-k1", "--set=columns=2-")
        self.assertIn("columns does not apply to clean.npy", done.stderr)


def market(kind, body):
    return f"%%MatrixMarket matrix {kind}\n% a comment\n{body}"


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


class InRuns(TextCase):
    def run_files(self, **files):
        return self.run_grid([{"type": "exhaustive"}], [files], k=2)[0]

    def test_n_reads_no_further_than_its_rows(self):
        draw = random.Random(4)
        rest = "".join(f"{draw.random()},1,2\n" for _ in range(100000))
        queries = self.write("queries.npy", npy(ROWS))
        clean = self.run_files(base=queries, queries=queries)
        self.write("cut.csv.gz", gzip.compress(f"{table()}1,oops\n{rest}".encode(), 1)[:-100])
        row = self.run_files(base="cut.csv.gz", queries=queries, n=6)
        self.assertEqual(row["dataset"]["fingerprint"], clean["dataset"]["fingerprint"])

    def test_written_results_have_names_and_read_back(self):
        fit = ["cluster", "fit", self.write("base.csv", table()), "--clusters=2", "--json"]
        self.anngrid(*fit, "--model=a", "--labels=l.csv", "--centroids=c.tsv")
        self.anngrid(*fit, "--model=b", "--labels=l.npy", "--centroids=c.npy")
        self.assertRegex(self.read("l.csv"), r"\Aitem,cluster\n0,[01]\n1,")
        self.assertRegex(self.read("c.tsv"), r"\Acluster\tx_1\tx_2\tx_3\n0\t")
        self.assertEqual(self.values("l.csv"), self.values("l.npy"))
        self.assertEqual(self.values("c.tsv"), self.values("c.npy"))
        scores = [json.loads(self.anngrid(*fit, f"--model={name}.m", "--true-labels", name).stdout)
                  for name in ("l.csv", "l.npy")]
        self.assertEqual(scores[0], scores[1])

    def test_truth(self):
        base = self.write("base.csv", table())
        ids = [[point for point, _ in row] for row in self.knn(base, "-k", 3)]
        self.anngrid("knn", base, "-k", 3, "--ids", "own.csv")
        for text in [self.read("own.csv"), table(" ", cell="{:.18e}", rows=ids),
                     ",0,1,2\n" + table(before="{i},", rows=ids),
                     "id_1,id_2,id_3\n" + table(rows=ids),
                     "a,b,c,query\n" + table(after=",{i}", rows=ids),
                     "query,a,b,c\n" + table(before="{i},", rows=ids)]:
            self.run_files(base=base, queries=base, truth=self.write("truth.csv", text))
            self.assertNotIn("truth.csv", self.done.stderr, text)
        config = {"datasets": [{"base": base, "queries": base, "truth": base}],
                  "methods": [{"type": "exhaustive"}], "k": 2}
        self.refused(["run", self.write("c.json", json.dumps(config))], "line 1, column 1", "no id")


main()
