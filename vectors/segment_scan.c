// Scans all segments of a store at once. Each device finds every query's k nearest in its own
// segment, and the host merges those. It merges the keys that the devices rank by, and decodes them
// afterwards, so ties fall as they do on one device.
#include "vectors/segments.h"

#include <string.h>

#define SEGMENT_KEYS_BYTES (32 * MIB)

// Fewer keys are merged sooner than threads wake.
enum { LEAST_SHARED_KEYS = 8192 };

typedef struct {
    const VectorStore *store;
    Matrix queries;
    Probes probes; // zeroed for a scan of all points
    size_t k;
    ClKey *keys; // k for each query, one member after another
} SegmentScan;

static ClKey *keys_of(const SegmentScan *scan, size_t member, size_t query) {
    return scan->keys + (member * scan->queries.rows + query) * scan->k;
}

static Status find_keys(const SegmentScan *scan, size_t member, const Probes *probes,
                        Error *error) {
    return cl_points_search_keys(segment_points(scan->store, member), &scan->queries, probes,
                                 scan->k, keys_of(scan, member, 0), error);
}

// The lists of a segment are the parts of the store's lists that it holds.
static Status find_keys_in_lists(const SegmentScan *scan, size_t member, Error *error) {
    Probes probes = scan->probes;
    Groups lists = {.count = probes.lists->count};
    TRY(ALLOCATE(lists.starts, lists.count + 1, error));
    for (size_t list = 0; list <= lists.count; list++)
        lists.starts[list] =
            (uint32_t)segment_points_before(scan->store, member, probes.lists->starts[list]);
    probes.lists = &lists;
    const Status status = find_keys(scan, member, &probes, error);
    free(lists.starts);
    return status;
}

static Status scan_segment(void *context, size_t member, Error *error) {
    const SegmentScan *scan = context;
    const StoreSegment *segment = &scan->store->segments[member];
    ClKey *keys = keys_of(scan, member, 0);
    const size_t count = scan->queries.rows * scan->k;
    if (segment->count == 0) {
        memset(keys, 0xff, count * sizeof *keys); // these lose to any other segment's
        return STATUS_OK;
    }
    TRY(scan->probes.lists ? find_keys_in_lists(scan, member, error)
                           : find_keys(scan, member, NULL, error));
    // A range of the base numbers its rows from 0.
    for (size_t i = 0; !scan->store->ids && i < count; i++)
        keys[i] += (int32_t)keys[i] == NO_NEIGHBOUR ? 0 : segment->first;
    return STATUS_OK;
}

// Leaves the k least of both rows in `row`. It counts how many each gives, and then merges from the
// back, where it overwrites nothing that is still to be read.
static void merge_row(ClKey *row, const ClKey *other, size_t k) {
    size_t added = 0;
    for (size_t i = 0; i < k; i++)
        added += other[added] < row[i - added];
    for (size_t kept = k - added; added > 0;) {
        const ClKey last =
            kept > 0 && other[added - 1] < row[kept - 1] ? row[--kept] : other[--added];
        row[kept + added] = last;
    }
}

// Into the first member's keys.
static void merge(const SegmentScan *scan, size_t members) {
#pragma omp parallel for if (members * scan->queries.rows * scan->k >= LEAST_SHARED_KEYS)
    for (size_t query = 0; query < scan->queries.rows; query++)
        for (size_t member = 1; member < members; member++)
            merge_row(keys_of(scan, 0, query), keys_of(scan, member, query), scan->k);
}

static size_t step_rows(size_t queries, size_t k) {
    return even_part(queries, divide_up(SEGMENT_KEYS_BYTES, k * sizeof(ClKey)));
}

size_t vector_store_scan_memory(const ScanSetup *setup, size_t queries, size_t k, size_t lists) {
    if (setup->devices <= 1)
        return scan_memory(setup, queries, k, lists);
    const size_t step = step_rows(queries, k);
    return setup->devices * (scan_memory(setup, step, k, lists) + step * k * sizeof(ClKey));
}

Status segments_scan(const VectorStore *store, const Matrix *queries, const Probes *probes,
                     Neighbours *found, Error *error) {
    const size_t members = device_count(store->device);
    if (members == 1) // nothing to merge, so each batch is decoded while the next is scanned
        return cl_points_search(&store->opencl, queries, probes, found, error);
    const size_t step = step_rows(queries->rows, found->k);
    SegmentScan scan = {store, .k = found->k};
    TRY(ALLOCATE_ALIGNED(scan.keys, members * step * found->k, error));
    Status status = STATUS_OK;
    for (size_t first = 0; first < queries->rows; first += step) {
        scan.queries = matrix_slice(queries, first, step);
        if (probes)
            scan.probes =
                (Probes){probes->lists, probes->visited + first * probes->width, probes->width};
        TRY_OR_DONE(device_run_members(store->device, scan_segment, &scan, error));
        merge(&scan, members);
        Neighbours part = neighbours_slice(found, first, step);
        TRY_OR_DONE(cl_decode_neighbours(&store->frame->space, scan.keys, vectors_of(&scan.queries),
                                         &part, error));
    }
done:
    free(scan.keys);
    return status;
}
