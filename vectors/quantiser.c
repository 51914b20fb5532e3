#include "vectors/quantiser.h"

#include "base/tasks.h"
#include "kernels/space.h"

#include <string.h>

enum { TASK_QUERIES = 10 * TILE_QUERIES };

// The signs are the same for every index, so no file holds them.
Status quantiser_set_shape(Quantiser *quantiser, CodeShape shape, Error *error) {
    quantiser->shape = shape;
    TRY(ALLOCATE_ALIGNED(quantiser->signs, code_dim(shape), error));
    Random random = random_stream(0, "rotation", 0);
    for (size_t d = 0; d < code_dim(shape); d++)
        quantiser->signs[d] = random_below(&random, 2) ? 1 : -1;
    return STATUS_OK;
}

// The scale is negated, so that a score is the product itself.
Status quantiser_encode_axes(Quantiser *quantiser, Error *error) {
    const Matrix *axes = &quantiser->axes;
    const CodeShape shape = code_shape(8, quantiser->dim);
    float *column = NULL;
    uint8_t *code = NULL;
    Status status;
    TRY_OR_DONE(cpu_codes_create(shape, axes->dim, true, &quantiser->coded_axes, error));
    TRY_OR_DONE(ALLOCATE(column, shape.bytes, error));
    TRY_OR_DONE(ALLOCATE(code, code_size(shape), error));
    for (size_t axis = 0; axis < axes->dim; axis++) {
        for (size_t d = 0; d < axes->rows; d++)
            column[d] = matrix_row(axes, d)[axis];
        code_factors(shape, code)->scale =
            -quantiser->kernels->codes.quantise(column, shape.bytes, 1 << shape.bits, 0, code);
        cpu_codes_write(&quantiser->coded_axes, axis, code);
    }
done:
    free(column);
    free(code);
    return status;
}

void quantiser_destroy(Quantiser *quantiser) {
    free(quantiser->mean);
    free(quantiser->signs);
    matrix_destroy(&quantiser->axes);
    free(quantiser->coded_axes.bytes);
    *quantiser = (Quantiser){0};
}

size_t quantiser_bytes(const Quantiser *quantiser) {
    return (quantiser->dim + code_dim(quantiser->shape)) * sizeof(float) +
           matrix_bytes(&quantiser->axes) + cpu_codes_bytes(&quantiser->coded_axes);
}

// The errors of codes do not shrink with k, so a small k needs relatively more candidates.
size_t quantiser_pool(const Quantiser *quantiser, size_t k, double rerank) {
    const double wanted =
        rerank > 0 ? rerank * (double)k : quantiser->expansion * (0.7 * (double)k + 3);
    return max_size(k, (size_t)ceil(wanted));
}

// ---- Encoding

static size_t projected_width(const Quantiser *quantiser) {
    return round_up(code_dim(quantiser->shape), PANEL_WIDTH);
}

Encoder encoder_in(Arena *arena, const Quantiser *quantiser) {
    const size_t width = projected_width(quantiser);
    Encoder encoder = {.quantiser = quantiser};
    encoder.centred = arena_take(arena, TILE_QUERIES * quantiser->dim, sizeof(float));
    encoder.projected = arena_take(arena, TILE_QUERIES * width, sizeof(float));
    encoder.spare = arena_take(arena, max_size(width, quantiser->dim), sizeof(float));
    encoder.levels =
        arena_take(arena, max_size(width, TILE_QUERIES * round_up(quantiser->dim, 4)), 1);
    encoder.hits = arena_take(arena, quantiser->axes.values ? TILE_QUERIES : 0, sizeof(Hits));
    encoder.code = arena_take(arena, code_size(quantiser->shape), 1);
    return encoder;
}

// Multiplies a vector by a scale that float32 may not hold.
static const float *scale_into(const float *vector, size_t dim, double scale, float *scaled) {
    for (size_t d = 0; d < dim; d++)
        scaled[d] = (float)(vector[d] * scale);
    return scaled;
}

