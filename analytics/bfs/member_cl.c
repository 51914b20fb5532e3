#include "analytics/bfs/member_cl.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("frontier.cl", "bfs.cl");

Status bfs_member_open(BfsMember *member, uint32_t source, Error *error) {
    const DeviceGraph *graph = member->graph;
    const size_t vertices = graph->network.out.vertices;
    Workspace *workspace = &member->workspace;
    workspace->opencl = graph->device->opencl;
    member->words = divide_up(vertices, SET_WORD);
    const size_t set_bytes = member->words * sizeof(uint32_t);
    TRY(frontier_create(graph, workspace, &member->frontier, error));
    TRY(workspace_filled(workspace, graph->out.vertices * sizeof(int32_t), UINT32_MAX,
                         &member->levels, error));
    TRY(workspace_buffer(workspace, set_bytes, &member->seen, error));
    TRY(workspace_filled(workspace, set_bytes, 0, &member->claimed, error));
    TRY(workspace_buffer(workspace, vertices * sizeof(uint32_t), &member->found, error));
    TRY(workspace_buffer(workspace, set_bytes, &member->received, error));
    TRY(workspace_filled(workspace, sizeof(uint64_t), 0, &member->work, error));
    TRY(WORKSPACE_ARRAY(workspace, member->sent.values, member->words, error));
    TRY(frontier_start_batch(&member->frontier, (FrontierSize){0}, 0, 0, error));
    TRY(bfs_member_receive(member, &(FoundVertices){&source, 1, .is_list = true}, error));
    return bfs_member_commit(member, 0, 0, false, error);
}

Status bfs_member_top_down(const BfsMember *member, size_t round, Error *error) {
    const DeviceGraph *graph = member->graph;
    const Frontier *frontier = &member->frontier;
    return GRAPH_LAUNCH(graph, programs, "bfs_top_down", frontier->arc_items, error,
                        cl_buffer(&graph->out.offsets), cl_buffer(&graph->out.targets),
                        cl_buffer(&frontier->pieces), cl_buffer(&frontier->log), cl_number(round),
                        cl_wide(frontier->most_arcs), cl_buffer(&member->seen),
                        cl_buffer(&member->claimed), cl_buffer(&member->found));
}

Status bfs_member_bottom_up(const BfsMember *member, Error *error) {
    const DeviceGraph *graph = member->graph;
    return GRAPH_LAUNCH(
        graph, programs, "bfs_bottom_up", device_graph_workers(graph, graph->in.vertices), error,
        cl_buffer(&graph->in.offsets), cl_buffer(&graph->in.targets), cl_number(graph->first),
        cl_number(graph->in.vertices), cl_buffer(&member->frontier.log), cl_buffer(&member->seen),
        cl_buffer(&member->claimed), cl_buffer(&member->found), cl_buffer(&member->work));
}

// A bottom-up step finds vertices only in the member's own range.
Status bfs_member_send(BfsMember *member, bool bottom_up, Error *error) {
    const DeviceGraph *graph = member->graph;
    FoundVertices *sent = &member->sent;
    TRY(frontier_read_sizes(&member->frontier, error));
    const size_t found = member->frontier.sizes[1].found;
    const size_t words = bottom_up ? divide_up(graph->in.vertices, SET_WORD) : member->words;
    sent->is_list = found <= words;
    sent->count = min_size(found, words);
    sent->first_word = bottom_up && !sent->is_list ? graph->first / SET_WORD : 0;
    return cl_read_at(sent->is_list ? &member->found : &member->claimed,
                      sent->first_word * sizeof(uint32_t), sent->values,
                      sent->count * sizeof(uint32_t), error);
}

Status bfs_member_receive(const BfsMember *member, const FoundVertices *found, Error *error) {
    if (found->count == 0)
        return STATUS_OK;
    TRY(cl_write(&member->received, 0, found->values, found->count * sizeof(uint32_t), error));
    return GRAPH_LAUNCH(
        member->graph, programs, "bfs_merge", device_graph_workers(member->graph, found->count),
        error, cl_buffer(&member->received), cl_number(found->count), cl_number(found->is_list),
        cl_number(found->first_word), cl_buffer(&member->frontier.log), cl_buffer(&member->claimed),
        cl_buffer(&member->found));
}

// After a bottom-up step, a copy of the bitmap is quicker than an atomic for each vertex.
Status bfs_member_commit(const BfsMember *member, size_t round, int32_t level, bool for_top_down,
                         Error *error) {
    const DeviceGraph *graph = member->graph;
    const Frontier *frontier = &member->frontier;
    // The size of its own frontier says little of what a device finds bottom-up, or receives.
    const bool is_sized =
        frontier->sizes[0].pieces > 0 && graph->out.vertices == graph->network.out.vertices;
    TRY(GRAPH_LAUNCH(graph, programs, "bfs_commit",
                     is_sized ? frontier->found_items
                              : device_graph_workers(graph, graph->network.out.vertices),
                     error, cl_buffer(&graph->out.offsets), cl_number(graph->first),
                     cl_number(graph->out.vertices), cl_buffer(&member->found),
                     cl_buffer(&frontier->log), cl_number(round), cl_number((size_t)level),
                     cl_buffer(&member->levels), cl_buffer(for_top_down ? &member->seen : NULL),
                     cl_buffer(for_top_down ? &frontier->pieces : NULL)));
    if (for_top_down)
        return STATUS_OK;
    return GRAPH_LAUNCH(graph, programs, "bfs_copy_words", member->words, error,
                        cl_buffer(&member->claimed), cl_number(member->words),
                        cl_buffer(&member->seen));
}
