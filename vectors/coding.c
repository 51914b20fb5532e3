#include "vectors/coding.h"

#include "vectors/quantiser_fit.h"
#include "vectors/store.h"

#include <string.h>

static void encode_tile(const CodeSource *source, const Vectors *base, const int32_t *ids,
                        size_t first, Encoder *encoder, const CpuCodes *codes) {
    const size_t count = min_size(TILE_QUERIES, codes->count - first);
    for (size_t next = first + count; ids && next < min_size(first + 2 * count, codes->count);
         next++)
        prefetch(vectors_address(base, (size_t)ids[next]),
                 base->dim * element_bytes(base->element));
    encoder_load(encoder, ENCODE_POINTS, base, ids, first, count);
    for (size_t row = 0, place = first; row < count; row++, place++) {
        if (source->biases)
            encoder->biases[row] = source->biases[ids ? (size_t)ids[place] : place];
        cpu_codes_write(codes, place, encoder_code(encoder, row));
    }
}

Status codes_fill(const CodeSource *source, const Vectors *base, const int32_t *ids,
                  const CpuCodes *codes, Error *error) {
    if (source->saved) {
#pragma omp parallel for
        for (size_t place = 0; place < codes->count; place++)
            cpu_codes_write(codes, place,
                            source->saved +
                                (ids ? (size_t)ids[place] : place) * code_size(codes->shape));
        return STATUS_OK;
    }
    Arena measured = {0};
    encoder_in(&measured, source->quantiser);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel for
    for (size_t first = 0; first < codes->count; first += TILE_QUERIES) {
        Arena arena = scratch_arena(&scratch);
        Encoder encoder = encoder_in(&arena, source->quantiser);
        encode_tile(source, base, ids, first, &encoder, codes);
    }
    free(scratch.bytes);
    return STATUS_OK;
}

// OpenCL searches codes no faster than the vectors, so there they are never a default.
bool coding_is_possible(const StoreParams *params, bool by_default, bool on_opencl, size_t rows,
                        size_t dim) {
    return codec_demands_scalar(params) ||
           (params->codes == CODES_AUTO && by_default && !on_opencl && codes_may_pay(rows, dim));
}

static Status put_on_device(const CodingRequest *request, Coding *coding, Error *error) {
    if (!request->device->opencl)
        return STATUS_OK;
    Vectors originals = vectors_borrow(&request->base);
    if (request->params.originals == ORIGINALS_NONE)
        originals.values = NULL;
    const CodeSource source = {&coding->quantiser, .saved = coding->saved};
    CpuCodes codes = {0};
    Status status;
    TRY_OR_DONE(cpu_codes_create(coding->quantiser.shape, originals.rows, false, &codes, error));
    TRY_OR_DONE(codes_fill(&source, &request->base, NULL, &codes, error));
    TRY_OR_DONE(ALLOCATE(coding->on_device, 1, error));
    TRY_OR_DONE(device_codes_create(request->device, &coding->quantiser, &codes, &originals,
                                    coding->on_device, error));
done:
    free(codes.bytes);
    return status;
}

static Status go_without(Coding **coding) {
    coding_destroy(*coding);
    *coding = NULL;
    return STATUS_OK;
}

// Plain C multiplies bytes no faster than floats.
bool coding_is_fast_on(const Device *device) {
    CodeKernels plain;
    code_kernels_plain(&plain);
    return !device->opencl && device->cpu.codes.score != plain.score;
}

Status coding_create(const CodingRequest *request, Coding **coding, Error *error) {
    *coding = NULL;
    if (!coding_is_possible(&request->params, request->by_default,
                            !coding_is_fast_on(request->device), request->base.rows,
                            request->base.dim))
        return STATUS_OK;
    TRY(ALLOCATE(*coding, 1, error));
    const QuantiserRequest fit = {request->device, request->base, request->metric, request->params,
                                  .optional = !codec_demands_scalar(&request->params)};
    TRY(quantiser_fit(&fit, &(*coding)->quantiser, error));
    return (*coding)->quantiser.shape.bits ? put_on_device(request, *coding, error)
                                           : go_without(coding);
}

