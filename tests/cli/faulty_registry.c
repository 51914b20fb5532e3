// A registry with one deliberately wrong index, for a build of the program that tests the harness.
// The fault is a search parameter, so that sound cells share a worker with faulty ones.
#include "indices/index.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef enum {
    FAULT_NONE,
    FAULT_REPEATS,
    FAULT_PAST_N,
    FAULT_DISTANCE,
    FAULT_MISS,
    FAULT_SILENCE,
    FAULT_ERROR,
    FAULT_CRASH,
    FAULT_HANG,
    FAULT_CHATTER
} Fault;

typedef struct {
    Fault in_build, fault;
} FaultyParams;

static const char *const faults[] = {"none",  "repeats", "past_n", "distance", "miss", "silence",
                                     "error", "crash",   "hang",   "chatter",  NULL};

static const Param entries[] = {
    {PARAM(FaultyParams, in_build, PARAM_CHOICE, STAGE_BUILD), .choices = faults, .help = ""},
    {PARAM(FaultyParams, fault, PARAM_CHOICE, STAGE_SEARCH), .choices = faults, .help = ""},
};

static Status misbehave(Fault fault, Error *error) {
    if (fault == FAULT_CRASH)
        raise(SIGKILL);
    if (fault == FAULT_HANG)
        pause();
    if (fault == FAULT_CHATTER)
        puts("a driver's chatter");
    fflush(stdout);
    return fault == FAULT_ERROR ? FAIL(error, STATUS_FAILED, "the device was lost") : STATUS_OK;
}

static Status build(const void *params, const IndexInput *input, void **index, Error *error) {
    TRY(misbehave(((const FaultyParams *)params)->in_build, error));
    return exhaustive_index.build(NULL, input, index, error);
}

static Status search(const void *index, const SearchRequest *request, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    const Fault fault = ((const FaultyParams *)request->params)->fault;
    if (fault != FAULT_SILENCE)
        TRY(exhaustive_index.search(index, request, found, evaluations, error));
    const size_t last = found->rows * found->k - 1;
    for (size_t i = 0; fault == FAULT_REPEATS && i <= last; i++) {
        found->ids[i] = found->ids[i - i % found->k];
        found->distances[i] = found->distances[i - i % found->k];
    }
    if (fault == FAULT_PAST_N || fault == FAULT_MISS)
        found->ids[last] = fault == FAULT_MISS ? NO_NEIGHBOUR : INT32_MAX;
    if (fault == FAULT_DISTANCE)
        found->distances[last] *= 1.001F;
    return misbehave(fault, error);
}

static IndexType faulty_index, faulty_exact_index;

__attribute__((constructor)) static void derive_from_exhaustive(void) {
    faulty_exact_index = exhaustive_index;
    faulty_exact_index.name = faulty_exact_index.label = "faulty_exact";
    faulty_exact_index.params = (ParamTable)PARAM_TABLE(FaultyParams, entries);
    faulty_exact_index.build = build;
    faulty_exact_index.search = search;
    faulty_index = faulty_exact_index;
    faulty_index.name = faulty_index.label = "faulty";
    faulty_index.exhaustive = false;
}

const IndexType *const index_types[] = {&faulty_index, &faulty_exact_index, NULL};
