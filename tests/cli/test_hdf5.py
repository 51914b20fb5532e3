"""HDF5 datasets. h5py writes what the program reads, and reads what it writes."""

import gzip
import os
import resource
import signal

from support import Case, main

try:
    import h5py
    import numpy as np
except ImportError:
    if os.environ.get("CI"):
        raise
    h5py = None

EXACT = [{"type": "exhaustive"}]


def distances(train, test, distance):
    train, test = train.astype("f8"), test.astype("f8")
    if distance == "euclidean":
        return np.linalg.norm(test[:, None] - train, axis=2)
    lengths = np.outer(np.linalg.norm(test, axis=1), np.linalg.norm(train, axis=1))
    return -test @ train.T if distance == "ip" else 1 - test @ train.T / lengths


class Hdf5Case(Case):
    def setUp(self):
        if not h5py:
            self.skipTest("h5py is not installed")
        super().setUp()
        draw = np.random.default_rng(1)
        self.train, self.test = (draw.normal(1, 1, (n, 6)).astype("f4") for n in (120, 9))

    def open(self, name="a.hdf5", mode="w", **options):
        return h5py.File(self.folder / name, mode, **options)

    def nearest(self, distance="euclidean", k=20):
        return distances(self.train, self.test, distance).argsort()[:, :k]

    def save(self, truth="euclidean", name="a.hdf5", **attributes):
        with self.open(name) as file:
            file.update(train=self.train, test=self.test, neighbors=self.nearest(truth))
            file.attrs.update(attributes)
        return name

    def ids(self, *words):
        return [[point for point, _ in answer] for answer in self.knn(*words)]


