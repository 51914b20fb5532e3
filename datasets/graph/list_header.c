// Tells an edge list's title and header from its first edge. A line that may be an edge with a
// fault in it counts as an edge, so that it is refused and not lost.
#include "datasets/graph/column_names.h"
#include "datasets/graph/list_sample.h"

#include <ctype.h>
#include <string.h>

enum { MOST_TITLES = 16, MOST_COMPARED_COLUMNS = 32 };

// Whether it has as many cells as the data, or one fewer, as R's headers do.
static bool fits(const ListSample *sample, const TextCells *line) {
    const TextCells *row = cells_of(sample, sample_middle(sample));
    return line->count >= 2 && line->count + line->padding + 1 >= row->count &&
           line->count <= row->count + row->padding;
}

// Whether a cell below the line is `a` or `b`, or starts as they both do: n1 and n2 are vertices
// above n3.
static bool recurs_below(const ListSample *sample, size_t line, TextCell a, TextCell b) {
    const ColumnName names[] = {column_name_of(a), column_name_of(b)};
    size_t shared = 0;
    while (names[0].text[shared] && names[0].text[shared] == names[1].text[shared])
        shared++;
    while (++line < sample->count) {
        for (size_t column = 0; column < cells_of(sample, line)->count; column++) {
            const ColumnName name = column_name_of(sample_cell(sample, line, column));
            if (strcmp(name.text, names[0].text) == 0 || strcmp(name.text, names[1].text) == 0 ||
                (shared > 0 && strncmp(name.text, names[0].text, shared) == 0))
                return true;
        }
    }
    return false;
}

// Whether two of its cells are usual names for the ends of an edge. It stands above line `below`.
static bool names_ends(const ListSample *sample, const TextCells *line, size_t below) {
    const size_t count = min_size(line->count, MOST_COMPARED_COLUMNS);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < count; b++) {
            const ColumnName from = column_name_of(line->items[a]),
                             to = column_name_of(line->items[b]);
            const PairKind pair = pair_kind(&from, &to);
            const bool usual =
                pair == PAIR_DIRECTED ||
                (a < b && name_kind(&from) == NAMES_VERTEX && name_kind(&to) == NAMES_VERTEX);
            if (pair < PAIR_DIRECTED ||
                (usual && !recurs_below(sample, below - 1, line->items[a], line->items[b])))
                return true;
        }
    }
    return false;
}

static bool data_has_numbers(const ListSample *sample, size_t line) {
    for (size_t column = 0; column < cells_of(sample, line)->count; column++)
        if (holds_numbers(column_contents(sample, line + 1, column)))
            return true;
    return false;
}

static bool is_header(const EdgeText *text, const ListSample *sample, size_t index) {
    const TextCells *line = cells_of(sample, index);
    if (text->file->table.columns && has_chosen_columns(text->file->table.columns, line))
        return true;
    // A header with other columns than the edges is no title, unless it is a sentence.
    if (!fits(sample, line) && !text->columns.attribute)
        return text->columns.separator != ' ' && has_only_names(line) &&
               names_ends(sample, line, index + 1);
    const bool has_corner = cell_length(cells_at(line, 0)) == 0;
    if (has_corner &&
        (numbers_columns(line, 1) || line->count == cells_of(sample, sample->count - 1)->count))
        return numbers_columns(line, 1) ||
               cell_length(sample_cell(sample, sample->count - 1, 0)) > 0;
    // A matrix without labels for its rows has one line more than it has columns.
    const size_t rows = sample->count - index - 1;
    if (line->count > MOST_LIST_COLUMNS && numbers_columns(line, 0))
        return sample->whole ? rows == line->count : rows <= line->count;
    if (!has_only_names(line))
        return false;
    const bool next_is_wordy = index + 1 < sample->count &&
                               has_only_names(cells_of(sample, index + 1)) &&
                               fits(sample, cells_of(sample, index + 1));
    return names_ends(sample, line, index + 1) ||
           (!next_is_wordy && data_has_numbers(sample, index));
}

static bool has_numeric_ids(const ListSample *sample) {
    return column_contents(sample, sample_middle(sample), 0).kind == HOLDS_INTEGERS;
}

// Above a header, any line is a title that cannot be an edge.
static bool may_be_title(const ListSample *sample, size_t index) {
    const TextCells *line = cells_of(sample, index);
    const TextCell first = cells_at(line, 0);
    if (line->count != cells_of(sample, sample_middle(sample))->count || cell_length(first) == 0)
        return !cell_is_number(first) || !cell_is_number(cells_at(line, 1));
    return has_numeric_ids(sample) ? !cell_is_number(first) || cell_is_name(cells_at(line, 1))
                                   : first.end[-1] == ':';
}

