#include "kernels/opencl/space.h"

#include "base/memory.h"
#include "base/scratch.h"
#include "kernels/batch_sizes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PARALLEL_BYTES (256 * KIB)

typedef struct {
    float power, high, low, unused;
} SplitScale;

void cl_choose_scan(bool is_gpu, size_t clblast_least_dim, size_t dim, ScanKernel *kernel,
                    ScanShape *shape) {
    const bool clblast = clblast_least_dim > 0 && dim >= clblast_least_dim;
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
    static const char *const files[] = {"elements.cl", "space.cl",         "rows.cl",
                                        "top_k.cl",    "scan.cl",          "collector.cl",
                                        "scan_cpu.cl", "scan_products.cl", NULL};
    return cl_space_program(host, (ClElements){points, ELEMENT_FLOAT32}, files,
                            "-D CPU_TASK_PAIRS=%d", CL_CPU_TASK_PAIRS);
}

Status cl_space_create(ClDevice *device, ScanKernel kernel, ScanShape shape, const Space *host,
                       ClSpace *space, Error *error) {
    cl_choose_scan(cl_info(device)->is_gpu, cl_tuning(device)->clblast_least_dim, host->dim,
                   &kernel, &shape);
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
    *rows = (ClRows){element, .program = scan_program(space->host, element)};
    const Metric metric = space->host->metric;
    const bool scaled = metric == METRIC_COSINE || (metric == METRIC_IP && uses & CL_ROWS_QUERIES);
    size_t bytes = capacity * space->host->dim * element_bytes(element);
    if (uses == CL_ROWS_QUERIES) // a batch, whose scales arrive behind it
        bytes = round_up(bytes, sizeof(uint32_t)) + (scaled ? capacity * sizeof(SplitScale) : 0);
    TRY(cl_buffer_create(space->device, bytes, &rows->values, error));
    if (scaled)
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

// A new array of the scales of these rows, or NULL if `rows` has none.
static Status find_scales(const Space *host, const Vectors *part, const ClRows *rows,
                          SplitScale **scales, Error *error) {
    if (rows->scales.bytes == 0)
        return STATUS_OK;
    TRY(ALLOCATE(*scales, part->rows, error));
    Scratch buffers;
    TRY(scratch_create_rows(1, part->dim, &buffers, error));
#pragma omp parallel for if (vectors_bytes(part) > PARALLEL_BYTES)
    for (size_t row = 0; row < part->rows; row++)
        (*scales)[row] =
            split_scale(space_query_scale(host, vectors_row(part, row, scratch_rows(&buffers))));
    free(buffers.bytes);
    return STATUS_OK;
}

// Uploads rows that lie side by side, so that the first becomes row `position`.
static Status upload_part(const Space *host, const Vectors *part, size_t position, ClRows *rows,
                          Error *error) {
    TRY(cl_write(&rows->values, position * part->stride, part->values, vectors_bytes(part), error));
    SplitScale *scales = NULL;
    Status status = find_scales(host, part, rows, &scales, error);
    if (status == STATUS_OK && scales)
        status = cl_write(&rows->scales, position * sizeof *scales, scales,
                          part->rows * sizeof *scales, error);
    free(scales);
    return status;
}

// The same for rows that have to be put side by side first.
static Status upload_gathered(const Space *host, const Vectors *source, const int32_t *order,
                              size_t first, size_t count, size_t position, ClRows *rows,
                              Error *error) {
    Vectors part;
    TRY(vectors_create(count, source->dim, source->element, &part, error));
#pragma omp parallel for if (vectors_bytes(&part) > PARALLEL_BYTES)
    for (size_t i = 0; i < count; i++)
        memcpy((char *)part.memory + i * part.stride,
               vectors_address(source, order ? (size_t)order[first + i] : first + i), part.stride);
    const Status status = upload_part(host, &part, position, rows, error);
    vectors_destroy(&part);
    return status;
}

static Status finish_upload(const ClSpace *space, size_t first, size_t count, size_t scales_at,
                            ClRows *rows, Error *error) {
    TRY(CL_LAUNCH(space->device, &rows->program, "compute_biases", count, error,
                  cl_buffer(&rows->values), cl_buffer(&rows->scales), cl_number(scales_at),
                  cl_number(count), cl_buffer(&space->centre), cl_number(space->host->dim),
                  cl_real(space->host->slack), cl_buffer(&rows->biases)));
    rows->first = first;
    rows->count = count;
    return STATUS_OK;
}

Status cl_rows_upload_queries(const ClSpace *space, const Vectors *source, size_t first,
                              size_t count, const ClAttachment attachments[CL_MOST_ATTACHMENTS],
                              ClRows *rows, Error *error) {
    const Vectors part = vectors_slice(source, first, count);
    const size_t value_bytes = vectors_bytes(&part);
    const size_t scales_at = divide_up(value_bytes, sizeof(uint32_t));
    SplitScale *scales = NULL;
    Status status;
    rows->count = 0;
    TRY_OR_DONE(find_scales(space->host, &part, rows, &scales, error));
    ClBytes parts[3 + CL_MOST_ATTACHMENTS] = {
        {part.values, value_bytes},
        {&(uint32_t){0}, scales_at * sizeof(uint32_t) - value_bytes},
        {scales, scales ? count * sizeof *scales : 0}};
    size_t bytes = scales_at * sizeof(uint32_t) + parts[2].bytes;
    for (size_t i = 0; i < CL_MOST_ATTACHMENTS && attachments[i].at; i++) {
        parts[3 + i] = attachments[i].bytes;
        *attachments[i].at = parts[3 + i].bytes > 0 ? bytes / sizeof(uint32_t) : 0;
        bytes += parts[3 + i].bytes;
    }
    if (bytes > rows->values.bytes) {
        cl_buffer_destroy(&rows->values);
        TRY_OR_DONE(cl_buffer_create(space->device, bytes, &rows->values, error));
    }
    TRY_OR_DONE(cl_write_parts(&rows->values, 0, parts, COUNT_OF(parts), error));
    status = finish_upload(space, first, count, scales ? scales_at : 0, rows, error);
done:
    free(scales);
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
    return finish_upload(space, first, count, 0, rows, error);
}

Status cl_rows_centre(const ClSpace *space, const ClRows *rows, size_t first, size_t count,
                      const ClBuffer *centred, Error *error) {
    return CL_LAUNCH(space->device, &rows->program, "centre_rows", count * space->host->dim, error,
                     CL_ROWS_ARGUMENTS(rows), cl_number(first), cl_number(count),
                     cl_buffer(&space->centre), cl_number(space->host->dim), cl_buffer(centred));
}
