#include "kernels/opencl/prefix.h"

enum { RUN = 128 }; // values that a work-item takes

static const ClProgram program = {.files = (const char *const[]){"prefix.cl", NULL}};

size_t cl_prefix_scratch_bytes(size_t count) {
    return (count / (RUN - 1) + 16) * sizeof(uint64_t);
}

// The sums of runs are scanned in turn, from `sums_at` in the scratch buffer.
static Status scan(const ClBuffer *values, size_t at, size_t count, const ClBuffer *scratch,
                   size_t sums_at, Error *error) {
    const size_t runs = max_size(divide_up(count, RUN), 1);
    if (runs > 1) {
        TRY(CL_LAUNCH(values->device, &program, "sum_runs", runs, error, cl_buffer(values),
                      cl_wide(at), cl_wide(count), cl_number(RUN), cl_buffer(scratch),
                      cl_wide(sums_at)));
        TRY(scan(scratch, sums_at, runs, scratch, sums_at + runs + 1, error));
    }
    return CL_LAUNCH(values->device, &program, "scan_runs", runs, error, cl_buffer(values),
                     cl_wide(at), cl_wide(count), cl_number(RUN), cl_buffer(scratch),
                     cl_wide(sums_at));
}

Status cl_prefix_sums(const ClBuffer *values, size_t count, const ClBuffer *scratch, Error *error) {
    return scan(values, 0, count, scratch, 1, error);
}
