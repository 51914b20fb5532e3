#include "kernels/opencl/group.h"

#include "base/memory.h"
#include "base/prefix_sums.h"

#define MOST_PLACES_BYTES (1024 * MIB)

// Every chunk has a count for every group, so a GPU takes fewer chunks where groups outnumber
// items.
enum { CPU_CHUNKS = 256, CHUNKS_PER_UNIT = 8, MOST_COUNTS_PER_ITEM = 16, TOGETHER = 128 };

static const ClProgram program = {.files = (const char *const[]){"group.cl", NULL},
                                  .options = "-D TOGETHER=128"};

Status cl_groups_create(ClDevice *device, ScanShape shape, size_t count, ClGroups *groups,
                        Error *error) {
    const ClDeviceInfo *info = cl_info(device);
    const size_t bytes = count * sizeof(uint32_t);
    *groups = (ClGroups){count, .shape = cl_choose_shape(info->is_gpu, shape)};
    groups->chunks = min_size(
        groups->shape == SCAN_SHAPE_GPU ? CHUNKS_PER_UNIT * info->compute_units : CPU_CHUNKS,
        min_size(cl_items_that_fit(device, bytes, 16), divide_up(MOST_PLACES_BYTES, bytes)));
    TRY(ALLOCATE(groups->starts, count + 1, error));
    TRY(cl_buffer_create(device, groups->chunks * bytes, &groups->places, error));
    return cl_buffer_create(device, bytes, &groups->bounds, error);
}

void cl_groups_destroy(ClGroups *groups) {
    free(groups->starts);
    cl_buffer_destroy(&groups->places);
    cl_buffer_destroy(&groups->bounds);
    *groups = (ClGroups){0};
}

static size_t items_of_chunk(const ClGroups *groups, size_t items) {
    const size_t least = divide_up(items, groups->chunks);
    return groups->shape == SCAN_SHAPE_GPU
               ? round_up(max_size(least, groups->count / MOST_COUNTS_PER_ITEM), TOGETHER)
               : least;
}

// `bounds` first carries the sizes to the host, which needs them anyway and sums them.
Status cl_groups_fill(const ClGroups *groups, const ClBuffer *keys, size_t items,
                      const ClBuffer *members, Error *error) {
    ClDevice *device = keys->device;
    const ClBuffer *places = &groups->places, *bounds = &groups->bounds;
    const size_t chunk_items = items_of_chunk(groups, items),
                 chunks = divide_up(items, chunk_items);
    const bool together = groups->shape == SCAN_SHAPE_GPU;
    const size_t group = together ? TOGETHER : 0, work_items = chunks * max_size(group, 1);
    TRY(CL_LAUNCH_GROUPS(device, &program, together ? "count_labels_together" : "count_labels",
                         work_items, group, error, cl_buffer(keys), cl_number(items),
                         cl_number(chunk_items), cl_number(groups->count), cl_buffer(places)));
    TRY(CL_LAUNCH(device, &program, "total_labels", groups->count, error, cl_buffer(places),
                  cl_number(chunks), cl_number(groups->count), cl_buffer(bounds)));
    TRY(cl_read(bounds, groups->starts + 1, groups->count * sizeof(uint32_t), error));
    prefix_sums_32(groups->starts + 1, groups->count, groups->starts + 1);
    TRY(cl_write(bounds, 0, groups->starts, groups->count * sizeof(uint32_t), error));
    return CL_LAUNCH_GROUPS(device, &program, together ? "group_items_together" : "group_items",
                            work_items, group, error, cl_buffer(keys), cl_number(items),
                            cl_number(chunk_items), cl_number(groups->count), cl_buffer(places),
                            cl_buffer(bounds), cl_buffer(members));
}
