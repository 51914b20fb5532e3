// The two halves of a scan in the GPU shape, and the minima that pass between them: scan_gpu.cl
// writes the least score of each block of rows, and select.cl measures the promising blocks.
#pragma once

#include "kernels/opencl/batch.h"

enum { CL_LEAST_TILE_QUERIES = 16 };
enum { CL_TILE_ROWS = 128 }; // mirrors TILE_ROWS in tiles.cl

// What routes.cl has made for a scan of lists.
typedef struct {
    ClBuffer totals, tiles, visits, tile_counts, tile_rows;
} ClRoutes;

// Some queries of a batch against some rows, and the place of their minima.
typedef struct {
    const ClRows *points;
    const ClBatch *batch;
    size_t first_query, query_count;
    size_t first_row, end_row; // unless there are routes
    const ClRoutes *routes;
    size_t block_rows;
    const ClBuffer *minima;
    size_t minima_at, pitch; // in floats
    size_t work;             // in multiply-adds
} ClMinima;

// The size of a block, 1, 8 or 32, for queries that each meet about so many rows.
size_t cl_block_rows(const ClRows *points, const ClBatch *batch, size_t rows);

// The number of queries in a tile, where about so many meet the same rows.
size_t cl_tile_queries(const ClSpace *space, size_t queries);

// The multiply-adds of one tile, and how many such tiles the next launch may have.
size_t cl_tile_work(const ClSpace *space, size_t tile_queries);
size_t cl_launch_tiles(const ClSpace *space, size_t tile_queries);

// The most memory that a scan may take for minima.
size_t cl_minima_room(const ClDevice *device);

// With routes, `tiles` is the most that they can have.
MUST_CHECK Status cl_minima_find(const ClMinima *scan, size_t tile_queries, size_t tiles,
                                 Error *error);
MUST_CHECK Status cl_minima_select(const ClMinima *scan, Error *error);
