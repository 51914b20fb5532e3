// A Space on an OpenCL device, and rows uploaded into it.
#pragma once

#include "base/vectors.h"
#include "kernels/opencl/device.h"
#include "kernels/space.h"

typedef enum { SCAN_KERNEL_AUTO, SCAN_KERNEL_FUSED, SCAN_KERNEL_CLBLAST } ScanKernel;
typedef enum { SCAN_SHAPE_AUTO, SCAN_SHAPE_GPU, SCAN_SHAPE_CPU } ScanShape;

static inline ScanShape cl_choose_shape(bool is_gpu, ScanShape asked) {
    return asked != SCAN_SHAPE_AUTO ? asked : is_gpu ? SCAN_SHAPE_GPU : SCAN_SHAPE_CPU;
}

// Replaces AUTO in the kernel and in the shape by what suits the device.
void cl_choose_scan(bool is_gpu, size_t clblast_least_dim, size_t dim, ScanKernel *kernel,
                    ScanShape *shape);

enum { CL_CPU_TASK_PAIRS = 384 }; // the most pairs in a task of the CPU shape

typedef struct {
    ClDevice *device;
    const Space *host;
    ScanKernel kernel; // for scans of all points; never AUTO
    ScanShape shape;   // never AUTO
    ClProgram program; // the scan kernels, for float32 points
    ClBuffer centre;
} ClSpace;

MUST_CHECK Status cl_space_create(ClDevice *device, ScanKernel kernel, ScanShape shape,
                                  const Space *host, ClSpace *space, Error *error);
void cl_space_destroy(ClSpace *space);

// The element types of the rows that a program reads: see elements.cl.
typedef struct {
    ElementType points, queries;
} ClElements;

// A program whose `files` start with elements.cl and space.cl, built for this space and these
// types, and with further options.
__attribute__((format(printf, 4, 5))) ClProgram cl_space_program(const Space *host,
                                                                 ClElements elements,
                                                                 const char *const *files,
                                                                 const char *format, ...);

// The value of ALIGNED for a program in the GPU shape: see elements.cl.
static inline bool cl_rows_are_aligned(const Space *host) {
    return host->dim % 4 == 0;
}

// Rows on the device, side by side and in the element type that they came in.
typedef struct {
    ElementType element;
    ClProgram program; // the scan kernels, for points of that type
    ClBuffer values, scales, biases;
    ClBuffer ids;        // of rows uploaded in an order
    size_t first, count; // the range of the source that is here
} ClRows;

// Mirrors ROWS_PARAMETERS in space.cl.
#define CL_ROWS_ARGUMENTS(rows)                                                                    \
    cl_buffer(&(rows)->values), cl_buffer(&(rows)->scales), cl_buffer(&(rows)->biases)

static inline size_t cl_rows_bytes(const ClRows *rows) {
    return rows->values.bytes + rows->scales.bytes + rows->biases.bytes + rows->ids.bytes;
}

// What one row takes on the device, at most.
size_t cl_row_bytes(const ClSpace *space, ElementType element);

// What rows are for; any of these together.
enum {
    CL_ROWS_ORDERED = 1, // they have ids
    CL_ROWS_QUERIES = 2, // they are scaled as queries are
};

MUST_CHECK Status cl_rows_create(const ClSpace *space, ElementType element, size_t capacity,
                                 unsigned uses, ClRows *rows, Error *error);
void cl_rows_destroy(ClRows *rows);

// Uploads `count` rows of `source` from `first` on, counted along `order` unless that is NULL.
// The source has the element type of `rows`, and any stride. The host copies a few MB at a time.
MUST_CHECK Status cl_rows_upload(const ClSpace *space, const Vectors *source, const int32_t *order,
                                 size_t first, size_t count, ClRows *rows, Error *error);

// An array that goes to the device behind the values of some queries, in the same transfer.
typedef struct {
    ClBytes bytes; // whole 32-bit words
    size_t *at;    // is set to the number of its first word in `values`, or to 0 if it is empty
} ClAttachment;

enum { CL_MOST_ATTACHMENTS = 3 };

// As cl_rows_upload(), in one transfer, for a batch of queries that lie side by side. Places in
// it are 32-bit numbers of words, so it has to be under 16 GiB.
MUST_CHECK Status cl_rows_upload_queries(const ClSpace *space, const Vectors *source, size_t first,
                                         size_t count,
                                         const ClAttachment attachments[CL_MOST_ATTACHMENTS],
                                         ClRows *rows, Error *error);

// Writes `count` rows from `first` on into `centred`, as float32, scaled and centred.
MUST_CHECK Status cl_rows_centre(const ClSpace *space, const ClRows *rows, size_t first,
                                 size_t count, const ClBuffer *centred, Error *error);