// Under ip a query is normalised and not centred, since -x·q = -(x - mean)·q - mean·q.
static void load_row(Encoder *encoder, EncodedRole role, const float *vector, size_t row,
                     float *centred) {
    const Quantiser *quantiser = encoder->quantiser;
    const CpuKernels *kernels = quantiser->kernels;
    const size_t dim = quantiser->dim;
    const bool products = quantiser->metric == METRIC_IP;
    const bool normalises = products ? role == ENCODE_QUERIES : quantiser->metric == METRIC_COSINE;
    const double length = normalises ? sqrt(kernels->product(vector, vector, dim)) : 1;
    const double scale = length > 0 ? 1 / length : 1;
    encoder->units[row] = products ? scale : 1;
    if (products && normalises) {
        scale_into(vector, dim, scale, centred);
        encoder->biases[row] = -(float)kernels->product(centred, quantiser->mean, dim);
        return;
    }
    const bool fits = isnormal((float)scale);
    const float squared_norm =
        kernels->centre(fits ? vector : scale_into(vector, dim, scale, encoder->spare),
                        fits ? (float)scale : 1, quantiser->mean, dim, centred);
    // Under cosine a zero vector is as far from any other as two unit vectors at a right angle.
    encoder->biases[row] = products ? 0 : squared_norm + (length == 0 ? 1.0F : 0);
}

static CodedQuery quantise_query(const CodeKernels *kernels, const float *vector, size_t dim,
                                 int8_t *values) {
    const int most = kernels->most_query_value;
    const float scale = kernels->quantise(vector, dim, 2 * most + 1, most, (uint8_t *)values);
    int32_t sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += values[d];
    return (CodedQuery){values, scale, .sum = (float)sum};
}

// A scan of the coded axes, in which every score survives.
static void project_queries(const Encoder *encoder, size_t count) {
    const Quantiser *quantiser = encoder->quantiser;
    const CodeKernels *kernels = &quantiser->kernels->codes;
    const CpuCodes *axes = &quantiser->coded_axes;
    const size_t dim = quantiser->dim, padded = axes->shape.bytes;
    CodedQuery queries[TILE_QUERIES];
    const CodedQuery *listed[TILE_QUERIES];
    float limits[TILE_QUERIES];
    for (size_t q = 0; q < count; q++) {
        int8_t *values = (int8_t *)encoder->levels + q * padded;
        memset(values + dim, 0, padded - dim);
        queries[q] = quantise_query(kernels, encoder->centred + q * dim, dim, values);
        listed[q] = &queries[q];
        limits[q] = INFINITY;
    }
    for (size_t first = 0, taken; first < axes->count; first += taken) {
        taken = min_size(axes->count - first, (size_t)MAX_BLOCK_PANELS * PANEL_WIDTH);
        for (size_t q = 0; q < count; q++)
            encoder->hits[q].count = 0;
        kernels->filter(&(CodedTile){listed, limits, count}, axes->shape,
                        (const uint32_t *)(axes->bytes + first * code_size(axes->shape)),
                        taken / PANEL_WIDTH, encoder->hits);
        for (size_t q = 0; q < count; q++)
            memcpy(encoder->projected + q * axes->count + first, encoder->hits[q].scores,
                   taken * sizeof(float));
    }
}

void encoder_load(Encoder *encoder, EncodedRole role, const Vectors *rows, const int32_t *order,
                  size_t first, size_t count) {
    const Quantiser *quantiser = encoder->quantiser;
    const size_t dim = quantiser->dim, width = projected_width(quantiser);
    const bool projects = quantiser->axes.values;
    for (size_t row = 0; row < count; row++) {
        const float *vector =
            cpu_widened_row(quantiser->kernels, rows,
                            order ? (size_t)order[first + row] : first + row, encoder->spare);
        float *centred = projects ? encoder->centred + row * dim : encoder->projected + row * width;
        load_row(encoder, role, vector, row, centred);
        if (!projects)
            memset(centred + dim, 0, (width - dim) * sizeof *centred);
    }
    if (projects && role == ENCODE_QUERIES)
        project_queries(encoder, count);
    else if (projects)
        quantiser->kernels->codes.multiply(encoder->centred, count, &quantiser->axes,
                                           encoder->projected);
}

static const float *rotated_row(const Encoder *encoder, size_t row) {
    const Quantiser *quantiser = encoder->quantiser;
    return quantiser->kernels->codes.rotate(quantiser->signs, code_dim(quantiser->shape),
                                            encoder->projected + row * projected_width(quantiser),
                                            encoder->spare);
}

const uint8_t *encoder_code(const Encoder *encoder, size_t row) {
    const CodeShape shape = encoder->quantiser->shape;
    uint8_t *restrict code = encoder->code;
    const float scale = encoder->quantiser->kernels->codes.quantise(
        rotated_row(encoder, row), code_dim(shape), 1 << shape.bits, 0, encoder->levels);
    const uint8_t *restrict levels = encoder->levels;
    memcpy(code, levels, shape.bytes);
    for (size_t plane = 1; plane < 8 / shape.bits; plane++)
        for (size_t i = 0; i < shape.bytes; i++)
            code[i] |= (uint8_t)(levels[plane * shape.bytes + i] << plane * shape.bits);
    *code_factors(shape, code) = (CodeFactors){scale, encoder->biases[row]};
    return code;
}

