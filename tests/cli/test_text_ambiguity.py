"""Text files that are faulty or have two readings: a warning or a refusal, never a silent guess."""

import gzip
import itertools
import random

from support import main
from text_files import ROWS, TextCase, WHOLE, inserted, integers, table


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


main()
