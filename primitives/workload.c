#include "primitives/workload.h"

#include "base/memory.h"
#include "primitives/inputs.h"
#include "primitives/reference.h"

#include <math.h>
#include <string.h>

// Calls rotate through enough inputs that a branch predictor cannot learn them. It learns some tens
// of thousands of outcomes at most, and more inputs than that would only push short arrays out of
// the caches.
enum { MOST_INPUTS = 1024, UNPREDICTABLE_VALUES = 1 << 16, LONGEST_ROTATED = 1 << 20 };

enum { GUARD_BYTES = 256, GUARD = 0xa5, POISON = 0x80 };
#define LEAST_SCRATCH (MIB / 2)

static size_t count_of(const ArrayQuestion *question, const PrimitiveCall *call, Extent extent) {
    const size_t rows = call->length / call->width,
                 queries = primitives[question->primitive].queries;
    const size_t counts[] = {
        [EXTENT_NONE] = 0,
        [EXTENT_ONE] = 1,
        [EXTENT_ALL] = call->length,
        [EXTENT_WIDTH] = call->width,
        [EXTENT_ROWS] = rows,
        [EXTENT_TABLE] = question->table_size,
        [EXTENT_TABLE_OF_ROWS] = question->table_size * call->width,
        [EXTENT_QUERY_ROWS] = queries * call->width,
        [EXTENT_QUERIES] = queries,
        [EXTENT_QUERIES_BY_ROWS] = queries * rows,
        [EXTENT_K_BY_ROWS] = call->k * rows,
        [EXTENT_PADDED_ROWS] = rows + PAIR_ROWS,
        [EXTENT_GROUPS] = call->length + question->table_size + 1,
        [EXTENT_COPIES] = call->length * 2 * question->copies,
    };
    return counts[extent];
}

static Array plan_array(const ArrayQuestion *question, const PrimitiveCall *call, Operand operand) {
    const ArrayType wider = type_wider(question->element);
    const ArrayType types[] = {question->element, wider, wider, TYPE_BIT, TYPE_I32, TYPE_F64};
    return (Array){NULL, count_of(question, call, operand.extent), types[operand.type_rule]};
}

// Works out all the sizes and types, and allocates nothing. The length is rounded to whole rows, so
// it may differ a little from the one asked for.
static Workload plan_workload(const ArrayQuestion *question, PrimitiveCall *call) {
    const Primitive *primitive = &primitives[question->primitive];
    const size_t width =
        primitive->axes & AXIS_WIDTH ? min_size(question->width, question->length) : 1;
    const size_t rows = round_up(question->length / width, primitive->panelled ? PANEL_WIDTH : 1);
    *call = (PrimitiveCall){.length =
                                question->primitive == OP_RESHAPE ? question->length : rows * width,
                            .width = width,
                            .k = min_size(question->k, width),
                            .bound = question->table_size};
    call->x = plan_array(question, call, primitive->x);
    call->y = plan_array(question, call, primitive->y);
    const size_t longer = max_size(call->x.count, call->y.count);
    const size_t inputs = primitive->branches ? UNPREDICTABLE_VALUES / max_size(longer, 1) : 0;
    return (Workload){*question, primitive,
                      .inputs = call->length > LONGEST_ROTATED
                                    ? 1
                                    : clamp_size(inputs, FEWEST_INPUTS, MOST_INPUTS),
                      .result = plan_array(question, call, primitive->out),
                      .scratch_bytes = LEAST_SCRATCH + longer * primitive->scratch};
}

size_t workload_bytes(const ArrayQuestion *question) {
    PrimitiveCall call;
    const Workload workload = plan_workload(question, &call);
    return workload.inputs * (array_bytes(&call.x) + array_bytes(&call.y)) +
           array_bytes(&workload.result) + workload.scratch_bytes;
}

