// The primitives on the CPU. A routine implements one primitive for one element type. The table of
// routines is filled with plain C, and then overwritten with those of wider instruction sets.
#pragma once

#include "kernels/cpu/kernels.h"
#include "primitives/array.h"

// In the order of registry.c, which says what each does.
// clang-format off
typedef enum {
    OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_LESS, OP_EQUAL, OP_DIVIDE, OP_SQRT, OP_OUTER,
    OP_SUM, OP_MAX, OP_SCAN_SUM, OP_SCAN_MAX, OP_SCAN_XOR, OP_OFFSETS,
    OP_SELECT, OP_SELECT_ROWS, OP_REVERSE, OP_RESHAPE, OP_TRANSPOSE, OP_PACK,
    OP_COMPRESS, OP_REPLICATE, OP_GROUP,
    OP_SORT, OP_GRADE, OP_MEMBER, OP_INDEX_OF, OP_DEDUPLICATE, OP_CLASSIFY, OP_BINS,
    OP_TILE, OP_NEAREST, OP_DISTANCES, OP_TOP_K, OP_ARGMIN,
    OP_COUNT
} Op;
// clang-format on

// The arguments of one call. `x` is never empty.
typedef struct {
    Array x, y;
    size_t length; // the number of values that the call's time is divided by
    size_t width;  // of a row; 1 if the primitive has no rows
    size_t k;      // of top_k
    size_t bound;  // limits group's labels, and the distinct values of deduplicate and classify
    void *scratch; // as large as Primitive.scratch asks for, and aligned to a cache line
    const CpuKernels *cpu;
} PrimitiveCall;

// On entry, `out` has the widest type and the largest count that the result can have. On return, it
// has the actual ones. Returns false if an index is out of range.
typedef bool Routine(const PrimitiveCall *call, Array *out);

// By the type of the elements; NULL where a primitive has no meaning for it.
typedef struct {
    Routine *of[OP_COUNT][TYPE_COUNT];
} Routines;

// Fills the table for an instruction set, which isa_supported() must allow.
void routines_for(Isa isa, Routines *routines);

// Each is routines/every_type.c, compiled with its own flags.
void routines_plain(Routines *routines);
void routines_avx2(Routines *routines);
void routines_avx512(Routines *routines);

// Adds the routines that wrap functions of the indices and the graph algorithms.
void routines_wrappers(Routines *routines);
