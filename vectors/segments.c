// Shares a store's points among its devices, and uploads them: see segments.h.
#include "vectors/segments.h"

#include "kernels/batch_sizes.h"

static const ClSpace *space_of(const VectorStore *store, size_t member) {
    return member == 0 ? &store->frame->opencl : &store->segments[member].space;
}

static Status create_space(void *context, size_t member, Error *error) {
    VectorStore *store = context;
    const Device *device = device_member(store->device, member);
    if (member == 0)
        return STATUS_OK;
    return cl_space_create(device->opencl, device->params.kernel, device->params.shape,
                           &store->frame->space, &store->segments[member].space, error);
}

static void choose_shares(VectorStore *store) {
    const size_t members = device_count(store->device);
    size_t most[CL_MOST_DEVICES] = {0}, shares[CL_MOST_DEVICES];
    for (size_t member = 0; member < members; member++)
        most[member] = cl_points_most_resident(space_of(store, member), store->rows.element);
    device_shares_within(store->device, store->count, most, shares);
    for (size_t member = 0, first = 0; member < members; first += shares[member++]) {
        store->segments[member].first = first;
        store->segments[member].count = shares[member];
    }
}

// Each segment takes evenly spaced places from those that the segments before it have left.
size_t segment_points_before(const VectorStore *store, size_t member, size_t place) {
    const StoreSegment *own = &store->segments[member];
    if (!store->ids)
        return clamp_size(place, own->first, own->first + own->count) - own->first;
    size_t taken = 0;
    for (const StoreSegment *segment = store->segments; segment <= own; segment++) {
        place -= taken;
        taken = segment->count ? place * segment->count / (store->count - segment->first) : 0;
    }
    return taken;
}

// Follows segment_points_before(), by carrying the remainders of its divisions.
static Status deal_ids(VectorStore *store, Error *error) {
    TRY(ALLOCATE(store->dealt_ids, store->count, error));
    size_t remainders[CL_MOST_DEVICES] = {0}, dealt[CL_MOST_DEVICES] = {0};
    for (size_t place = 0; place < store->count; place++) {
        for (size_t member = 0;; member++) {
            const StoreSegment *segment = &store->segments[member];
            const size_t left = store->count - segment->first;
            remainders[member] += segment->count;
            if (remainders[member] >= left) {
                remainders[member] -= left;
                store->dealt_ids[segment->first + dealt[member]++] = store->ids[place];
                break;
            }
        }
    }
    return STATUS_OK;
}

static Status upload_segment(void *context, size_t member, Error *error) {
    VectorStore *store = context;
    StoreSegment *segment = &store->segments[member];
    if (segment->count == 0)
        return STATUS_OK;
    const Vectors rows =
        store->ids ? store->rows : vectors_slice(&store->rows, segment->first, segment->count);
    return cl_points_create(space_of(store, member), &rows,
                            store->dealt_ids ? store->dealt_ids + segment->first : store->ids,
                            segment->count, member == 0 ? &store->opencl : &segment->points, error);
}

Status segments_create(VectorStore *store, const Device *device, Error *error) {
    const Space *space = &store->frame->space;
    const size_t members = device_count(device);
    TRY(ALLOCATE(store->segments, members, error));
    store->device = device;
    TRY(codec_encode(store->source.params.codes, &store->source.base, space->metric, &store->rows,
                     error));
    TRY(device_run_members(device, create_space, store, error));
    choose_shares(store);
    if (store->ids && members > 1)
        TRY(deal_ids(store, error));
    TRY(device_run_members(device, upload_segment, store, error));
    TRY(ties_granularity(space, &store->rows, &store->opencl.granularity, error));
    bool streamed = store->opencl.streamed;
    for (size_t member = 1; member < members; member++) {
        store->segments[member].points.granularity = store->opencl.granularity;
        streamed |= store->segments[member].points.streamed;
    }
    if (!streamed) {
        vectors_destroy(&store->rows);
        free(store->dealt_ids);
        store->dealt_ids = NULL;
    }
    return STATUS_OK;
}

void segments_destroy(VectorStore *store) {
    cl_points_destroy(&store->opencl);
    for (size_t member = 1; store->segments && member < device_count(store->device); member++) {
        cl_points_destroy(&store->segments[member].points);
        cl_space_destroy(&store->segments[member].space);
    }
    vectors_destroy(&store->rows);
    free(store->dealt_ids);
    free(store->segments);
}

Footprint segments_footprint(const VectorStore *store) {
    Footprint all = {0};
    for (size_t member = 0; member < device_count(store->device); member++) {
        if (store->segments[member].count == 0)
            continue;
        const Footprint own = cl_points_footprint(segment_points(store, member));
        all.host += own.host;
        all.device += own.device;
    }
    return all;
}

// Points that would take over half of a device's memory stream through it.
size_t segments_memory(const ScanSetup *setup, size_t rows, ElementType element, bool has_lists) {
    const size_t share = divide_up(rows, setup->devices) * device_row_bytes(setup, element);
    const size_t dealt_ids = setup->devices > 1 && has_lists ? rows * sizeof(int32_t) : 0;
    return setup->devices * (min_size(share, setup->host_room / 2) + CL_UPLOAD_BYTES) + dealt_ids;
}