void coding_destroy(Coding *coding) {
    if (!coding)
        return;
    if (coding->on_device)
        device_codes_destroy(coding->on_device);
    free(coding->on_device);
    quantiser_destroy(&coding->quantiser);
    free(coding);
}

size_t coding_bytes(const Coding *coding) {
    if (!coding)
        return 0;
    const DeviceCodes *codes = coding->on_device;
    return quantiser_bytes(&coding->quantiser) +
           (codes ? cpu_codes_bytes(&codes->codes) + vectors_bytes(&codes->rows) : 0);
}

// ---- Files

// A point that a graph has merged with an equal one keeps a code of zeros, which nothing reads.
static Status put_codes(const VectorStore *store, ArchiveWriter *writer, Error *error) {
    const size_t size = code_size(store->coded.shape), rows = store->source.base.rows;
    const int32_t *next = store->duplicates.next;
    uint8_t *by_id = NULL;
    TRY(ALLOCATE(by_id, rows * size, error));
    for (size_t place = 0; place < store->count; place++)
        for (int32_t id = (int32_t)cpu_points_id(&store->host, place); id != NO_NEIGHBOUR;
             id = next ? next[id] : NO_NEIGHBOUR)
            cpu_codes_read(&store->coded, place, by_id + (size_t)id * size);
    const Status status = archive_put(writer, by_id, rows, size, error);
    free(by_id);
    return status;
}

Status coding_save(const Coding *coding, const VectorStore *store, ArchiveWriter *writer,
                   Error *error) {
    TRY(archive_put(writer, &(uint64_t){coding != NULL}, 1, sizeof(uint64_t), error));
    if (!coding)
        return STATUS_OK;
    TRY(quantiser_save(&coding->quantiser, writer, error));
    if (!coding->on_device)
        return put_codes(store, writer, error);
    const CpuCodes *codes = &coding->on_device->codes;
    return archive_put(writer, codes->bytes, codes->count, code_size(codes->shape), error);
}

static Status take_codes(ArchiveReader *reader, size_t rows, Coding *coding, Error *error) {
    const CodeShape shape = coding->quantiser.shape;
    const void *stored = NULL;
    TRY(archive_take(reader, rows, code_size(shape), &stored, error));
    coding->saved = stored;
    for (size_t id = 0; id < rows; id++) {
        const CodeFactors *factors = code_factors(shape, coding->saved + id * code_size(shape));
        if (!(factors->scale >= 0 && factors->scale < sqrtf(FLT_MAX) && isfinite(factors->bias)))
            return archive_damaged(reader, "a code's factors are out of range", error);
    }
    return STATUS_OK;
}

// Codes that were only a default are dropped on a device where they would not be one.
Status coding_load(const CodingRequest *request, ArchiveReader *reader, Coding **coding,
                   Error *error) {
    const bool demanded = codec_demands_scalar(&request->params);
    const void *stored = NULL;
    *coding = NULL;
    TRY(archive_take(reader, 1, sizeof(uint64_t), &stored, error));
    const bool coded = *(const uint64_t *)stored;
    if (coded != demanded && (demanded || request->params.codes != CODES_AUTO))
        return archive_damaged(reader, "its codes are not those of its settings", error);
    if (!coded)
        return STATUS_OK;
    TRY(ALLOCATE(*coding, 1, error));
    Quantiser *quantiser = &(*coding)->quantiser;
    *quantiser = (Quantiser){&request->device->cpu, request->metric, .dim = request->base.dim};
    TRY(quantiser_load(reader, quantiser, error));
    TRY(take_codes(reader, request->base.rows, *coding, error));
    return demanded || coding_is_fast_on(request->device) ? put_on_device(request, *coding, error)
                                                          : go_without(coding);
}
