#include "kernels/opencl/tuning.h"

#include <string.h>

#define LIST_VALUES(values, ...)                                                                   \
    list_values(values, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static size_t list_values(double values[MAX_SWEEP], const double *listed, size_t count) {
    memcpy(values, listed, count * sizeof *values);
    return count;
}

static size_t sweep_group(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)params, (void)shape;
    return LIST_VALUES(values, 32, 64, 128, 256);
}

static size_t sweep_tile(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)params, (void)shape;
    return LIST_VALUES(values, 16, 64, 128);
}

static size_t sweep_writes(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)params, (void)shape;
    return LIST_VALUES(values, WRITES_DIRECT, WRITES_STAGED);
}

#define FIELD(field, type) PARAM(ClTuning, field, type, STAGE_BUILD), .required = true

static const Param entries[] = {
    {FIELD(group, PARAM_INTEGER), .least = 32, .most = 256, .sweep = sweep_group,
     .help = "The work-items in a group, for kernels that take any size"},
    {FIELD(scan_tile, PARAM_INTEGER), .least = 16, .most = 128, .sweep = sweep_tile,
     .help = "The most queries in a tile of the scan, in the GPU shape"},
    {FIELD(beam_group, PARAM_INTEGER), .least = 32, .most = 256, .sweep = sweep_group,
     .help = "The work-items that search a graph for one query, in the GPU shape"},
    {FIELD(clblast_least_dim, PARAM_INTEGER), .most = MAX_DIM,
     .help = "From this many dimensions up, kernel=auto takes CLBlast; 0 is never"},
    {FIELD(cpu_batch, PARAM_INTEGER), .most = MAX_POINTS,
     .help = "Under device=auto, the CPU searches a graph for up to this many queries a thread"},
    {FIELD(launch_work, PARAM_INTEGER), .least = 1, .most = 0x1p44,
     .help = "The multiply-adds in a kernel's launch, until one has been timed"},
    {FIELD(staged_writes, PARAM_CHOICE), .choices = (const char *const[]){"no", "yes", NULL},
     .sweep = sweep_writes, .help = "Whether uploads go through pinned memory"},
    {FIELD(speed, PARAM_REAL), .least = 1e-6, .most = 1e9,
     .help = "The GFLOP/s by which devices that share a job get their shares"},
};

const ParamTable cl_tuning_params = PARAM_TABLE(ClTuning, entries);

Status cl_tuning_check(const ClTuning *tuning, Error *error) {
    for (const Param *param = entries; param < entries + COUNT_OF(entries); param++) {
        double values[MAX_SWEEP];
        const size_t count = param->sweep ? param->sweep(tuning, NULL, values) : 0;
        bool allowed = count == 0;
        for (size_t i = 0; i < count; i++)
            allowed |= values[i] == param_number(param, tuning);
        if (!allowed)
            return FAIL(error, STATUS_BAD_INPUT, "the kernels have no %s of %g", param->name,
                        param_number(param, tuning));
    }
    return STATUS_OK;
}
