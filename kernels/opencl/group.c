#include "kernels/opencl/group.h"

#include "base/memory.h"
#include "base/prefix_sums.h"

enum { MOST_CHUNKS = 256 };

static const ClProgram program = {.files = (const char *const[]){"group.cl", NULL}};

Status cl_groups_create(ClDevice *device, size_t count, ClGroups *groups, Error *error) {
    const size_t bytes = count * sizeof(uint32_t);
    *groups =
        (ClGroups){count, .chunks = min_size(MOST_CHUNKS, cl_items_that_fit(device, bytes, 16))};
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

// `bounds` first carries the sizes to the host, which needs them anyway and sums them.
Status cl_groups_fill(const ClGroups *groups, const ClBuffer *keys, size_t items,
                      const ClBuffer *members, Error *error) {
    ClDevice *device = keys->device;
    const ClBuffer *places = &groups->places, *bounds = &groups->bounds;
    const size_t chunk_items = divide_up(items, groups->chunks),
                 chunks = divide_up(items, chunk_items);
    TRY(CL_LAUNCH(device, &program, "count_labels", chunks, error, cl_buffer(keys),
                  cl_number(items), cl_number(chunk_items), cl_number(groups->count),
                  cl_buffer(places)));
    TRY(CL_LAUNCH(device, &program, "total_labels", groups->count, error, cl_buffer(places),
                  cl_number(chunks), cl_number(groups->count), cl_buffer(bounds)));
    TRY(cl_read(bounds, groups->starts + 1, groups->count * sizeof(uint32_t), error));
    prefix_sums_32(groups->starts + 1, groups->count, groups->starts + 1);
    TRY(cl_write(bounds, 0, groups->starts, groups->count * sizeof(uint32_t), error));
    return CL_LAUNCH(device, &program, "group_items", chunks, error, cl_buffer(keys),
                     cl_number(items), cl_number(chunk_items), cl_number(groups->count),
                     cl_buffer(places), cl_buffer(bounds), cl_buffer(members));
}
