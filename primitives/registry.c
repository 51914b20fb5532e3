// The descriptors of all primitives, in the order of Op. Each has its help text, its arguments x
// and y, its result, its reference loop, and the second axes that apply to it.
#include "primitives/reference.h"

#include <stdio.h>
#include <string.h>

const char *const primitive_names[OP_COUNT + 1] = {
    "add",       "subtract", "multiply",  "less",        "equal",    "divide",
    "sqrt",      "outer",    "sum",       "max",         "scan_sum", "scan_max",
    "scan_xor",  "offsets",  "select",    "select_rows", "reverse",  "reshape",
    "transpose", "pack",     "compress",  "replicate",   "group",    "sort",
    "grade",     "member",   "index_of",  "deduplicate", "classify", "bins",
    "tile",      "nearest",  "distances", "top_k",       "argmin",   NULL};

enum { SORTING = 2 * sizeof(uint64_t), HASHING = 9 * sizeof(uint64_t), DIM = 32 };

// clang-format off
#define ALL(kind) {EXTENT_ALL, INPUT_##kind, AS_ELEMENT}
#define ALL_AS(kind, type) {EXTENT_ALL, INPUT_##kind, AS_##type}
#define SOME(extent, kind) {EXTENT_##extent, INPUT_##kind, AS_ELEMENT}
#define NONE {EXTENT_NONE, INPUT_ANY, AS_ELEMENT}
#define GIVES(extent, type) {EXTENT_##extent, INPUT_ANY, AS_##type}

