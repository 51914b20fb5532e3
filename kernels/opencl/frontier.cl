// A frontier, as a list of pieces of its vertices' rows. Pieces are about equal work however uneven
// the rows are, and their number stays on the device, so the host need not wait between rounds.
// analytics/frontier_cl.h has the host's side, with the same struct and sizes.

// LANES work-items read a piece together.
#define PIECE_ARCS (GPU_SHAPE ? 32 : 256)
#define LANES (GPU_SHAPE ? 8 : 1)

typedef struct {
    uint found, vertices, pieces, unused;
    ulong arcs;
} FrontierSize;

typedef struct {
    uint row, number;
} Piece;

// Rows on their way to a frontier.
typedef struct {
    QueueBuffer rows;
    uint vertices;
    ulong arcs;
} RowBuffer;

void start_rows(RowBuffer *buffer) {
    buffer->arcs = buffer->vertices = buffer->rows.count = 0;
}

uint pieces_of(global const ulong *offsets, uint row) {
    return (degree_of(offsets, row) + PIECE_ARCS - 1) / PIECE_ARCS;
}

// Writes a row's pieces from the number `first` on, and returns the place after them.
global Piece *write_pieces(global Piece *place, uint row, uint first, uint count) {
    for (Piece piece = {row, first}; piece.number < count; piece.number++)
        *place++ = piece;
    return place;
}

void flush_rows(RowBuffer *buffer, global const ulong *offsets, global Piece *pieces,
                global FrontierSize *size) {
    uint count = 0;
    FOR_BUFFERED (i, &buffer->rows)
        count += pieces_of(offsets, buffer->rows.vertices[i]);
    // Most rows have one piece, and a GPU merges atomic increments where it cannot merge additions.
    const uint first = GPU_SHAPE && count > 0;
    if (first)
        write_pieces(pieces + atomic_inc(&size->pieces), buffer->rows.vertices[0], 0, 1);
    if (count > first)
        pieces += atomic_add(&size->pieces, count - first);
    FOR_BUFFERED (i, &buffer->rows) {
        const uint row = buffer->rows.vertices[i];
        pieces = write_pieces(pieces, row, first, pieces_of(offsets, row));
    }
    buffer->rows.count = 0;
}

void append_row(RowBuffer *buffer, uint row, global const ulong *offsets, global Piece *pieces,
                global FrontierSize *size) {
    buffer->vertices++;
    buffer->arcs += degree_of(offsets, row);
    if (buffer_vertex(&buffer->rows, row))
        flush_rows(buffer, offsets, pieces, size);
}

void finish_rows(RowBuffer *buffer, global const ulong *offsets, global Piece *pieces,
                 global FrontierSize *size) {
    flush_rows(buffer, offsets, pieces, size);
    if (buffer->vertices > 0)
        atomic_add(&size->vertices, buffer->vertices);
    add_to_common_total(&size->arcs, buffer->arcs);
}

// A task is one lane of one piece. A round that was launched before its size was known has no tasks
// if it turns out too large. It then leaves the frontier as it is, and the later rounds are empty.
ulong tasks_of_round(global const FrontierSize *sizes, uint round, ulong most_arcs) {
    return round == 0 || sizes[round].arcs <= most_arcs ? (ulong)sizes[round].pieces * LANES : 0;
}

#define FOR_LANE(arc, offsets, piece, lane)                                                        \
    for (ulong piece_start = offsets[piece.row] + (ulong)piece.number * PIECE_ARCS,                \
               piece_end = min(piece_start + PIECE_ARCS, offsets[piece.row + 1]),                  \
               arc = piece_start + (lane);                                                         \
         arc < piece_end; arc += LANES)
