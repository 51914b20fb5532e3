"""The keys that say how to read a text file, and text files in runs."""

import gzip
import json
import random

from support import main, npy
from text_files import ROWS, TextCase, WHOLE, inserted, integers, market, sets, table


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
