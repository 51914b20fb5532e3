// An array primitive is a basic operation on whole arrays, such as a sum, a sort or a table lookup.
// Its descriptor gives the sizes, types and contents of its arguments and result, and the reference
// loop that checks it. To add one, write an Op, a routine, a reference loop and a line in
// registry.c.
#pragma once

#include "kernels/device.h"
#include "primitives/routine.h"

// What one cell of the grid measures. The fields from `overflow` to `sortedness` are the second
// axes, and a primitive reads only those that Primitive.axes lists.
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

// How an argument's values are generated: see inputs.c.
typedef enum {
    INPUT_ANY,
    INPUT_ZEROS,
    INPUT_OPERANDS,
    INPUT_POSITIVE,
    INPUT_SUMMANDS,
    INPUT_MASK,
    INPUT_INDICES,
    INPUT_COUNTS,
    INPUT_SORTABLE,
    INPUT_ASCENDING,
    INPUT_KEYS,
    INPUT_SOUGHT,
    INPUT_REPEATS,
    INPUT_DISTINCT,
} InputKind;

// An array's type. AS_CHECKED is the element type, or the wider type if any value overflows.
typedef enum { AS_ELEMENT, AS_WIDER, AS_CHECKED, AS_BIT, AS_I32, AS_F64 } TypeRule;

typedef struct {
    Extent extent;
    InputKind kind;
    TypeRule type_rule;
} Operand;

typedef struct Checker Checker;

// A primitive that needs setting up outside the timed call, such as by copying its arguments to a
// device.
typedef struct {
    // Call `release` on `*state` even after a failure.
    Status (*prepare)(const Device *device, const PrimitiveCall *call, void **state, Error *error);
    Status (*run)(void *state, Error *error);                     // it need not wait for the device
    Status (*fetch)(void *state, const Array *out, Error *error); // valid after exactly one run
    void (*release)(void *state);
} PreparedRoutine;

typedef struct {
    const char *help;
    Operand x, y, out;
    void (*reference)(const PrimitiveCall *call, Checker *checker);
    unsigned axes;  // a mask of SecondAxis
    size_t width;   // the default width of a row
    size_t queries; // the number of queries, for tile and nearest
    bool panelled;  // the number of rows is a multiple of PANEL_WIDTH
    bool branches;  // it branches on its values, which a branch predictor could learn
    size_t scratch; // bytes of scratch for each value of the longer argument
    const PreparedRoutine *prepared_on_cpu, *on_opencl;
} Primitive;

extern const Primitive primitives[OP_COUNT];
extern const char *const primitive_names[OP_COUNT + 1];

extern const PreparedRoutine offsets_on_opencl, group_on_opencl, top_k_on_opencl, nearest_on_opencl,
    nearest_on_cpu;

// Returns STATUS_UNSUPPORTED, with the reason, if the primitive cannot run with this type, device
// or instruction set.
MUST_CHECK Status primitive_check(const ArrayQuestion *question, bool on_opencl, Error *error);
