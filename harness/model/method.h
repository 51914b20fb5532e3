// The one interface through which the harness drives whatever it measures, in every suite.
//
// A method carries out named operations over arrays. A suite lists the operations of a build and
// of each cell, the runner repeats and times them, and the suite scores what they leave behind.
// Each suite has a native method, which works in place on the suite's state. One external method
// serves all suites: it sends the same operations to another program, with copies of the arrays.
#pragma once

#include "base/vectors.h"
#include "harness/support/json.h"
#include "harness/support/text.h"
#include "kernels/device.h"

typedef enum {
    // docs/reference/protocol.md defines these.
    OPERATION_LOAD,
    OPERATION_BUILD,
    OPERATION_FIT,
    OPERATION_PREPARE,
    OPERATION_SEARCH, // for `count` queries, from `first` on
    OPERATION_SOLVE,
    OPERATION_CALL,    // `count` times
    OPERATION_COLLECT, // the answer; or with a `count` of 1, the result of the input `first`
    OPERATION_DESCRIBE,
    // These are never sent to a program.
    OPERATION_ADD,   // labels new rows by the centroids of a fit
    OPERATION_REFIT, // fits all rows, starting from those centroids
    OPERATION_RESET, // discards the last result, so that it cannot pass for the next one
    OPERATION_FETCH, // copies `count` elements of the writable array, from `first` on
    OPERATION_TYPE_COUNT
} OperationType;

// The types of elements, as numpy names them.
typedef enum {
    DTYPE_INT8,
    DTYPE_INT16,
    DTYPE_INT32,
    DTYPE_INT64,
    DTYPE_UINT8,
    DTYPE_FLOAT32,
    DTYPE_FLOAT64
} Dtype;

// An array that an operation reads or fills. It borrows its values.
typedef struct {
    const char *name;
    Dtype element;
    size_t rows, columns;
    const void *values; // NULL for the writable array, which the method fills
    bool writable;

    // At most one of these is set, where `values` does not hold the rows side by side.
    const Vectors *vectors;
    const void *(*row_at)(const void *values, size_t row);
} NamedArray;

// The vectors as an array of float32, whatever their own type.
NamedArray named_array_of(const char *name, const Vectors *vectors);

// Times in milliseconds.
typedef struct {
    double *samples;
    size_t count;
    size_t runs; // warm-ups included
    double median;
    bool contended;    // other work held the processor for much of the median
    double *latencies; // of every full batch in the samples, in ascending order
    size_t latency_count;
    size_t crossed_bytes; // between the host and the OpenCL devices, in the last sample
} Timing;

enum { MOST_ARRAYS = 3 };

typedef struct {
    OperationType type;
    enum {
        RUN_ONCE,
        RUN_BEFORE_EACH, // outside the clock, before each run of the timed operation that follows
        RUN_TIMED,       // repeated, for `timing`
    } when;
    cJSON *fields;                  // of its request to a program, or NULL
    NamedArray arrays[MOST_ARRAYS]; // those without a name are left out
    size_t first, count;
    void *destination; // of a fetch

    // Of a timed operation:
    size_t batch;    // unless 0, `count` is split into calls of this size, which are timed too
    double least_ms; // unless 0, `count` is raised until a run takes this long
    Timing timing;
} Operation;

// Starts as {0}, and owns the fields and the timings.
typedef struct {
    Operation *items;
    size_t count;
} OperationList;

// The arguments after the list initialise an Operation.
#define ADD_OPERATION(list, ...) APPEND((list).items, (list).count, (Operation){__VA_ARGS__})
void operations_destroy(OperationList *list);

// The list's last operation of this type, which must be there.
const Operation *operations_find(const OperationList *list, OperationType type);

typedef struct Method Method;
typedef struct Task Task;

// One method at work on one dataset, in a worker: a build, and then one cell after another.
typedef struct {
    const Method *method;
    const char *suite;
    const Task *task; // of the build
    const Device *device;
    size_t threads;   // that an external program may use
    const void *data; // what the suite's `load` wrote
    void *state;      // the suite's, which its native method shares
    void *program;    // the external method's own state
    OperationList build, cell;

    // What the method has said: on opening, after its latest operation, and for rows to keep.
    cJSON *greeting, *reply, *environment;
} Trial;

typedef Status OperationFunction(Trial *trial, const Operation *operation, Error *error);

struct Method {
    bool in_process;     // it works on the suite's state, and its memory is the worker's
    bool full_results;   // neighbours come with their distances, and centroids with their labels
    bool declares_modes; // only its greeting tells which modes it serves
    bool free_params;    // a config may name any parameter within its groups

    const ParamTable *device_params; // optional; replaces those of kernels/device.h
    const ParamTable *shared_params; // optional; choices that every kind it runs takes
    void (*add_name)(Text *label, const cJSON *settings); // optional; replaces the kind's label

    Status (*open)(Trial *trial, Error *error); // optional
    void (*close)(Trial *trial);                // optional; called even if `open` was not
    OperationFunction *operations[OPERATION_TYPE_COUNT];
};

// An operation that the method lacks has nothing to do there.
MUST_CHECK static inline Status trial_call(Trial *trial, const Operation *operation, Error *error) {
    OperationFunction *const function = trial->method->operations[operation->type];
    return function ? function(trial, operation, error) : STATUS_OK;
}

MUST_CHECK Status trial_fetch(Trial *trial, size_t first, size_t count, void *destination,
                              Error *error);

// Whether the method splits a search into its batches, and replies with the time of each.
static inline bool trial_times_calls(const Trial *trial) {
    return json_is_true(trial->greeting, "times_calls");
}

// A member of the latest reply, or NaN unless it is a finite number of at least 0.
double trial_amount(const Trial *trial, const char *name);
