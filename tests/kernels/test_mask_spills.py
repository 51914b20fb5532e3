"""No AVX-512 mask is stored narrow and loaded back wide (see base/opaque.h).

The machine code is read, so this holds on a processor that cannot run it.
"""

import platform
import re

from support import BUILD, Case, main

NARROW_SPILL = re.compile(r"kmov([bwd]) +%k\d,(\S*\(%r[sb]p\))")
SAME_WIDTH = {"b": r"kmovb|movzb", "w": r"kmovw|movzw", "d": r"kmovd|mov +\S+,%(e\w\w|r\d+d)$"}


def wide_reloads(listing):
    """The instructions that read a spilled mask's place on the stack at another width."""
    found, widths = [], {}
    for instruction in (line.split("\t")[-1].strip() for line in listing.splitlines()):
        if instruction.endswith(">:"):  # a new function
            widths = {}
        for place, width in list(widths.items()):
            if instruction.endswith("," + place):
                del widths[place]
            elif f" {place}," in instruction and not re.match(SAME_WIDTH[width], instruction):
                found.append(instruction)
        if spill := NARROW_SPILL.match(instruction):
            widths[spill[2]] = spill[1]
    return found


class Masks(Case):
    def test_the_fault_is_recognised(self):
        spill = "1:\tkmovd  %k1,0x98(%rsp)\n2:\tmov    0x98(%rsp),"
        self.assertEqual(wide_reloads(spill + "%rax"), ["mov    0x98(%rsp),%rax"])
        self.assertEqual(wide_reloads(spill + "%eax"), [])

    def test_the_kernels_and_the_routines_are_free_of_it(self):
        if platform.machine() != "x86_64":
            self.skipTest("this processor lacks x86-64, so no AVX-512 is built")
        self.with_tools()
        for library in "kernels/libavx512.a", "primitives/libroutines_avx512.a":
            listing = self.execute("objdump", "-d", "--no-show-raw-insn", BUILD / library).stdout
            self.assertIn("kmov", listing)
            self.assertEqual(wide_reloads(listing), [], library)


main()
