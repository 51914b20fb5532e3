// A sample gives the table's layout, a quick pass counts the rows wanted, and another reads them.
#include "datasets/text/text.h"

#include "base/memory.h"
#include "datasets/text/table.h"

#include <math.h>
#include <string.h>

typedef struct {
    Table table;
    Lines lines;
    Line line;
    Cells cells;
    double *values;
    char mark; // the decimal mark, once a number has had one
    size_t mark_line;
} Reader;

// Every binary header has a zero among its first bytes. UTF-16 without its mark has every other
// byte zero, and is recognised so that it can be refused by name.
bool text_recognises(const Input *input) {
    enum { FIRST_BYTES = 16 };
    const size_t length = min_size(input->head_length, FIRST_BYTES);
    bool alternates = length >= FIRST_BYTES / 2;
    for (size_t i = 1; i < length; i++)
        alternates &= !input->head[i] != !input->head[i - 1];
    return !memchr(input->head, 0, length) || starts_as_utf16(input) || alternates;
}

static Status split_line(Reader *reader, Error *error) {
    return cells_split(reader->line, reader->table.sample->separator, &reader->cells, error);
}

// Where rows have names, a name may start with # or be nothing else.
static Status is_row(Reader *reader, bool *row, Error *error) {
    const Table *table = &reader->table;
    *row = reader->line.number > table->last_top_line && !line_is_blank(reader->line);
    if (!*row || !line_is_comment(reader->line))
        return STATUS_OK;
    *row = false;
    if (table->roles[0] != COLUMN_NAMES)
        return STATUS_OK;
    TRY(split_line(reader, error));
    const Tally tally = tally_cells(&reader->cells, 1);
    const Cell name = reader->cells.items[0];
    *row = 2 * tally_values(tally) > table->dim && tally.of[CELL_WORD] <= tally_values(tally) &&
           !(cell_length(name) > 1 && name.start[1] == ' ') &&
           is_text_column(table->sample, table->first_row, 0);
    return STATUS_OK;
}

// `line` has no `start` after the last row.
static Status next_row(Reader *reader, Error *error) {
    for (bool row = false; !row;) {
        TRY(lines_next(&reader->lines, &reader->line, error));
        if (!reader->line.start)
            break;
        TRY(is_row(reader, &row, error));
    }
    return STATUS_OK;
}

// A few of GloVe's words have spaces in them. Returns how many cells too many that makes.
static size_t words_in_name(const Reader *reader) {
    const Table *table = &reader->table;
    if (table->sample->separator != ' ' || table->roles[0] != COLUMN_NAMES ||
        reader->cells.count <= table->width)
        return 0;
    const size_t extra = reader->cells.count - table->width;
    for (size_t column = 1; column <= extra; column++)
        if (cell_kind(reader->cells.items[column], &(Number){0}) == CELL_NUMBER)
            return 0;
    return extra;
}

static Status check_width(const Reader *reader, size_t count, Error *error) {
    const Table *table = &reader->table;
    size_t needed = table->width;
    while (table->roles[needed - 1] != COLUMN_VALUES)
        needed--;
    if (count <= table->width && count + reader->cells.padding >= needed)
        return STATUS_OK;
    const Cell whole = {reader->line.start, reader->line.end, false};
    return FAIL_IN(table->sample->path, reader->line.number, min_size(count, table->width) + 1,
                   error,
                   "this row (\"%s\") has %zu column%s, but the table has %zu; give every row "
                   "the same columns, or put # before a line that is no row",
                   cell_excerpt(whole).text, count, count == 1 ? "" : "s", table->width);
}

