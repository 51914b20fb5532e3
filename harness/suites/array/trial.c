// The suite in a worker: each cell's inputs, its batch of calls, and its figures. The trial's state
// is a PrimitiveRun, of which an external method needs only the workload.
#include "harness/suites/array/array.h"

#include "base/files.h"
#include "base/memory.h"
#include "harness/external/method.h"
#include "harness/suites/figures.h"

#include <omp.h>
#include <stdio.h>

// Another program's sample is longer, so that the exchange of messages does not show in it.
enum { LEAST_SAMPLE_MS = 2, LEAST_EXTERNAL_SAMPLE_MS = 10 };

static Status call(Trial *trial, const Operation *operation, Error *error) {
    return primitive_run_call(trial->state, operation->count, error);
}

const Method array_native_method = {.in_process = true, .operations[OPERATION_CALL] = call};

// Nothing is built. A primitive runs on one CPU thread, or on all of an OpenCL device.
static Status plan_build(Trial *trial, Error *error) {
    (void)error;
    omp_set_num_threads(1);
    trial->threads = 1;
    return STATUS_OK;
}

static const void *x_at(const void *calls, size_t input) {
    return ((const PrimitiveCall *)calls)[input].x.values;
}

static const void *y_at(const void *calls, size_t input) {
    return ((const PrimitiveCall *)calls)[input].y.values;
}

// A row for each input. Bits go as the bytes that they are packed in.
static NamedArray argument_of(const Workload *workload, bool second) {
    static const Dtype elements[TYPE_COUNT] = {DTYPE_INT8,    DTYPE_INT16,   DTYPE_INT32,
                                               DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_UINT8,
                                               DTYPE_INT64};
    const Array *first = second ? &workload->calls->y : &workload->calls->x;
    return (NamedArray){
        second ? "y" : "x", elements[first->type],
        workload->inputs,   first->type == TYPE_BIT ? array_bytes(first) : first->count,
        workload->calls,    .row_at = second ? y_at : x_at};
}

static Status plan_cell(Trial *trial, const Task *cell, Error *error) {
    PrimitiveRun *run = trial->state;
    const Workload *workload = &run->workload;
    const ArrayQuestion question = array_question_of(cell->settings);
    const uint64_t seed = *(const uint64_t *)trial->data;
    const bool in_process = trial->method->in_process;
    primitive_run_close(run);
    TRY(in_process ? primitive_run_open(trial->device, &question, seed, SIZE_MAX, run, error)
                   : workload_create(&question, seed, SIZE_MAX, NULL, &run->workload, error));

    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "primitive", primitive_names[question.primitive]);
    cJSON_AddStringToObject(fields, "element", array_type_names[question.element]);
    json_add_size(fields, "length", workload->calls->length);
    json_add_size(fields, "width", workload->calls->width);
    json_add_size(fields, "k", workload->calls->k);
    json_add_size(fields, "table_size", question.table_size);
    cJSON_AddItemToObject(fields, "params", external_group(cell->settings, "build"));
    const NamedArray x = argument_of(workload, false), y = argument_of(workload, true),
                     values = {"values", DTYPE_FLOAT64, workload->result.count, 1,
                               .writable = true};
    ADD_OPERATION(trial->cell, OPERATION_PREPARE, RUN_ONCE, fields, .arrays = {x, y, values});
    ADD_OPERATION(trial->cell, OPERATION_CALL, RUN_TIMED,
                  .least_ms = in_process ? LEAST_SAMPLE_MS : LEAST_EXTERNAL_SAMPLE_MS);
    return STATUS_OK;
}

static Status verify_input(Trial *trial, const Workload *workload, size_t input, Array *found,
                           Error *error) {
    TRY(trial_call(trial, &(Operation){.type = OPERATION_RESET}, error));
    TRY(trial_call(trial, &(Operation){OPERATION_COLLECT, .first = input, .count = 1}, error));
    const double count = trial_amount(trial, "count");
    if (!(count <= (double)workload->result.count))
        return FAIL(error, STATUS_WRONG, "its reply has no count of at most %zu values",
                    workload->result.count);
    found->count = (size_t)count;
    TRY(trial_fetch(trial, 0, found->count, found->values, error));
    return workload_check(workload, input, found, &found->type, error);
}

