"""Nothing measured is lost: to a signal, a full disk, a lack of memory or a lost device."""

import contextlib
import itertools
import os
import pathlib
import resource
import shutil
import signal
import subprocess
import time

from support import BUILD, SMALL, Case, main, npy, untimed

RUN = ["run", "grid.json", "--out", "out"]
MANY = [{"type": "ivf", "nlist": [8, 9, 10, 11], "nprobe": {"from": 1, "to": 8, "step": 1}}]


def children(pid):
    found = []
    for stat in pathlib.Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


class Started(Case):
    def start(self, *words):
        """In a process group of its own, as a shell would start it."""
        run = subprocess.Popen(
            [self.program, *words], cwd=self.folder, env=self.environment, text=True,
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL)
                                for number in (signal.SIGINT, signal.SIGHUP)])
        self.addCleanup(run.wait)
        self.addCleanup(run.kill)
        return run

    def start_until(self, words, beginning):
        run = self.start(*words)
        next(line for line in run.stderr if line.startswith(beginning))
        return run

    def last_words(self, run, status):
        """Standard error ends only once every worker has let go of it, so none is an orphan."""
        words = run.communicate(timeout=60)[1]
        self.assertEqual(run.returncode, status, words)
        return words

    def drafts(self):
        return list(self.folder.rglob("*.part"))

    def assert_resumes(self):
        kept = self.read("out/results.jsonl")
        done = self.anngrid(*RUN, "--resume")
        self.assertTrue(self.read("out/results.jsonl").startswith(kept))
        self.assertEqual(done.stderr.count(": done in"), len(self.rows()) - kept.count("\n"))
        self.anngrid("run", "grid.json", "--out", "whole", "--force")
        self.assertEqual(untimed(self.rows()), untimed(self.rows("whole")))
        self.assertEqual(self.drafts(), [])


class InACell(Started):
    program = BUILD / "tests/anngrid-faulty"

    def setUp(self):
        super().setUp()
        self.config([{"type": "faulty", "fault": ["none", "hang"]}])

    def test_a_signal_keeps_finished_rows_and_blames_no_cell(self):
        def worker_first(pid, number):
            os.kill(*children(pid), number)
            os.kill(pid, number)

        for send, number in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM),
                             (os.killpg, signal.SIGHUP), (worker_first, signal.SIGTERM),
                             (os.kill, signal.SIGKILL)]:
            run = self.start_until([*RUN, "--force"], "[1/2]")
            send(run.pid, number)
            words = self.last_words(run, -number)
            if number != signal.SIGKILL:
                self.assertRegex(words, "the finished rows are in out, .* --resume")
            self.assertEqual([row["status"] for row in self.rows()], ["ok"])

    def test_a_folder_is_locked_until_its_run_ends(self):
        run = self.start_until(RUN, "[1/2]")
        for flag in "--force", "--resume":
            self.refused([*RUN, flag], "another run is writing")
        run.kill()
        self.last_words(run, -signal.SIGKILL)
        self.anngrid(*RUN, "--force", "--set", "fault=none")


