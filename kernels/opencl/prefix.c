#include "kernels/opencl/prefix.h"

// The values that a work-item takes. A GPU needs more work-items, and reads a line of cache each.
enum { GPU_RUN = 16, CPU_RUN = 128 };

static const ClProgram program = {.files = (const char *const[]){"prefix.cl", NULL}};

size_t cl_prefix_scratch_bytes(size_t count) {
    return (count / (GPU_RUN - 1) + 32) * sizeof(uint64_t);
}

// The sums of runs are scanned in turn, from `sums_at` in the scratch buffer.
static Status scan(const ClBuffer *values, size_t at, size_t count, const ClBuffer *scratch,
                   size_t sums_at, Error *error) {
    const size_t run = cl_info(values->device)->is_gpu ? GPU_RUN : CPU_RUN;
    const size_t runs = max_size(divide_up(count, run), 1);
    if (runs > 1) {
        TRY(CL_LAUNCH(values->device, &program, "sum_runs", runs, error, cl_buffer(values),
                      cl_wide(at), cl_wide(count), cl_number(run), cl_buffer(scratch),
                      cl_wide(sums_at)));
        TRY(scan(scratch, sums_at, runs, scratch, sums_at + runs + 1, error));
    }
    return CL_LAUNCH(values->device, &program, "scan_runs", runs, error, cl_buffer(values),
                     cl_wide(at), cl_wide(count), cl_number(run), cl_buffer(scratch),
                     cl_wide(sums_at));
}

Status cl_prefix_sums(const ClBuffer *values, size_t count, const ClBuffer *scratch, Error *error) {
    return scan(values, 0, count, scratch, 1, error);
}
