// A list's first line may be a header that has no usual names, or a line of sizes. Then it is read
// as an edge, and judged once the other lines are known.
#include "datasets/graph/list_sample.h"

#include "base/files.h"

#include <string.h>

enum { LEAST_TELLING_EDGES = 4, LEAST_ODD_EDGES = 10, LEAST_SHUFFLED_LINES = 12 };

// A list in no order is unlikely to start with the edge from 0 to 1.
static bool is_shuffled(const ListSample *sample) {
    const size_t lines = sample->count - sample->first;
    size_t falls = 0;
    uint64_t before[2] = {0, 1}, ends[2] = {0};
    for (size_t i = 1; i < lines; i++) {
        for (size_t end = 0; end < 2; end++)
            cell_to_count(sample_cell(sample, sample->first + i, end), &ends[end]);
        if (i == 1 && min_size(ends[0], ends[1]) <= 1)
            return false;
        falls += max_size(ends[0], ends[1]) < max_size(before[0], before[1]) && ends[0] < before[0];
        memcpy(before, ends, sizeof ends);
    }
    return lines >= LEAST_SHUFFLED_LINES && 6 * falls > lines;
}

// pandas writes a column of floats with a point in each, so a bare 0,1,2 above them is its header.
static bool is_bare_above_floats(const ListSample *sample) {
    const size_t last = cells_of(sample, sample->first)->count - 1;
    for (size_t i = sample->first + 1; i < sample->count; i++) {
        const TextCell cell = sample_cell(sample, i, last);
        if (!cell_is_name(cell) && !memchr(cell.start, '.', cell_length(cell)))
            return false;
    }
    return sample->count - sample->first > 2;
}

FirstLine first_line_ambiguity(const EdgeText *text, const ListSample *sample) {
    const TextCells *line = cells_of(sample, sample->first);
    FirstLine first = {SURELY_EDGE, .line = sample->lines[sample->first].line.number};
    const bool headless = has_suffix(text->path, ".ncol") || has_suffix(text->path, ".edgelist") ||
                          text->columns.attribute || text->konect || text->declared.line;
    uint64_t second = 0;
    if (sample->header || text->file->table.header != HEADER_AUTO || headless)
        return first;
    if (text->columns.separator != ' ' && numbers_columns(line, 0))
        first.ambiguity = is_bare_above_floats(sample) || is_shuffled(sample)
                              ? LIKELY_NUMBERS_OF_COLUMNS
                              : MAYBE_NUMBERS_OF_COLUMNS;
    else if (text->named)
        first.ambiguity = has_only_names(line) ? MAYBE_NAMES : SURELY_EDGE;
    else if (cell_to_count(cells_at(line, 0), &first.vertices) &&
             cell_to_count(cells_at(line, 1), &second) &&
             cell_to_count(cells_at(line, line->count - 1), &first.edges) &&
             (line->count == 2 || second == first.vertices))
        first.ambiguity = MAYBE_SIZES;
    return first;
}

bool list_starts_oddly(const EdgeText *text) {
    return text->first.ambiguity == MAYBE_NUMBERS_OF_COLUMNS && text->first.irregular &&
           text->later_ids.lowest > 0;
}

// Names are numbered as they come, so the first edge has 0 and 1.
Status list_check_first_line(const EdgeText *text, Error *error) {
    const FirstLine first = text->first;
    const IdRange later = text->later_ids;
    const char *other = NULL;
    if (first.ambiguity == MAYBE_NAMES && later.lowest > 1)
        other = "a header, since no other line has its names";
    if (first.ambiguity == LIKELY_NUMBERS_OF_COLUMNS ||
        (list_starts_oddly(text) && text->edges >= LEAST_ODD_EDGES) ||
        (first.ambiguity == MAYBE_NUMBERS_OF_COLUMNS && text->edges >= LEAST_TELLING_EDGES &&
         later.lowest > (text->named ? 1 : 2)))
        other = "the numbers that pandas gives to columns without names";
    if (first.ambiguity == MAYBE_SIZES && text->edges > 2 && first.edges == text->edges - 1 &&
        first.vertices >= later.highest)
        other = "the counts of the vertices and of the edges";
    if (!other)
        return STATUS_OK;
    return FAIL_IN(text->path, first.line, 0, error,
                   "this may be an edge, or %s; use --set header=no to read it, or --set "
                   "header=yes to pass over it",
                   other);
}
