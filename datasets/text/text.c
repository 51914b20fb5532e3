// Reads a text table of vectors in three steps. A sample of the first lines gives the separator,
// the header and the columns. A quick pass then counts the rows that are wanted, so that memory is
// allocated once, and a second pass parses them.
#include "datasets/text/text.h"

#include "base/memory.h"
#include "datasets/text/table.h"

#include <math.h>
#include <string.h>

typedef struct {
    TextTable table;
    Lines lines;
    Line line;
    TextCells cells;
    double *values;
    LastRow last;
    char mark;        // the decimal mark, as given or once a number has had one
    size_t mark_line; // of that number
    bool header_repeated;
} TableReader;

static Status split_line(TableReader *reader, Error *error) {
    TRY(cells_split(reader->line, reader->table.sample->separator, &reader->cells, error));
    cells_ungroup(&reader->cells, given_decimal(reader->table.params));
    return STATUS_OK;
}

// Each part that is appended to a file may bring its header, and pandas' would pass for a row.
// Where it took header=yes to tell the header from the integers below, a point may well equal it.
static Status check_for_header(TableReader *reader, Error *error) {
    TextTable *table = &reader->table;
    const Line header = table->header_line, line = reader->line;
    if (!header.start || line.end - line.start != header.end - header.start ||
        memcmp(line.start, header.start, (size_t)(line.end - line.start)) != 0 ||
        reader->header_repeated)
        return STATUS_OK;
    reader->header_repeated = true;
    if (table->params->header != HEADER_YES || cell_length(reader->cells.items[0]) == 0 ||
        count_column_in_rows(table, table->width - 1).whole < sampled_rows(table))
        return FAIL_IN(table->sample->path, line.number, 0, error,
                       "the header again, as where tables were joined; remove this line");
    if (table->width > 2)
        table_warn(
            table, line.number, 0,
            "taken as a point, though it equals the header; remove it if tables were joined");
    return STATUS_OK;
}

// In a table of one column, pandas writes a missing value as "".
static bool is_passed_over(const TextTable *table, Line line) {
    return line.number <= table->last_top_line ||
           (line_is_blank(line) && !(table->width == 1 && *line.start == '"'));
}

// Where rows have names, a name may start as a comment does, or be nothing else.
static Status is_row(TableReader *reader, bool *row, Error *error) {
    const TextTable *table = &reader->table;
    *row = !is_passed_over(table, reader->line);
    if (!*row || !line_is_comment(reader->line))
        return STATUS_OK;
    *row = false;
    if (reader->line.number > first_line(table) &&
        strncmp(reader->line.start, "# type: ", strlen("# type: ")) == 0)
        return FAIL_IN(table->sample->path, reader->line.number, 0, error,
                       "a second variable of an Octave file; save one matrix to a file");
    if (table->roles[0] != COLUMN_NAMES)
        return STATUS_OK;
    TRY(split_line(reader, error));
    const CellCounts counts = count_cells(&reader->cells, 1);
    const TextCell name = reader->cells.items[0];
    *row = 2 * counted_values(counts) > table->dim &&
           counts.of[CELL_WORD] <= counted_values(counts) &&
           !(cell_length(name) > 1 && name.start[1] == ' ') &&
           is_text_column(table->sample, table->first_row, 0);
    return STATUS_OK;
}

// `line` has no `start` after the last row.
static Status next_row(TableReader *reader, Error *error) {
    for (bool row = false; !row;) {
        TRY(lines_next(&reader->lines, &reader->line, error));
        if (!reader->line.start)
            break;
        TRY(is_row(reader, &row, error));
    }
    return STATUS_OK;
}

// Between spaces, a cell too few or too many could move a column that the key leaves out, which may
// hold anything, into the place of a value.
static bool needs_every_cell(const TextTable *table) {
    const size_t names = table->roles[0] == COLUMN_NAMES;
    return table->params->columns && table->sample->separator == ' ' &&
           table->dim + names < table->width;
}