static Status create_guarded(size_t bytes, char **guarded, Error *error) {
    TRY(ALLOCATE_ALIGNED(*guarded, GUARD_BYTES + bytes + GUARD_BYTES, error));
    memset(*guarded, GUARD, GUARD_BYTES);
    memset(*guarded + GUARD_BYTES + bytes, GUARD, GUARD_BYTES);
    return STATUS_OK;
}

static bool guards_are_intact(const char *guarded, size_t bytes) {
    for (size_t i = 0; i < GUARD_BYTES; i++)
        if (guarded[i] != (char)GUARD || guarded[GUARD_BYTES + bytes + i] != (char)GUARD)
            return false;
    return true;
}

static Status create_argument(Array *array, Error *error) {
    array->values = memory_aligned(array_bytes(array), 1, error);
    if (!array->values)
        return STATUS_FAILED;
    if (array->type == TYPE_BIT)
        memset(array->values, 0, array_bytes(array));
    return STATUS_OK;
}

Status workload_create(const ArrayQuestion *question, uint64_t seed, size_t most_inputs,
                       const CpuKernels *cpu, Workload *workload, Error *error) {
    PrimitiveCall model;
    *workload = plan_workload(question, &model);
    workload->inputs = min_size(workload->inputs, most_inputs);
    TRY(create_guarded(array_bytes(&workload->result), &workload->guarded_result, error));
    TRY(create_guarded(workload->scratch_bytes, &workload->guarded_scratch, error));
    workload->result.values = workload->guarded_result + GUARD_BYTES;
    model.scratch = workload->guarded_scratch + GUARD_BYTES;
    model.cpu = cpu;
    TRY(ALLOCATE(workload->calls, workload->inputs, error));
    for (size_t input = 0; input < workload->inputs; input++) {
        PrimitiveCall *call = &workload->calls[input];
        *call = model;
        TRY(create_argument(&call->x, error));
        TRY(create_argument(&call->y, error));
        generate_inputs(question, seed, input, call);
    }
    return STATUS_OK;
}

void workload_destroy(Workload *workload) {
    for (size_t input = 0; workload->calls && input < workload->inputs; input++) {
        free(workload->calls[input].x.values);
        free(workload->calls[input].y.values);
    }
    free(workload->calls);
    free(workload->guarded_result);
    free(workload->guarded_scratch);
    *workload = (Workload){0};
}

void workload_poison_result(const Workload *workload) {
    memset(workload->result.values, POISON, array_bytes(&workload->result));
}

static ArrayType right_type(const Workload *workload, const Checker *checker) {
    const ArrayType element = workload->question.element;
    const double half = ldexp(0.5, (int)type_bits(element));
    const bool fits = checker->least >= -half && checker->most < half;
    return workload->primitive->out.type_rule == AS_CHECKED && fits ? element
                                                                    : workload->result.type;
}

Status workload_check(const Workload *workload, size_t input, const Array *found, ArrayType *right,
                      Error *error) {
    if (!guards_are_intact(workload->guarded_result, array_bytes(&workload->result)) ||
        !guards_are_intact(workload->guarded_scratch, workload->scratch_bytes))
        return FAIL(error, STATUS_WRONG, "it wrote outside its memory");
    Checker checker = {found, .in_float32 = workload->result.type == TYPE_F32};
    workload->primitive->reference(&workload->calls[input], &checker);
    if (checker.out_of_memory)
        return FAIL(error, STATUS_FAILED, "out of memory for checking the result");
    if (checker.count != found->count)
        return FAIL(error, STATUS_WRONG, "the result has %zu values, and should have %zu",
                    found->count, checker.count);
    if (checker.wrong && isnan(checker.wrong_expected))
        return FAIL(error, STATUS_WRONG, "value %zu of the result, %.17g, cannot stand there",
                    checker.wrong_place, array_get(found, checker.wrong_place));
    if (checker.wrong)
        return FAIL(error, STATUS_WRONG, "value %zu of the result is %.17g, and should be %.17g",
                    checker.wrong_place, array_get(found, checker.wrong_place),
                    checker.wrong_expected);
    *right = right_type(workload, &checker);
    return STATUS_OK;
}
