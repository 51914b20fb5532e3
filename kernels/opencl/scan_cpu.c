// The host's side of the fused scan in the CPU shape. It cuts a scan into tasks, each of which is
// some queries against a range of rows, and hands them to scan_cpu.cl in launches that are short
// enough for a desktop driver. collector.cl explains slots and pairs.
#include "kernels/opencl/scan.h"

#include "base/memory.h"
#include "kernels/batch_sizes.h"

#define TASK_WORK ((size_t)1 << 27) // in multiply-adds
#define CPU_BLOCK_BYTES (192 * KIB)

enum {
    GROUPS_PER_UNIT = 4,
    MOST_SLICES = 256,
    MOST_LAUNCH_TASKS = 16384,
    MOST_BLOCK_PANELS = 32,
    PANEL_ROWS = 16,
    ROW_MULTIPLE = 4 * PANEL_ROWS,
    LEAST_COUNTED_PAIRS = 64,
    LEAST_COUNTED_DIM = 16
};

typedef struct {
    uint32_t first_row, end_row, first_pair, pair_count;
} ClTask;

// The tasks of the next launch.
typedef struct {
    const ClRows *points;
    const ClBatch *batch;
    const ClBuffer *pairs; // NULL when each task's pairs are consecutive
    size_t task_rows, row_work;
    ClTask *tasks;
    size_t count, capacity, work, most_work;
    ClBuffer device_tasks;
    ClBuffer next_task, scratch;
    size_t threads, block_panels;
} TaskQueue;

size_t cl_scan_slots(const ClSpace *space, size_t queries, const Probes *probes) {
    if (space->shape == SCAN_SHAPE_GPU || (!probes && space->kernel == SCAN_KERNEL_CLBLAST))
        return 0;
    if (probes)
        return clamp_size(probes->width - 1, 1, MOST_PASS_LISTS);
    const size_t groups = GROUPS_PER_UNIT * cl_info(space->device)->compute_units;
    return min_size(MOST_SLICES, divide_up(groups, divide_up(queries, CL_CPU_TASK_PAIRS)));
}

static Status create_scratch(TaskQueue *queue, Error *error) {
    ClDevice *device = queue->batch->space->device;
    const size_t panel_bytes = (queue->batch->space->host->dim + 1) * PANEL_ROWS * sizeof(float);
    const size_t panels = cl_items_that_fit(device, panel_bytes, 2);
    queue->threads = min_size(GROUPS_PER_UNIT * cl_info(device)->compute_units, panels);
    queue->block_panels = clamp_size(CPU_BLOCK_BYTES / panel_bytes, 1,
                                     min_size(MOST_BLOCK_PANELS, panels / queue->threads));
    TRY(cl_buffer_create(device, sizeof(uint32_t), &queue->next_task, error));
    return cl_buffer_create(device, queue->threads * queue->block_panels * panel_bytes,
                            &queue->scratch, error);
}

static Status queue_create(const ClRows *points, const ClBatch *batch, TaskQueue *queue,
                           Error *error) {
    const ClSpace *space = batch->space;
    *queue = (TaskQueue){.points = points,
                         .batch = batch,
                         .row_work = max_size(space->host->dim, LEAST_COUNTED_DIM)};
    queue->task_rows =
        round_up(divide_up(TASK_WORK, CL_CPU_TASK_PAIRS * queue->row_work), ROW_MULTIPLE);
    queue->capacity =
        min_size(MOST_LAUNCH_TASKS, cl_items_that_fit(space->device, sizeof(ClTask), 8));
    TRY(ALLOCATE(queue->tasks, queue->capacity, error));
    TRY(cl_buffer_create(space->device, queue->capacity * sizeof(ClTask), &queue->device_tasks,
                         error));
    return create_scratch(queue, error);
}

static void queue_destroy(TaskQueue *queue) {
    free(queue->tasks);
    cl_buffer_destroy(&queue->device_tasks);
    cl_buffer_destroy(&queue->next_task);
    cl_buffer_destroy(&queue->scratch);
}

static Status queue_launch(TaskQueue *queue, Error *error) {
    const ClBatch *batch = queue->batch;
    const ClSpace *space = batch->space;
    const size_t count = queue->count, work = queue->work;
    if (count == 0)
        return STATUS_OK;
    queue->count = queue->work = 0;
    TRY(cl_write(&queue->device_tasks, 0, queue->tasks, count * sizeof(ClTask), error));
    TRY(cl_write(&queue->next_task, 0, &(uint32_t){0}, sizeof(uint32_t), error));
    return CL_LAUNCH_SIZED(space->device, &queue->points->program, "scan_cpu", queue->threads, 1,
                           work, error, CL_SCAN_ARGUMENTS(queue->points, batch),
                           cl_buffer(&batch->centred), cl_buffer(&space->centre),
                           cl_buffer(&queue->device_tasks), cl_buffer(queue->pairs),
                           cl_number(count), cl_buffer(&queue->next_task),
                           cl_buffer(&queue->scratch), cl_number(queue->block_panels));
}