static Status read_value(Reader *reader, Cell cell, double *value, Error *error) {
    Number number;
    if (!number_parse(cell.start, cell.end, &number)) {
        cell_explain(cell, error);
        return STATUS_BAD_INPUT;
    }
    if (number.mark && number.mark != reader->mark) {
        if (reader->mark)
            return FAIL(error, STATUS_BAD_INPUT,
                        "\"%s\" has another decimal mark than the '%c' of line %zu; use one mark, "
                        "and no thousands separators",
                        cell_excerpt(cell).text, reader->mark, reader->mark_line);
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

static Status read_row(Reader *reader, Error *error) {
    const Table *table = &reader->table;
    TRY(split_line(reader, error));
    const size_t shift = words_in_name(reader);
    TRY(check_width(reader, reader->cells.count - shift, error));
    double *value = reader->values;
    for (size_t column = 0; column < table->width; column++) {
        const Cell cell = cells_at(&reader->cells, column + shift);
        Status status = STATUS_OK;
        if (table->roles[column] == COLUMN_VALUES)
            status = read_value(reader, cell, value++, error);
        else if (table->roles[column] == COLUMN_MARGIN && cell_length(cell) > 0)
            status = FAIL(error, STATUS_BAD_INPUT,
                          "\"%s\" is in a column that is empty above; fill the column or clear it",
                          cell_excerpt(cell).text);
        if (status != STATUS_OK) {
            blame_place(table->sample->path, reader->line.number, column + shift + 1, error);
            return status;
        }
    }
    return STATUS_OK;
}

// Stops at a line too short to be a row, which reading will refuse, so that the memory asked for
// stays in proportion to the file.
static Status count_rows(Reader *reader, size_t most, size_t *rows, Error *error) {
    const Table *table = &reader->table;
    for (*rows = 0; *rows < most; ++*rows) {
        TRY(next_row(reader, error));
        if (!reader->line.start)
            break;
        if ((size_t)(reader->line.end - reader->line.start) < table->dim) {
            ++*rows;
            return STATUS_OK;
        }
    }
    if (table->promised_rows && *rows < most && *rows != table->promised_rows)
        return FAIL_IN(table->sample->path, table->last_top_line, 1, error,
                       "this promises %zu rows, but the file has %zu; if it was cut off, copy it "
                       "again, or else correct the count",
                       table->promised_rows, *rows);
    return STATUS_OK;
}

// A spreadsheet's last row may sum up the others. In a list of words, "total" is one more.
static Status check_last_row(const Reader *reader, Error *error) {
    static const char *const summaries[] = {"total", "totals",  "total:", "grand total", "sum",
                                            "mean",  "average", "summe",  "gesamt",      NULL};
    const Table *table = &reader->table;
    for (size_t column = 0; table->roles[column] != COLUMN_VALUES; column++)
        if (table->header.count > 0 && cell_is_one_of(cells_at(&reader->cells, column), summaries))
            return FAIL_IN(table->sample->path, reader->line.number, column + 1, error,
                           "\"%s\" may be a point, or sum up the other rows; remove a summary, or "
                           "rename a point",
                           cell_excerpt(reader->cells.items[column]).text);
    return STATUS_OK;
}

static Status read_table(Input *input, Reader *reader, Sink *sink, Error *error) {
    TRY(find_header(&reader->table, error));
    TRY(find_columns(&reader->table, error));
    const size_t dim = reader->table.dim;
    size_t rows = 0;
    TRY(lines_open(input, &reader->lines, error));
    TRY(count_rows(reader, max_size(sink->most_rows, 1), &rows, error));
    lines_close(&reader->lines);

    TRY(sink_start(sink, rows, dim, error));
    TRY(ALLOCATE(reader->values, dim, error));
    TRY(lines_open(input, &reader->lines, error));
    for (size_t row = 0; row < sink->rows; row++) {
        TRY(next_row(reader, error));
        if (!reader->line.start)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s shrank while it was being read; try again once it is written",
                        input->path);
        TRY(read_row(reader, error));
        TRY(sink_put(sink, reader->values, dim, row * dim, 1, error));
    }
    return rows < sink->most_rows ? check_last_row(reader, error) : STATUS_OK;
}

Status text_read(Input *input, Sink *sink, Error *error) {
    Sample sample;
    Reader reader = {.table = {.sample = &sample,
                               .of_ids = sink->part == PART_TRUTH,
                               .warning = &sink->warning}};
    Status status = sample_take(input, &sample, error);
    if (status == STATUS_OK)
        status = read_table(input, &reader, sink, error);
    lines_close(&reader.lines);
    free(reader.cells.items);
    free(reader.values);
    free(reader.table.header.items);
    free(reader.table.roles);
    sample_destroy(&sample);
    return status;
}