static CodedQuery encode_query(const Encoder *encoder, size_t row, int8_t *values) {
    const Quantiser *quantiser = encoder->quantiser;
    CodedQuery query = quantise_query(&quantiser->kernels->codes, rotated_row(encoder, row),
                                      code_dim(quantiser->shape), values);
    query.scale *= quantiser->metric == METRIC_IP ? 1 : 2; // |x - q|² has the product twice
    query.bias = encoder->biases[row];
    query.unit = encoder->units[row];
    return query;
}

typedef struct {
    const Quantiser *quantiser;
    Vectors rows;
    CodedQuery *queries;
    int8_t *values;
    size_t stride;
    Scratch scratch;
} QueryEncoding;

static void encode_queries(void *context, size_t first, size_t end) {
    const QueryEncoding *job = context;
    Arena arena = scratch_arena(&job->scratch);
    Encoder encoder = encoder_in(&arena, job->quantiser);
    for (size_t query = first; query < end; query++) {
        const size_t row = (query - first) % TILE_QUERIES;
        if (row == 0)
            encoder_load(&encoder, ENCODE_QUERIES, &job->rows, NULL, query,
                         min_size(TILE_QUERIES, end - query));
        job->queries[query] = encode_query(&encoder, row, job->values + query * job->stride);
    }
}

Status quantiser_encode_queries(const Quantiser *quantiser, const Matrix *rows,
                                CodedQuery **queries, Error *error) {
    QueryEncoding job = {quantiser, vectors_of(rows),
                         .stride = round_up(code_dim(quantiser->shape), CACHE_LINE)};
    const size_t head = round_up(rows->rows * sizeof **queries, CACHE_LINE);
    TRY(ALLOCATE_ALIGNED(job.values, head + rows->rows * job.stride + CODE_PADDING, error));
    *queries = job.queries = (CodedQuery *)job.values;
    job.values += head;
    Arena measured = {0};
    encoder_in(&measured, quantiser);
    TRY(scratch_create(&measured, &job.scratch, error));
    tasks_run(rows->rows, TASK_QUERIES, encode_queries, &job);
    free(job.scratch.bytes);
    return STATUS_OK;
}

// ---- Files

typedef struct {
    uint64_t bits, bytes, projects;
    double expansion;
} QuantiserHeader;

Status quantiser_save(const Quantiser *quantiser, ArchiveWriter *writer, Error *error) {
    const QuantiserHeader header = {quantiser->shape.bits, quantiser->shape.bytes,
                                    quantiser->axes.values != NULL, quantiser->expansion};
    TRY(archive_put(writer, &header, 1, sizeof header, error));
    TRY(archive_put(writer, quantiser->mean, quantiser->dim, sizeof(float), error));
    return header.projects ? archive_put(writer, quantiser->axes.values,
                                         matrix_bytes(&quantiser->axes), 1, error)
                           : STATUS_OK;
}

Status quantiser_load(ArchiveReader *reader, Quantiser *quantiser, Error *error) {
    const void *stored = NULL;
    TRY(archive_take(reader, 1, sizeof(QuantiserHeader), &stored, error));
    const QuantiserHeader header = *(const QuantiserHeader *)stored;
    const bool known = header.bits == 8 || header.bits == 4 || header.bits == 1;
    const size_t whole = known ? code_shape(header.bits, quantiser->dim).bytes : 0;
    if (header.bytes == 0 || header.bytes % sizeof(uint32_t) != 0 || header.bytes > whole ||
        (!header.projects && header.bytes < whole) ||
        !(header.expansion >= 1 && header.expansion <= MOST_EXPANSION))
        return archive_damaged(reader, "the shape of its codes is out of range", error);
    quantiser->expansion = header.expansion;
    TRY(quantiser_set_shape(quantiser, (CodeShape){header.bits, header.bytes}, error));
    Matrix mean = {0};
    const Status status = archive_take_matrix(reader, 1, quantiser->dim, &mean, error);
    quantiser->mean = mean.values;
    if (status != STATUS_OK || !header.projects)
        return status;
    TRY(archive_take_matrix(reader, quantiser->dim, projected_width(quantiser), &quantiser->axes,
                            error));
    return quantiser_encode_axes(quantiser, error);
}
