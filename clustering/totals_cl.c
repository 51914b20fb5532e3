// Keeps the sum of each cluster's rows on OpenCL. The device lists the rows that have changed their
// cluster, sorts them by cluster, and sums them as integers, a digit at a time. The host downloads
// the sums of the clusters that changed, and adds them to those it has.
#include "clustering/totals_cl.h"

#include "clustering/elkan_cl.h"
#include "kernels/opencl/group.h"

#include <string.h>

#define MOST_SUMS_BYTES (16 * MIB)

enum { LANES = 8, LEAST_SEGMENT = 8, MOST_SEGMENT = 512, VALUE_WORK = 32 };

// The work-items that keep a compute unit busy.
enum { GPU_UNIT_ITEMS = 2048, CPU_UNIT_ITEMS = 4 };

// The changes of one batch.
typedef struct {
    ClBuffer summed; // each row's label in the totals
    ClBuffer changes, order;
    size_t count;
} BatchChanges;

struct ClTotals {
    const RowShare *share;
    ClDevice *device;
    ClProgram program;
    size_t clusters, dim, width; // a cluster's sums on the device are padded to `width`
    ExactSums *exact;

    BatchChanges *batches;
    size_t batch_count;
    ClGroups groups;
    ClBuffer counter;

    // Each cluster that an update changes has a slot, and a launch sums `capacity` slots at most.
    uint32_t *slots, *owners;
    size_t slot_count, capacity;
    uint64_t *sums;
    ClBuffer device_slots, device_sums, extremes;
};

size_t cl_totals_memory(size_t clusters, size_t dim) {
    const size_t digit = clusters * dim * sizeof(uint64_t);
    return 2 * digit + min_size(digit, MOST_SUMS_BYTES);
}

static Status create_changes(ClTotals *totals, Error *error) {
    const RowShare *share = totals->share;
    const size_t count = share->streamed ? 1 : share->batch_count;
    const size_t words = share->batches[0].capacity * sizeof(uint32_t);
    const size_t most = share->streamed ? 1 : 2; // changes of a row
    TRY(ALLOCATE(totals->batches, count, error));
    totals->batch_count = count;
    for (BatchChanges *batch = totals->batches; batch < totals->batches + count; batch++) {
        TRY(cl_buffer_create(totals->device, words, &batch->summed, error));
        TRY(cl_buffer_create(totals->device, 2 * most * words, &batch->changes, error));
        TRY(cl_buffer_create(totals->device, most * words, &batch->order, error));
    }
    TRY(cl_buffer_create(totals->device, sizeof(uint32_t), &totals->counter, error));
    return cl_groups_create(totals->device, share->space.shape, 2 * totals->clusters,
                            &totals->groups, error);
}

static Status create_slots(ClTotals *totals, Error *error) {
    ClDevice *device = totals->device;
    const size_t clusters = totals->clusters, bytes = totals->width * sizeof(uint64_t);
    totals->capacity =
        min_size(min_size(clusters, MOST_SUMS_BYTES / bytes), cl_items_that_fit(device, bytes, 8));
    TRY(ALLOCATE(totals->slots, clusters, error));
    TRY(ALLOCATE(totals->owners, clusters, error));
    TRY(ALLOCATE(totals->sums, totals->capacity * totals->width, error));
    TRY(cl_buffer_create(device, clusters * sizeof(uint32_t), &totals->device_slots, error));
    TRY(cl_buffer_create(device, 2 * sizeof(uint32_t), &totals->extremes, error));
    return cl_buffer_create(device, totals->capacity * bytes, &totals->device_sums, error);
}

Status cl_totals_create(const RowShare *share, ExactSums *sums, ClTotals **totals, Error *error) {
    TRY(ALLOCATE(*totals, 1, error));
    ClTotals *made = *totals;
    *made = (ClTotals){.share = share,
                       .device = share->space.device,
                       .program = cl_lloyd_program(&share->space),
                       .clusters = sums->clusters,
                       .dim = share->rows.dim,
                       .width = round_up(share->rows.dim, LANES),
                       .exact = sums};
    TRY(create_changes(made, error));
    return create_slots(made, error);
}

void cl_totals_destroy(ClTotals *totals) {
    if (!totals)
        return;
    for (size_t i = 0; i < totals->batch_count; i++) {
        cl_buffer_destroy(&totals->batches[i].summed);
        cl_buffer_destroy(&totals->batches[i].changes);
        cl_buffer_destroy(&totals->batches[i].order);
    }
    cl_groups_destroy(&totals->groups);
    cl_buffer_destroy(&totals->counter);
    cl_buffer_destroy(&totals->device_slots);
    cl_buffer_destroy(&totals->device_sums);
    cl_buffer_destroy(&totals->extremes);
    free(totals->batches);
    free(totals->slots);
    free(totals->owners);
    free(totals->sums);
    free(totals);
}

