#include "kernels/opencl/space.h"

#include "base/memory.h"
#include "kernels/batch_sizes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// From here on a GPU does better with a tuned SGEMM than it loses by storing the products.
enum { CLBLAST_LEAST_DIM = 256 };

typedef struct {
    float power, high, low, unused;
} SplitScale;

void cl_choose_scan(bool is_gpu, size_t dim, ScanKernel *kernel, ScanShape *shape) {
    const bool clblast = is_gpu && *shape == SCAN_SHAPE_AUTO && dim >= CLBLAST_LEAST_DIM;
    if (*kernel == SCAN_KERNEL_AUTO)
        *kernel = clblast ? SCAN_KERNEL_CLBLAST : SCAN_KERNEL_FUSED;
    *shape = cl_choose_shape(is_gpu, *shape);
}

ClProgram cl_space_program(const Space *host, ClElements elements, const char *const *files,
                           const char *format, ...) {
    ClProgram program = {.files = files};
    const size_t used = (size_t)snprintf(
        program.options, sizeof program.options,
        "-D COSINE=%d -D IP=%d -D POINTS=%d -D QUERIES=%d -D PARALLEL_SQUARED_CHORD=%.0ef ",
        host->metric == METRIC_COSINE, host->metric == METRIC_IP, elements.points, elements.queries,
        PARALLEL_SQUARED_CHORD);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(program.options + used, sizeof program.options - used, format, arguments);
    va_end(arguments);
    return program;
}

static ClProgram scan_program(const Space *host, ElementType points) {
    static const char *const files[] = {
        "elements.cl", "space.cl",         "rows.cl",  "top_k.cl",  "scan.cl", "scan_gpu.cl",
        "scan_cpu.cl", "scan_products.cl", "means.cl", "bounds.cl", NULL};
    return cl_space_program(host, (ClElements){points, ELEMENT_FLOAT32}, files,
                            "-D GPU_TILE=%d -D GPU_GROUP=%d -D CPU_TASK_PAIRS=%d", CL_GPU_TILE,
                            CL_GPU_GROUP, CL_CPU_TASK_PAIRS);
}

Status cl_space_create(ClDevice *device, ScanKernel kernel, ScanShape shape, const Space *host,
                       ClSpace *space, Error *error) {
    cl_choose_scan(cl_info(device)->is_gpu, host->dim, &kernel, &shape);
    *space = (ClSpace){.device = device,
                       .host = host,
                       .kernel = kernel,
                       .shape = shape,
                       .program = scan_program(host, ELEMENT_FLOAT32)};
    return cl_buffer_from(device, host->centre, host->dim * sizeof(float), &space->centre, error);
}

void cl_space_destroy(ClSpace *space) {
    cl_buffer_destroy(&space->centre);
}

size_t cl_row_bytes(const ClSpace *space, ElementType element) {
    return space->host->dim * element_bytes(element) + sizeof(SplitScale) + sizeof(float) +
           sizeof(int32_t);
}

Status cl_rows_create(const ClSpace *space, ElementType element, size_t capacity, unsigned uses,
                      ClRows *rows, Error *error) {
    *rows = (ClRows){.element = element, .program = scan_program(space->host, element)};
    TRY(cl_buffer_create(space->device, capacity * space->host->dim * element_bytes(element),
                         &rows->values, error));
    const Metric metric = space->host->metric;
    if (metric == METRIC_COSINE || (metric == METRIC_IP && uses & CL_ROWS_QUERIES))
        TRY(cl_buffer_create(space->device, capacity * sizeof(SplitScale), &rows->scales, error));
    if (uses & CL_ROWS_ORDERED)
        TRY(cl_buffer_create(space->device, capacity * sizeof(int32_t), &rows->ids, error));
    return cl_buffer_create(space->device, capacity * sizeof(float), &rows->biases, error);
}

