#include "vectors/quantiser.h"

#include "kernels/space.h"

#include <string.h>

// Fewer vectors than this are encoded on one thread.
enum { LEAST_SHARED_ROWS = 64 };

// The signs are the same for every index, so no file holds them.
Status quantiser_set_shape(Quantiser *quantiser, CodeShape shape, Error *error) {
    quantiser->shape = shape;
    TRY(ALLOCATE_ALIGNED(quantiser->signs, code_dim(shape), error));
    Random random = random_stream(0, "rotation", 0);
    for (size_t d = 0; d < code_dim(shape); d++)
        quantiser->signs[d] = random_below(&random, 2) ? 1 : -1;
    return STATUS_OK;
}

void quantiser_destroy(Quantiser *quantiser) {
    free(quantiser->mean);
    free(quantiser->signs);
    matrix_destroy(&quantiser->axes);
    *quantiser = (Quantiser){0};
}

size_t quantiser_bytes(const Quantiser *quantiser) {
    return (quantiser->dim + code_dim(quantiser->shape)) * sizeof(float) +
           matrix_bytes(&quantiser->axes);
}

// The errors of codes do not shrink with k, so a small k needs relatively more candidates.
size_t quantiser_pool(const Quantiser *quantiser, size_t k, double rerank) {
    const double wanted = rerank > 0 ? rerank * (double)k : quantiser->expansion * (0.7 * (double)k + 3);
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
    encoder.levels = arena_take(arena, width, 1);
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

void encoder_load(Encoder *encoder, EncodedRole role, const Vectors *rows, const int32_t *order,
                  size_t first, size_t count) {
    const Quantiser *quantiser = encoder->quantiser;
    const size_t dim = quantiser->dim, width = projected_width(quantiser);
    const bool projects = quantiser->axes.values;
    for (size_t row = 0; row < count; row++) {
        const float *vector = cpu_widened_row(
            quantiser->kernels, rows, order ? (size_t)order[first + row] : first + row, encoder->spare);
        float *centred = projects ? encoder->centred + row * dim : encoder->projected + row * width;
        load_row(encoder, role, vector, row, centred);
        if (!projects)
            memset(centred + dim, 0, (width - dim) * sizeof *centred);
    }
    if (projects)
        quantiser->kernels->codes.multiply(encoder->centred, count, dim, quantiser->axes.values,
                                           width, encoder->projected);
}

const float *encoder_rotated(const Encoder *encoder, size_t row) {
    const Quantiser *quantiser = encoder->quantiser;
    return quantiser->kernels->codes.rotate(quantiser->signs, code_dim(quantiser->shape),
                                            encoder->projected + row * projected_width(quantiser),
                                            encoder->spare);
}

const uint8_t *encoder_code(const Encoder *encoder, size_t row) {
    const CodeShape shape = encoder->quantiser->shape;
    uint8_t *restrict code = encoder->code;
    const float scale = encoder->quantiser->kernels->codes.quantise(
        encoder_rotated(encoder, row), code_dim(shape), 1 << shape.bits, 0, encoder->levels);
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
    const CodeKernels *kernels = &quantiser->kernels->codes;
    const size_t dim = code_dim(quantiser->shape);
    const int most = kernels->most_query_value;
    const float scale = kernels->quantise(encoder_rotated(encoder, row), dim, 2 * most + 1, most,
                                          (uint8_t *)values);
    int32_t sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += values[d];
    // |x - q|² has the product twice.
    return (CodedQuery){values, quantiser->metric == METRIC_IP ? scale : 2 * scale, (float)sum,
                        encoder->biases[row], encoder->units[row]};
}

Status quantiser_encode_queries(const Quantiser *quantiser, const Matrix *rows,
                                CodedQuery **queries, Error *error) {
    const size_t stride = round_up(code_dim(quantiser->shape), CACHE_LINE);
    const size_t head = round_up(rows->rows * sizeof **queries, CACHE_LINE);
    const Vectors vectors = vectors_of(rows);
    int8_t *bytes = NULL;
    TRY(ALLOCATE_ALIGNED(bytes, head + rows->rows * stride + CODE_PADDING, error));
    *queries = (CodedQuery *)bytes;
    Arena measured = {0};
    encoder_in(&measured, quantiser);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel for if (rows->rows >= LEAST_SHARED_ROWS)
    for (size_t first = 0; first < rows->rows; first += TILE_QUERIES) {
        Arena arena = scratch_arena(&scratch);
        Encoder encoder = encoder_in(&arena, quantiser);
        const size_t count = min_size(TILE_QUERIES, rows->rows - first);
        encoder_load(&encoder, ENCODE_QUERIES, &vectors, NULL, first, count);
        for (size_t row = 0; row < count; row++)
            (*queries)[first + row] =
                encode_query(&encoder, row, bytes + head + (first + row) * stride);
    }
    free(scratch.bytes);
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
    return archive_take_matrix(reader, quantiser->dim, projected_width(quantiser), &quantiser->axes,
                               error);
}