const Primitive primitives[OP_COUNT] = {
    {"x + y; integers are widened if any overflows",
     ALL(OPERANDS), ALL(OPERANDS), GIVES(ALL, CHECKED), .reference = reference_add, AXIS_OVERFLOW},
    {"x − y; integers are widened if any overflows",
     ALL(OPERANDS), ALL(OPERANDS), GIVES(ALL, CHECKED), .reference = reference_subtract, AXIS_OVERFLOW},
    {"x × y; integers are widened if any overflows",
     ALL(OPERANDS), ALL(OPERANDS), GIVES(ALL, CHECKED), .reference = reference_multiply, AXIS_OVERFLOW},
    {"x < y, as bits",
     ALL(ANY), ALL(ANY), GIVES(ALL, BIT), .reference = reference_less},
    {"x = y, as bits",
     ALL(COUNTS), ALL(COUNTS), GIVES(ALL, BIT), .reference = reference_equal},
    {"x ÷ y",
     ALL(ANY), ALL(POSITIVE), GIVES(ALL, ELEMENT), .reference = reference_divide},
    {"the square root",
     ALL(POSITIVE), NONE, GIVES(ALL, ELEMENT), .reference = reference_sqrt},
    {"every product of an x and a y, with integers widened",
     SOME(ROWS, ANY), SOME(WIDTH, ANY), GIVES(ALL, WIDER), .reference = reference_outer, AXIS_WIDTH, .width = 100},

    {"the sum, without overflow",
     ALL(SUMMANDS), NONE, GIVES(ONE, F64), .reference = reference_sum},
    {"the greatest value",
     ALL(ANY), NONE, GIVES(ONE, ELEMENT), .reference = reference_max},
    {"running sums; integers wrap round",
     ALL(SUMMANDS), NONE, GIVES(ALL, ELEMENT), .reference = reference_scan_sum},
    {"running maxima",
     ALL(SORTABLE), NONE, GIVES(ALL, ELEMENT), .reference = reference_scan_max, AXIS_SORTEDNESS},
    {"running parity",
     ALL(ANY), NONE, GIVES(ALL, ELEMENT), .reference = reference_scan_xor},
    {"running sums of counts, as groups and graphs take them",
     ALL(COUNTS), NONE, GIVES(ALL, ELEMENT), .reference = reference_scan_sum,
     .on_opencl = &offsets_on_opencl},

    {"values of a table, by indices that are checked",
     ALL_AS(INDICES, I32), SOME(TABLE, ANY), GIVES(ALL, ELEMENT), .reference = reference_select, AXIS_TABLE},
    {"rows of a table, as the indices gather vectors",
     {EXTENT_ROWS, INPUT_INDICES, AS_I32}, SOME(TABLE_OF_ROWS, ANY), GIVES(ALL, ELEMENT),
     .reference = reference_select, AXIS_WIDTH | AXIS_TABLE, .width = DIM},
    {"the values from last to first",
     ALL(ANY), NONE, GIVES(ALL, ELEMENT), .reference = reference_reverse},
    {"a short list, repeated to the length",
     SOME(WIDTH, ANY), NONE, GIVES(ALL, ELEMENT), .reference = reference_reshape, AXIS_WIDTH, .width = 7},
    {"a matrix's columns as rows",
     ALL(ANY), NONE, GIVES(ALL, ELEMENT), .reference = reference_transpose, AXIS_WIDTH, .width = 100},
    {"rows transposed into panels of 16, as a search packs them",
     ALL(ANY), SOME(WIDTH, ZEROS), GIVES(ALL, ELEMENT), .reference = reference_pack, AXIS_WIDTH, .width = DIM,
     .panelled = true},

    {"replicate by a mask",
     ALL(ANY), ALL_AS(MASK, BIT), GIVES(ALL, ELEMENT), .reference = reference_replicate, AXIS_MASK,
     .branches = true},
    {"replicate by counts",
     ALL(ANY), ALL_AS(COUNTS, I32), GIVES(COPIES, ELEMENT), .reference = reference_replicate, AXIS_COPIES,
     .branches = true},
    {"the places of each label, and where each group starts",
     ALL(INDICES), NONE, GIVES(GROUPS, I32), .reference = reference_group, AXIS_TABLE, .on_opencl = &group_on_opencl},

    {"the values in ascending order",
     ALL(SORTABLE), NONE, GIVES(ALL, ELEMENT), .reference = reference_sort, AXIS_SORTEDNESS, .branches = true,
     .scratch = SORTING},
    {"the places in the order of their values, and ties by place",
     ALL(SORTABLE), NONE, GIVES(ALL, I32), .reference = reference_grade, AXIS_SORTEDNESS, .branches = true,
     .scratch = SORTING},
    {"whether each value is in a table, as bits",
     ALL(SOUGHT), SOME(TABLE, KEYS), GIVES(ALL, BIT), .reference = reference_member, AXIS_TABLE | AXIS_HIT_RATE,
     .branches = true, .scratch = HASHING},
    {"each value's first place in a table, or the table's size",
     ALL(SOUGHT), SOME(TABLE, KEYS), GIVES(ALL, I32), .reference = reference_index_of, AXIS_TABLE | AXIS_HIT_RATE,
     .branches = true, .scratch = HASHING},
    {"the distinct values, in the order in which they occur",
     ALL(REPEATS), NONE, GIVES(ALL, ELEMENT), .reference = reference_deduplicate, AXIS_TABLE, .branches = true,
     .scratch = HASHING},
    {"each value's place among the distinct ones",
     ALL(REPEATS), NONE, GIVES(ALL, I32), .reference = reference_classify, AXIS_TABLE, .branches = true,
     .scratch = HASHING},
    {"how many of a table's ascending values are below each value",
     ALL(ANY), SOME(TABLE, ASCENDING), GIVES(ALL, I32), .reference = reference_bins, AXIS_TABLE, .branches = true},

    {"the distance tile: minus the dot products of 6 queries and packed rows",
     ALL(SUMMANDS), SOME(QUERY_ROWS, SUMMANDS), GIVES(QUERIES_BY_ROWS, ELEMENT), .reference = reference_tile,
     AXIS_WIDTH, .width = DIM, .queries = TILE_QUERIES, .panelled = true},
    {"the nearest row to each of 48 queries, by the exact search",
     ALL(SUMMANDS), SOME(QUERY_ROWS, SUMMANDS), GIVES(QUERIES, I32), .reference = reference_nearest, AXIS_WIDTH,
     .width = DIM, .queries = 48, .prepared_on_cpu = &nearest_on_cpu, .on_opencl = &nearest_on_opencl},
    {"squared distances from a table's first row to gathered rows",
     {EXTENT_ROWS, INPUT_INDICES, AS_I32}, SOME(TABLE_OF_ROWS, SUMMANDS), GIVES(PADDED_ROWS, ELEMENT),
     .reference = reference_distances, AXIS_WIDTH | AXIS_TABLE, .width = DIM},
    {"the places of each row's k least values, in order",
     ALL(DISTINCT), NONE, GIVES(K_BY_ROWS, I32), .reference = reference_top_k, AXIS_WIDTH | AXIS_K, .width = 1000,
     .branches = true, .on_opencl = &top_k_on_opencl},
    {"the first place of the least value",
     ALL(ANY), NONE, GIVES(ONE, I32), .reference = reference_argmin},
};
// clang-format on

static bool has_type(const Routines *routines, Op op, ArrayType type, bool on_opencl) {
    if (op == OP_OFFSETS && on_opencl)
        return type == TYPE_I64;
    return primitives[op].prepared_on_cpu ? type == TYPE_F32 : routines->of[op][type] != NULL;
}

Status primitive_check(const ArrayQuestion *question, bool on_opencl, Error *error) {
    const Op op = question->primitive;
    if (on_opencl && !primitives[op].on_opencl)
        return FAIL(error, STATUS_UNSUPPORTED, "%s is for the device cpu only",
                    primitive_names[op]);
    if (question->instructions != ISA_AUTO && !isa_supported(question->instructions))
        return FAIL(error, STATUS_UNSUPPORTED, "this processor has no %s",
                    isa_names[question->instructions]);
    Routines routines;
    routines_for(ISA_PLAIN, &routines);
    if (has_type(&routines, op, question->element, on_opencl))
        return STATUS_OK;
    char types[64] = "";
    for (ArrayType type = 0; type < TYPE_COUNT; type++)
        if (has_type(&routines, op, type, on_opencl))
            snprintf(types + strlen(types), sizeof types - strlen(types), "%s%s",
                     *types ? ", " : "", array_type_names[type]);
    return FAIL(error, STATUS_UNSUPPORTED, "%s%s takes the element %s", primitive_names[op],
                on_opencl ? " on OpenCL" : "", types);
}