// A few of GloVe's words have spaces in them. Returns how many cells too many that makes.
static size_t words_in_name(const TableReader *reader) {
    const TextTable *table = &reader->table;
    if (table->sample->separator != ' ' || table->roles[0] != COLUMN_NAMES ||
        reader->cells.count <= table->width || needs_every_cell(table))
        return 0;
    const size_t extra = reader->cells.count - table->width;
    for (size_t column = 1; column <= extra; column++)
        if (cell_kind(reader->cells.items[column], &(Number){0}) == CELL_NUMBER)
            return 0;
    return extra;
}

static Status check_width(const TableReader *reader, size_t count, Error *error) {
    const TextTable *table = &reader->table;
    size_t needed = table->width;
    while (table->roles[needed - 1] != COLUMN_VALUES && !needs_every_cell(table))
        needed--;
    if (count <= table->width && count + reader->cells.padding >= needed)
        return STATUS_OK;
    const TextCell whole = {reader->line.start, reader->line.end, false};
    return FAIL_IN(table->sample->path, reader->line.number, min_size(count, table->width) + 1,
                   error,
                   "this row (\"%s\") has %zu column%s, but the table has %zu; give every row "
                   "the same columns, or put # before a line that is no row%s",
                   cell_excerpt(whole).text, count, count == 1 ? "" : "s", table->width,
                   table->of_ids ? "" : " (--set footer=N leaves out the last N)");
}

// Says why a cell is no number, and names a key that would explain it.
static Status refuse_cell(const TableReader *reader, TextCell cell, Error *error) {
    const TextTable *table = &reader->table;
    const bool grouped = number_ungroup(cell.start, cell.end, '.', &(Ungrouped){0}) ||
                         number_ungroup(cell.start, cell.end, ',', &(Ungrouped){0});
    const bool may_be_header = reader->line.number == first_line(table) && !table->header.count &&
                               table->params->header == HEADER_AUTO &&
                               cell_kind(cell, &(Number){0}) == CELL_WORD;
    Error cause;
    cell_explain(cell, &cause);
    return FAIL(error, STATUS_BAD_INPUT, "%s%s", cause.message,
                table->of_ids   ? ""
                : grouped       ? " (--set decimal=point or comma allows thousands separators)"
                : may_be_header ? " (--set header=yes makes this line a header)"
                                : "");
}

static Status read_value(TableReader *reader, TextCell cell, double *value, Error *error) {
    Number number;
    if (!number_parse(cell.start, cell.end, &number))
        return refuse_cell(reader, cell, error);
    if (number.mark && number.mark != reader->mark) {
        if (reader->mark_line)
            return FAIL(error, STATUS_BAD_INPUT,
                        "\"%s\" has another decimal mark than the '%c' of line %zu; use one mark, "
                        "or if one groups thousands, %s",
                        cell_excerpt(cell).text, reader->mark, reader->mark_line,
                        HOW_TO_CHOOSE(&reader->table, "decimal=point or --set decimal=comma"));
        if (reader->mark)
            return FAIL(error, STATUS_BAD_INPUT,
                        "\"%s\" is not a number with decimal=%s; correct it or that key",
                        cell_excerpt(cell).text, decimal_names[reader->table.params->decimal]);
        reader->mark = number.mark;
        reader->mark_line = reader->line.number;
    }
    *value = number.value;
    if (reader->table.of_ids && !(fabs(*value) <= INT32_MAX && *value == floor(*value)))
        return FAIL(error, STATUS_BAD_INPUT, "%s is no id; give a file of ids",
                    cell_excerpt(cell).text);
    if (isinf((float)*value))
        return FAIL(error, STATUS_BAD_INPUT, "%s is too large for float32; scale the data down",
                    cell_excerpt(cell).text);
    return STATUS_OK;
}

