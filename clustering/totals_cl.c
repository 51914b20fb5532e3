// Sums the rows of each cluster on OpenCL. Each cluster is cut into short segments, so that a huge
// cluster is shared among many work-items. The device sums a segment with compensation, to about
// twice float32's precision, and the host adds the segments in float64. Only the clusters that have
// changed are summed again.
#include "clustering/totals_cl.h"

#include "kernels/opencl/group.h"

#include <string.h>

#define MOST_SUMS_BYTES (16 * MIB)
#define SEGMENT_WEIGHT (0.5F / SEGMENT_ROWS)

enum { SEGMENT_ROWS = 1024, LANES = 8 };

// Both structs mirror arguments of the kernel sum_segments.
typedef struct {
    uint32_t first, end;
} Segment;

typedef struct {
    float sums[LANES], lost[LANES];
} LaneSums;

struct ClTotals {
    const ClSpace *space;
    size_t clusters, blocks;
    ClGroups groups;
    struct {
        ClBuffer changed, segments, sums;
    } device;
    uint32_t *changed;

    // The segments of the next launch, with each one's cluster and sums.
    Segment *segments;
    size_t *owners;
    LaneSums *sums;
    size_t count, capacity;
};

static Status create_segments(ClTotals *totals, size_t rows, Error *error) {
    ClDevice *device = totals->space->device;
    const size_t bytes = totals->blocks * sizeof(LaneSums);
    const size_t capacity =
        min_size(min_size(totals->clusters + rows / SEGMENT_ROWS, MOST_SUMS_BYTES / bytes),
                 cl_items_that_fit(device, bytes + sizeof(Segment), 8));
    totals->capacity = capacity;
    TRY(ALLOCATE(totals->segments, capacity, error));
    TRY(ALLOCATE(totals->owners, capacity, error));
    TRY(ALLOCATE(totals->sums, capacity * totals->blocks, error));
    TRY(cl_buffer_create(device, capacity * sizeof(Segment), &totals->device.segments, error));
    return cl_buffer_create(device, capacity * bytes, &totals->device.sums, error);
}

Status cl_totals_create(const ClSpace *space, size_t rows, size_t clusters, ClTotals **totals,
                        Error *error) {
    TRY(ALLOCATE(*totals, 1, error));
    ClTotals *made = *totals;
    ClDevice *device = space->device;
    const size_t counts_bytes = clusters * sizeof(uint32_t);
    *made = (ClTotals){
        .space = space, .clusters = clusters, .blocks = divide_up(space->host->dim, LANES)};
    TRY(ALLOCATE(made->changed, clusters, error));
    TRY(create_segments(made, rows, error));
    TRY(cl_groups_create(device, clusters, &made->groups, error));
    TRY(cl_buffer_create(device, counts_bytes, &made->device.changed, error));
    return cl_fill(&made->device.changed, 1, error);
}

void cl_totals_destroy(ClTotals *totals) {
    if (!totals)
        return;
    cl_buffer_destroy(&totals->device.changed);
    cl_groups_destroy(&totals->groups);
    cl_buffer_destroy(&totals->device.segments);
    cl_buffer_destroy(&totals->device.sums);
    free(totals->changed);
    free(totals->segments);
    free(totals->owners);
    free(totals->sums);
    free(totals);
}

Status cl_totals_note_changes(ClTotals *totals, const ClBatch *batch, const ClBuffer *summed,
                              Error *error) {
    return CL_LAUNCH(totals->space->device, &totals->space->program, "note_changes",
                     batch->queries.count, error, cl_buffer(&batch->best),
                     cl_number(batch->queries.count), cl_buffer(summed),
                     cl_buffer(&totals->device.changed));
}

Status cl_totals_begin(ClTotals *totals, bool tracked, ClusterTotals *host, Error *error) {
    const size_t dim = totals->space->host->dim;
    TRY(cl_read(&totals->device.changed, totals->changed, totals->clusters * sizeof(uint32_t),
                error));
    for (size_t cluster = 0; cluster < totals->clusters; cluster++) {
        if (totals->changed[cluster]) {
            memset(host->sums + cluster * dim, 0, dim * sizeof *host->sums);
            host->sizes[cluster] = 0;
        }
    }
    return tracked ? cl_fill(&totals->device.changed, 0, error) : STATUS_OK;
}

static Status add_segments(ClTotals *totals, const ClBatch *batch, const ClBuffer *members,
                           ClusterTotals *host, Error *error) {
    const size_t dim = totals->space->host->dim, count = totals->count;
    if (count == 0)
        return STATUS_OK;
    totals->count = 0;
    TRY(cl_write(&totals->device.segments, 0, totals->segments, count * sizeof(Segment), error));
    TRY(CL_LAUNCH(totals->space->device, &totals->space->program, "sum_segments",
                  count * totals->blocks, error, CL_ROWS_ARGUMENTS(&batch->queries), cl_number(dim),
                  cl_buffer(members), cl_buffer(&totals->device.segments), cl_number(count),
                  cl_real(SEGMENT_WEIGHT), cl_buffer(&totals->device.sums)));
    TRY(cl_read(&totals->device.sums, totals->sums, count * totals->blocks * sizeof(LaneSums),
                error));
    for (size_t i = 0; i < count; i++) {
        double *sums = host->sums + totals->owners[i] * dim;
        for (size_t d = 0; d < dim; d++) {
            const LaneSums *block = &totals->sums[i * totals->blocks + d / LANES];
            sums[d] += ((double)block->sums[d % LANES] + block->lost[d % LANES]) / SEGMENT_WEIGHT;
        }
        host->sizes[totals->owners[i]] += totals->segments[i].end - totals->segments[i].first;
    }
    return STATUS_OK;
}

Status cl_totals_add(ClTotals *totals, const ClBatch *batch, const ClBuffer *members,
                     ClusterTotals *host, Error *error) {
    TRY(cl_groups_fill(&totals->groups, &batch->best, batch->queries.count, members, error));
    for (size_t cluster = 0; cluster < totals->clusters; cluster++) {
        if (!totals->changed[cluster])
            continue;
        const uint32_t end = totals->groups.starts[cluster + 1];
        for (uint32_t first = totals->groups.starts[cluster]; first < end; first += SEGMENT_ROWS) {
            if (totals->count == totals->capacity)
                TRY(add_segments(totals, batch, members, host, error));
            totals->owners[totals->count] = cluster;
            totals->segments[totals->count++] =
                (Segment){first, (uint32_t)min_size(first + SEGMENT_ROWS, end)};
        }
    }
    return add_segments(totals, batch, members, host, error);
}
