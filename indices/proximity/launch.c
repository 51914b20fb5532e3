#include "indices/proximity/launch.h"

#define MOST_LAUNCH_WORK ((size_t)1 << 33)

enum { GPU_TEAM = 4 };

size_t graph_build_group(const VectorStore *nodes) {
    return nodes->frame->opencl.shape == SCAN_SHAPE_GPU ? CL_GRAPH_TILE : 1;
}

size_t graph_search_group(const VectorStore *nodes) {
    return nodes->frame->opencl.shape == SCAN_SHAPE_GPU ? CL_GRAPH_TILE * GPU_TEAM : 1;
}

static ClProgram program_of(const VectorStore *nodes, ElementType queries, const char *const *files,
                            size_t group, bool spill) {
    return cl_space_program(&nodes->frame->space, (ClElements){nodes->resident.element, queries},
                            files, "-D TILE=%d -D GROUP=%zu -D SPILL=%d", CL_GRAPH_TILE, group,
                            spill);
}

ClProgram graph_build_program(const VectorStore *nodes) {
    static const char *const files[] = {"elements.cl", "space.cl", "graph.cl",   "join.cl",
                                        "descent.cl",  "prune.cl", "reverse.cl", NULL};
    return program_of(nodes, nodes->resident.element, files, graph_build_group(nodes), false);
}

ClProgram graph_search_program(const VectorStore *nodes, ElementType queries, bool spill) {
    static const char *const files[] = {"elements.cl", "space.cl",       "top_k.cl", "graph.cl",
                                        "beam.cl",     "beam_search.cl", NULL};
    return program_of(nodes, queries, files, graph_search_group(nodes), spill);
}

size_t graph_launch_step(size_t count, size_t work) {
    return even_part(count, divide_up(MOST_LAUNCH_WORK, work + 1));
}
