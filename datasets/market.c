// Writes neighbours as a sparse matrix in Matrix Market. Numbers are formatted here, since printf
// would take most of the time for a large graph.
#include "datasets/market.h"

#include "datasets/output.h"

#include <math.h>

enum { BUFFER_BYTES = 1 << 16, MOST_NUMBER_BYTES = 24, MOST_LINE_BYTES = 3 * MOST_NUMBER_BYTES };

// Each `put` returns the end of what it wrote. This one writes `digits` / 10^`decimals`.
static char *put_decimal(char *at, uint32_t digits, size_t decimals) {
    char reversed[MOST_NUMBER_BYTES];
    size_t count = 0;
    for (; digits > 0 || count <= decimals; digits /= 10)
        reversed[count++] = (char)('0' + digits % 10);
    while (count > 0) {
        if (count == decimals)
            *at++ = '.';
        *at++ = reversed[--count];
    }
    return at;
}

// Nine significant digits, which tell any float32 from the next.
static char *put_distance(char *at, float distance) {
    if (distance < 0) {
        *at++ = '-';
        distance = -distance;
    }
    if (distance == 0)
        return put_decimal(at, 0, 0);
    if (!(distance >= 1e-7F && distance < 1e9F))
        return at + snprintf(at, MOST_NUMBER_BYTES, "%.9g", distance);
    double scaled = distance;
    size_t decimals = 0;
    for (; scaled < 1e8; decimals++)
        scaled *= 10;
    uint32_t digits = (uint32_t)lrint(scaled);
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    return put_decimal(at, digits, decimals);
}

static char *put_entry(char *at, size_t row, int32_t id, float distance) {
    at = put_decimal(at, (uint32_t)row + 1, 0);
    *at++ = ' ';
    at = put_decimal(at, (uint32_t)id + 1, 0);
    *at++ = ' ';
    at = put_distance(at, distance);
    *at++ = '\n';
    return at;
}

static void write_entries(gzFile stream, const Neighbours *neighbours) {
    char buffer[BUFFER_BYTES], *at = buffer;
    for (size_t row = 0; row < neighbours->rows; row++) {
        for (size_t i = row * neighbours->k; i < (row + 1) * neighbours->k; i++) {
            if (neighbours->ids[i] != NO_NEIGHBOUR)
                at = put_entry(at, row, neighbours->ids[i], neighbours->distances[i]);
            if (at > buffer + BUFFER_BYTES - MOST_LINE_BYTES) {
                gzfwrite(buffer, 1, (size_t)(at - buffer), stream);
                at = buffer;
            }
        }
    }
    gzfwrite(buffer, 1, (size_t)(at - buffer), stream);
}

Status market_write(const char *path, const Neighbours *neighbours, size_t points, Error *error) {
    size_t entries = 0;
    for (size_t i = 0; i < neighbours->rows * neighbours->k; i++)
        entries += neighbours->ids[i] != NO_NEIGHBOUR;
    Output output;
    TRY(output_open(path, &output, error));
    // Higher levels take several times as long over digits, and save a tenth.
    gzsetparams(output.stream, Z_BEST_SPEED, Z_DEFAULT_STRATEGY);
    gzprintf(output.stream,
             "%%%%MatrixMarket matrix coordinate real general\n%% The %s.\n%zu %zu %zu\n",
             MARKET_DISTANCES, neighbours->rows, points, entries);
    write_entries(output.stream, neighbours);
    return output_commit(&output, error);
}

Status market_check_writable(const char *path, Error *error) {
    if (!has_suffix(path, ".mtx"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write a graph to %s; end the name in .mtx, and then perhaps .gz", path);
    return output_check(path, error);
}
