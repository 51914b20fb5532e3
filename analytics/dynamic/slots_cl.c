// Searching and editing a dynamic graph's rows on OpenCL, with the kernels of slots.cl.
#include "analytics/dynamic/slots.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("slots.cl");

enum { GPU_GROUP = 32 };

static Status create(const DeviceGraph *graph, size_t capacity, Slots *slots, Error *error) {
    *slots = (Slots){.capacity = capacity};
    return cl_buffer_create(graph->device->opencl, capacity * sizeof(uint32_t), &slots->buffer,
                            error);
}

static Status search(const DeviceGraph *graph, const Slots *slots, const Probe *probes,
                     size_t count, uint32_t *places, Error *error) {
    Workspace workspace = {.opencl = graph->device->opencl};
    ClBuffer query_pairs, found;
    Status status;
    TRY_OR_DONE(workspace_upload(&workspace, probes, count * sizeof *probes, &query_pairs, error));
    TRY_OR_DONE(workspace_buffer(&workspace, count * sizeof *places, &found, error));
    TRY_OR_DONE(GRAPH_LAUNCH(graph, programs, "slots_search", count, error,
                             cl_buffer(&slots->buffer), cl_buffer(&query_pairs), cl_wide(count),
                             cl_buffer(&found)));
    TRY_OR_DONE(cl_read(&found, places, count * sizeof *places, error));
done:
    workspace_destroy(&workspace);
    return status;
}

static Status edit_rows(const DeviceGraph *graph, const Slots *from, const Slots *to,
                        const RowEdits *edits, Error *error) {
    const size_t group = graph->gpu_shape ? GPU_GROUP : 1;
    Workspace workspace = {.opencl = graph->device->opencl};
    ClBuffer rows, changes;
    Status status;
    TRY_OR_DONE(
        workspace_upload(&workspace, edits->edits, edits->count * sizeof(RowEdit), &rows, error));
    TRY_OR_DONE(workspace_upload(&workspace, edits->changes,
                                 edits->change_count * sizeof(ArcChange), &changes, error));
    TRY_OR_DONE(CL_LAUNCH_GROUPS(workspace.opencl, &programs[graph->gpu_shape], "slots_edit",
                                 edits->count * group, group, error, cl_buffer(&from->buffer),
                                 cl_buffer(&to->buffer), cl_buffer(&rows), cl_buffer(&changes),
                                 cl_number(edits->inserting)));
    TRY_OR_DONE(cl_wait(workspace.opencl, error));
done:
    workspace_destroy(&workspace);
    return status;
}

const SlotSteps opencl_slots = {create, search, edit_rows};
