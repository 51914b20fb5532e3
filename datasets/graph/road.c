// Junctions stand near the points of a square grid, row by row. Each may have a street to the east
// and one to the south. A random spanning tree of those keeps the graph connected, with the detours
// of a real network, and more are added at random. A few are bridges, which pass over a junction.
#include "datasets/graph/generator.h"

#include "base/memory.h"

#include <math.h>

#define MEAN_DEGREE 2.5
#define JITTER 0.45 // of the grid's spacing
enum { STREETS_A_BRIDGE = 100 };

static const Param entries[] = {
    {PARAM(RoadParams, n, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = 1e9, .required = true,
     .help = "The number of vertices"},
    GRAPH_SEED_PARAM(RoadParams),
};

typedef struct {
    RoadParams params;
    size_t width, street_count;
    int32_t *streets; // each is twice its junction, plus 1 if it runs south
    uint32_t *parents;
    Arc *arcs;
    size_t count;
} RoadMap;

static GraphShape shape(const void *params) {
    const size_t n = ((const RoadParams *)params)->n;
    return (GraphShape){n, (size_t)((double)n * MEAN_DEGREE / 2), .weighted = true};
}

static void locate(const RoadMap *map, size_t junction, double *x, double *y) {
    Random random = random_stream(map->params.seed, "junction", junction);
    const size_t row = junction / map->width;
    *x = (double)(junction % map->width) + random_uniform(&random, -JITTER, JITTER);
    *y = (double)row + random_uniform(&random, -JITTER, JITTER);
}

static void add_road(RoadMap *map, size_t from, size_t to) {
    double x[2], y[2];
    locate(map, from, &x[0], &y[0]);
    locate(map, to, &x[1], &y[1]);
    const double length = sqrt((x[0] - x[1]) * (x[0] - x[1]) + (y[0] - y[1]) * (y[0] - y[1]));
    map->arcs[map->count++] = (Arc){(uint32_t)from, (uint32_t)to, (float)length};
}

// The junction that many steps along a street, or SIZE_MAX off the map.
static size_t along(const RoadMap *map, size_t street, size_t steps) {
    const size_t from = street / 2, to = from + steps * (street % 2 ? map->width : 1);
    const bool leaves_row = street % 2 == 0 && to / map->width != from / map->width;
    return to < map->params.n && !leaves_row ? to : SIZE_MAX;
}

static uint32_t root_of(uint32_t *parents, size_t junction) {
    while (parents[junction] != junction)
        junction = parents[junction] = parents[parents[junction]];
    return (uint32_t)junction;
}

// Kruskal's algorithm, in the shuffled order. Keeps the streets that it has no use for.
static void add_spanning_tree(RoadMap *map) {
    size_t spare = 0;
    for (size_t i = 0; i < map->street_count; i++) {
        const size_t street = (size_t)map->streets[i], to = along(map, street, 1);
        const uint32_t a = root_of(map->parents, street / 2), b = root_of(map->parents, to);
        if (a == b) {
            map->streets[spare++] = (int32_t)street;
        } else {
            map->parents[max_size(a, b)] = (uint32_t)min_size(a, b);
            add_road(map, street / 2, to);
        }
    }
    map->street_count = spare;
}

static void lay_roads(RoadMap *map, size_t edges) {
    for (size_t junction = 0; junction < map->params.n; junction++)
        map->parents[junction] = (uint32_t)junction;
    for (size_t street = 0; street < 2 * map->params.n; street++)
        if (along(map, street, 1) != SIZE_MAX)
            map->streets[map->street_count++] = (int32_t)street;
    Random random = random_stream(map->params.seed, "streets", 0);
    random_shuffle(&random, map->streets, map->street_count);
    add_spanning_tree(map);
    random_shuffle(&random, map->streets, map->street_count);
    for (size_t i = 0; i < map->street_count && map->count < edges; i++) {
        const size_t street = (size_t)map->streets[i], far = along(map, street, 2);
        const bool bridge = i % STREETS_A_BRIDGE == 0 && far != SIZE_MAX;
        add_road(map, street / 2, bridge ? far : along(map, street, 1));
    }
}

static Status generate(const void *params, bool directed, Csr *csr, Error *error) {
    const GraphShape wanted = shape(params);
    RoadMap map = {*(const RoadParams *)params,
                   .width = (size_t)ceil(sqrt((double)wanted.vertices))};
    Status status;
    *csr = (Csr){0};
    TRY_OR_DONE(ALLOCATE(map.streets, 2 * wanted.vertices, error));
    TRY_OR_DONE(ALLOCATE(map.parents, wanted.vertices, error));
    TRY_OR_DONE(ALLOCATE(map.arcs, wanted.edges, error));
    lay_roads(&map, wanted.edges);
    TRY_OR_DONE(csr_from_arcs((ArcSource){.vertices = wanted.vertices, .weighted = true}, map.arcs,
                              map.count, csr, error));
    csr->directed = directed; // every road runs both ways
done:
    free(map.streets);
    free(map.parents);
    free(map.arcs);
    return status;
}

const GraphGenerator road_generator = {
    "road",
    "A connected, nearly planar graph of mean degree 2.5, whose weights are lengths.",
    PARAM_TABLE(RoadParams, entries),
    shape,
    .generate = generate,
};