// Queues `pair_count` pairs against up to task_rows of the rows from `first_row` to `end_row`.
static Status queue_add(TaskQueue *queue, size_t first_row, size_t end_row, size_t first_pair,
                        size_t pair_count, Error *error) {
    if (first_row >= end_row)
        return STATUS_OK;
    const size_t rows = min_size(end_row - first_row, queue->task_rows);
    ClDevice *device = queue->batch->space->device;
    for (size_t done = 0; done < pair_count; done += CL_CPU_TASK_PAIRS) {
        const size_t pairs = min_size(CL_CPU_TASK_PAIRS, pair_count - done);
        if (queue->count == queue->capacity || queue->work >= queue->most_work)
            TRY(queue_launch(queue, error));
        if (queue->count == 0)
            queue->most_work =
                TASK_WORK * cl_launch_step(device, "scan_cpu", TASK_WORK, GROUPS_PER_UNIT);
        queue->tasks[queue->count++] = (ClTask){(uint32_t)first_row, (uint32_t)(first_row + rows),
                                                (uint32_t)(first_pair + done), (uint32_t)pairs};
        queue->work += rows * max_size(pairs, LEAST_COUNTED_PAIRS) * queue->row_work;
    }
    return STATUS_OK;
}

// Launches the queued tasks, and merges what they found. A pair may be queued again only after
// this.
static Status queue_drain(TaskQueue *queue, size_t slots, Error *error) {
    TRY(queue_launch(queue, error));
    return cl_batch_merge(queue->batch, slots, error);
}

// Slot s scans the s-th slice of the rows.
static Status scan_all(TaskQueue *queue, Error *error) {
    const size_t rows = queue->points->count, queries = queue->batch->queries.count;
    const size_t slice = round_up(divide_up(rows, queue->batch->slots), ROW_MULTIPLE);
    const size_t slots = divide_up(rows, slice);
    for (size_t done = 0; done < slice; done += queue->task_rows) {
        for (size_t slot = 0; slot < slots; slot++)
            TRY(queue_add(queue, slot * slice + done, min_size((slot + 1) * slice, rows),
                          slot * queries, queries, error));
        TRY(queue_drain(queue, slots, error));
    }
    return STATUS_OK;
}

// Scans each list for its `visitors`, as far as the list lies within the rows on the device.
static Status scan_visitors(TaskQueue *queue, const Groups *lists, const Groups *visitors,
                            size_t slots, Error *error) {
    const size_t first = queue->points->first, end = first + queue->points->count;
    for (size_t done = 0, longest = 1; done < longest; done += queue->task_rows) {
        for (size_t list = 0; list < lists->count; list++) {
            const size_t first_row = clamp_size(lists->starts[list], first, end) - first;
            const size_t end_row = clamp_size(lists->starts[list + 1], first, end) - first;
            if (group_size(visitors, list) > 0)
                longest = max_size(longest, end_row - first_row);
            TRY(queue_add(queue, first_row + done, end_row, visitors->starts[list],
                          group_size(visitors, list), error));
        }
        TRY(queue_drain(queue, slots, error));
    }
    return STATUS_OK;
}

// In the pass that starts at rank r, slot s scans the query's list of rank r + s.
static Status scan_lists(TaskQueue *queue, const Probes *probes, Error *error) {
    const ClBatch *batch = queue->batch;
    const size_t queries = batch->queries.count;
    const int32_t *visited = probes->visited + batch->queries.first * probes->width;
    queue->pairs = &batch->pairs;
    int32_t *wanted = NULL;
    Groups visitors = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(wanted, queries * batch->slots, error));
    TRY_OR_DONE(groups_create(probes->lists->count, queries * batch->slots, &visitors, error));
    for (size_t rank = 0, slots; rank < probes->width; rank += slots) {
        slots = min_size(probes_pass_end(probes, rank) - rank, batch->slots);
        for (size_t slot = 0; slot < slots; slot++)
            for (size_t query = 0; query < queries; query++)
                wanted[slot * queries + query] = visited[query * probes->width + rank + slot];
        groups_fill(&visitors, wanted, slots * queries);
        TRY_OR_DONE(cl_write(&batch->pairs, 0, visitors.members,
                             slots * queries * sizeof *visitors.members, error));
        TRY_OR_DONE(scan_visitors(queue, probes->lists, &visitors, slots, error));
    }
done:
    free(wanted);
    groups_destroy(&visitors);
    return status;
}

Status cl_scan_cpu(const ClRows *points, const ClBatch *batch, const Probes *probes, Error *error) {
    TaskQueue queue;
    Status status = queue_create(points, batch, &queue, error);
    if (status == STATUS_OK)
        status = probes ? scan_lists(&queue, probes, error) : scan_all(&queue, error);
    queue_destroy(&queue);
    return status;
}
