// A grid on this machine: each cell's real device, its memory, and whether it can run at all.
#pragma once

#include "harness/run/shard.h"
#include "harness/support/names.h"

typedef struct {
    const Cell *cell;
    const cJSON *opencl; // the environment of its OpenCL device, or NULL on the CPU
    size_t memory;
    cJSON *refusal;          // a message that says why it will not run, or NULL
    bool infeasible;         // its own settings rule it out, on any machine
    const char *finished_on; // in a resumed run: the fingerprint in its saved row, or NULL
} Step;

typedef struct {
    const Config *config;
    Step *steps; // one for each cell
    size_t count;
    cJSON *shard; // what SHARD_FILE is to hold, or NULL for a whole grid
    Device cpu;
    Names device_names;
    cJSON **devices; // a worker's message on opening each
} Plan;

// Asks a worker about each OpenCL device: this process never touches OpenCL itself.
MUST_CHECK Status plan_create(const Grid *grid, Plan *plan, Error *error);
void plan_destroy(Plan *plan);

// A new job for a worker: this cell's device and build.
cJSON *plan_job(const Plan *plan, const Cell *cell);
