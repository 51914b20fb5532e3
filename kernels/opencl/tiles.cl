// The units of work of a scan in the GPU shape. A pair is a query with a range of rows that it
// visits, such as a list. The range is cut into tiles of TILE_ROWS rows, of which the last may be
// short. Each query has a place for the results of each of its tiles.

#define TILE_ROWS 128

// From a tile's first row to the end of its range.
typedef struct {
    uint first_row, end_row;
} TileRows;

// The work of one group: some pairs of the same range, against its tile of this number.
typedef struct {
    TileRows rows;
    uint number, first_pair, pair_count;
} Tile;

// A pair: its query, and where its tiles start among that query's.
typedef struct {
    uint query, first_tile;
} Visit;

typedef struct {
    uint tiles, pairs;
} Totals;
