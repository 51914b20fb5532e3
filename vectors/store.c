// Makes a store for scans: it leaves out copies of points where they are common, and puts the rest
// on the host or on the OpenCL devices, in the type that the codes ask for.
#include "vectors/store.h"

#include "vectors/segments.h"

// A scan of lists is shorter than one of all points, so even a few copies slow it, and it takes a
// larger sample to find those.
enum { LISTED_ROWS_PER_SAMPLE = 16 };

// Whether a store for scans on the CPU makes a copy of the rows. Codes are a copy in any case. For
// lists float32 is copied, so that each list is contiguous. Narrower rows stay where they are,
// because a file of them is often too large to be held twice.
static bool copies_rows(ElementType element, Codes codes, bool has_lists) {
    return codec_rounds(codes, element) || (has_lists && element == ELEMENT_FLOAT32);
}

size_t vector_store_memory(const ScanSetup *setup, size_t rows, ElementType element, Codes codes,
                           bool has_lists) {
    const ElementType kept = codec_element(codes, element);
    const size_t copy = rows * setup->dim * element_bytes(kept);
    if (setup->opencl)
        return segments_memory(setup, rows, kept, has_lists) + (kept != element ? copy : 0);
    return (copies_rows(element, codes, has_lists) ? copy : 0) +
           (setup->metric == METRIC_COSINE ? rows * sizeof(double) : 0);
}

static Status fill_host(VectorStore *store, bool has_lists, Error *error) {
    const Frame *frame = store->frame;
    const Vectors *base = &store->source.base;
    const Codes codes = store->source.params.codes;
    CpuPoints *points = &store->host;
    *points =
        (CpuPoints){&frame->device->cpu, &frame->space, .ids = store->ids, .count = store->count};
    if (copies_rows(base->element, codes, has_lists)) {
        TRY(vectors_create(store->count, base->dim, codec_element(codes, base->element),
                           &points->rows, error));
        TRY(codec_fill(base, store->ids, frame->space.metric, &points->rows, error));
    } else {
        points->rows = vectors_borrow(base);
        points->scattered = store->ids != NULL;
    }
    points->duplicates = store->duplicates.next ? &store->duplicates : NULL;
    TRY(cpu_points_find_scales(points, error));
    return ties_granularity(&frame->space, &points->rows, &points->granularity, error);
}

static Status fill(VectorStore *store, bool has_lists, Error *error) {
    const Device *device = store->frame->device;
    if (!device->opencl)
        return fill_host(store, has_lists, error);
    return segments_create(store, store->source.undivided ? device_member(device, 0) : device,
                           error);
}

Status vector_store_of_matrix(const Frame *frame, const Matrix *rows, VectorStore *store,
                              Error *error) {
    *store = (VectorStore){
        .frame = frame, .source = {vectors_of(rows), .undivided = true}, .count = rows->rows};
    return fill(store, false, error);
}

// Rewrites the store's ids as the caller's order without the copies, and fills in `kept_before`.
static Status order_kept(VectorStore *store, const int32_t *order, Error *error) {
    const Duplicates *duplicates = &store->duplicates;
    bool *is_copy = NULL;
    TRY(ALLOCATE(store->kept_before, duplicates->rows + 1, error));
    TRY(ALLOCATE(is_copy, duplicates->rows, error));
    for (size_t row = 0; row < duplicates->rows; row++)
        if (duplicates->next[row] != NO_NEIGHBOUR)
            is_copy[duplicates->next[row]] = true;
    for (size_t place = 0, count = 0; place < duplicates->rows; place++) {
        if (!is_copy[order[place]])
            store->own_ids[count++] = order[place];
        store->kept_before[place + 1] = (uint32_t)count;
    }
    free(is_copy);
    return STATUS_OK;
}

static Status leave_out_copies(VectorStore *store, const int32_t *order, Error *error) {
    TRY(ALLOCATE(store->own_ids, store->count, error));
    store->ids = store->own_ids;
    TRY(duplicates_find(store->source.base, &store->duplicates, store->own_ids, &store->count,
                        error));
    return order ? order_kept(store, order, error) : STATUS_OK;
}

Status vector_store_create(const Frame *frame, const StoreSource *source, const int32_t *order,
                           VectorStore *store, Error *error) {
    const size_t rows = source->base.rows;
    *store = (VectorStore){frame, *source, rows, order, .merges_copies = true};
    const size_t sampled =
        max_size(DUPLICATES_SAMPLE_ROWS, order ? rows / LISTED_ROWS_PER_SAMPLE : 0);
    bool common = false;
    TRY(duplicates_sample(source->base, sampled, &common, error));
    if (common)
        TRY(leave_out_copies(store, order, error));
    return fill(store, order != NULL, error);
}

void vector_store_destroy(VectorStore *store) {
    cl_rows_destroy(&store->resident);
    segments_destroy(store);
    cpu_points_destroy(&store->host);
    duplicates_destroy(&store->duplicates);
    free(store->own_ids);
    free(store->kept_before);
    free(store->factors);
    *store = (VectorStore){0};
}

Footprint vector_store_footprint(const VectorStore *store) {
    Footprint footprint =
        store->segments ? segments_footprint(store) : cpu_points_footprint(&store->host);
    footprint.host += store->duplicates.rows * (sizeof *store->duplicates.next +
                                                (store->kept_before ? sizeof(uint32_t) : 0));
    if (store->factors && store->host.scales)
        footprint.host += store->count * sizeof *store->factors;
    footprint.device += cl_rows_bytes(&store->resident);
    return footprint;
}
