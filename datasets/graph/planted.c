// Generates a graph with planted communities. The vertices are shuffled and cut into blocks of one
// size. Each vertex is the source of half of its edges. Its first edge leads to the next vertex of
// its block, so that every block is connected.
#include "datasets/graph/generator.h"

#include "base/memory.h"

typedef struct {
    size_t n, clusters, degree;
    double mixing;
    size_t seed;
} PlantedParams;

static const Param entries[] = {
    {PARAM(PlantedParams, n, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = 1e9, .required = true,
     .help = "The number of vertices"},
    {PARAM(PlantedParams, clusters, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = 1e9,
     .fallback.number = 10,
     .help = "The number of equal-sized blocks, which serve as the true communities; at most n"},
    {PARAM(PlantedParams, degree, PARAM_INTEGER, STAGE_DATA), .least = 2, .most = 1e4,
     .fallback.number = 20, .help = "The mean degree, before repeated edges are dropped"},
    {PARAM(PlantedParams, mixing, PARAM_REAL, STAGE_DATA), .most = 1, .fallback.number = 0.2,
     .help = "The share of edges that run between blocks. One edge per vertex always stays within "
             "its block, which limits this share"},
    GRAPH_SEED_PARAM(PlantedParams),
};

typedef struct {
    PlantedParams params;
    size_t blocks;
    int32_t *order;
} BlockLayout;

static GraphShape shape(const void *given) {
    const PlantedParams *params = given;
    return (GraphShape){params->n, .edges = params->n * params->degree / 2};
}

static Status block_layout_create(const PlantedParams *params, BlockLayout *layout, Error *error) {
    *layout = (BlockLayout){*params, .blocks = min_size(params->clusters, params->n)};
    TRY(ALLOCATE(layout->order, params->n, error));
    for (size_t place = 0; place < params->n; place++)
        layout->order[place] = (int32_t)place;
    Random random = random_stream(params->seed, "planted order", 0);
    random_shuffle(&random, layout->order, params->n);
    return STATUS_OK;
}

// The inverse of part_start().
static size_t block_of(const BlockLayout *layout, size_t place) {
    return ((place + 1) * layout->blocks - 1) / layout->params.n;
}

static Arc edge_at(const void *context, size_t edge) {
    const BlockLayout *layout = context;
    const size_t n = layout->params.n, from = edge % n, block = block_of(layout, from);
    const size_t first = part_start(block, layout->blocks, n);
    const size_t size = part_start(block + 1, layout->blocks, n) - first;
    const double degree = (double)layout->params.degree;
    Random random = random_stream(layout->params.seed, "planted edge", edge);
    size_t to;
    if (edge < n)
        to = first + (from - first + 1) % size;
    else if (size < n && random_uniform(&random, 0, degree - 2) < layout->params.mixing * degree)
        to = (first + size + random_below(&random, n - size)) % n;
    else
        to = first + random_below(&random, size);
    return (Arc){(uint32_t)layout->order[from], (uint32_t)layout->order[to], 1};
}

static Status generate(const void *params, bool directed, Csr *csr, Error *error) {
    BlockLayout layout;
    *csr = (Csr){0};
    TRY(block_layout_create(params, &layout, error));
    const Status status =
        csr_from_function((ArcSource){layout.params.n, directed, .context = &layout}, edge_at,
                          shape(params).edges, csr, error);
    free(layout.order);
    return status;
}

static Status label(const void *params, int32_t **labels, Error *error) {
    BlockLayout layout;
    TRY(block_layout_create(params, &layout, error));
    const Status status = ALLOCATE(*labels, layout.params.n, error);
    for (size_t place = 0; status == STATUS_OK && place < layout.params.n; place++)
        (*labels)[layout.order[place]] = (int32_t)block_of(&layout, place);
    free(layout.order);
    return status;
}

const GraphGenerator planted_generator = {
    .name = "planted",
    .help = "A planted partition: connected blocks with random edges within and between them, and "
            "no weights.",
    .params = PARAM_TABLE(PlantedParams, entries),
    .shape = shape,
    .generate = generate,
    .label = label,
};