void cl_rows_destroy(ClRows *rows) {
    cl_buffer_destroy(&rows->values);
    cl_buffer_destroy(&rows->scales);
    cl_buffer_destroy(&rows->biases);
    cl_buffer_destroy(&rows->ids);
}

// Splits a scale as `Scale` in space.cl has it. The power of two keeps both other parts well inside
// float32's range.
static SplitScale split_scale(double scale) {
    const double power = scale > 0x1p60 ? 0x1p90 : scale < 0x1p-60 ? 0x1p-90 : 1;
    const float high = (float)(scale / power);
    return (SplitScale){(float)power, high, (float)(scale / power - high), 0};
}

// Uploads rows that lie side by side, so that the first becomes row `position`.
static Status upload_part(const Space *host, const Vectors *part, size_t position, ClRows *rows,
                          Error *error) {
    TRY(cl_write(&rows->values, position * part->stride, part->values, vectors_bytes(part), error));
    if (rows->scales.bytes == 0)
        return STATUS_OK;
    SplitScale *scales = NULL;
    float *buffer = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(scales, part->rows, error));
    TRY_OR_DONE(ALLOCATE(buffer, part->dim, error));
    for (size_t row = 0; row < part->rows; row++)
        scales[row] = split_scale(space_query_scale(host, vectors_row(part, row, buffer)));
    status = cl_write(&rows->scales, position * sizeof *scales, scales, part->rows * sizeof *scales,
                      error);
done:
    free(scales);
    free(buffer);
    return status;
}

// The same for rows that have to be put side by side first.
static Status upload_gathered(const Space *host, const Vectors *source, const int32_t *order,
                              size_t first, size_t count, size_t position, ClRows *rows,
                              Error *error) {
    Vectors part;
    TRY(vectors_create(count, source->dim, source->element, &part, error));
#pragma omp parallel for if (vectors_bytes(&part) > MIB)
    for (size_t i = 0; i < count; i++)
        memcpy((char *)part.memory + i * part.stride,
               vectors_address(source, order ? (size_t)order[first + i] : first + i), part.stride);
    const Status status = upload_part(host, &part, position, rows, error);
    vectors_destroy(&part);
    return status;
}

Status cl_rows_upload(const ClSpace *space, const Vectors *source, const int32_t *order,
                      size_t first, size_t count, ClRows *rows, Error *error) {
    const Space *host = space->host;
    const size_t row_bytes = host->dim * element_bytes(source->element);
    const size_t step = CL_UPLOAD_BYTES / max_size(row_bytes, sizeof(SplitScale));
    rows->count = 0;
    for (size_t done = 0; done < count; done += step) {
        const size_t part_rows = min_size(step, count - done);
        if (order || source->stride != row_bytes) {
            TRY(upload_gathered(host, source, order, first + done, part_rows, done, rows, error));
        } else {
            const Vectors part = vectors_slice(source, first + done, part_rows);
            TRY(upload_part(host, &part, done, rows, error));
        }
    }
    if (order && rows->ids.handle)
        TRY(cl_write(&rows->ids, 0, order + first, count * sizeof *order, error));
    TRY(CL_LAUNCH(space->device, &rows->program, "compute_biases", count, error,
                  cl_buffer(&rows->values), cl_buffer(&rows->scales), cl_number(count),
                  cl_buffer(&space->centre), cl_number(host->dim), cl_real(host->slack),
                  cl_buffer(&rows->biases)));
    rows->first = first;
    rows->count = count;
    return STATUS_OK;
}

Status cl_rows_centre(const ClSpace *space, const ClRows *rows, size_t first, size_t count,
                      const ClBuffer *centred, Error *error) {
    return CL_LAUNCH(space->device, &rows->program, "centre_rows", count * space->host->dim, error,
                     CL_ROWS_ARGUMENTS(rows), cl_number(first), cl_number(count),
                     cl_buffer(&space->centre), cl_number(space->host->dim), cl_buffer(centred));
}
