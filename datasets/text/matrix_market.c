// Reads a Matrix Market file as dense vectors, one for each row of the matrix. Entries that a
// sparse file leaves out are 0, repeated entries add up, and a symmetric file's entries are
// mirrored.
#include "datasets/text/matrix_market.h"

#include "datasets/text/banner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    InputFile *input;
    Lines lines;
    Line line; // has no `start` at the end of the file
    TextCells cells;
    Banner banner;
    size_t rows, columns, entries;
    size_t sizes_line;
} MarketReader;

#define FAIL_HERE(reader, column, error, ...)                                                      \
    FAIL_IN((reader)->input->path, (reader)->line.number, column, error, __VA_ARGS__)

static Status prefix_line(const MarketReader *reader, size_t column, Error *error) {
    blame_place(reader->input->path, reader->line.number, column, error);
    return STATUS_BAD_INPUT;
}

static bool is_passed_over(Line line) {
    return line_is_blank(line) ||
           (strchr("%#", line.start[strspn(line.start, " \t")]) && !line_is_banner(line));
}

static Status split_next_line(MarketReader *reader, Error *error) {
    do
        TRY(lines_next(&reader->lines, &reader->line, error));
    while (reader->line.start && is_passed_over(reader->line));
    reader->cells.count = 0;
    return reader->line.start ? cells_split(reader->line, ' ', &reader->cells, error) : STATUS_OK;
}

static bool take_count(const MarketReader *reader, size_t column, size_t *count) {
    const TextCell cell = cells_at(&reader->cells, column);
    Number number;
    if (!number_parse(cell.start, cell.end, &number) || number.value != floor(number.value) ||
        number.value < 0 || number.value > 0x1p62)
        return false;
    *count = (size_t)number.value;
    return true;
}

// A dense symmetric matrix lists its lower triangle, and a skew one leaves out the diagonal too.
static size_t first_listed_row(const Banner *banner, size_t column) {
    return banner->symmetry == SYMMETRY_GENERAL ? 0 : column + (banner->symmetry == SYMMETRY_SKEW);
}

static Status read_sizes(MarketReader *reader, Error *error) {
    const Banner *banner = &reader->banner;
    TRY(split_next_line(reader, error));
    reader->sizes_line = reader->line.number;
    if (reader->cells.count != (banner->dense ? 2 : 3) || !take_count(reader, 0, &reader->rows) ||
        !take_count(reader, 1, &reader->columns) ||
        (!banner->dense && !take_count(reader, 2, &reader->entries)))
        return FAIL_HERE(reader, 0, error,
                         "not a line of sizes; write \"ROWS COLUMNS%s\" in digits",
                         banner->dense ? "" : " ENTRIES");
    if (banner->symmetry != SYMMETRY_GENERAL && reader->rows != reader->columns)
        return FAIL_HERE(reader, 0, error,
                         "a matrix of %zu by %zu has no symmetry; call it general in the banner",
                         reader->rows, reader->columns);
    if (shape_check(reader->rows, reader->columns, error) != STATUS_OK)
        return prefix_line(reader, 0, error);
    for (size_t column = 0; banner->dense && column < reader->columns; column++)
        reader->entries += reader->rows - first_listed_row(banner, column);
    return STATUS_OK;
}

static Status read_header(MarketReader *reader, const Sink *sink, Error *error) {
    TRY(split_next_line(reader, error));
    if (!reader->line.start || !line_is_banner(reader->line))
        return FAIL_HERE(reader, 0, error,
                         "no Matrix Market banner; add it, or if this is a plain table, rename "
                         "the file to end in .txt");
    if (banner_parse(&reader->cells, &reader->banner, error) != STATUS_OK)
        return prefix_line(reader, 0, error);
    if (sink->request.part == PART_TRUTH && !reader->banner.dense)
        return FAIL_HERE(reader, 0, error,
                         "a sparse Matrix Market file is no table of ids or labels; give one with "
                         "a row of them to a line, as knn --ids writes");
    return read_sizes(reader, error);
}

static Status refuse_cut_off(const MarketReader *reader, Error *error) {
    return FAIL_IN(reader->input->path, reader->sizes_line, 0, error,
                   "this promises %zu entries, but the file has fewer; if it was cut off, copy it "
                   "again, or else correct the count",
                   reader->entries);
}

