// kernels/opencl/codes.cl mirrors tabulate() and look_up().
#include "clustering/variants/pq_scan.h"

#include <string.h>

// The number of centroids in a block. On the CPU, a row's distances to a block fit the registers,
// and the block's table fits the L2 cache.
enum { CPU_WIDTH = 32, CL_LANES = 8, CL_MOST_WIDTH = 64 };

// The least rows of a launch for each compute unit, and the cost of one value of a table in
// multiply-adds of a scan.
enum { LAUNCHED_ROWS = 256, LOOK_UP_WORK = 16 };

static const ClProgram program = {.files = (const char *const[]){"codes.cl", NULL}};

// An explicit vector type, without which GCC interleaves the subspaces and adds one lane at a time.
typedef float Four __attribute__((vector_size(4 * sizeof(float)), may_alias));

static float choose_factor(const Matrix *codebook) {
    float largest = FLT_MIN;
    for (size_t i = 0; i < codebook->rows * codebook->dim; i++)
        largest = fabsf(codebook->values[i]) > largest ? fabsf(codebook->values[i]) : largest;
    return fmaxf(ldexpf(1, -ilogbf(largest)), FLT_MIN);
}

static Status create_on_device(PqScan *scan, bool gpu_shape, Error *error) {
    ClDevice *device = scan->device;
    const PqCodes *codes = scan->codes;
    const size_t table_bytes = codes->subspaces * codes->codebook.rows * sizeof(float),
                 panel_bytes = codes->codebook.dim * sizeof(float); // of one centroid
    TRY(cl_buffer_from(device, codes->codebook.values, matrix_bytes(&codes->codebook),
                       &scan->opencl.codebook, error));
    scan->width =
        min_size(CL_MOST_WIDTH,
                 CL_LANES * cl_items_that_fit(device, CL_LANES * (table_bytes + panel_bytes), 4));
    TRY(cl_buffer_create(device, scan->width * panel_bytes, &scan->opencl.panel, error));
    TRY(cl_buffer_create(device, scan->width * table_bytes, &scan->opencl.table, error));
    const size_t lanes = scan->opencl.lanes = gpu_shape ? scan->width / CL_LANES : 1;
    const size_t row_bytes = codes->subspaces + lanes * (sizeof(int32_t) + sizeof(float));
    const size_t rows = even_part(codes->rows, cl_items_that_fit(device, row_bytes, 1));
    scan->opencl.piece_rows = rows;
    TRY(cl_buffer_create(device, lanes * rows * sizeof(int32_t), &scan->opencl.labels, error));
    TRY(cl_buffer_create(device, lanes * rows * sizeof(float), &scan->opencl.distances, error));
    return cl_buffer_from(device, codes->bytes, rows * codes->subspaces, &scan->opencl.bytes,
                          error);
}

Status pq_scan_create(const Device *device, const PqCodes *codes, PqScan *scan, Error *error) {
    *scan = (PqScan){.codes = codes,
                     .device = device->opencl,
                     .width = CPU_WIDTH,
                     .factor = choose_factor(&codes->codebook)};
    TRY(scan->device
            ? create_on_device(scan, device_has_gpu_shape(device), error)
            : ALLOCATE_ALIGNED(scan->table, codes->subspaces * codes->codebook.rows * CPU_WIDTH,
                               error));
    return ALLOCATE_ALIGNED(scan->panel, codes->codebook.dim * scan->width, error);
}

void pq_scan_destroy(PqScan *scan) {
    free(scan->panel);
    free(scan->table);
    cl_buffer_destroy(&scan->opencl.codebook);
    cl_buffer_destroy(&scan->opencl.panel);
    cl_buffer_destroy(&scan->opencl.table);
    cl_buffer_destroy(&scan->opencl.bytes);
    cl_buffer_destroy(&scan->opencl.labels);
    cl_buffer_destroy(&scan->opencl.distances);
    *scan = (PqScan){0};
}

size_t pq_scan_memory(const FitParams *params, size_t dim) {
    return (params->subspaces * params->codewords + dim) * CPU_WIDTH * sizeof(float);
}

// Copies a block of centroids into the panel. The last block is padded with copies of the last
// centroid, which are never chosen because ties go to the lower number.
static void pack(const PqScan *scan, const Matrix *centroids, size_t first) {
    for (size_t lane = 0; lane < scan->width; lane++) {
        const float *centroid = matrix_row(centroids, min_size(first + lane, centroids->rows - 1));
        for (size_t d = 0; d < centroids->dim; d++)
            scan->panel[d * scan->width + lane] = centroid[d] * scan->factor;
    }
}

static void tabulate(const PqScan *scan, size_t line) {
    const PqCodes *codes = scan->codes;
    const size_t subspace = line / codes->codebook.rows, end = pq_codes_start(codes, subspace + 1);
    const float *word = matrix_row(&codes->codebook, line % codes->codebook.rows);
    float sums[CPU_WIDTH] = {0};
    for (size_t d = pq_codes_start(codes, subspace); d < end; d++) {
        const float value = word[d] * scan->factor;
#pragma omp simd
        for (size_t lane = 0; lane < CPU_WIDTH; lane++) {
            const float difference = scan->panel[d * CPU_WIDTH + lane] - value;
            sums[lane] += difference * difference;
        }
    }
    memcpy(scan->table + line * CPU_WIDTH, sums, sizeof sums);
}

