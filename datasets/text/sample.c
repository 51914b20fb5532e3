// Copies the first lines of a text table, and chooses the separator that splits them into cells.
#include "datasets/text/sample.h"

#include "base/memory.h"

#include <string.h>

// Long lines end the sample early.
#define ENOUGH_BYTES MIB
enum { LEAST_SAMPLED_LINES = 8 };

static void count_cell(CellCounts *counts, TextCell cell) {
    Number number;
    const CellKind kind = cell_kind(cell, &number);
    counts->of[kind]++;
    counts->whole += kind == CELL_NUMBER && number.whole;
    counts->quoted += kind == CELL_NUMBER && cell.quoted;
}

CellCounts count_cells(const TextCells *cells, size_t first) {
    CellCounts counts = {0};
    for (size_t column = first; column < cells->count; column++)
        count_cell(&counts, cells->items[column]);
    return counts;
}

CellCounts count_column(const TableSample *sample, size_t first, size_t column) {
    CellCounts counts = {0};
    for (size_t i = first; i < sample->count; i++)
        count_cell(&counts, cells_at(&sample->lines[i].cells, column));
    return counts;
}

static Status copy_line(Line line, Line *copy, Error *error) {
    const size_t length = (size_t)(line.end - line.start);
    char *text = NULL;
    TRY(ALLOCATE(text, length + 1, error));
    memcpy(text, line.start, length);
    free((char *)copy->start);
    *copy = (Line){text, text + length, line.number};
    return STATUS_OK;
}

// Excel's way to name the separator, or 0.
static char declared_separator(Line line) {
    const char *at = line.start + (*line.start == '"');
    const size_t length = strlen("sep=");
    const bool declares = (size_t)(line.end - at) > length && strncasecmp(at, "sep=", length) == 0;
    return declares && line_is_blank((Line){at + length + 1, line.end, 0}) ? at[length] : '\0';
}

static Status collect(Lines *lines, size_t footer, TableSample *sample, Error *error) {
    for (size_t bytes = 0; sample->count < MOST_SAMPLED_LINES &&
                           (bytes < ENOUGH_BYTES || sample->count < LEAST_SAMPLED_LINES);) {
        SampledLine *next = &sample->lines[sample->count];
        Line line;
        TRY(lines_next(lines, &line, error));
        if (!line.start) {
            sample->count -= footer < sample->count ? footer : 0;
            break;
        }
        if (line_is_blank(line))
            continue;
        if (line_is_comment(line)) {
            line.start = strpbrk(line.start, "#%") + 1;
            TRY(copy_line(line, &next->comment, error));
        } else if (sample->count == 0 && declared_separator(line)) {
            sample->separator = declared_separator(line);
            sample->declaration = line.number;
        } else {
            TRY(copy_line(line, &next->line, error));
            bytes += (size_t)(line.end - line.start);
            sample->count++;
        }
    }
    return STATUS_OK;
}

static Status split_lines(TableSample *sample, char separator, Error *error) {
    for (SampledLine *at = sample->lines; at < sample->lines + sample->count; at++) {
        TRY(cells_split(at->line, separator, &at->cells, error));
        if (at->cells.count == TOO_MANY_CELLS)
            return FAIL_IN(sample->path, at->line.number, 0, error,
                           "far more columns than the limit of 65,536 dimensions; check that each "
                           "row is one vector");
    }
    return STATUS_OK;
}

// Whether it parts into cells, with a value among them and none spoiled, but perhaps for a name.
static bool is_tidy(const TextCells *cells) {
    const CellCounts all = count_cells(cells, 0);
    const bool named = cells->count > 0 && !strchr("+-.0123456789", *cells->items[0].start);
    return cells->count > 1 && all.of[CELL_NUMBER] + all.of[CELL_MISSING] > 0 &&
           count_cells(cells, named).of[CELL_MALFORMED] == 0;
}

static bool has_grouped_number(const TextCells *cells, char decimal) {
    for (size_t i = 0; decimal && cells->count > 1 && i < cells->count; i++)
        if (number_ungroup(cells->items[i].start, cells->items[i].end, decimal, &(Ungrouped){0}))
            return true;
    return false;
}

// The first that makes most lines tidy: 1,5;2,5 has two numbers, and "Sample 1" before a tab is a
// name. Failing that, the one that yields the most values, and then the fewest other cells.
static Status choose_separator(TableSample *sample, char decimal, Error *error) {
    size_t most_values = 0, fewest_others = SIZE_MAX;
    for (const char *separator = "\t;,| "; *separator; separator++) {
        TRY(split_lines(sample, *separator, error));
        size_t values = 0, others = 0, tidy = 0, quoted = 0;
        for (size_t i = 0; i < sample->count; i++) {
            const TextCells *cells = &sample->lines[i].cells;
            const CellCounts counts = count_cells(cells, 0);
            const bool is_prose = counts.of[CELL_WORD] > counted_values(counts) + 1;
            values += is_prose ? 0 : counts.of[CELL_NUMBER] + counts.of[CELL_MISSING];
            others +=
                counts.of[CELL_MALFORMED] + (counts.of[CELL_NUMBER] ? counts.of[CELL_WORD] : 0);
            tidy += is_tidy(cells) || has_grouped_number(cells, decimal);
            quoted += counts.quoted;
        }
        // Only quotes let one mark do both jobs.
        if (*separator == decimal && quoted == 0)
            continue;
        if (2 * tidy > sample->count) {
            sample->separator = *separator;
            break;
        }
        if (values > most_values || (values == most_values && others < fewest_others)) {
            sample->separator = *separator;
            most_values = values;
            fewest_others = others;
        }
    }
    return STATUS_OK;
}

Status sample_take(InputFile *input, const TableParams *params, TableSample *sample, Error *error) {
    *sample = (TableSample){.path = input->path};
    Lines lines;
    Status status = lines_open(input, &lines, error);
    if (status == STATUS_OK)
        status = collect(&lines, footer_lines(params), sample, error);
    lines_close(&lines);
    TRY(status);
    if (sample->count == 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds no vectors, only blank lines and comments; save it again with data",
                    input->path);
    if (given_separator(params))
        sample->separator = given_separator(params);
    if (!sample->separator)
        TRY(choose_separator(sample, given_decimal(params), error));
    TRY(split_lines(sample, sample->separator, error));
    for (size_t i = 0; i < sample->count; i++)
        cells_ungroup(&sample->lines[i].cells, given_decimal(params));
    return STATUS_OK;
}

void sample_destroy(TableSample *sample) {
    for (SampledLine *at = sample->lines; at < sample->lines + MOST_SAMPLED_LINES; at++) {
        free((char *)at->line.start);
        free((char *)at->comment.start);
        free(at->cells.items);
    }
}
