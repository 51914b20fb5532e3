"""The shipped adapters against the real libraries, which scripts/peers installs."""

import json
import random
import subprocess

from support import PEERS_PYTHON, SOURCE, Case, main, npy


DATA = {"generator": "gaussian", "n": 1000, "dim": 32}
METRICS = [{**DATA, "metric": ["euclidean", "cosine", "ip"]}]

# Stands in for pynndescent: it loads the real one, and logs the operation of the protocol that is
# being answered whenever Numba compiles a function or loads one from its cache.
WATCHED_PYNNDESCENT = """
import os, sys, traceback
from numba.core.dispatcher import Dispatcher

def add_overload(dispatcher, compiled, add=Dispatcher.add_overload):
    requests = [frame.f_locals.get("request") for frame, _ in traceback.walk_stack(None)]
    with open({log!r}, "a") as log:
        print(*(request["operation"] for request in requests if request), file=log)
    add(dispatcher, compiled)

Dispatcher.add_overload = add_overload
sys.path.remove(os.path.dirname(__file__))
del sys.modules["pynndescent"]
import pynndescent
"""

# An exact index that answers in one buffer, and logs its threads.
REUSING_INDEX = """
import numpy as np
from anngrid_adapter import Index, serve

class Reusing(Index):
    buffer = np.empty((1000, 10), int)

    def use_threads(self, threads):
        with open("threads", "a") as log:
            print(threads, file=log)

    def search(self, queries, k):
        distances = ((queries[:, None] - self.base) ** 2).sum(axis=2)
        self.buffer[:len(queries)] = distances.argsort()[:, :k]
        return self.buffer[:len(queries)]

serve(Reusing)
"""


def method(adapter, build=(), **search):
    return {"type": "external", "adapter": adapter, "build": dict(build), "search": search}


def figures(rows, name="recall"):
    return [row["metrics"][name] for row in rows]


