// The suite's parameters. External programs take the same ones as our primitives.
#include "harness/suites/array/array.h"

typedef struct {
    ExternalParams program;
    ArrayQuestion question;
} ArrayParams;

static const Primitive *primitive_of(const void *params) {
    return &primitives[((const ArrayParams *)params)->question.primitive];
}

#define HAS(axis)                                                                                  \
    static bool has_##axis(const void *params) {                                                   \
        return primitive_of(params)->axes & (axis);                                                \
    }

HAS(AXIS_OVERFLOW)
HAS(AXIS_WIDTH)
HAS(AXIS_K)
HAS(AXIS_TABLE)
HAS(AXIS_COPIES)
HAS(AXIS_MASK)
HAS(AXIS_HIT_RATE)
HAS(AXIS_SORTEDNESS)

static double auto_width(const void *params, const DataShape *shape) {
    (void)shape;
    return (double)max_size(primitive_of(params)->width, 1);
}

static size_t sweep_length(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)params, (void)shape;
    size_t count = 0;
    for (size_t power = 1; power <= 10000000; power *= 10) {
        values[count++] = (double)power;
        if (power < 10000000)
            values[count++] = 3 * (double)power;
    }
    return count;
}

static size_t sweep_width(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)params, (void)shape;
    size_t count = 0;
    for (size_t power = 4; power <= 1024; power *= 4)
        for (size_t width = power - 1; width <= power + 1; width++)
            values[count++] = (double)width;
    return count;
}

static Status check_adapter(const char *name, Error *error) {
    return external_check_adapter(name, (const char *const[]){"numpy", "torch", NULL}, error);
}

#define ASKED(field, param_type)                                                                   \
    .name = #field, .type = (param_type), .offset = offsetof(ArrayParams, question.field),         \
    .stage = STAGE_SEARCH

// The first entries are for external methods alone, and the last entry for the native one.
enum { PROGRAM_ENTRIES = 5 };

static const Param entries[] = {
    EXTERNAL_PARAMS(check_adapter, "numpy or torch"),
    EXTERNAL_BUILD_PARAM,
    {ASKED(primitive, PARAM_CHOICE), .choices = primitive_names, .label = "", .always_in_key = true,
     .help = "The operation to time"},
    {ASKED(element, PARAM_CHOICE), .choices = array_type_names, .label = "", .always_in_key = true,
     .fallback.number = TYPE_I32, .help = "The type of the values; bit is packed eight to a byte"},
    {ASKED(length, PARAM_INTEGER), .least = 1, .most = 1e8, .label = "n", .always_in_key = true,
     .fallback.number = 1e5, .sweep = sweep_length,
     .sweep_help = "1, 3, 10, 30 and so on, up to 10,000,000",
     .help =
         "The number of values in each call, rounded to whole rows if the primitive works on rows"},
    {ASKED(overflow, PARAM_CHOICE), .applies = has_AXIS_OVERFLOW,
     .choices = (const char *const[]){"none", "often", NULL},
     .help = "For integer arithmetic: with none, every result fits the element type; with often, "
             "many need the next wider type"},
    {ASKED(width, PARAM_INTEGER), .least = 1, .most = MAX_DIM, .applies = has_AXIS_WIDTH,
     .automatic = auto_width,
     .automatic_help = "100; 7 for reshape, 32 for vectors, 1,000 for top_k", .sweep = sweep_width,
     .sweep_help = "4, 16, 64, 256 and 1,024, and each of those ± 1",
     .help =
         "The number of values in a row, or in the list that reshape repeats; at most the length"},
    {ASKED(k, PARAM_INTEGER), .least = 1, .most = MAX_K, .fallback.number = 15,
     .applies = has_AXIS_K,
     .help = "For top_k, the number of values to keep from each row; at most the width"},
    {ASKED(table_size, PARAM_INTEGER), .least = 1, .most = 1e8, .fallback.number = 1000,
     .applies = has_AXIS_TABLE,
     .help = "The number of values or rows in the lookup table. For group, deduplicate and "
             "classify, the number of distinct values that the input is drawn from"},
    {ASKED(copies, PARAM_INTEGER), .least = 1, .most = 1e4, .fallback.number = 2,
     .applies = has_AXIS_COPIES,
     .help = "For replicate, the mean number of copies of a value. Each count is random, from 0 to "
             "twice this"},
    {ASKED(runs, PARAM_INTEGER), .least = 1, .most = 1e8, .fallback.number = 1,
     .applies = has_AXIS_MASK,
     .help = "For compress, makes runs of equal bits in the mask: a bit is drawn anew with "
             "probability 1/runs, and otherwise repeats the previous bit"},
    {ASKED(density, PARAM_REAL), .most = 1, .fallback.number = 0.5, .applies = has_AXIS_MASK,
     .help = "For compress, the share of the mask's bits that are set"},
    {ASKED(hit_rate, PARAM_REAL), .most = 1, .fallback.number = 0.5, .applies = has_AXIS_HIT_RATE,
     .help = "For member and index_of, the share of the values that are in the table"},
    {ASKED(sortedness, PARAM_REAL), .most = 1, .applies = has_AXIS_SORTEDNESS,
     .help = "For sort, grade and scan_max, the share of the values that are already in ascending "
             "order"},
    {ASKED(instructions, PARAM_CHOICE), .choices = isa_names,
     .help =
         "The instruction set to measure; auto is the highest that the CPU and the key isa allow"},
};

const ParamTable external_array_params = {entries, COUNT_OF(entries) - 1, sizeof(ArrayParams)};
const ParamTable native_array_params = {entries + PROGRAM_ENTRIES,
                                        COUNT_OF(entries) - PROGRAM_ENTRIES, sizeof(ArrayParams)};
const ParamTable common_array_params = {
    entries + PROGRAM_ENTRIES, COUNT_OF(entries) - PROGRAM_ENTRIES - 1, sizeof(ArrayParams)};

ArrayQuestion array_question_of(const cJSON *settings) {
    ArrayParams params = {0};
    settings_fill(settings, &native_array_params, &params);
    return params.question;
}