class Resuming(Started):
    def test_after_a_kill_only_the_rest_is_measured(self):
        self.config(MANY)
        run = self.start_until(RUN, "[3/")
        os.killpg(run.pid, signal.SIGKILL)
        self.last_words(run, -signal.SIGKILL)
        self.write("out/results.jsonl.0.part", "left by a kill")
        self.assertIn(len(self.rows()), range(3, 32))
        self.assert_resumes()

    def test_after_a_kill_before_the_config_was_saved(self):
        self.config(MANY)
        self.write("out/results.jsonl", "")
        self.assert_resumes()

    def test_a_signal_while_drawing_leaves_no_draft_and_no_gnuplot(self):
        self.config([{"type": "exhaustive"}])
        self.write("bin/gnuplot", "#!/bin/sh\necho $$ >pid\n: >started\nexec /bin/sleep 60\n")
        (self.folder / "bin/gnuplot").chmod(0o755)
        run = self.start(*RUN)
        while not (self.folder / "started").exists() and run.poll() is None:
            time.sleep(0.02)
        self.assertEqual(len(self.drafts()), 1)
        run.terminate()
        self.last_words(run, -signal.SIGTERM)
        self.assertEqual(self.drafts(), [])
        self.assertFalse(os.path.exists(f"/proc/{int(self.read('pid'))}"))

    def test_a_signal_leaves_no_draft_of_any_command(self):
        run = self.start("generate", "gaussian", "--n=400000", "--dim=32", "--out=big.npy.gz")
        while run.poll() is None and not self.is_writing():
            time.sleep(0.02)
        run.terminate()
        self.last_words(run, -signal.SIGTERM)
        self.assertEqual(list(self.folder.glob("big*")), [])

    def is_writing(self):
        with contextlib.suppress(FileNotFoundError):
            return any(draft.stat().st_size for draft in self.drafts())

    def test_after_the_limit_on_a_files_size(self):
        self.config(MANY)
        done = self.anngrid(*RUN, status=1, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (20000, 20000)))
        self.assertIn("--resume will finish the run", done.stderr)
        self.assertIn(len(self.rows()), range(1, 32))
        self.assert_resumes()

    def test_after_a_full_disk(self):
        """The mock disk is always tried. A real one is tried too, if this user may mount one."""
        self.config(MANY)
        self.environment["MOCK_DISK"] = str(self.folder / "out")
        self.assert_resumes_after(self.execute(BUILD / "tests/anngrid-mocked", *RUN, status=1))

        shutil.rmtree(self.folder / "out")
        (self.folder / "disk").mkdir()
        mounted = ["/usr/bin/unshare", "--map-root-user", "--mount", "/bin/sh", "-c",
                   'PATH=/usr/bin:/bin; mount -t tmpfs -o size=20k none disk && "$@" && exit;'
                   'cp -r disk/out . && exit 7', "sh"]
        if subprocess.run([*mounted, "true"], cwd=self.folder, capture_output=True).returncode == 0:
            self.assert_resumes_after(
                self.execute(*mounted, self.program, *RUN[:2], "--out=disk/out", status=7))

    def assert_resumes_after(self, full_disk):
        self.assertRegex(full_disk.stderr, "--resume will finish the run.*No space left")
        self.assertIn(len(self.rows()), range(1, 32))
        self.assert_resumes()

    def test_data_of_another_shape_is_refused_though_every_key_changes(self):
        self.config([{"type": "ivf", "nlist": "sweep"}], [{"base": "b.npy"}], k=1)
        self.write("b.npy", npy([[row] for row in range(50)]))
        self.anngrid(*RUN)
        self.write("b.npy", npy([[row] for row in range(5000)]))
        self.refused([*RUN, "--resume"], "b.npy", "has changed")


class Injected(Case):
    program = BUILD / "tests/anngrid-injected"

    def sweep(self, kind, methods, reason, calls, seeds=1):
        """Fails each of the calls in turn, until there is no such call. Returns the statuses."""
        sound = untimed(self.run_grid(methods, [{**SMALL, "n": 100, "seed": seeds}], k=3))
        seen = set()
        for call in calls:
            done = subprocess.run(
                [self.program, *RUN, "--force"], cwd=self.folder, capture_output=True, text=True,
                env={**self.environment, "FAIL": f"{kind} {call}"}, timeout=120)
            self.assertNotRegex(done.stderr, "Sanitizer|runtime error|after its work")
            rows = untimed(self.rows())
            if done.returncode == 2:  # while the config was checked, and the old rows are kept
                self.assertRegex(done.stderr, reason)
                self.assertCountEqual(rows, sound)
                continue
            self.assertEqual(len(rows), len(sound))
            failed = [row for row, expected in zip(rows, sound) if row != expected]
            self.assertEqual(done.returncode, 1 if failed else 0, done.stderr)
            for row in failed:
                self.assertEqual(row["status"], "failed")
                self.assertRegex(row["reason"], reason)
            if not failed:
                return seen
            seen.add(" ".join(row["status"] for row in rows))
            self.anngrid(*RUN, "--resume")
            self.assertCountEqual(untimed(self.rows()), sound)

    def test_a_failed_allocation_costs_only_its_own_cells(self):
        seen = self.sweep("worker", [{"type": ["cagra", "ivf", "exhaustive"]}], "out of memory",
                          (3**step for step in itertools.count()))
        self.assertTrue(any("failed ok" in statuses for statuses in seen), seen)

    def test_a_failed_allocation_of_data_costs_only_that_dataset(self):
        seen = self.sweep("parent", [{"type": "exhaustive"}], "out of memory", itertools.count(1),
                          seeds=[1, 2])
        self.assertEqual(seen, {"failed ok", "ok failed"})

    def test_a_lost_device_costs_only_its_own_cells(self):
        methods = [{"type": "exhaustive", "device": ["opencl", "cpu"], "k": [2, 3]}]
        seen = self.sweep("device", methods, "OpenCL", (2**step for step in itertools.count()))
        self.assertLessEqual({"failed failed ok ok", "ok failed ok ok"}, seen)

    def test_losing_one_of_two_devices_costs_only_the_cells_that_use_it(self):
        self.environment["POCL_DEVICES"] = "pthread pthread"
        methods = [{"type": "exhaustive", "device": ["opencl:0,1", "opencl:0"], "k": [2, 3]}]
        seen = self.sweep("second device", methods, "device 2 of 2, .*OpenCL error",
                          (2**step for step in itertools.count()))
        self.assertEqual({"failed failed ok ok", "ok failed ok ok"}, seen)


