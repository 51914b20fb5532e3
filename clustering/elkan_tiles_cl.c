// Launches the steps of Elkan's bounds in the GPU shape: finding each row's candidates, sorting the
// open rows into tiles, measuring the tiles, and settling ties.
#include "clustering/elkan_tiles_cl.h"

#include "kernels/opencl/group.h"

// Keeps each launch that reads the scores short, and their number within 32 bits.
#define MOST_SCORES_BYTES (4096 * MIB)

enum {
    MASK_BITS = 32,
    TILE_GROUP = 2 * CL_ELKAN_TILE,
    GROUPS_PER_UNIT = 8,
    SCORES_MEMORY_SHARE = 10, // of what is free before the rows come
    LEAST_BATCH_ROWS = 8192,  // fewer would not fill a GPU, and it is better to do without scores
    // Costs in multiply-adds of a scan: of one dimension of a distance in a tile, and in a tie.
    TILE_DIMENSION_WORK = 3,
    TIE_DIMENSION_WORK = 32,
};

// Mirrored in bounds_tiles.cl.
typedef struct {
    uint32_t rounds, distances, tied;
} TileCounts;

typedef struct {
    ClElkan *elkan;
    ClDevice *device;
    ClProgram program;
    size_t rows, clusters, dim, words, open_count;
    ClGroups by_label;
    ClBuffer masks, open_rows, lists, lengths, counts;
    ClBuffer keys; // by which the rows are sorted, and later the tied rows
} Tiling;

size_t cl_tiles_batch_rows(const ClSpace *space, size_t clusters) {
    const size_t row_bytes = cl_scores_row_bytes(clusters);
    const size_t fit = min_size(MOST_SCORES_BYTES / row_bytes,
                                cl_items_that_fit(space->device, row_bytes, SCORES_MEMORY_SHARE));
    return space->shape == SCAN_SHAPE_GPU && fit >= LEAST_BATCH_ROWS ? fit : MAX_POINTS;
}

bool cl_tiles_fit(const ClBatch *batch, size_t clusters) {
    const ClDevice *device = batch->space->device;
    const size_t scores = batch->capacity * cl_scores_row_bytes(clusters);
    const size_t row_words = 2 * divide_up(clusters, MASK_BITS) + 4; // masks, lists, keys and order
    const size_t work =
        (round_up(batch->capacity, CL_ELKAN_TILE) * row_words + 2 * clusters) * sizeof(uint32_t);
    return batch->space->host->metric != METRIC_IP &&
           scores <= min_size(MOST_SCORES_BYTES, cl_info(device)->largest_allocation) &&
           work + (batch->scores.handle ? 0 : scores) <= cl_memory_left(device) / 2;
}

static Status create_words(const Tiling *tiling, size_t words, ClBuffer *buffer, Error *error) {
    return cl_buffer_create(tiling->device, words * sizeof(uint32_t), buffer, error);
}

static Status create_buffers(Tiling *tiling, Error *error) {
    const size_t rows = tiling->elkan->batch->capacity, tiles = divide_up(rows, CL_ELKAN_TILE);
    TRY(create_words(tiling, rows * tiling->words, &tiling->masks, error));
    TRY(create_words(tiling, 2 * rows, &tiling->keys, error));
    TRY(create_words(tiling, rows, &tiling->open_rows, error));
    TRY(create_words(tiling, tiles * tiling->clusters, &tiling->lists, error));
    TRY(create_words(tiling, tiles, &tiling->lengths, error));
    TRY(cl_buffer_create(tiling->device, sizeof(TileCounts), &tiling->counts, error));
    TRY(cl_fill(&tiling->lengths, 0, error));
    TRY(cl_fill(&tiling->counts, 0, error));
    return cl_groups_create(tiling->device, SCAN_SHAPE_GPU, tiling->clusters + 1, &tiling->by_label,
                            error);
}

static void destroy_buffers(Tiling *tiling) {
    cl_groups_destroy(&tiling->by_label);
    cl_buffer_destroy(&tiling->counts);
    cl_buffer_destroy(&tiling->lengths);
    cl_buffer_destroy(&tiling->lists);
    cl_buffer_destroy(&tiling->open_rows);
    cl_buffer_destroy(&tiling->keys);
    cl_buffer_destroy(&tiling->masks);
}

