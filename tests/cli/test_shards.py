"""Splitting a grid with --shard, and merging the parts with `report`."""

import json
import shutil

from support import SMALL, Case, main, npy, untimed

METHODS = [
    {"type": "exhaustive", "k": [2, 5], "modes": ["query", "self"]},
    {"type": "ivf", "nlist": [4, 8], "nprobe": [1, 5]},
    {"type": "cagra", "k": 3},
]


class Splitting(Case):
    def plan(self, shard, *flags):
        lines = self.anngrid("run", "grid.json", "--dry-run", "--shard", shard, *flags).stdout
        return [line.split("  ")[0] + " " + line.split("k = ")[1].split()[1]
                for line in lines.splitlines() if "k = " in line]

    def test_every_cell_goes_to_one_shard_with_the_rest_of_its_build(self):
        self.config([{"type": "ivf", "nlist": [4, 8, 16], "nprobe": [1, 2, 3]}],
                    [{**SMALL, "n": [400, 900]}])
        for count in 2, 4, 9:
            plans = [self.plan(f"{index}/{count}") for index in range(count)]
            self.assertEqual(sorted(sum(plans, [])), sorted(self.plan("0/1")))
            builds = [{cell.split("-np")[0] for cell in plan} for plan in plans]
            self.assertEqual(sum(map(len, builds)), 6)
            self.assertEqual(sum(map(bool, plans)), min(count, 6))

    def test_the_split_goes_by_cost_and_not_by_count(self):
        self.config([{"type": "ivf", "nlist": [100, 101, 102, 103, 104, 105, 5000]}],
                    [{**SMALL, "n": 10**6, "dim": 64}])
        self.assertEqual([len(self.plan(f"{index}/2")) for index in range(2)], [1, 6])

    def test_the_machine_has_no_say(self):
        self.config([{"type": "ivf", "nlist": [4, 8, 16], "device": ["cpu", "opencl"]}],
                    [{**SMALL, "n": [400, 10**5, 10**9]}])
        here = self.plan("1/3")
        self.environment["OCL_ICD_VENDORS"] = str(self.folder / "bin")
        self.assertEqual(self.plan("1/3", "--threads", 1, "--isa", "plain"), here)

    def test_a_bad_shard_is_refused(self):
        self.config(METHODS)
        for shard in "2/2", "0/0", "-1/2", "1", "/2", "0/", "0/2x", "0/10001", "0/" + "9" * 30:
            self.refused(["run", "grid.json", f"--shard={shard}"], "write I/N")

    def test_each_shard_has_a_default_folder_to_resume(self):
        self.config(METHODS)
        for index in range(2):
            self.anngrid("run", "grid.json", "--shard", f"{index}/2")
        done = self.anngrid("run", "grid.json", "--shard", "0/2", "--resume")
        self.assertRegex(done.stderr, r"Resuming results/grid-shard-0-of-2-[\d-]+: 0 of")
        self.refused(["run", "grid.json", "--resume"], "found no run")
        self.anngrid("report", "results")