class Reading(Hdf5Case):
    def test_narrow_types_give_the_answers_of_their_float32_copy(self):
        for dtype in "u1", "i1", "<f2", ">f2", ">f4":
            train = (np.abs(self.train * 20) - (0 if dtype == "u1" else 30)).astype(dtype)
            with self.open() as file:
                file["train"] = train
            np.save(self.folder / "a.npy", train.astype("f4"))
            self.assertEqual(self.knn("a.hdf5", "-k", 3), self.knn("a.npy", "-k", 3), dtype)

    def assert_runs(self, dataset, metric="euclidean", recomputed=False):
        [row] = self.run_grid(EXACT, [dataset], cache=f"cache-{os.urandom(8).hex()}")
        self.assertEqual((row["dataset"]["metric"], row["metrics"]["recall_ids"]), (metric, 1))
        self.assertIn(f"metric={metric}", row["key"])
        self.assertIn(f"× 6, {metric}, ", self.done.stdout)
        for phrase in "will be recomputed", "Computing the true":
            self.assertEqual(phrase in self.done.stderr, recomputed, self.done.stderr)
        return row["dataset"]

    def test_a_file_alone_is_a_dataset_with_its_own_metric(self):
        for attribute, metric in [
            (None, "euclidean"), ("euclidean", "euclidean"), ("angular", "cosine"),
            (np.bytes_("cosine"), "cosine"), (np.array([b"Angular"], "S200"), "cosine"),
            ("normalized", "cosine"), ("ip", "ip"),
        ]:
            with self.subTest(attribute):
                base = self.save(metric, **({} if attribute is None else {"distance": attribute}))
                dataset = self.assert_runs({"base": base}, metric)
                self.assertEqual([dataset[key] for key in ("n", "queries", "held_out")],
                                 [120, 9, False])
                self.assertEqual(self.ids(base, "-k20"), self.nearest(metric).tolist())

    def test_truth_for_another_metric_or_subset_is_recomputed(self):
        base = self.save("cosine", distance="angular")
        self.assert_runs({"base": base, "metric": "euclidean"}, recomputed=True)
        self.assert_runs({"base": base, "n": 100}, "cosine", recomputed=True)
        self.assert_runs({"base": base, "n_queries": 4}, "cosine")
        self.assert_runs({"base": self.save("cosine")}, recomputed=True)

    def test_an_unknown_metric_must_be_given(self):
        for attribute in "manhattan", 3, ["angular", "ip"]:
            base = self.save(distance=attribute)
            self.refused(["run", self.config(EXACT, [{"base": base}])], "give the metric")
            self.refused(["knn", base, "-k1"], "a.hdf5", '"distance"')
        self.assert_runs({"base": base, "metric": "euclidean"})
        self.assertEqual(self.ids(base, "-k20", "--metric=cosine"), self.nearest("cosine").tolist())
        self.anngrid("convert", base, "--out", "b.npy")

    def test_each_part_serves_on_its_own(self):
        whole = self.save("cosine", distance="angular")
        np.save(self.folder / "train.npy", self.train)
        np.save(self.folder / "other.npy", self.test[::-1])
        self.assert_runs({"base": "train.npy", "queries": whole, "truth": whole}, "cosine")
        self.assertEqual(self.ids("train.npy", "--queries", whole, "-k20"),
                         self.nearest("cosine").tolist())
        self.assertEqual(self.ids(whole, "-k1", "--exclude-self"),
                         self.ids("train.npy", "-k1", "--exclude-self", "--metric=cosine"))
        self.run_grid(EXACT, [{"base": whole, "queries": "other.npy"}])
        self.assertNotIn("recomputed", self.done.stderr)
        with self.open("train.h5") as file:
            file["train"] = self.train
        [row] = self.run_grid(EXACT, [{"base": "train.h5"}])
        self.assertEqual((row["dataset"]["n"], row["dataset"]["held_out"]), (108, True))

    def test_every_type_and_storage_gives_the_same_values(self):
        values = np.random.default_rng(2).integers(0, 128, (3000, 101))
        for dtype, storage, options in [
            ("f2", {}, {}), (">f4", {}, {"userblock_size": 1024}), ("u1", {}, {"libver": "latest"}),
            ("f8", {"compression": "gzip", "shuffle": True, "fletcher32": True}, {}),
            ("i8", {"chunks": (2999, 7)}, {}),
            ("f4", {"chunks": (4000, 200), "maxshape": (None, None)}, {"libver": "latest"}),
            ("i4", {"scaleoffset": 0}, {}),
        ]:
            with self.subTest(dtype=dtype, **storage):
                with self.open("unnamed", **options) as file:
                    file.create_dataset("group/values", data=values, dtype=dtype, **storage)
                    file["train"] = h5py.SoftLink("group/values")
                for n in 3000, 1500:
                    self.anngrid("convert", "unnamed", "--out", "b.npy", "--set", f"n={n}")
                    self.assertTrue((np.load(self.folder / "b.npy") == values[:n]).all())

    def test_nan_is_refused_unless_it_is_past_the_subset(self):
        self.train[100, 4] = np.nan
        self.refused(["knn", self.save(), "-k1"], "a.hdf5", "row 100, column 4", "NaN")
        self.anngrid("convert", "a.hdf5", "--out", "b.npy", "--set", "n=100")

    def test_other_kinds_of_data_are_refused_by_name(self):
        for attributes, phrase in [({"distance": "hamming"}, "a hamming dataset"),
                                   ({"distance": "jaccard"}, "a jaccard dataset"),
                                   ({"type": "sparse", "distance": "ip"}, "a sparse ip dataset")]:
            dataset = {"base": self.save(**attributes), "metric": "euclidean"}
            self.refused(["run", self.config(EXACT, [dataset])], "a.hdf5", phrase)

    def test_bad_files_are_refused_with_the_cause(self):
        other = str(self.folder / self.save(name="other.hdf5"))
        huge = {"name": "train", "shape": (2**31 - 1, 65536), "dtype": "f4"}
        outside = h5py.ExternalLink(other, "/")
        virtual = h5py.VirtualLayout((120, 6), "f4")
        virtual[:] = h5py.VirtualSource(other, "train", (120, 6))

        def one_chunk(file):
            file.create_dataset(**huge, chunks=(8, 8))[0, 0] = 1

        def forged_chunk(file):
            array = file.create_dataset("train", (2**20, 512), "f4", chunks=(2**20, 512),
                                        compression="gzip")
            array.id.write_direct_chunk((0, 0), b"little")

        for fill, *phrases in [
            (lambda file: None, "holds nothing"),
            (lambda file: file.update({"obs/names": [1], "X": [[1]]}), "holds X, obs, obs/names"),
            (lambda file: file.update({"train/x": [[1]]}), 'no array "train"', "train/x"),
            (lambda file: file.update(train=[1.0, 2.0]), '"train"', "1 axis"),
            (lambda file: file.update(train=[[b"a"]]), "not floats or integers"),
            (lambda file: file.update(train=np.zeros((0, 3))), "no vectors"),
            (lambda file: file.update(train=[[1, 2]], test=[[1]]), "2 dimensions", "have 1"),
            (lambda file: file.create_dataset(**huge), "promises", "holds 0 bytes"),
            (one_chunk, "promises", "only 1 of"),
            (forged_chunk, "promises", "holds 6 bytes"),
            (lambda file: file.create_dataset("train", data=self.train, compression="lzf"), "lzf"),
            (lambda file: file.update(train=h5py.ExternalLink(other, "train")), "external link"),
            (lambda file: file.update(x=outside, train=h5py.SoftLink("x/train")), "external link"),
            (lambda file: file.create_dataset("train", (2, 2), "u1", external=[(other, 0, 4)]),
             "external storage"),
            (lambda file: file.create_virtual_dataset("train", virtual), "virtual"),
        ]:
            with self.subTest(phrases):
                with self.open() as file:
                    fill(file)
                self.refused(["knn", "a.hdf5", "-k1"], "a.hdf5", *phrases)
        whole = self.bytes_of(other)
        self.refused(["knn", self.write("cut.hdf5", whole[:-10]), "-k1"], "cut.hdf5", "cut off")
        self.refused(["knn", self.write("a.hdf5.gz", gzip.compress(whole)), "-k1"], "gunzip")


