#include "indices/proximity/build/tree_cl.h"

#include "indices/proximity/build/kernels.h"

// Each slice adds up the counts of those before it, so a part has only so many.
enum { SLICE_NODES = 512, MOST_SLICES = 2048 };

enum { ROW_LANES = 8 }; // mirrored in project.cl
enum { KEY_BITS = 32 };

Status cl_tree_create(const VectorStore *nodes, ClTree *tree, Error *error) {
    *tree = (ClTree){.nodes = nodes, .leaves = forest_leaves(nodes->count)};
    ClDevice *device = nodes->frame->device->opencl;
    const size_t word = sizeof(uint32_t), most_parts = tree->leaves / 2;
    const size_t most_slices = most_parts + divide_up(nodes->count, SLICE_NODES);
    TRY(cl_buffer_create(device, nodes->count * word, &tree->order, error));
    TRY(cl_buffer_create(device, tree->leaves * sizeof(Split), &tree->splits, error));
    TRY(cl_buffer_create(device, nodes->count * word, &tree->next_order, error));
    TRY(cl_buffer_create(device, nodes->count * word, &tree->keys, error));
    TRY(cl_buffer_create(device, most_parts * 2 * word, &tree->medians, error));
    TRY(cl_buffer_create(device, (most_parts << CL_DIGIT_BITS) * word, &tree->histograms, error));
    TRY(cl_buffer_create(device, most_slices * 2 * word, &tree->slice_counts, error));
    return cl_fill(&tree->histograms, 0, error);
}

void cl_tree_destroy(ClTree *tree) {
    cl_buffer_destroy(&tree->order);
    cl_buffer_destroy(&tree->splits);
    cl_buffer_destroy(&tree->next_order);
    cl_buffer_destroy(&tree->keys);
    cl_buffer_destroy(&tree->medians);
    cl_buffer_destroy(&tree->histograms);
    cl_buffer_destroy(&tree->slice_counts);
}

// Mirrors LEVEL_PARAMETERS in tree.cl.
#define LEVEL_ARGUMENTS(tree, parts)                                                               \
    cl_buffer(&(tree)->order), cl_number((tree)->nodes->count), cl_number(parts)

#define LAUNCH_GROUPS(kernels, kernel, groups, error, ...)                                         \
    CL_LAUNCH_GROUPS((kernels)->device, &(kernels)->program, kernel, (groups) * (kernels)->group,  \
                     (kernels)->group, error, __VA_ARGS__)

static Status cut_at_medians(ClTree *tree, const BuildKernels *kernels, size_t parts,
                             Error *error) {
    const size_t total = tree->nodes->count;
    const size_t slices = clamp_size(total / parts / SLICE_NODES, 1, MOST_SLICES);
    const ClArgument keys = cl_buffer(&tree->keys), medians = cl_buffer(&tree->medians);
    for (size_t known = CL_DIGIT_BITS; known <= KEY_BITS; known += CL_DIGIT_BITS) {
        TRY(LAUNCH_GROUPS(kernels, "count_digits", parts * slices, error, keys, cl_number(total),
                          cl_number(parts), cl_number(slices), cl_number(KEY_BITS - known), medians,
                          cl_buffer(&tree->histograms)));
        TRY(LAUNCH_GROUPS(kernels, "choose_digit", parts, error, medians,
                          cl_buffer(&tree->histograms)));
    }
    TRY(LAUNCH_GROUPS(kernels, "compare_slices", parts * slices, error, keys, cl_number(total),
                      cl_number(parts), cl_number(slices), medians,
                      cl_buffer(&tree->slice_counts)));
    TRY(LAUNCH_GROUPS(kernels, "partition_slices", parts * slices, error,
                      LEVEL_ARGUMENTS(tree, parts), keys, cl_number(slices), medians,
                      cl_buffer(&tree->slice_counts), cl_buffer(&tree->next_order),
                      cl_buffer(&tree->splits)));
    SWAP(tree->order, tree->next_order);
    return STATUS_OK;
}

static Status upload_ends(const ClTree *tree, uint64_t seed, Error *error) {
    const size_t total = tree->nodes->count;
    Split *splits = NULL;
    TRY(ALLOCATE(splits, tree->leaves, error));
    for (size_t parts = 1; parts < tree->leaves; parts *= 2)
        for (size_t part = 0; part < parts; part++)
            forest_draw_ends(seed, parts + part,
                             part_start(part + 1, parts, total) - part_start(part, parts, total),
                             &splits[parts + part]);
    const Status status = cl_write(&tree->splits, 0, splits, tree->leaves * sizeof *splits, error);
    free(splits);
    return status;
}

Status cl_tree_grow(ClTree *tree, Random random, Error *error) {
    const VectorStore *nodes = tree->nodes;
    const BuildKernels rows = build_kernels_for_rows(nodes), edges = build_kernels_for_edges(nodes);
    TRY(upload_ends(tree, random_next(&random), error));
    TRY(CL_LAUNCH(edges.device, &edges.program, "start_order", nodes->count, error,
                  cl_buffer(&tree->order), cl_number(nodes->count)));
    for (size_t parts = 1; parts < tree->leaves; parts *= 2) {
        TRY(CL_LAUNCH(edges.device, &edges.program, "start_splits", parts, error,
                      LEVEL_ARGUMENTS(tree, parts), cl_buffer(&tree->splits),
                      cl_buffer(&tree->medians)));
        TRY(LAUNCH_GROUPS(&rows, "project_parts", divide_up(nodes->count * ROW_LANES, rows.group),
                          error, CL_NODES_ARGUMENTS(nodes), LEVEL_ARGUMENTS(tree, parts),
                          cl_buffer(&tree->splits), cl_buffer(&tree->keys)));
        TRY(cut_at_medians(tree, &edges, parts, error));
    }
    return STATUS_OK;
}

Status cl_tree_read(const ClTree *tree, Forest *forest, size_t number, Error *error) {
    TRY(cl_read(&tree->order, forest_order(forest, number), forest->nodes * sizeof(int32_t),
                error));
    return cl_read(&tree->splits, forest->splits + number * forest->leaves,
                   forest->leaves * sizeof(Split), error);
}