// Counts from 0.
static Status take_index(const MarketReader *reader, size_t column, size_t size, size_t *index,
                         Error *error) {
    if (!take_count(reader, column, index) || *index < 1 || *index > size)
        return FAIL_HERE(reader, column + 1, error,
                         "\"%s\" is no %s from 1 to %zu; correct it, or the sizes in line %zu",
                         cell_excerpt(reader->cells.items[column]).text, column ? "column" : "row",
                         size, reader->sizes_line);
    --*index;
    return STATUS_OK;
}

static Status take_value(const MarketReader *reader, double *value, Error *error) {
    const TextCell cell = reader->cells.items[reader->cells.count - 1];
    Number number;
    if (!number_parse(cell.start, cell.end, &number))
        cell_explain(cell, error);
    else if (number.mark == ',')
        error_set(error, "\"%s\" has a comma; write a decimal point, and no thousands separators",
                  cell_excerpt(cell).text);
    else {
        *value = number.value;
        return STATUS_OK;
    }
    return prefix_line(reader, reader->cells.count, error);
}

static Status add_entry(Sink *sink, size_t row, size_t column, double value, Error *error) {
    if (row >= sink->rows)
        return STATUS_OK;
    const size_t index = row * sink->dim + column;
    const float *sums = sink->vectors.values;
    if (sums && sums[index] != 0)
        value += sums[index];
    return sink_put(sink, &value, 1, index, 1, error);
}

// `row` and `column` are the place of a dense matrix's next value. A sparse entry has its own.
static Status read_entry(MarketReader *reader, size_t row, size_t column, Sink *sink,
                         Error *error) {
    const Banner *banner = &reader->banner;
    const size_t width = banner->dense ? 1 : banner->pattern ? 2 : 3;
    TRY(split_next_line(reader, error));
    if (!reader->line.start)
        return refuse_cut_off(reader, error);
    if (reader->cells.count != width)
        return FAIL_HERE(
            reader, 0, error,
            "%zu cells, where the banner asks for %zu; correct this line or the banner",
            reader->cells.count, width);
    if (!banner->dense) {
        TRY(take_index(reader, 0, reader->rows, &row, error));
        TRY(take_index(reader, 1, reader->columns, &column, error));
    }
    double value = 1;
    if (!banner->pattern)
        TRY(take_value(reader, &value, error));
    const bool skew = banner->symmetry == SYMMETRY_SKEW;
    if (skew && row == column && value != 0)
        return FAIL_HERE(reader, 0, error,
                         "a skew-symmetric matrix has 0 on its diagonal; correct this line or the "
                         "banner");
    TRY(add_entry(sink, row, column, value, error));
    if (banner->symmetry == SYMMETRY_GENERAL || row == column)
        return STATUS_OK;
    const size_t mirrored_row = column, mirrored_column = row;
    return add_entry(sink, mirrored_row, mirrored_column, skew ? 0 - value : value, error);
}

static Status read_matrix(MarketReader *reader, Sink *sink, Error *error) {
    TRY(read_header(reader, sink, error));
    if (reader->entries > input_most_bytes(reader->input))
        return refuse_cut_off(reader, error);
    const Status started = sink_start(sink, reader->rows, reader->columns, ELEMENT_FLOAT32, error);
    if (started == STATUS_UNSUPPORTED)
        error_prefix(error, "as dense vectors, %zu by %zu, ", sink->rows, sink->dim);
    TRY(started);
    if (sink->vectors.memory)
        memset(sink->vectors.memory, 0, vectors_bytes(&sink->vectors));
    size_t column = 0, row = first_listed_row(&reader->banner, column);
    for (size_t entry = 0; entry < reader->entries; entry++) {
        TRY(read_entry(reader, row, column, sink, error));
        if (++row >= reader->rows)
            row = first_listed_row(&reader->banner, ++column);
    }
    TRY(split_next_line(reader, error));
    if (reader->line.start)
        return FAIL_HERE(reader, 0, error,
                         "more than the %zu entries that line %zu promises; correct the count, or "
                         "save one matrix to a file",
                         reader->entries, reader->sizes_line);
    return STATUS_OK;
}

Status matrix_market_read(InputFile *input, Sink *sink, Error *error) {
    MarketReader reader = {.input = input};
    Status status = lines_open(input, &reader.lines, error);
    if (status == STATUS_OK)
        status = read_matrix(&reader, sink, error);
    lines_close(&reader.lines);
    free(reader.cells.items);
    return status;
}
