// Compares an instruction set's kernels for codes with plain C's. It needs no test library, so that
// it runs under emulation too.
#pragma once

#include "kernels/cpu/kernels.h"

// Names the first kernel that differs, or returns NULL.
const char *code_kernels_fault(const CpuKernels *kernels);