static Status read_row(TableReader *reader, Error *error) {
    const TextTable *table = &reader->table;
    TRY(split_line(reader, error));
    const size_t shift = words_in_name(reader);
    TRY(check_width(reader, reader->cells.count - shift, error));
    for (size_t column = 0; column < table->width; column++) {
        const TextCell cell = cells_at(&reader->cells, column + shift);
        Status status = STATUS_OK;
        if (table->roles[column] == COLUMN_VALUES)
            status = read_value(reader, cell, &reader->values[table->dimensions[column]], error);
        else if (table->roles[column] == COLUMN_MARGIN && cell_length(cell) > 0)
            status = FAIL(error, STATUS_BAD_INPUT,
                          "\"%s\" is in a column that is empty above; fill the column or clear it",
                          cell_excerpt(cell).text);
        if (status != STATUS_OK) {
            blame_place(table->sample->path, reader->line.number, column + shift + 1, error);
            return status;
        }
    }
    return check_for_header(reader, error);
}

// Stops at a line too short to be a row, which reading will refuse, so that the memory asked for
// stays in proportion to the file.
static Status count_rows(TableReader *reader, size_t most, size_t *rows, Error *error) {
    const TextTable *table = &reader->table;
    const size_t footer = footer_lines(table->params);
    size_t lines = 0;
    for (; lines < footer || lines - footer < most; lines++) {
        TRY(next_row(reader, error));
        if (!reader->line.start)
            break;
        if ((size_t)(reader->line.end - reader->line.start) < table->dim)
            most = min_size(most, lines + 1);
    }
    if (footer > 0 && lines <= footer)
        return FAIL(error, STATUS_BAD_INPUT, "%s has no rows above a footer of %zu; lower footer",
                    table->sample->path, footer);
    *rows = lines - footer;
    if (table->declared_rows && *rows < most && *rows != table->declared_rows)
        return FAIL_IN(table->sample->path, table->last_top_line, 1, error,
                       "this promises %zu rows, but the file has %zu; if it was cut off, copy it "
                       "again, or else correct the count",
                       table->declared_rows, *rows);
    return STATUS_OK;
}

static Status read_table(InputFile *input, TableReader *reader, Sink *sink, Error *error) {
    TRY(find_header(&reader->table, error));
    TRY(find_columns(&reader->table, error));
    const size_t dim = reader->table.dim;
    size_t rows = 0;
    TRY(lines_open(input, &reader->lines, error));
    TRY(count_rows(reader, max_size(sink->request.most_rows, 1), &rows, error));
    lines_close(&reader->lines);

    TRY(sink_start(sink, rows, dim, ELEMENT_FLOAT32, error));
    TRY(ALLOCATE(reader->values, dim, error));
    reader->last = (LastRow){.cells = &reader->cells, .values = reader->values};
    TRY(ALLOCATE(reader->last.sums, dim, error));
    TRY(lines_open(input, &reader->lines, error));
    for (size_t row = 0; row < sink->rows; row++) {
        TRY(next_row(reader, error));
        if (!reader->line.start)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s shrank while it was being read; try again once it is written",
                        input->path);
        TRY(read_row(reader, error));
        TRY(sink_put(sink, reader->values, dim, row * dim, 1, error));
        note_row(&reader->table, reader->line.number, &reader->last);
    }
    if (rows >= sink->request.most_rows)
        return STATUS_OK;
    TRY(check_first_row(&reader->table, rows, error));
    return check_last_row(&reader->table, &reader->last, error);
}

Status text_read(InputFile *input, Sink *sink, Error *error) {
    TableSample sample;
    TableReader reader = {.table = {.sample = &sample,
                                    .params = sink->request.params,
                                    .of_ids = sink->request.part == PART_TRUTH,
                                    .of_labels = sink->of_labels,
                                    .warning = &sink->warning},
                          .mark = given_decimal(sink->request.params)};
    Status status = sample_take(input, sink->request.params, &sample, error);
    if (status == STATUS_OK)
        status = read_table(input, &reader, sink, error);
    lines_close(&reader.lines);
    free(reader.cells.items);
    free(reader.values);
    free(reader.last.sums);
    free(reader.table.header.items);
    free(reader.table.roles);
    free(reader.table.dimensions);
    sample_destroy(&sample);
    return status;
}
