// Makes and rearranges a store for scoring: see scorer.h.
#include "vectors/scorer.h"

#include "base/sort.h"
#include "kernels/opencl/permute.h"

#include <string.h>

enum { SAMPLE_ROWS = 101, SAFE_EXPONENT = 30, WIDEST_RANGE = 90, MOST_EXPONENT = 120 };

// The factor for all rows under the Euclidean metric. It is 1, unless squared distances might leave
// float32's range. Then it is a power of two that suits both the smallest and the largest rows if
// one can, and otherwise the median row.
static float common_factor(const Vectors *rows) {
    const size_t sampled = min_size(rows->rows, SAMPLE_ROWS);
    double exponents[SAMPLE_ROWS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < sampled; i++) {
        double sum = 0;
        for (size_t d = 0; d < rows->dim; d++)
            sum += fabsf(vectors_value(rows, part_start(i, sampled, rows->rows), d));
        if (sum > 0)
            exponents[count++] = logb(sum / (double)rows->dim);
    }
    count = max_size(count, 1);
    sort_doubles(exponents, count);
    const double low = exponents[0], high = exponents[count - 1];
    const double middle =
        high - low <= WIDEST_RANGE ? floor((low + high) / 2) : exponents[count / 2];
    if (low >= -SAFE_EXPONENT && high <= SAFE_EXPONENT)
        return 1;
    return (float)exp2(-fmax(-MOST_EXPONENT, fmin(middle, MOST_EXPONENT)));
}

static Status find_cosine_factors(VectorStore *store, Error *error) {
    for (size_t place = 0; place < store->count; place++) {
        const double scale = store->host.scales[place];
        store->factors[place] = scale == 0 ? NAN : (float)scale;
        if (scale != 0 && !isnormal(store->factors[place]))
            return FAIL(error, STATUS_UNSUPPORTED,
                        "row %d has a length of %.3g, which a graph cannot normalise in float32; "
                        "scale the data",
                        store->ids[place], 1 / scale);
    }
    return STATUS_OK;
}

static Status find_factors(VectorStore *store, Error *error) {
    const Space *space = &store->frame->space;
    TRY(ALLOCATE(store->factors, store->host.scales ? store->count : 1, error));
    store->slack = space->slack;
    if (space->metric == METRIC_COSINE)
        return find_cosine_factors(store, error);
    if (space->metric == METRIC_EUCLIDEAN) {
        // Scores of codes are then those of the originals, which the graph's trees were built on.
        const DeviceCodes *codes = store->source.device_codes;
        store->factors[0] = codes ? codes->unit : common_factor(&store->host.rows);
        return STATUS_OK;
    }
    double longest;
    TRY(space_find_longest(space, &store->host.rows, &longest, error));
    store->slack = (float)(space->slack * longest) + FLT_MIN * MAX_DIM;
    return STATUS_OK;
}

static Status fill(VectorStore *store, Error *error) {
    const StoreSource *source = &store->source;
    Vectors *rows = &store->host.rows;
    TRY(vector_store_fill_codes(store, false, error));
    if (!rows->memory)
        return STATUS_OK;
    TRY(codec_fill(&source->base, store->ids, store->frame->space.metric, rows, error));
    if (source->transform.apply) {
        Matrix floats = vectors_matrix(rows);
        source->transform.apply(source->transform.context, &floats);
    }
    return STATUS_OK;
}

Status vector_store_for_scoring(const Frame *frame, const StoreSource *source, int32_t *ids,
                                size_t count, VectorStore *store, Error *error) {
    frame = store_source_frame(source, frame);
    *store =
        (VectorStore){frame, *source, count, ids,
                      .host = {&frame->device->cpu, &frame->space, .ids = ids, .count = count}};
    store->own_ids = ids;
    const Originals originals = source->params.originals;
    const ElementType element = source->transform.apply
                                    ? ELEMENT_FLOAT32
                                    : codec_element(source->params.codes, source->base.element);
    if (originals == ORIGINALS_MEMORY) {
        TRY(vectors_create(count, source->base.dim, element, &store->host.rows, error));
    } else if (originals == ORIGINALS_MAPPED) {
        store->host.rows = vectors_borrow(&source->base);
        store->host.scattered = true;
    }
    TRY(fill(store, error));
    if (originals != ORIGINALS_NONE)
        TRY(cpu_points_find_scales(&store->host, error));
    return originals == ORIGINALS_MEMORY ? find_factors(store, error) : STATUS_OK;
}

StoreSource vector_store_as_source(const VectorStore *store) {
    if (!store->coded.bytes)
        return (StoreSource){vector_store_rows(store), .device_codes = store->source.device_codes};
    return (StoreSource){{.rows = store->count, .dim = store->frame->space.dim},
                         {.originals = ORIGINALS_NONE},
                         .codes = {store->source.codes.quantiser, .saved = store->coded.bytes}};
}

Status vector_store_refill(VectorStore *store, const Frame *frame, const StoreSource *source,
                           Error *error) {
    if (source->codes.quantiser && source->params.originals == ORIGINALS_MEMORY) {
        store->source = *source; // the originals are in their places already
        return vector_store_fill_codes(store, false, error);
    }
    int32_t *ids = store->own_ids;
    const size_t count = store->count;
    store->own_ids = NULL;
    vector_store_destroy(store);
    return vector_store_for_scoring(frame, source, ids, count, store, error);
}

Status vector_store_reframe(VectorStore *store, const Frame *frame, RowTransform transform,
                            Error *error) {
    const StoreSource source = {store->source.base, store->source.params, .transform = transform};
    return vector_store_refill(store, frame, &source, error);
}

static void permute(void *items, size_t size, const int32_t *order, size_t count, char *spare) {
    memcpy(spare, items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, spare + (size_t)order[i] * size, size);
}

// The rows come from the base again, which spares a second copy of them.
Status vector_store_reorder(VectorStore *store, const int32_t *order, Error *error) {
    double *scales = store->host.scales;
    char *spare = NULL;
    TRY(ALLOCATE(spare, store->count * sizeof *scales, error));
    permute(store->own_ids, sizeof *store->own_ids, order, store->count, spare);
    if (scales)
        permute(scales, sizeof *scales, order, store->count, spare);
    if (scales && store->factors)
        permute(store->factors, sizeof *store->factors, order, store->count, spare);
    free(spare);
    TRY(cl_rows_reorder(&store->frame->opencl, &store->resident, order, error));
    return fill(store, error);
}

Status vector_store_upload_copy(const VectorStore *store, const ClSpace *space, ClRows *copy,
                                Error *error) {
    TRY(cl_rows_create(space, store->host.rows.element, store->count,
                       CL_ROWS_ORDERED | CL_ROWS_QUERIES, copy, error));
    TRY(cl_write(&copy->ids, 0, store->ids, store->count * sizeof *store->ids, error));
    return cl_rows_upload(space, &store->host.rows, NULL, 0, store->count, copy, error);
}

Status vector_store_upload(VectorStore *store, Error *error) {
    if (!store->frame->device->opencl || store->resident.values.handle)
        return STATUS_OK;
    return vector_store_upload_copy(store, &store->frame->opencl, &store->resident, error);
}

Status vector_store_scan_places(const VectorStore *store, const Matrix *queries, Neighbours *found,
                                Error *error) {
    CpuPoints by_place = store->host;
    by_place.ids = NULL;
    return cpu_points_search(&by_place, queries, NULL, found, error);
}