static Status find_open_rows(Tiling *tiling, Error *error) {
    const ClElkan *elkan = tiling->elkan;
    TRY(CL_LAUNCH(tiling->device, &tiling->program,
                  elkan->moves ? "lower_bounds" : "find_least_scores", tiling->rows * tiling->words,
                  error, CL_ELKAN_ARGUMENTS(elkan), cl_buffer(&tiling->masks)));
    TRY(CL_LAUNCH(tiling->device, &tiling->program, "mark_open_rows", tiling->rows, error,
                  CL_ELKAN_ARGUMENTS(elkan), cl_buffer(&tiling->masks), cl_buffer(&tiling->keys)));
    TRY(cl_groups_fill(&tiling->by_label, &tiling->keys, tiling->rows, &tiling->open_rows, error));
    tiling->open_count = tiling->by_label.starts[tiling->clusters];
    return STATUS_OK;
}

static Status list_candidates(const Tiling *tiling, TileCounts *counts, Error *error) {
    TRY(CL_LAUNCH(tiling->device, &tiling->program, "list_tile_candidates",
                  divide_up(tiling->open_count, CL_ELKAN_TILE) * tiling->words, error,
                  CL_ELKAN_ARGUMENTS(tiling->elkan), cl_buffer(&tiling->masks),
                  cl_buffer(&tiling->open_rows), cl_number(tiling->open_count),
                  cl_buffer(&tiling->lists), cl_buffer(&tiling->lengths),
                  cl_buffer(&tiling->counts)));
    return cl_read(&tiling->counts, counts, sizeof *counts, error);
}

static Status measure_tiles(const Tiling *tiling, size_t work, Error *error) {
    const char *const kernel = "measure_tiles";
    const size_t count = divide_up(tiling->open_count, CL_ELKAN_TILE), tile_work = work / count;
    for (size_t first = 0, tiles; first < count; first += tiles) {
        tiles = min_size(count - first,
                         cl_launch_step(tiling->device, kernel, tile_work, GROUPS_PER_UNIT));
        TRY(CL_LAUNCH_SIZED(tiling->device, &tiling->program, kernel, tiles * TILE_GROUP,
                            TILE_GROUP, tiles * tile_work, error, CL_ELKAN_ARGUMENTS(tiling->elkan),
                            cl_buffer(&tiling->open_rows), cl_number(tiling->open_count),
                            cl_buffer(&tiling->lists), cl_buffer(&tiling->lengths),
                            cl_number(first), cl_buffer(&tiling->keys),
                            cl_buffer(&tiling->counts)));
    }
    return STATUS_OK;
}

// At worst a row ties with all the candidates of its tile.
static Status settle_ties(const Tiling *tiling, Error *error) {
    const char *const kernel = "settle_ties";
    TileCounts counts;
    TRY(cl_read(&tiling->counts, &counts, sizeof counts, error));
    const size_t row_work =
        counts.distances / tiling->open_count * tiling->dim * TIE_DIMENSION_WORK;
    ClElkan current = *tiling->elkan; // the moves are in the bounds already
    current.raw = !current.moves;
    current.moves = NULL;
    for (size_t first = 0, rows; first < counts.tied; first += rows) {
        rows = min_size(counts.tied - first,
                        cl_launch_step(tiling->device, kernel, row_work, GROUPS_PER_UNIT));
        TRY(CL_LAUNCH_SIZED(tiling->device, &tiling->program, kernel, rows * CL_ELKAN_TILE,
                            CL_ELKAN_TILE, rows * row_work, error, CL_ELKAN_ARGUMENTS(&current),
                            cl_buffer(&tiling->keys), cl_number(first)));
    }
    return STATUS_OK;
}

static Status assign(Tiling *tiling, size_t most_work, bool *assigned, Error *error) {
    ClElkan *elkan = tiling->elkan;
    TRY(find_open_rows(tiling, error));
    elkan->raw = !elkan->moves;
    *assigned = tiling->open_count == 0;
    if (*assigned)
        return STATUS_OK;
    TileCounts counts;
    TRY(list_candidates(tiling, &counts, error));
    const size_t work =
        (size_t)counts.rounds * CL_ELKAN_TILE * CL_ELKAN_TILE * tiling->dim * TILE_DIMENSION_WORK;
    *assigned = work / tiling->rows < most_work;
    if (!*assigned)
        return STATUS_OK;
    elkan->evaluations += counts.distances;
    TRY(measure_tiles(tiling, work, error));
    return settle_ties(tiling, error);
}

Status cl_tiles_assign(ClElkan *elkan, size_t most_work, bool *assigned, Error *error) {
    const ClSpace *space = elkan->batch->space;
    Tiling tiling = {.elkan = elkan,
                     .device = space->device,
                     .program = cl_lloyd_program(space),
                     .rows = elkan->batch->queries.count,
                     .clusters = elkan->centroids->count,
                     .dim = space->host->dim,
                     .words = divide_up(elkan->centroids->count, MASK_BITS)};
    Status status = create_buffers(&tiling, error);
    if (status == STATUS_OK)
        status = assign(&tiling, most_work, assigned, error);
    destroy_buffers(&tiling);
    return status;
}