static void look_up(const PqScan *scan, size_t row, size_t first, Neighbours *nearest) {
    const PqCodes *codes = scan->codes;
    const uint8_t *code = codes->bytes + row * codes->subspaces;
    Four fours[CPU_WIDTH / 4] = {0};
    for (size_t subspace = 0; subspace < codes->subspaces; subspace++) {
        const Four *line = (const Four *)scan->table +
                           (subspace * codes->codebook.rows + code[subspace]) * COUNT_OF(fours);
#pragma GCC unroll 8
        for (size_t i = 0; i < COUNT_OF(fours); i++)
            fours[i] += line[i];
    }
    float sums[CPU_WIDTH];
    memcpy(sums, fours, sizeof sums);
    float least = INFINITY;
#pragma omp simd reduction(min : least)
    for (size_t lane = 0; lane < CPU_WIDTH; lane++)
        least = sums[lane] < least ? sums[lane] : least;
    if (first > 0 && !(least < nearest->distances[row]))
        return;
    size_t lane = 0;
    while (lane + 1 < CPU_WIDTH && sums[lane] > least)
        lane++;
    nearest->ids[row] = (int32_t)(first + lane);
    nearest->distances[row] = least;
}

static void run_on_cpu(const PqScan *scan, const Matrix *centroids, Neighbours *nearest) {
    const PqCodes *codes = scan->codes;
    for (size_t first = 0; first < centroids->rows; first += CPU_WIDTH) {
        pack(scan, centroids, first);
#pragma omp parallel for
        for (size_t line = 0; line < codes->subspaces * codes->codebook.rows; line++)
            tabulate(scan, line);
#pragma omp parallel for
        for (size_t row = 0; row < codes->rows; row++)
            look_up(scan, row, first, nearest);
    }
}

static Status look_up_on_device(const PqScan *scan, size_t count, size_t first_centroid,
                                Error *error) {
    const char *const kernel = "look_up_codes";
    const size_t subspaces = scan->codes->subspaces, lanes = scan->opencl.lanes;
    const size_t row_work = subspaces * scan->width * LOOK_UP_WORK;
    for (size_t first = 0, rows; first < count; first += rows) {
        rows =
            min_size(count - first, cl_launch_step(scan->device, kernel, row_work, LAUNCHED_ROWS));
        TRY(CL_LAUNCH_SIZED(scan->device, &program, kernel, rows * lanes, 0, rows * row_work, error,
                            cl_buffer(&scan->opencl.bytes), cl_number(count), cl_number(first),
                            cl_number(first + rows), cl_number(lanes), cl_number(subspaces),
                            cl_number(scan->codes->codebook.rows), cl_buffer(&scan->opencl.table),
                            cl_number(scan->width / CL_LANES), cl_number(first_centroid),
                            cl_buffer(&scan->opencl.labels), cl_buffer(&scan->opencl.distances)));
    }
    return STATUS_OK;
}

static Status run_piece(const PqScan *scan, const Matrix *centroids, Neighbours *nearest,
                        Error *error) {
    const size_t subspaces = scan->codes->subspaces, words = scan->codes->codebook.rows,
                 eights = scan->width / CL_LANES;
    for (size_t first = 0; first < centroids->rows; first += scan->width) {
        pack(scan, centroids, first);
        TRY(cl_write(&scan->opencl.panel, 0, scan->panel, scan->opencl.panel.bytes, error));
        TRY(CL_LAUNCH(scan->device, &program, "tabulate_codewords", subspaces * words * eights,
                      error, cl_buffer(&scan->opencl.codebook), cl_number(words),
                      cl_number(centroids->dim), cl_number(subspaces), cl_real(scan->factor),
                      cl_buffer(&scan->opencl.panel), cl_number(eights),
                      cl_buffer(&scan->opencl.table)));
        TRY(look_up_on_device(scan, nearest->rows, first, error));
    }
    if (scan->opencl.lanes > 1)
        TRY(CL_LAUNCH(scan->device, &program, "join_lanes", nearest->rows, error,
                      cl_number(nearest->rows), cl_number(scan->opencl.lanes),
                      cl_buffer(&scan->opencl.labels), cl_buffer(&scan->opencl.distances)));
    TRY(cl_read(&scan->opencl.labels, nearest->ids, nearest->rows * sizeof(int32_t), error));
    return cl_read(&scan->opencl.distances, nearest->distances, nearest->rows * sizeof(float),
                   error);
}

Status pq_scan_run(const PqScan *scan, const Matrix *centroids, Neighbours *nearest, Error *error) {
    if (!scan->device) {
        run_on_cpu(scan, centroids, nearest);
        return STATUS_OK;
    }
    const PqCodes *codes = scan->codes;
    for (size_t first = 0; first < codes->rows; first += scan->opencl.piece_rows) {
        Neighbours piece = neighbours_slice(nearest, first, scan->opencl.piece_rows);
        if (piece.rows < codes->rows)
            TRY(cl_write(&scan->opencl.bytes, 0, codes->bytes + first * codes->subspaces,
                         piece.rows * codes->subspaces, error));
        TRY(run_piece(scan, centroids, &piece, error));
    }
    return STATUS_OK;
}