static bool is_surely_title(const EdgeText *text, const ListSample *sample, size_t index) {
    const TextCells *line = cells_of(sample, index);
    if (!cell_is_name(cells_at(line, 0)))
        return false;
    if (!has_numeric_ids(sample))
        return line->count == 1 && text->columns.separator != ' ';
    return line->count != cells_of(sample, sample_middle(sample))->count &&
           (!cell_is_number(cells_at(line, 1)) || cell_is_name(cells_at(line, 2)));
}

// SNAP's files and numpy.savetxt have the header in a comment.
static void find_header(const EdgeText *text, ListSample *sample) {
    const HeaderUse use = text->file->table.header;
    for (size_t i = 0; use != HEADER_NO && i < min_size(sample->count, MOST_TITLES); i++) {
        if (is_header(text, sample, i)) {
            sample->header = cells_of(sample, i);
            sample->first = i + 1;
            return;
        }
        if (!may_be_title(sample, i))
            break;
    }
    while (sample->first + 1 < sample->count && is_surely_title(text, sample, sample->first))
        sample->first++;
    const TextCells *top = cells_of(sample, sample->first), *comment = &sample->comment.cells;
    const char *chosen = text->file->table.columns;
    if (use == HEADER_YES) {
        sample->header = fits(sample, top) && !cell_is_number(cells_at(top, 0)) ? top : NULL;
        sample->first++;
    } else if (use == HEADER_AUTO && comment->count == top->count &&
               (names_ends(sample, comment, 0) ||
                (chosen && has_chosen_columns(chosen, comment)))) {
        sample->header = comment;
    }
}

// R's write.table starts each row with its name, and gives that column no heading.
static bool has_row_names(const ListSample *sample) {
    const TextCells *header = sample->header, *row = cells_of(sample, sample->first);
    return header && row->count == header->count + 1 &&
           ((row->items[0].quoted && header->items[0].quoted) ||
            (header->padding == 0 && column_contents(sample, sample->first, 0).counts_up));
}

static bool has_names(const EdgeText *text, const ListSample *sample) {
    const IdUse ids = text->file->ids;
    const bool zeros_count = ids != IDS_KEPT && ids != IDS_COMPACT;
    size_t lines = 0;
    for (size_t i = sample->first; i < sample->count; i++) {
        const TextCell from = sample_cell(sample, i, text->columns.from);
        const TextCell to = sample_cell(sample, i, text->columns.to);
        if (zeros_count && (has_leading_zero(from) || has_leading_zero(to)))
            return true;
        lines += cell_is_name(from) || cell_is_name(to);
    }
    return ids == IDS_NAMES || 2 * lines > sample->count - sample->first;
}

// Among names, a header that comes again would pass for an edge.
static void remember_header(EdgeText *text, const ListSample *sample) {
    EdgeColumns *columns = &text->columns;
    for (size_t end = 0; end < 2 && text->file->table.header != HEADER_NO; end++) {
        Excerpt *name = &columns->names[end];
        const size_t column = (end ? columns->to : columns->from) - sample->unnamed;
        *name = end ? (Excerpt){"target"} : (Excerpt){"source"};
        if (sample->header && has_only_names(sample->header))
            *name = cell_excerpt(cells_at(sample->header, column));
        for (char *at = name->text; *at; at++)
            *at = (char)tolower(*at);
    }
}

static Status find_layout(EdgeText *text, ListSample *sample, Error *error) {
    TRY(list_sample_take(text, sample, error));
    if (text->events)
        return FAIL_IN(
            text->path, 1, 0, error,
            "a dynamic network of KONECT, whose lines add and remove edges, is not read; "
            "give the edges of one moment");
    find_header(text, sample);
    if (sample->first == sample->count)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "no edge up to here; give two ends to a line, and use --set ids=names if "
                       "they start with #");
    sample->names_ends = sample->header && names_ends(sample, sample->header, sample->first);
    sample->unnamed = has_row_names(sample);
    const size_t first_line = sample->lines[sample->first].line.number;
    const bool headed = sample->header && sample->header != &sample->comment.cells;
    text->columns.line = headed ? sample->lines[sample->first - 1].line.number : first_line;
    TRY(matrix_recognise(text, sample, error));
    if (text->format == EDGES_LIST) {
        TRY(list_columns_choose(text, sample, error));
        text->named = has_names(text, sample);
        text->first = first_line_ambiguity(text, sample);
        remember_header(text, sample);
    }
    return edge_text_seek(text, first_line, error);
}

Status list_header_read(EdgeText *text, Error *error) {
    ListSample sample;
    const Status status = find_layout(text, &sample, error);
    list_sample_destroy(&sample);
    return status;
}
