// The suite in a worker: each cell's inputs, its batch of calls, and its figures.
#include "harness/suites/array/array.h"

#include "base/files.h"
#include "harness/suites/figures.h"

#include <omp.h>
#include <stdio.h>

// Another program's sample is longer, so that the exchange of messages does not show in it.
enum { LEAST_SAMPLE_MS = 2, LEAST_EXTERNAL_SAMPLE_MS = 10 };

typedef struct {
    const Device *device;
    uint64_t seed;
    bool is_external;
    PrimitiveRun native;
    ArrayPeer external;
    size_t calls; // in a sample
} Trial;

Status array_suite_open(const void *data, const Device *device, const Task *build, void **state,
                        Error *error) {
    Trial *trial = *state = must_allocate(1, sizeof *trial);
    *trial = (Trial){device, *(const uint64_t *)data, .is_external = is_external(&build->method)};
    omp_set_num_threads(1); // a primitive is one thread's work; a device keeps all of its own
    return trial->is_external ? peer_open(array_suite.name, build, 1, &trial->external.peer, error)
                              : STATUS_OK;
}

static Status call(void *state, size_t calls, Error *error) {
    Trial *trial = state;
    return trial->is_external ? array_peer_call(&trial->external, calls, error)
                              : primitive_run_call(&trial->native, calls, error);
}

Status array_suite_prepare(void *state, const Task *cell, Error *error) {
    Trial *trial = state;
    const ArrayQuestion question = array_question_of(cell->settings);
    primitive_run_close(&trial->native);
    TRY(trial->is_external ? array_peer_prepare(&trial->external, cell, trial->seed, error)
                           : primitive_run_open(trial->device, &question, trial->seed, SIZE_MAX,
                                                &trial->native, error));
    return array_calibrate(call, trial,
                           trial->is_external ? LEAST_EXTERNAL_SAMPLE_MS : LEAST_SAMPLE_MS,
                           &trial->calls, error);
}

Status array_suite_answer(void *state, Error *error) {
    return call(state, ((Trial *)state)->calls, error);
}

static Status round_trips(void *state, size_t calls, Error *error) {
    const PrimitiveRun *native = state;
    for (size_t i = 0; i < calls; i++)
        TRY(primitive_run_round_trip(native, i % native->workload.inputs, error));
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

static cJSON *environment_of(const Trial *trial) {
    cJSON *environment = cJSON_CreateObject();
    json_merge(environment, trial->external.peer.environment);
    if (!trial->device->opencl)
        json_add_size(environment, "threads", 1);
    add_caches(environment);
    return environment;
}

// Its traffic is each argument and the result, once; but of a table, no more than is picked from
// it.
static Status add_traffic(const Workload *workload, const Array *found, double call_ns,
                          cJSON *result, Error *error) {
    const Call *first = workload->calls;
    Array y = first->y;
    if (workload->primitive->x.draw == DRAW_INDICES ||
        workload->primitive->y.draw == DRAW_ASCENDING)
        y.count = min_size(y.count, first->length);
    const size_t read = array_bytes(&first->x) + array_bytes(&y), written = array_bytes(found);
    const size_t working_set = workload->inputs * read + written;
    double floor_ns;
    TRY(array_floor_ns(read + written, working_set, &floor_ns, error));
    const Figure figures[] = {
        {"gigabytes_per_s", (double)(read + written) / call_ns},
        {"over_memcpy", call_ns / floor_ns},
        {"memcpy_ns", floor_ns / (double)first->length},
        {"working_set_mb", (double)working_set / MIB},
    };
    result_add_metrics(result, figures, COUNT_OF(figures));
    return STATUS_OK;
}

Status array_suite_score(void *state, const Timing *build, const Timing *answer, cJSON *result,
                         Error *error) {
    (void)build;
    Trial *trial = state;
    const Workload *workload =
        trial->is_external ? &trial->external.workload : &trial->native.workload;
    const double values = (double)workload->calls->length,
                 scale = 1e6 / ((double)trial->calls * values);
    const Figure figures[] = {{"ns_per_value", answer->median * scale},
                              {"values", values},
                              {"inputs", (double)workload->inputs},
                              {"calls", (double)trial->calls}};
    result_add_metrics(result, figures, COUNT_OF(figures));
    result_add_samples(result, "ns_per_value", answer, scale);
    json_set(result, "environment", environment_of(trial));
    Array found;
    TRY(trial->is_external ? array_peer_verify(&trial->external, &found, error)
                           : primitive_run_verify(&trial->native, &found, error));
    TRY(add_traffic(workload, &found, figures->value * values, result, error));
    if (!trial->device->opencl)
        return STATUS_OK;
    double trip_ns;
    TRY(array_time_ns(round_trips, &trial->native, trial->device, &trip_ns, error));
    result_add_metrics(result, &(Figure){"with_transfer_ns", trip_ns / values}, 1);
    return STATUS_OK;
}

void array_suite_close(void *state) {
    Trial *trial = state;
    primitive_run_close(&trial->native);
    array_peer_close(&trial->external);
    free(trial);
}
