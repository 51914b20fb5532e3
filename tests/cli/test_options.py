"""How the commands that take no config read --set, and the flags that are short for it."""

import random
import struct

from support import Case, main, npy

IVF = ["-k", 3, "--index", "ivf"]


def half(value):
    [single] = struct.unpack("f", struct.pack("f", value))
    return struct.unpack("e", struct.pack("e", single))[0]


class Options(Case):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.points = [[draw.gauss(0, 1) for _ in range(5)] for _ in range(300)]
        self.base = self.write("base.npy", npy(self.points))

    def test_a_value_has_several_spellings_and_the_last_counts(self):
        expected = self.knn(self.base, *IVF, "--metric=cosine", "--set=nprobe=1")
        wider = self.knn(self.base, *IVF, "--metric=cosine", "--set=nprobe=9")
        self.assertNotEqual(wider, expected)
        for words in (['--set=metric="cosine"', "--set=nprobe=[1]"],
                      ["--set=ivf.metric=cosine", "--set=nprobe=9", "--set=ivf.nprobe=1"],
                      ["--metric=cosine", "--set=nlist=3", "--set=nlist=auto", "--set=nprobe=1"]):
            self.assertEqual(self.knn(self.base, *IVF, *words), expected)

    def test_a_refusal_names_the_flag_before_any_file_is_read(self):
        knn = ["knn", "absent.npy", *IVF]
        for words, phrase in [
            ([*knn, "--set=nprob=1"], '--set nprob=1: unknown key "nprob"; did you mean "nprobe"?'),
            ([*knn, "--set=cagra.nprobe=1"], 'unknown key "cagra.nprobe"; choose from k, metric'),
            ([*knn, "--set=nprobe=[1,2]"], "--set nprobe=[1,2]: nprobe takes a single value here"),
            ([*knn, "--set=nprobe=sweep"], "nprobe takes a single value here"),
            ([*knn, "--set=codes=half"], "--set codes=half: codes takes none"),
            ([*knn, "-k", "auto"], "-k auto: k takes an integer from 1"),
            (["cluster", "fit", "absent.npy", "--clusters=0"], "--clusters 0: clusters takes"),
            (["graph", "pagerank", "absent.txt", "--set=dampng=1"], 'did you mean "damping"?'),
            (["generate", "gaussian", "--n=5", "--out=a.npy"], '"dim" is missing'),
            (["convert", "absent.npy", "--out=a.npy", "--set=dataset.n=0"], "n takes an integer"),
            (["selftest", "--device=gpu"], "--device gpu: device takes cpu"),
            (["devices", "--isa=sse"], "--isa sse: isa takes"),
        ]:
            with self.subTest(words):
                self.refused(words, phrase)

    def test_fp16_codes_search_the_rounded_base_under_every_index(self):
        rounded = self.write("rounded.npy", npy([list(map(half, row)) for row in self.points]))
        for index in "exhaustive", "ivf", "kmeans", "nndescent", "cagra":
            words = ["--queries", self.base, "-k", 3, "--index", index, "--set=effort=fixed",
                     "--threads=1"]
            with self.subTest(index):
                found = self.knn(self.base, *words, "--set=codes=fp16")
                self.assertEqual(found, self.knn(rounded, *words))
                self.assertNotEqual(found, self.knn(self.base, *words))


main()
