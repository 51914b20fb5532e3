"""The OpenCL programs under other compilers, which scripts/compilers unpacks.

Two runtimes for CPUs run the self-test. The compilers for GPUs can run nothing here, so they get
the programs that the self-test was seen to build, with their options.
"""

import collections
import concurrent.futures
import os
import platform
import re
import subprocess
import tempfile
from typing import NamedTuple

from support import BUILD, PROGRAM, SOURCE, Case, main

TOOLS = SOURCE / ".cache/compilers"
AMD_GPUS = "gfx1030", "gfx90a"  # Radeon and Instinct
INTEL_GPUS = "tgllp", "dg2"  # integrated and Arc
MOST_STACK_BYTES = 1024  # a GPU reserves a stack for every work-item that it can hold


class Program(NamedTuple):
    source: str
    options: str = "-cl-std=CL1.2"

    def __str__(self):
        return f"the program of {kernels_in(self.source)[-1]} with {self.options}"


def kernels_in(source):
    return re.findall(r"(?ms)^kernel .*?void\s+(\w+)", source)


def register_faults(assembly, kernels):
    """Which of these kernels spill, or have a large stack, by the notes that end AMD's assembly."""
    notes = [dict(re.findall(r"(?m)^    \.(\w+): +(\w+)$", note))
             for note in assembly.partition("amdhsa.kernels:")[2].split("\n  - ")]
    by_name = {note.get("name"): note for note in notes}
    for kernel in sorted(kernels):
        if spills := int(by_name[kernel]["vgpr_spill_count"]):
            yield f"{kernel} spills {spills} registers"
        if (stack := int(by_name[kernel]["private_segment_fixed_size"])) > MOST_STACK_BYTES:
            yield f"{kernel} has a stack of {stack} bytes"


class Compilers(Case):
    def tool(self, name):
        if platform.machine() != "x86_64":
            self.skipTest("this processor lacks x86-64")
        if not (TOOLS / name / "unpacked").exists():
            self.skipTest(f"{TOOLS / name} is missing; scripts/compilers says why")
        return TOOLS / name

    def selftest(self, program, runtime, platform_name):
        """Runs it with this runtime as the only platform. Each needs its own C++ library."""
        self.environment.pop("OCL_ICD_FILENAMES", None)
        on_runtime = ["/usr/bin/env", f"OCL_ICD_VENDORS={runtime}/etc/OpenCL/vendors",
                      f"LD_PRELOAD={runtime}/lib/libstdc++.so.6", program]
        self.assertRegex(self.execute(*on_runtime, "devices").stdout,
                         f"(?m)^opencl:0.*{re.escape(platform_name)}")
        self.assertRegex(self.execute(*on_runtime, "selftest", "--device", "opencl").stdout,
                         "(?m)^ok .*every kernel was launched")

    def faults(self, command, gpus, programs, judge=lambda output, program: ()):
        """Compiles each program for each GPU. `command` gives the words for one such pair."""
        def faults_of(gpu, program):
            with tempfile.TemporaryDirectory(dir=self.folder) as folder:
                with open(f"{folder}/program.cl", "w") as file:
                    file.write(program.source)
                done = subprocess.run(command(gpu, program.options), cwd=folder, text=True,
                                      capture_output=True, timeout=self.patience_s)
            found = judge(done.stdout, program) if done.returncode == 0 else [
                f"exit status {done.returncode}\n{done.stdout[-2000:]}{done.stderr[:2000]}"]
            return [f"for {gpu}, in {program}: {fault}" for fault in found]

        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            jobs = [pool.submit(faults_of, gpu, program) for gpu in gpus for program in programs]
        return "\n".join(fault for job in jobs for fault in job.result())

    def amd_faults(self, programs):
        """`programs` has the kernels of each program that must fit in the registers."""
        amd = self.tool("amd-gpu")
        return self.faults(
            lambda gpu, options: [
                amd / "bin/clang-19", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-O3",
                f"--rocm-device-lib-path={amd}/lib/amdgcn/bitcode", *options.split(), "-S", "-o-",
                "program.cl"],
            AMD_GPUS, programs, lambda output, program: register_faults(output, programs[program]))

    def intel_faults(self, programs):
        intel = self.tool("intel-gpu")
        return self.faults(
            lambda gpu, options: [
                "env", f"LD_LIBRARY_PATH={intel}/usr/lib/x86_64-linux-gnu",
                min(intel.glob("usr/bin/ocloc*")), "compile", "-device", gpu, "-options", options,
                "-file", "program.cl"],
            INTEL_GPUS, programs)


class IntelCpu(Compilers):
    def test_the_selftest_passes(self):
        self.selftest(PROGRAM, self.tool("intel-cpu"), "Intel(R) OpenCL")


class PoclAndGpus(Compilers):
    def launched_on_pocl(self):
        """The names of the kernels that the self-test launches, by their program."""
        self.selftest(BUILD / "tests/anngrid-recorded", self.tool("pocl"),
                      "Portable Computing Language 7")
        launched = collections.defaultdict(set)
        for record in list(self.folder.glob("kernel-*")):
            name, options, source = record.read_text().split("\n", 2)
            launched[Program(source, options)].add(name)
            record.unlink()
        return launched

    def test_the_selftest_passes_and_its_programs_compile_for_gpus(self):
        on_cpu = self.launched_on_pocl()
        self.environment["AS_GPU"] = "1"
        programs = {program: set() for program in on_cpu} | self.launched_on_pocl()
        self.assertEqual({name for program in programs for name in kernels_in(program.source)},
                         {name for file in SOURCE.glob("kernels/opencl/*.cl")
                          for name in kernels_in(file.read_text())})
        for faults_of in self.amd_faults, self.intel_faults:
            with self.subTest(faults_of.__name__):
                faults = faults_of(programs)
                self.assertFalse(bool(faults), f"\n{faults}")


class PlantedFaults(Compilers):
    # It holds HELD values at once, and looks one up if their number is odd.
    HOARD = """kernel void hoard(global volatile float *cells, uint which) {
        float held[HELD];
        _Pragma("unroll") for (uint i = 0; i < HELD; i++) held[i] = cells[get_global_id(0)];
        _Pragma("unroll") for (uint i = 0; i < HELD; i++) *cells = held[HELD % 2 ? which : i];
    }"""

    def hoard(self, held):
        return {Program(self.HOARD, f"-cl-std=CL1.2 -D HELD={held}"): {"hoard"}}

    def test_a_program_that_only_a_cpu_compiles_is_found(self):
        program = Program('kernel void halt(void) { __builtin_ia32_pause(); }')
        for faults_of in self.amd_faults, self.intel_faults:
            self.assertEqual(faults_of(self.hoard(8)), "")
            self.assertRegex(faults_of({program: set()}), "(?s)halt.*exit status.*ia32_pause")

    def test_spills_and_a_large_stack_are_found(self):
        self.assertRegex(self.amd_faults(self.hoard(280)), r"hoard spills \d+ registers")
        self.assertRegex(self.amd_faults(self.hoard(301)), r"hoard has a stack of \d+ bytes")


main()
