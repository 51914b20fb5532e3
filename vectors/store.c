// Makes a store for scans: it leaves out copies of points where they are common, and puts the rest
// on the host or on the OpenCL devices, in the type that the codes ask for.
#include "vectors/store.h"

#include "vectors/segments.h"

// A scan of lists is shorter than one of all points, so even a few copies slow it, and it takes a
// larger sample to find those.
enum { LISTED_ROWS_PER_SAMPLE = 16 };

StoreSource store_source(const Vectors *base, const StoreParams *params, const Coding *coding) {
    StoreSource source = {.base = vectors_borrow(base), .params = *params};
    if (coding && coding->on_device)
        return (StoreSource){vectors_borrow(&coding->on_device->rows),
                             .device_codes = coding->on_device};
    if (coding)
        source.codes = (CodeSource){&coding->quantiser, .saved = coding->saved};
    return source;
}

// Whether a store for scans on the CPU makes a copy of the rows. Rounded rows are a copy in any
// case. For lists float32 is copied, so that each list is contiguous. Narrower rows stay where they
// are, because a file of them is often too large to be held twice.
static bool copies_rows(ElementType element, const StoreParams *params, bool has_lists) {
    return codec_rounds(params->codes, element) ||
           (has_lists && element == ELEMENT_FLOAT32 && params->originals == ORIGINALS_MEMORY);
}

size_t vector_store_memory(const ScanSetup *setup, size_t rows, ElementType element,
                           const StoreParams *params, bool has_lists) {
    const ElementType kept = codec_element(params->codes, element);
    const size_t copy = rows * setup->dim * element_bytes(kept);
    if (setup->opencl && codec_demands_scalar(params))
        return segments_memory(setup, rows, ELEMENT_INT8, has_lists);
    if (setup->opencl)
        return segments_memory(setup, rows, kept, has_lists) + (kept != element ? copy : 0);
    return (copies_rows(element, params, has_lists) ? copy : 0) +
           (setup->metric == METRIC_COSINE ? rows * sizeof(double) : 0);
}

Status vector_store_fill_codes(VectorStore *store, bool in_panels, Error *error) {
    const CodeSource *source = &store->source.codes;
    if (!source->quantiser)
        return STATUS_OK;
    if (!store->coded.bytes)
        TRY(cpu_codes_create(source->quantiser->shape, store->count, in_panels, &store->coded,
                             error));
    return codes_fill(source, &store->source.base, store->ids, &store->coded, error);
}

static Status fill_host(VectorStore *store, bool has_lists, Error *error) {
    const Frame *frame = store->frame;
    const Vectors *base = &store->source.base;
    const StoreParams *params = &store->source.params;
    CpuPoints *points = &store->host;
    *points =
        (CpuPoints){&frame->device->cpu, &frame->space, .ids = store->ids, .count = store->count};
    TRY(vector_store_fill_codes(store, true, error));
    if (params->originals == ORIGINALS_NONE)
        return STATUS_OK;
    if (copies_rows(base->element, params, has_lists)) {
        TRY(vectors_create(store->count, base->dim, codec_element(params->codes, base->element),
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
    // Equal codes need not share a list, and a file without originals cannot show which rows were
    // equal.
    const bool merges = !source->device_codes && source->params.originals != ORIGINALS_NONE;
    *store = (VectorStore){store_source_frame(source, frame), *source, rows, order,
                           .merges_copies = merges};
    const size_t sampled =
        max_size(DUPLICATES_SAMPLE_ROWS, order ? rows / LISTED_ROWS_PER_SAMPLE : 0);
    bool common = false;
    if (merges)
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
    free(store->coded.bytes);
    *store = (VectorStore){0};
}

Footprint vector_store_footprint(const VectorStore *store) {
    Footprint footprint =
        store->segments ? segments_footprint(store) : cpu_points_footprint(&store->host);
    if (store->source.params.originals == ORIGINALS_MAPPED)
        footprint.host -=
            store->count * store->host.rows.dim * element_bytes(store->host.rows.element);
    footprint.host += cpu_codes_bytes(&store->coded);
    footprint.host += store->duplicates.rows * (sizeof *store->duplicates.next +
                                                (store->kept_before ? sizeof(uint32_t) : 0));
    if (store->factors && store->host.scales)
        footprint.host += store->count * sizeof *store->factors;
    footprint.device += cl_rows_bytes(&store->resident);
    return footprint;
}