class Peers(Case):
    def measure(self, *methods, datasets=(DATA,), **options):
        rows = self.run_grid(methods, datasets, k=10, **options)
        self.assertEqual([row.get("reason") for row in rows], [None] * len(rows))
        return rows

    def assert_failures(self, cases):
        rows = self.run_grid([case for case, _ in cases], [DATA], status=1)
        self.assertEqual([row["status"] for row in rows], ["failed"] * len(cases))
        for row, (_, phrase) in zip(rows, cases):
            self.assertIn(phrase, row["reason"])

    def test_faiss_is_exact_in_every_metric(self):
        rows = self.measure(method("faiss"), datasets=METRICS, modes=["query", "self"])
        self.assertGreater(min(figures(rows)), 0.999)
        self.assertEqual(figures(rows, "distance_evals"), [1000] * 6)
        self.assertAlmostEqual(rows[0]["metrics"]["size_mb"], 1000 * 32 * 4 / 2**20, places=3)
        self.assertRegex(self.done.stdout, r"External: faiss \d+\.\d+.* on OpenBLAS \w+")

    def test_no_search_parameter_of_faiss_lingers(self):
        for factory, name, value in [
            ("IVF16,Flat", "nprobe", 16),
            ("HNSW4", "efSearch", 200),
            ("PCA8,IVF16,SQ4,RFlat", "k_factor_rf", 20),
        ]:
            build = {"factory": factory}
            rows = self.measure(method("faiss", build, unused="auto"),
                                method("faiss", build, **{name: value}),
                                {**method("faiss", build), "batch": 7})
            before, raised, after = figures(rows)
            self.assertGreater(raised, before, factory)
            self.assertAlmostEqual(after, before, delta=0.002, msg=factory)

    def test_faiss_finds_no_zero_vector_near_in_cosine(self):
        generator = random.Random(1)
        points = [[generator.gauss(0, 1) * (i % 4 > 0) for _ in range(32)] for i in range(200)]
        data = {"base": self.write("base.npy", npy(points)), "metric": "cosine"}
        self.assertEqual(figures(self.measure(method("faiss"), datasets=[data])), [1])

    def test_faiss_takes_build_settings(self):
        build = {"factory": "HNSW8", "efConstruction": [1, 100]}
        poor, good = figures(self.measure(method("faiss", build), threads=1))
        self.assertGreater(good, poor + 0.02)

    def test_faiss_skips_what_it_would_clamp(self):
        rows = self.run_grid([method("faiss", {"factory": ["IVF4,Flat", "IVF500,Flat"]}, nprobe=5)])
        self.assertEqual([row["status"] for row in rows], ["skipped"] * 2)

    def test_faiss_gets_the_widest_blas_kernel(self):
        with open("/proc/cpuinfo") as processor:
            flags = processor.read().split()
        if "avx2" not in flags:
            self.skipTest("this processor lacks AVX2")
        self.environment.pop("OPENBLAS_CORETYPE", None)
        [row] = self.run_grid([method("faiss")])
        self.assertIn("SkylakeX" if "avx512vl" in flags else "Haswell",
                      row["environment"]["peer_version"])

    def test_an_index_without_a_graph_skips_extract(self):
        extract, search = self.run_grid([method("faiss")], modes=["extract", "self"])
        self.assertEqual((extract["status"], search["status"]), ("skipped", "ok"))
        self.assertIn("no graph to extract", extract["reason"])

    def test_unknown_parameters_are_errors(self):
        self.assert_failures([
            (method("faiss", {"factory": "HNSW8"}, nprobe=2), 'no parameter "nprobe"'),
            (method("faiss", {"factory": "HNSW9"}, efSearch=2.5), "does not take 2.5"),
            (method("faiss", {"factory": "IVF4,Flat", "nlist": 8}), "factory string"),
            (method("faiss", {"factory": "Nonsense"}), '"Nonsense" does not fit'),
            (method("hnswlib", {"m": 8}), "it has M, ef_construction"),
            (method("hnswlib", efSearch=8), "it has ef"),
            (method("rabitqlib", {"index": "graph"}), "SymqgIndex or IvfIndex"),
            (method("rabitqlib", nprobe=8), "it has ef_search"),
            (method("scann", {"leaves": 8}), "num_leaves"),
        ])

    def test_hnswlib_in_every_metric(self):
        rows = self.measure(method("hnswlib", {"M": 4}, ef=[300, "auto"]), datasets=METRICS)
        for wide, usual in zip(figures(rows[::2]), figures(rows[1::2])):
            self.assertGreater(wide, max(usual, 0.9))
        self.assertGreater(rows[0]["metrics"]["size_mb"], 1000 * 32 * 4 / 2**20)

    def test_the_quantised_indices_of_faiss_take_their_settings(self):
        for factory in ["IVF4,PQ16x4fs,RFlat", "IVF4,PQ16x4fsr,Refine(SQ8)",
                        "RR,IVF4,RaBitQfs,RFlat", "RR,IVF4,RaBitQfs2,Refine(SQfp16)"]:
            build = {"factory": factory}
            rows = self.measure(method("faiss", build, nprobe=4, k_factor=30),
                                {**method("faiss", build, nprobe=4, k_factor=30), "batch": 1},
                                method("faiss", build, nprobe=4))
            whole, single, plain = figures(rows)
            self.assertGreater(min(whole, single), max(plain, 0.9), factory)

    def assert_effort_counts(self, adapter, build, wide, datasets=METRICS):
        """In every metric, in a batch and one query a call, and no setting lingers."""
        rows = self.measure(method(adapter, build, **wide),
                            {**method(adapter, build, **wide), "batch": 1},
                            method(adapter, build), datasets=datasets)
        for whole, single, usual in zip(*(figures(rows[i::3]) for i in range(3))):
            self.assertGreater(whole, max(usual - 1e-9, 0.9))
            self.assertAlmostEqual(single, whole, delta=0.01)
        self.assertLess(sum(figures(rows[2::3])), sum(figures(rows[::3])))
        self.assertGreater(min(figures(rows, "size_mb")), 1000 * 32 * 4 / 2**20)

    def test_rabitqlib_in_every_metric(self):
        self.assert_effort_counts("rabitqlib", {"ef_construction": 40}, {"ef_search": 500})
        ivf = {"index": "IvfIndex", "num_clusters": 8, "nbits": 32}
        self.assert_effort_counts("rabitqlib", ivf, {"nprobe": 8})

    def test_scann_in_every_metric(self):
        wide = {"leaves_to_search": 8, "pre_reorder_num_neighbors": 400}
        self.assert_effort_counts("scann", {"num_leaves": 8}, wide)

    def test_usearch_in_every_metric(self):
        build = {"connectivity": 4, "dtype": "f32"}
        self.assert_effort_counts("usearch", build, {"expansion_search": 500})

    def test_scann_marks_the_neighbours_that_it_lacks(self):
        few = method("scann", {"num_leaves": 8}, leaves_to_search=1)
        for row in self.run_grid([few, {**few, "batch": 1}], [DATA], k=400):
            self.assertGreater(row["metrics"]["missing_neighbours"], 0)
            self.assertEqual(row["metrics"]["repeated_ids"], 0)

    def test_what_a_library_cannot_serve_is_skipped(self):
        rows = self.run_grid([method("rabitqlib", {"index": "IvfIndex"}, nprobe=999),
                              method("rabitqlib", {"max_degree": 1024}),
                              method("scann", {"soar_lambda": 1.5}),
                              method("usearch", {"dtype": "i8"})], [DATA])
        self.assertEqual([row["status"] for row in rows], ["skipped"] * 4)

    def test_the_helper_gives_a_single_query_one_thread_and_keeps_each_answer(self):
        self.write("mine.py", REUSING_INDEX)
        mine = {"type": "external", "command": [PEERS_PYTHON, "mine.py"]}
        rows = self.measure(*({**mine, "batch": batch} for batch in (1, 7, 0)), threads=2)
        self.assertEqual(figures(rows), [1] * 3)
        self.assertGreater(rows[0]["metrics"]["latency_p50_ms"], 0)
        self.assertEqual(self.read("threads").split(), list("112222"))

    def test_a_users_script_imports_the_helper_and_may_print(self):
        example = (SOURCE / "adapters/example.py").read_text()
        self.write("mine.py", example.replace("self.points = ", "print('x'); self.points = "))
        self.write("bad.py", example.replace("self.points = ", "1 / 0; self.points = "))
        scripts = "mine.py", "bad.py"
        methods = [{"type": "external", "command": [PEERS_PYTHON, script]} for script in scripts]
        good, bad = self.run_grid(methods, [DATA], status=1)
        self.assertEqual(good["metrics"]["recall"], 1)
        self.assertRegex(bad["reason"], 'ZeroDivisionError.*bad.py", line')

    def test_a_library_may_print_as_it_loads(self):
        self.write("noisy/hnswlib.py", (
            "import os, sys\nos.write(1, b'hello\\n')\n"
            "sys.path.remove(os.path.dirname(__file__))\n"
            "del sys.modules['hnswlib']\nimport hnswlib\n"))
        self.environment["PYTHONPATH"] = str(self.folder / "noisy")
        self.measure(method("hnswlib"))


