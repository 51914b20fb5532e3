"""The file of a cluster model, against a reader that follows the manual. No failure harms it."""

import ctypes
import fcntl
import json
import os
import resource
import struct
import subprocess
import time

import numpy as np
from clusters import Cluster, blobs
from support import SOURCE, main

FIXTURE = SOURCE / "tests/fixtures/format-1/cluster.model"


def arrays_of(model):
    """Where each array of a stored file starts and ends."""
    places, end = [], 32
    while end < len(model) - 16:
        start = -(-(end + 8) // 64) * 64
        end = start + struct.unpack_from("<Q", model, start - 8)[0]
        places.append((start, end))
    return places


def sealed(model):
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.argtypes, checksum.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    body = bytes(model[:-16]) + struct.pack("<Q", len(model))
    return body + struct.pack("<Q", checksum(body, len(body)))


class Files(Cluster):
    def start(self, *words):
        process = subprocess.Popen([self.program, "cluster", *words, "--quiet"], cwd=self.folder,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                                   env=self.environment)
        self.addCleanup(process.kill)
        return process

    def draft_bytes(self):
        try:
            return (self.folder / "m.0.part").stat().st_size
        except FileNotFoundError:
            return 0

    def test_the_layout_is_as_the_manual_says(self):
        self.fit("--metric", "cosine")
        self.add(blobs(7, 2)[0])
        self.outputs("stats", "m")
        model = self.bytes_of("m")
        summary, options, *arrays = (model[start:end] for start, end in arrays_of(model))
        fields = struct.unpack("<6Q" + "Qdd" * 3, summary)
        self.assertEqual((fields[:3], fields[6::3]), ((1, 8, 6), (600, 7, 7)))
        self.assertIn(b"max_iters=300".ljust(64, b"\0"), options)
        self.assertEqual(arrays, [array.tobytes() for array in
                                  (self.centroids, self.labels, self.rows, blobs(7, 2)[0])])
        self.assertEqual(sealed(model), model)

    def test_a_model_of_format_1_still_works(self):
        self.write("m", FIXTURE.read_bytes())
        facts = self.outputs("stats", "m")
        self.assertEqual([facts[name] for name in ("items", "added", "refit_threshold", "inertia")],
                         [7, 1, 5, 15])
        self.assertEqual(sorted(self.centroids.tolist()), [[1, 0], [10, 2]])
        found = self.table("related", "m", 6, "-k", 1, columns="item rank id cluster distance")
        self.assertEqual(found[0, [2, 4]].tolist(), [1, 1.41421354])
        self.assertEqual(self.described("refit", "m")["items"], 7)

    def test_a_model_of_format_2_remembers_that_items_were_added(self):
        self.write("m", (SOURCE / "tests/fixtures/format-2/cluster.model").read_bytes())
        facts = self.described("stats", "m")
        self.assertEqual([facts[name] for name in ("items", "added", "inertia")], [7, 0, 4])
        self.write("again.csv", "0,0\n1,1\n")
        self.refused(["cluster", "fit", "again.csv", "--clusters", 1, "--set", "header=no",
                      "--model", "m"], "--force")

    def assert_refused_by_all(self, model, *phrases):
        self.write("bad", model)
        for action, *rest in ("stats",), ("add", "data.npy"), ("refit",), ("related", 0):
            self.refused(["cluster", action, "bad", *rest], "bad", *phrases)
        self.assertEqual(self.bytes_of("bad"), model)

    def test_damage_is_refused(self):
        self.fit()
        model = self.bytes_of("m")
        for place in 70, len(model) // 2, len(model) - 1:
            flipped = model[:place] + bytes([model[place] ^ 1]) + model[place + 1:]
            self.assert_refused_by_all(flipped, "damaged", "checksum")
        self.assert_refused_by_all(model[:-100], "cut off")
        self.assert_refused_by_all(b"", "empty")
        self.assert_refused_by_all(self.bytes_of("data.npy"), "not an anngrid model")
        self.assert_refused_by_all(sealed(model[:24] + b"\3" + model[25:]), "newer")

    def test_nonsense_is_refused_though_the_checksum_holds(self):
        self.fit()
        self.add(blobs(7, 2)[0])
        model = self.bytes_of("m")
        summary, options, centroids, labels, fitted, added = (at for at, _ in arrays_of(model))
        nan = struct.pack("<f", np.nan)
        for place, value in [
            (summary, b"\2"), (summary + 8, bytes(8)), (summary + 16, b"\7"),
            (summary + 40, b"\xff"), (summary + 48, b"\xff" * 8), (summary + 56, b"\xff" * 8),
            (summary + 96, b"\x08"), (options, b"x" * 64), (options, b"variant=other\0"),
            (centroids, nan), (labels, b"\6"), (labels + 4, b"\xff" * 4), (fitted, nan),
            (added + 4, nan),
        ]:
            self.write("bad", sealed(model[:place] + value + model[place + len(value):]))
            self.refused(["cluster", "stats", "bad"], "bad is damaged")

    def test_bad_requests_change_nothing(self):
        self.fit()
        before = {name: self.bytes_of(name) for name in ("m", "data.npy", "l.npy")}
        wide, holed = self.save("wide.npy", np.ones((3, 9))), self.save("nan.npy", [[np.nan] * 8])
        self.write("m.npy", before["m"])
        self.save("few.npy", [1, 2, 3])
        for words, *phrases in [
            ("", "an action is missing"), ("fitt", '"fit"'), ("fit data.npy", "--clusters"),
            ("fit data.npy --clusters 601 --model m", "600 points"),
            ("fit data.npy --clusters 0", "--clusters 0"),
            ("fit data.npy --clusters 2 --metric ip", "euclidean or cosine"),
            ("fit data.npy --clusters 2 --set max_iter=3", "max_iters"),
            ("fit data.npy --clusters 2 --model ./data.npy", "overwrite the input"),
            ("fit data.npy --clusters 2 --true-labels l.npy --labels l.npy", "overwrite the input"),
            ("fit data.npy --clusters 2 --model l.npy --labels l.npy", "both name"),
            ("fit data.npy --clusters 2 --model m --labels l.doc", "l.doc"),
            ("refit m --true-labels few.npy", "3 labels", "600 items"),
            (f"add m {wide}", "wide.npy has 9 dimensions", "has 8"),
            (f"predict m {wide}", "wide.npy has 9 dimensions"), (f"add m {holed}", "NaN"),
            ("add m data.npy --labels data.npy", "overwrite the input"),
            ("add m data.npy --labels none/l.npy", "none/l.npy"),
            ("add none data.npy", "none", "No such file"),
            ("stats m.npy --centroids m.npy", "overwrite the input"),
            ("refit m --set clusters=3", "fit a new model"),
            ("related m 0 600", "0 to 599"), ("related m 1.5", "ITEM"),
            ("related m 0 -k 1025", "1024"), ("similar m 6", "0 to 5"),
        ]:
            self.refused(["cluster", *words.split()], *phrases)
        self.assertEqual({name: self.bytes_of(name) for name in before}, before)

    def test_a_full_disk_leaves_the_model_whole(self):
        self.fit()
        before = self.bytes_of("m")
        room = (len(before) - 100,) * 2
        for words in ("add", "m", "data.npy"), ("refit", "m"):
            done = self.anngrid("cluster", *words, status=1,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
            self.assertEqual(self.bytes_of("m"), before)
            self.assertIn("cannot write", done.stderr)
        self.assertEqual(list(self.folder.glob("*.part")), [])

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def test_a_failure_changes_no_file(self):
        self.fit()
        self.save("new.npy", blobs(50, 2)[0])
        before = self.files()
        reader, writer = os.pipe()
        os.close(reader)
        room = (len(before["m"]) // 2,) * 2
        with open("/dev/full", "w") as full, open(writer, "w") as unread:
            for words in ("add m new.npy", "add m new.npy --json --labels l.npy",
                          "refit m --set seed=1 --labels l2.npy --centroids c.npy",
                          "fit data.npy --clusters 3 --model m --labels l.npy",
                          "fit data.npy --clusters 3 --model m2 --centroids c.npy"):
                for failure in (lambda: os.dup2(full.fileno(), 1),
                                lambda: os.dup2(unread.fileno(), 1), lambda: os.close(1),
                                lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room)):
                    done = self.anngrid("cluster", *words.split(), status=1, preexec_fn=failure)
                    self.assertIn("cannot write", done.stderr)
                    self.assertEqual(self.files(), before, words)

    def test_closed_descriptors_leave_a_whole_model(self):
        self.fit()
        self.anngrid("cluster", "add", "m", self.save("new.npy", blobs(200, 2)[0]), "--labels",
                     "added.npy", preexec_fn=lambda: os.closerange(0, 3))
        self.assertEqual(self.outputs("stats", "m")["items"], 800)
        np.testing.assert_array_equal(self.load("added.npy").ravel(), self.labels[600:])

    def test_a_fit_replaces_only_what_a_fit_can_make_again(self):
        self.fit()
        words = ["cluster", "fit", "data.npy", "--clusters", 2, "--model"]
        self.anngrid("cluster", "refit", "m")
        for name in "m", self.write("empty", ""):
            self.anngrid(*words, name)
        self.add(blobs(5, 2)[0])
        self.write("refitted", self.bytes_of("m"))
        for _ in range(2):
            self.anngrid("cluster", "refit", "refitted")
        self.write("notes", "my notes")
        self.write("cut", self.bytes_of("m")[:-1])
        before = self.files()
        for name, phrase in [("m", "added items"), ("refitted", "added items"),
                             ("notes", "cannot be read as"), ("cut", "cannot be read as")]:
            # The data is missing, which shows that the refusal comes before any work.
            self.refused([*words[:2], "none.npy", *words[3:], name], phrase, "--force")
            self.assertEqual(self.bytes_of(name), before[name])
            self.anngrid(*words, name, "--force")
            self.anngrid(*words, name)

    def test_a_fit_waits_its_turn_and_may_be_killed_meanwhile(self):
        self.fit()
        before = self.bytes_of("m")
        with open(self.folder / "m") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            process = self.start("fit", "data.npy", "--clusters", "2", "--model", "m")
            while self.draft_bytes() == 0:
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            self.assertEqual(self.described("stats", "m")["clusters"], 6)
            process.kill()
            process.communicate()
        self.assertEqual(self.bytes_of("m"), before)
        self.assertEqual(self.add(self.rows)["items"], 1200)

    def test_commands_at_the_same_time_lose_no_item(self):
        self.fit()
        batches = [blobs(30, seed)[0] for seed in range(2, 10)]
        names = [self.save(f"{i}.npy", batch) for i, batch in enumerate(batches)]
        adding = [self.start("add", "m", name, "--json") for name in names[:4]]
        refitting = self.start("refit", "m")
        adding += [self.start("add", "m", name, "--json") for name in names[4:]]
        firsts = [json.loads(process.communicate()[0])["first_id"] for process in adding]
        refitting.communicate()
        model = self.bytes_of("m")
        stored = b"".join(model[start:end] for start, end in arrays_of(model)[4:])
        expected = np.vstack([self.rows, *(batches[i] for i in np.argsort(firsts))])
        self.assertEqual((refitting.returncode, stored), (0, expected.tobytes()))

    def test_a_change_keeps_a_link_and_the_permissions(self):
        self.fit()
        (self.folder / "m").rename(self.folder / "real")
        (self.folder / "m").symlink_to("real")
        os.chmod(self.folder / "real", 0o600)
        self.add(self.rows)
        self.assertEqual(self.described("stats", "real")["items"], 1200)
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o600)


main()
