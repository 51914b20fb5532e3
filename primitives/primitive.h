// A primitive is a descriptor: what its arguments and its result are like, and its reference loop.
// A new one is an Op, a routine, a loop in reference.c, and a line in registry.c.
#pragma once

#include "kernels/device.h"
#include "primitives/routine.h"

// What a cell asks. A primitive reads only those of the second axes that it has.
typedef struct {
    Op primitive;
    ArrayType element;
    size_t length;
    enum { OVERFLOW_NONE, OVERFLOW_OFTEN } overflow;
    size_t width, k, table_size, copies, runs;
    double density, hit_rate, sortedness;
    Isa instructions;
} ArrayQuestion;

typedef enum {
    AXIS_OVERFLOW = 1,
    AXIS_WIDTH = 2,
    AXIS_K = 4,
    AXIS_TABLE = 8,
    AXIS_COPIES = 16,
    AXIS_MASK = 32,
    AXIS_HIT_RATE = 64,
    AXIS_SORTEDNESS = 128,
} SecondAxis;

// How many values an array has.
typedef enum {
    EXTENT_NONE,
    EXTENT_ONE,
    EXTENT_ALL,
    EXTENT_WIDTH,
    EXTENT_ROWS,
    EXTENT_TABLE,
    EXTENT_TABLE_OF_ROWS,
    EXTENT_QUERY_ROWS,
    EXTENT_QUERIES,
    EXTENT_QUERIES_BY_ROWS,
    EXTENT_K_BY_ROWS,
    EXTENT_PADDED_ROWS,
    EXTENT_GROUPS,
    EXTENT_COPIES,
} Extent;

// How an argument's values are drawn: see draw.c.
typedef enum {
    DRAW_ANY,
    DRAW_ZEROS,
    DRAW_OPERANDS,
    DRAW_POSITIVE,
    DRAW_SUMMANDS,
    DRAW_MASK,
    DRAW_INDICES,
    DRAW_COUNTS,
    DRAW_SORTABLE,
    DRAW_ASCENDING,
    DRAW_KEYS,
    DRAW_SOUGHT,
    DRAW_REPEATS,
    DRAW_DISTINCT,
} Draw;

// An array's type. A checked result is of the wider type only if it has to be.
typedef enum { AS_ELEMENT, AS_WIDER, AS_CHECKED, AS_BIT, AS_I32, AS_F64 } Typing;

typedef struct {
    Extent extent;
    Draw draw;
    Typing typing;
} Operand;

typedef struct Checker Checker;

// For a primitive whose arguments must first be put in place, such as on a device.
typedef struct {
    // `*state` goes to `release` even on failure.
    Status (*stage)(const Device *device, const Call *call, void **state, Error *error);
    Status (*run)(void *state, Error *error);                     // it need not wait for the device
    Status (*fetch)(void *state, const Array *out, Error *error); // after one run
    void (*release)(void *state);
} Staged;

typedef struct {
    const char *help;
    Operand x, y, out;
    void (*reference)(const Call *call, Checker *checker);
    unsigned axes;  // of SecondAxis
    size_t width;   // by default
    size_t queries; // of tile and nearest
    bool panelled;  // its rows come in whole panels
    bool branches;  // on its values, so that a predictor could learn them
    size_t scratch; // the bytes that it takes for each value of its longer argument
    const Staged *staged_on_cpu, *on_opencl;
} Primitive;

extern const Primitive primitives[OP_COUNT];
extern const char *const primitive_names[OP_COUNT + 1];

extern const Staged offsets_on_opencl, group_on_opencl, top_k_on_opencl, nearest_on_opencl,
    nearest_on_cpu;

// STATUS_UNSUPPORTED, with the reason, for a question that has no answer here.
MUST_CHECK Status primitive_check(const ArrayQuestion *question, bool on_opencl, Error *error);