class Writing(Hdf5Case):
    def assert_written(self, name, distance, n, queries, k):
        """Returns the points and the queries."""
        with self.open(name, "r") as file:
            train, test = file["train"][:], file["test"][:]
            self.assertEqual(dict(file.attrs), {"type": "dense", "distance": distance,
                                                "dimension": 6, "point_type": "float"})
            self.assertEqual((train.shape, test.shape, train.dtype), ((n, 6), (queries, 6), "f4"))
            true = distances(train, test, distance)
            np.testing.assert_array_equal(file["neighbors"], true.argsort()[:, :k])
            np.testing.assert_allclose(file["distances"], np.sort(true)[:, :k], rtol=1e-5)
        return train, test

    def test_generate_writes_what_a_config_generates_with_its_truth(self):
        for metric, distance, n in [("euclidean", "euclidean", 300), ("cosine", "angular", 40),
                                    ("ip", "ip", 100)]:
            self.anngrid("generate", "gaussian", "--n", n, "--dim", 6, "--metric", metric,
                         "--out", "g.hdf5")
            self.assert_written("g.hdf5", distance, n, n // 10, min(n, 100))
            made, read = self.run_grid(EXACT, [
                {"generator": "gaussian", "n": n, "dim": 6, "metric": metric}, {"base": "g.hdf5"}])
            self.assertNotIn("recomputed", self.done.stderr)
            for key in "fingerprint", "metric":
                self.assertEqual(made["dataset"][key], read["dataset"][key])

    def test_convert_takes_queries_or_holds_them_out(self):
        np.save(self.folder / "train.npy", self.train)
        np.save(self.folder / "test.npy", self.test)
        self.anngrid("convert", "train.npy", "--queries", "test.npy", "-k5", "--out", "b.h5")
        _, test = self.assert_written("b.h5", "euclidean", 120, 9, 5)
        np.testing.assert_array_equal(test, self.test)
        self.anngrid("convert", "train.npy", "--out", "b.h5")
        rows = np.vstack(self.assert_written("b.h5", "euclidean", 108, 12, 100))
        self.assertCountEqual(rows.tolist(), self.train.tolist())
        self.refused(["convert", "train.npy", "-k", 109, "--out", "b.h5"], "108 points")

    def test_a_subset_keeps_the_queries_and_the_metric_and_gets_new_truth(self):
        base = self.save("cosine", distance="angular")
        self.anngrid("convert", base, "--set", "n=30", "--out", "b.hdf5")
        self.assert_written("b.hdf5", "angular", 30, 9, 30)
        self.anngrid("convert", base, "--out", "b.npy", "--out-queries", "q.npy")
        np.testing.assert_array_equal(np.load(self.folder / "q.npy"), self.test)

    def test_a_failed_write_keeps_the_older_file(self):
        for limit in 10, 3000, 30000:
            def small_disk():
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

            done = self.anngrid("generate", "gaussian", "--n", 400, "--dim", 6, "--out",
                                self.write("old.hdf5", "precious"), status=1, preexec_fn=small_disk)
            self.assertIn("cannot write old.hdf5: File too large", done.stderr)
            self.assertEqual(self.read("old.hdf5"), "precious")
            self.assertEqual(list(self.folder.glob("*.part")), [])


main()