// Sorts a batch's changes, updates the sizes, and gives a slot to each cluster that needs one.
static Status list_changes(ClTotals *totals, size_t number, bool fresh, Error *error) {
    const ClBatch *batch = &totals->share->batches[number];
    BatchChanges *listed = &totals->batches[number];
    uint32_t count = (uint32_t)batch->queries.count;
    TRY(cl_fill(&totals->counter, 0, error));
    TRY(CL_LAUNCH(totals->device, &totals->program, "list_changes", count, error,
                  cl_buffer(&batch->best), cl_number(count), cl_buffer(&listed->summed),
                  cl_buffer(&listed->changes), cl_buffer(fresh ? NULL : &totals->counter)));
    if (!fresh)
        TRY(cl_read(&totals->counter, &count, sizeof count, error));
    listed->count = count;
    if (count == 0)
        return STATUS_OK;
    TRY(cl_groups_fill(&totals->groups, &listed->changes, count, &listed->order, error));
    for (size_t cluster = 0; cluster < totals->clusters; cluster++) {
        const uint32_t *starts = totals->groups.starts + 2 * cluster;
        totals->exact->sizes[cluster] += (size_t)(starts[1] - starts[0]) - (starts[2] - starts[1]);
        if (starts[2] > starts[0] && totals->slots[cluster] == UINT32_MAX) {
            totals->exact->changed[cluster] = true;
            totals->slots[cluster] = (uint32_t)totals->slot_count;
            totals->owners[totals->slot_count++] = (uint32_t)cluster;
        }
    }
    return STATUS_OK;
}

// Segments are short enough to fill the device, and otherwise long, since each ends in atomics.
static Status sum_changes(const ClTotals *totals, size_t number, size_t first_slot, int digit,
                          Error *error) {
    const char *const kernel = "sum_segments";
    const BatchChanges *listed = &totals->batches[number];
    const ClSpace *space = &totals->share->space;
    const size_t spans = divide_up(totals->width / LANES, cl_summed_eights(space));
    const size_t unit_items = space->shape == SCAN_SHAPE_GPU ? GPU_UNIT_ITEMS : CPU_UNIT_ITEMS;
    const size_t group = space->shape == SCAN_SHAPE_GPU ? 0 : 1;
    const size_t change_work = totals->width * VALUE_WORK;
    const size_t segment =
        clamp_size(listed->count * spans / unit_items / cl_info(totals->device)->compute_units,
                   LEAST_SEGMENT, MOST_SEGMENT);
    for (size_t first = 0, count; first < listed->count; first += count) {
        count =
            min_size(listed->count - first, cl_launch_step(totals->device, kernel, change_work,
                                                           segment * divide_up(unit_items, spans)));
        TRY(CL_LAUNCH_SIZED(
            totals->device, &totals->program, kernel, divide_up(count, segment) * spans, group,
            count * change_work, error, CL_ROWS_ARGUMENTS(&totals->share->batches[number].queries),
            cl_number(totals->dim), cl_buffer(&listed->changes), cl_buffer(&listed->order),
            cl_number(first), cl_number(first + count), cl_number(segment),
            cl_buffer(&totals->device_slots), cl_number(first_slot), cl_number(totals->capacity),
            cl_number((uint32_t)exact_sums_place(totals->exact, digit)),
            cl_wide(((uint64_t)1 << totals->exact->digit_bits) - 1),
            cl_buffer(&totals->device_sums),
            cl_buffer(digit == USUAL_DIGIT ? &totals->extremes : NULL)));
    }
    return STATUS_OK;
}

static Status update_digit(ClTotals *totals, int digit, Error *error) {
    const size_t dim = totals->dim;
    if (!totals->exact->digits[digit])
        TRY(ALLOCATE(totals->exact->digits[digit], totals->clusters * dim, error));
    for (size_t first = 0; first < totals->slot_count; first += totals->capacity) {
        const size_t count = min_size(totals->capacity, totals->slot_count - first);
        ClBuffer used = totals->device_sums;
        used.bytes = count * totals->width * sizeof(uint64_t);
        TRY(cl_fill(&used, 0, error));
        for (size_t number = 0; number < totals->batch_count; number++)
            TRY(sum_changes(totals, number, first, digit, error));
        TRY(cl_read(&used, totals->sums, used.bytes, error));
#pragma omp parallel for if (used.bytes > MIB)
        for (size_t slot = 0; slot < count; slot++) {
            uint64_t *sums = totals->exact->digits[digit] + totals->owners[first + slot] * dim;
            for (size_t d = 0; d < dim; d++)
                sums[d] += totals->sums[slot * totals->width + d];
        }
    }
    return STATUS_OK;
}

// Summing the usual digit shows which others the values have.
Status cl_totals_update(ClTotals *totals, bool fresh, Error *error) {
    totals->slot_count = 0;
    memset(totals->slots, UINT8_MAX, totals->clusters * sizeof *totals->slots);
    for (size_t number = 0; number < totals->batch_count; number++)
        TRY(list_changes(totals, number, fresh, error));
    if (totals->slot_count == 0)
        return STATUS_OK;
    uint32_t extremes[2]; // as sum_segments leaves them
    TRY(cl_write(&totals->device_slots, 0, totals->slots, totals->device_slots.bytes, error));
    TRY(cl_fill(&totals->extremes, 0, error));
    TRY(update_digit(totals, USUAL_DIGIT, error));
    TRY(cl_read(&totals->extremes, extremes, sizeof extremes, error));
    for (int digit = 0; digit < SUM_DIGITS; digit++)
        if (digit != USUAL_DIGIT &&
            exact_sums_needs(totals->exact, digit, -extremes[1], extremes[0]))
            TRY(update_digit(totals, digit, error));
    return STATUS_OK;
}
