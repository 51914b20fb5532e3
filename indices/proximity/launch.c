#include "indices/proximity/launch.h"

#define MOST_LAUNCH_WORK ((size_t)1 << 33)

size_t graph_build_group(const VectorStore *nodes) {
    return nodes->frame->opencl.shape == SCAN_SHAPE_GPU ? CL_GRAPH_TILE : 1;
}

ClProgram graph_build_program(const VectorStore *nodes) {
    static const char *const files[] = {"elements.cl", "space.cl", "graph.cl",   "join.cl",
                                        "descent.cl",  "prune.cl", "reverse.cl", NULL};
    const ElementType element = nodes->resident.element;
    return cl_space_program(&nodes->frame->space, (ClElements){element, element}, files,
                            "-D TILE=%d -D GROUP=%zu -D SPILL=0", CL_GRAPH_TILE,
                            graph_build_group(nodes));
}

size_t graph_launch_step(size_t count, size_t work) {
    return even_part(count, divide_up(MOST_LAUNCH_WORK, work + 1));
}