class Merging(Case):
    def setUp(self):
        super().setUp()
        self.config(METHODS, [{**SMALL, "metric": ["euclidean", "cosine"]}])
        self.shards = [self.shard(index) for index in range(3)]

    def shard(self, index, *flags, count=3, out=None):
        out = out or f"parts/{index}"
        self.anngrid("run", "grid.json", "--shard", f"{index}/{count}", "--out", out, *flags)
        return out

    def test_a_resumed_shard_keeps_the_cells_that_another_split_gave_it(self):
        for folder, index in zip(self.shards, (1, 2, 0)):
            path = self.folder / folder / "shard.json"
            path.write_text(json.dumps({**json.loads(path.read_text()), "index": index}))
            keys = {row["key"] for row in self.rows(folder)}
            self.shard(index, "--resume", out=folder)
            self.assertEqual({row["key"] for row in self.rows(folder)}, keys)
        self.anngrid("report", *self.shards)

    def test_the_merge_is_the_single_run(self):
        self.anngrid("run", "grid.json", "--out", "whole")
        first, second, third = self.shards
        for paths in [third, f"{first}/results.jsonl", second], ["parts"]:
            done = self.anngrid("report", *paths, "--out", "out")
            self.assertEqual(untimed(self.rows()), untimed(self.rows("whole")))
        self.assertEqual(done.stdout, self.anngrid("report", "out").stdout)
        self.anngrid("compare", "whole", "out", "--no-times")
        self.assertEqual(self.read("out/config.json"), self.read("whole/config.json"))
        self.assertIn("2 of 18", self.anngrid("run", "grid.json", "--out=out", "--resume").stderr)

    def test_spare_shards_are_empty_and_still_counted(self):
        self.config([{"type": "exhaustive"}])
        spares = [self.shard(index, out=f"few/{index}") for index in range(3)]
        self.shard(2, "--resume", out="few/2")
        self.anngrid("report", "few", "--out", "few")
        self.assertEqual(len(self.rows("few")), 1)
        self.assertIn("shard 2/3 is missing", self.anngrid("report", *spares[:2], status=1).stderr)
        self.anngrid("report", spares[1], "--out", "none", status=1)

    def test_what_is_missing_is_named_and_can_be_added(self):
        *kept, lost = self.read("parts/0/results.jsonl").splitlines(keepends=True)
        self.write("parts/0/results.jsonl", "".join(kept))
        shutil.rmtree(self.folder / "parts/1")
        done = self.anngrid("report", *self.shards, "--out", "parts", status=1)
        self.assertIn("shard 1/3 is missing", done.stderr)
        self.assertIn(f"--resume would add to parts/0: {json.loads(lost)['key']}\n", done.stderr)
        self.assertEqual(len(self.rows("parts")), len(kept) + len(self.rows("parts/2")))
        self.shard(0, "--resume")
        self.shard(1, "--resume")
        self.anngrid("report", "parts", "--out", "parts")
        self.assertEqual(len(self.rows("parts")), 18)

    def test_what_is_doubled_is_named_and_counted_once(self):
        self.shard(1, out="again")
        done = self.anngrid("report", "parts", "again", "--out", "out", status=1)
        self.assertIn("shard 1/3 is doubled, in parts/1 and again", done.stderr)
        self.assertEqual(len(self.rows()), 18)
        line = self.read("parts/2/results.jsonl").splitlines(keepends=True)[0]
        self.write("parts/2/results.jsonl", self.read("parts/2/results.jsonl") + line)
        done = self.anngrid("report", "parts", status=1)
        self.assertRegex(done.stderr, "a row is doubled, in parts/2")
        self.assertIn(json.loads(line)["key"], done.stderr)

    def test_only_shards_of_one_split_are_merged(self):
        self.shard(1, "--force", "--threads", 1)
        self.anngrid("report", "parts")
        self.refused(["report", "parts", self.shard(0, count=2, out="half")], "one of 2")
        self.anngrid("report", "parts", "--out", "out")
        self.refused(["report", "parts", "out"], "out is a whole run")
        self.shard(1, "--force", "--set", "repeats=2")
        self.refused(["report", "parts"], 'parts/0 and parts/1', 'differ in "repeats"')

    def test_shards_that_saw_other_data_are_refused(self):
        self.config([{"type": "ivf", "nlist": [2, 3, 4]}], [{"base": "b.npy"}], k=1)
        for index in range(3):
            self.write("b.npy", npy([[row, index // 2] for row in range(50)]))
            self.shard(index, "--force")
        self.refused(["report", "parts"], "parts/2", "different data in the dataset b.npy")

    def test_nothing_is_overwritten_or_mixed(self):
        self.anngrid("report", "parts", "--out", "out")
        self.write("mine/config.json", "{}")
        for out in "out", "parts/0", "mine":
            self.refused(["report", *self.shards[:2], "--out", out], "another --out")
        self.assertEqual(len(self.rows()), 18)
        resume = ["run", "grid.json", "--resume", "--out"]
        self.refused([*resume, "parts/0", "--shard", "1/3"], "--shard 0/3")
        self.refused([*resume, "parts/0"], "--shard 0/3")
        self.refused([*resume, "out", "--shard", "0/3"], "a whole run")
        self.anngrid("report", "parts/0", "--out", "parts/0")
        self.anngrid("run", "grid.json", "--force", "--out", "parts/0")
        self.anngrid("report", "parts/0")


main()
