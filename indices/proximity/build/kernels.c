#include "indices/proximity/build/kernels.h"

#include "indices/proximity/build/descent.h"

// join_gpu.cl is written for the GPU's join, join_cpu.cl for the CPU's, and choose_digit in
// median.cl for four digits a work-item.
enum { GPU_JOIN_GROUP = 256, GPU_TILE = 64, CPU_TILE = 32 };
enum { GPU_EDGES_GROUP = (1 << CL_DIGIT_BITS) / 4, GPU_LIST_LANES = 16 };

// Four joins then fit a compute unit, and hide each other's waits for memory. Nothing spills.
enum { MOST_REGISTERS = 64 };

static BuildKernels kernels_of(const VectorStore *nodes, const Space *space, ElementType element,
                               const char *const *files, size_t gpu_group) {
    const bool gpu = builds_in_gpu_shape(nodes);
    BuildKernels kernels = {.device = nodes->frame->device->opencl,
                            .group = gpu ? gpu_group : 1,
                            .tile = gpu ? GPU_TILE : CPU_TILE,
                            .list_lanes = gpu ? GPU_LIST_LANES : 1};
    kernels.program = cl_space_program(
        space, (ClElements){element, element}, files,
        "-D GROUP=%zu -D SPILL=0 -D TILE=%zu -D LIST_LANES=%zu -D MOST_POOL_SIZE=%d -D DIGITS=%d "
        "-D ALIGNED=%d",
        kernels.group, kernels.tile, kernels.list_lanes, MOST_POOL_SIZE, 1 << CL_DIGIT_BITS,
        gpu && cl_rows_are_aligned(space));
    kernels.program.most_registers = MOST_REGISTERS;
    return kernels;
}

BuildKernels build_kernels_for_rows(const VectorStore *nodes) {
    static const char *const gpu[] = {"elements.cl", "space.cl", "graph.cl",   "lists.cl",
                                      "join_gpu.cl", "join.cl",  "descent.cl", "tree.cl",
                                      "project.cl",  NULL};
    static const char *const cpu[] = {"elements.cl", "space.cl", "graph.cl",   "lists.cl",
                                      "join_cpu.cl", "join.cl",  "descent.cl", NULL};
    return kernels_of(nodes, &nodes->frame->space, nodes->resident.element,
                      builds_in_gpu_shape(nodes) ? gpu : cpu, GPU_JOIN_GROUP);
}

BuildKernels build_kernels_for_edges(const VectorStore *nodes) {
    static const char *const files[] = {"elements.cl", "space.cl", "graph.cl",  "prune.cl",
                                        "reverse.cl",  "tree.cl",  "median.cl", NULL};
    return kernels_of(nodes, &(Space){.metric = METRIC_EUCLIDEAN}, ELEMENT_FLOAT32, files,
                      GPU_EDGES_GROUP);
}

Status build_pass_run(const BuildKernels *kernels, BuildPass pass, ClArgument *arguments,
                      size_t count, Error *error) {
    ClDevice *device = kernels->device;
    const size_t group = pass.group_each ? kernels->group : 0;
    for (size_t first = 0, items; first < pass.items; first += items) {
        items = min_size(pass.items - first, cl_launch_step(device, pass.kernel, pass.item_work,
                                                            group ? 1 : cl_tuning(device)->group));
        arguments[0] = cl_number(first);
        arguments[1] = cl_number(first + items);
        const ClLaunch launch = {pass.kernel, items * max_size(group, 1), group,
                                 pass.is_light ? 0 : items * pass.item_work};
        TRY(cl_launch(device, &kernels->program, launch, arguments, count, error));
    }
    return STATUS_OK;
}