// Checks the result of every input. `last` gets the size and the type of one of them.
static Status verify(Trial *trial, Array *last, Error *error) {
    const PrimitiveRun *run = trial->state;
    if (!trial->method->operations[OPERATION_FETCH])
        return primitive_run_verify(run, last, error);
    double *values = NULL;
    TRY(ALLOCATE_ALIGNED(values, run->workload.result.count, error));
    Status status = STATUS_OK;
    for (size_t input = 0; status == STATUS_OK && input < run->workload.inputs; input++) {
        *last = (Array){values, 0, TYPE_F64};
        status = verify_input(trial, &run->workload, input, last, error);
    }
    free(values);
    last->values = NULL;
    return status;
}

static Status round_trips(Trial *trial, const Operation *operation, Error *error) {
    const PrimitiveRun *run = trial->state;
    for (size_t i = 0; i < operation->count; i++)
        TRY(primitive_run_round_trip(run, i % run->workload.inputs, error));
    return STATUS_OK;
}

// From the kernel, since sysconf() counts all the third-level caches of an AMD socket as one.
static void add_caches(cJSON *environment) {
    for (size_t index = 0;; index++) {
        char folder[64], level[16], type[16], size[16];
        snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu0/cache/index%zu", index);
        if (!file_find_line(path_join(folder, "level").text, "", level, sizeof level) ||
            !file_find_line(path_join(folder, "type").text, "", type, sizeof type) ||
            !file_find_line(path_join(folder, "size").text, "", size, sizeof size))
            return;
        if (*type != 'I') // of instructions
            json_add_size(environment, (char[]){'l', *level, '_', 'k', 'b', 0},
                          strtoull(size, NULL, 10));
    }
}

// A call's traffic is each argument and the result, once. Of a table, it is no more than the call
// picks from it.
static Status add_traffic(const Workload *workload, const Array *found, double call_ns,
                          cJSON *result, Error *error) {
    const PrimitiveCall *first = workload->calls;
    Array y = first->y;
    if (workload->primitive->x.kind == INPUT_INDICES ||
        workload->primitive->y.kind == INPUT_ASCENDING)
        y.count = min_size(y.count, first->length);
    const size_t read = array_bytes(&first->x) + array_bytes(&y), written = array_bytes(found);
    const size_t working_set = workload->inputs * read + written;
    double memcpy_ns;
    TRY(array_memcpy_ns(read + written, working_set, &memcpy_ns, error));
    ADD_METRICS(result, {"gigabytes_per_s", (double)(read + written) / call_ns},
                {"over_memcpy", call_ns / memcpy_ns},
                {"memcpy_ns", memcpy_ns / (double)first->length},
                {"working_set_mb", (double)working_set / MIB});
    return STATUS_OK;
}

static Status score_cell(Trial *trial, cJSON *result, Error *error) {
    PrimitiveRun *run = trial->state;
    const Operation *calls = operations_find(&trial->cell, OPERATION_CALL);
    const double values = (double)run->workload.calls->length,
                 scale = 1e6 / ((double)calls->count * values);
    result_add_timing(result, "ns_per_value", &calls->timing, scale);
    ADD_METRICS(result, {"values", values}, {"inputs", (double)run->workload.inputs},
                {"calls", (double)calls->count});
    if (!trial->device->opencl)
        json_add_size(result_part(result, "environment"), "threads", 1);
    add_caches(result_part(result, "environment"));
    Array found = {0};
    TRY(verify(trial, &found, error));
    TRY(add_traffic(&run->workload, &found, calls->timing.median * scale * values, result, error));
    if (!trial->device->opencl)
        return STATUS_OK;
    double trip_ns;
    TRY(array_time_ns(round_trips, run, trial->device, &trip_ns, error));
    ADD_METRICS(result, {"with_transfer_ns", trip_ns / values});
    return STATUS_OK;
}

static void release(void *state) {
    primitive_run_close(state);
}

const TrialType array_trial = {sizeof(PrimitiveRun), plan_build, plan_cell, score_cell, release};