class Ratios(Case):
    def test_speeds_are_interpolated_within_a_build_and_held_to_a_size(self):
        def row(kind, size, recall, qps, **params):
            return json.dumps({
                "type": kind, "build": f"{kind}{size}", "params": params,
                "method": "CAGRA-d32-bw96" if size == 61 else f"{kind}{size}",
                "device": "cpu", "mode": "query", "batch": 1, "status": "ok",
                "dataset": {"name": "D", "n": 2**18, "dim": 1},
                "metrics": {"recall": recall, "qps": qps, "size_mb": size, "build_ms": size}})

        self.write("run/results.jsonl", "\n".join([
            row("external", 100, 0.94, 4000, name="SymphonyQG"),
            row("external", 100, 0.96, 1000, name="SymphonyQG"),
            row("cagra", 50, 0.95, 3000), row("cagra", 40, 0.949, 9000),
            row("cagra", 61, 1, 8000)]))
        tables = subprocess.check_output([SOURCE / "scripts/peer-ratios", self.folder / "run"])
        for line in ["| SymphonyQG | 2.0 / – |", "| anngrid cagra | 8.0 / 8.0 |",
                     "SymphonyQG's size, at 0.95 | 1.50 |", "SymphonyQG's, at 0.95 | 2.00 |",
                     "by the default cagra, at 0.95 | 4.00 |"]:
            self.assertIn(line, tables.decode())


class Pynndescent(Case):
    patience_s = 1100  # with a cold cache it compiles for minutes

    def test_pynndescent_compiles_outside_the_clock(self):
        self.write("watched/pynndescent.py",
                   WATCHED_PYNNDESCENT.format(log=str(self.folder / "compiled")))
        self.environment["PYTHONPATH"] = str(self.folder / "watched")
        build = {"n_neighbors": 10}
        graph_only = method("pynndescent", {"n_neighbors": 20, "searchable": False})
        methods = [method("pynndescent", build, epsilon=[0, 0.3]),
                   method("pynndescent", build, ef=1),
                   {**graph_only, "modes": ["query", "extract"]}]
        narrow, wide, unknown, unsearchable, graph = self.run_grid(methods, [DATA], status=1)
        self.assertEqual(unsearchable["status"], "skipped")
        self.assertGreater(graph["metrics"]["recall"], 0.95)
        self.assertGreater(wide["metrics"]["recall"], max(narrow["metrics"]["recall"], 0.95))
        self.assertIn('unknown search parameter "ef"', unknown["reason"])

        operations = set(self.read("compiled").split())
        self.assertEqual(operations & {"load", "build", "search"}, {"load"})


main()
