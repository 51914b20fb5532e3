"""devices --tune, and what becomes of its results. No test depends on which setting wins."""

import re

from support import BUILD, Case, main

TUNE = ("devices", "--tune", "--device", "opencl:0", "--budget", "0.01")
SEARCH = {"type": "exhaustive", "device": "opencl:0"}


class Tuning(Case):
    def tune(self, *flags):
        """Returns the table's rows, and the values that it says are in force."""
        printed = self.anngrid(*TUNE, *flags).stdout
        self.assertRegex(printed, r"(?m)^opencl:0, opencl .* measured ")
        rows = [re.split(r"  +", line) for line in printed.split("\n\n")[1].splitlines()[2:]]
        return rows, dict(row[0].split("=") for row in rows
                          if re.match(r"(?!kernel)\w+=", row[0])
                          and re.search("chosen|measured|follows", row[-1]))

    def files(self, folder="cache/anngrid"):
        return list((self.folder / folder).glob("tuning-*"))

    def recorded(self, *methods, **top):
        """What a row says of its tuning, and the values as the table writes them."""
        environment = self.run_grid(methods or [SEARCH], **top)[0]["environment"]
        [member] = environment["opencl_members"]
        self.assertEqual(member["tuned"], environment["opencl_tuning"] == "measured")
        return environment["opencl_tuning"], {name: str(value)
                                              for name, value in member["tuning"].items()}

    def test_later_runs_use_and_record_what_was_chosen(self):
        source, defaults = self.recorded()
        self.assertEqual(source, "default")
        rows, chosen = self.tune()
        self.assertEqual(self.recorded(), ("measured", chosen))
        self.assertNotEqual(chosen["launch_work"], defaults["launch_work"])
        self.assertEqual({row[0].split("=")[0] for row in rows if "not measured" in row[-1]},
                         {"scan_tile", "beam_group", "cpu_batch", "clblast_least_dim"})
        self.environment["ANNGRID_NO_TUNING"] = "1"
        self.assertEqual(self.recorded(), ("default", defaults))

    def test_the_gpu_shape_has_a_tuning_of_its_own(self):
        rows, chosen = self.tune("--set", "shape=gpu", "--set", "kernel=fused", "--threads", 1)
        timed = {row[0] for row in rows if len(row) > 2 and re.fullmatch(r"[\d.]+", row[2])}
        self.assertLessEqual({*(f"scan_tile={tile}" for tile in (16, 64, 128)),
                              *(f"beam_group={size}" for size in (32, 64, 128, 256)),
                              "batches of 1 on the CPU", "batches of 1 on the device"}, timed)
        self.assertEqual(self.recorded({**SEARCH, "shape": "gpu"}, threads=1), ("measured", chosen))
        self.assertEqual(self.recorded(threads=1)[0], "default")

    def test_a_folder_can_be_named(self):
        _, chosen = self.tune("--set", "tuning_cache=a b/c")
        self.assertEqual((len(self.files("a b/c")), self.files()), (1, []))
        self.assertEqual(self.recorded(tuning_cache="a b/c"), ("measured", chosen))

    def test_a_damaged_file_is_ignored_with_one_warning_until_it_is_replaced(self):
        self.tune()
        [file] = self.files()
        file.write_bytes(file.read_bytes().replace(b"group=", b"group-"))
        self.assertEqual(self.recorded(SEARCH, {**SEARCH, "device_memory_mb": 64})[0], "default")
        self.assertEqual(self.done.stderr.count(f"{file} is damaged"), 1)
        listed = self.anngrid("devices")
        self.assertRegex(listed.stdout, r"(?m)^opencl:0.* default ")
        self.assertIn("is ignored until `anngrid devices --tune`", listed.stderr)
        self.tune()
        self.assertEqual(self.recorded()[0], "measured")

    def test_the_gate_uses_only_a_tuning_that_its_config_names(self):
        self.tune()
        self.anngrid("gate", self.config([SEARCH]), "--threshold", "1e7", "--out", "gate",
                     "--baseline-set", "tuning_cache=cache/anngrid")
        self.assertEqual([self.rows(f"gate/{side}")[0]["environment"]["opencl_tuning"]
                          for side in ("baseline", "candidate")], ["measured", "default"])

    def test_a_device_that_is_lost_keeps_its_earlier_tuning(self):
        self.tune()
        [file] = self.files()
        before = file.read_bytes()
        self.environment["FAIL"] = "device 100"
        done = self.execute(BUILD / "tests/anngrid-injected", *TUNE, status=1)
        self.assertIn("could not be tuned", done.stderr)
        self.assertEqual((self.files(), file.read_bytes()), ([file], before))

    def test_what_cannot_be_tuned_is_refused_at_once(self):
        self.refused(["devices", "--tune", "--device", "cpu"], "nothing to tune")
        self.refused(["devices", "--tune", "--device", "opencl:0,99"], "no opencl:99")
        self.refused(["devices", "--tune", "--budget", "0"], "seconds above 0")
        self.refused([*TUNE, "--set", f"tuning_cache={self.write('file', '')}/inside"], "file")
        self.assertEqual(self.files(), [])


main()