class Cache(Started):
    ENTRY_MB = (40 * 15 * 4 + 8) / 2**20

    def computes(self, seed, **top):
        self.run_grid([{"type": "exhaustive"}], [{**SMALL, "seed": seed}], cache="cache", **top)
        return "Computing the true" in self.done.stderr

    def test_the_least_recently_used_entry_goes_and_no_other_file(self):
        name = f"cache/truth-{'0' * 32}-cosine-k1"
        others = [self.write(path, "x" * 9999) for path in
                  ("cache/truth-notes", f"{name}.bak", f"{name}6/inside", f"{name}.1.part")]
        (self.folder / name).symlink_to("truth-notes")
        stale = self.write(f"{name}.0.part", "left by a kill")
        for path in *others[:3], stale:
            os.utime(self.folder / path, (0, 0))
        cap = 2.5 * self.ENTRY_MB
        computed = [self.computes(seed, cache_mb=cap) for seed in (1, 2, 1, 3, 1, 2)]
        self.assertEqual(computed, [True, True, False, True, False, True])
        self.assertEqual(len(list(self.folder.glob("cache/*-k15"))), 2)
        self.assertEqual([(self.folder / path).exists() for path in (*others, name, stale)],
                         [True] * 5 + [False])

    def test_an_entry_past_the_cap_is_not_kept(self):
        self.computes(1, cache_mb=self.ENTRY_MB / 2)
        self.assertIn("cache_mb", self.done.stderr)
        self.assertEqual([self.computes(1, cache_mb=0) for _ in range(2)], [True, False])

    def test_an_entry_of_any_damage_is_recomputed(self):
        self.computes(1)
        self.computes(2)
        sound = {entry: entry.read_bytes() for entry in (self.folder / "cache").iterdir()}
        first, second = sound.values()
        for damage in b"", first[:-1], first[:-1] + bytes([first[-1] ^ 1]), None:
            for entry, content in sound.items():  # None swaps two whole entries
                entry.write_bytes((second if content == first else first) if damage is None
                                  else damage)
            self.assertTrue(self.computes(1))
            self.assertIn("damaged", self.done.stderr)
            self.assertFalse(self.computes(1))

    def test_runs_that_share_it_and_evict_each_other_are_all_right(self):
        self.config([{"type": "exhaustive"}], [{**SMALL, "seed": list(range(12))}], threads=1,
                    cache_mb=3.5 * self.ENTRY_MB)
        runs = [self.start("run", "grid.json", "--out", f"out{i}") for i in range(4)]
        for i, run in enumerate(runs):
            self.assertNotRegex(self.last_words(run, 0), "damaged|not cached")
            self.assertEqual([row["metrics"]["recall_ids"] for row in self.rows(f"out{i}")],
                             [1] * 12)
        self.assertIn(len(list(self.folder.glob("cache/anngrid/*"))), range(1, 4))


main()
