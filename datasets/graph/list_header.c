// Tells an edge list's separator and columns from its first lines. A line that may be an edge with
// a fault in it counts as an edge, so that it is refused and not lost.
#include "datasets/graph/edge_line.h"
#include "datasets/text/sample.h"

#include <string.h>

#define SEPARATORS "\t;,| "

static const char *const from_names[] = {"source",     "src",       "from", "source_id", "from_id",
                                         "fromnodeid", "from_node", "u",    "row",       NULL};
static const char *const to_names[] = {"target",  "dst",       "dest",  "destination",
                                       "to",      "target_id", "to_id", "tonodeid",
                                       "to_node", "v",         "col",   NULL};
static const char *const weight_names[] = {"weight", "weights", "distance", "length", "cost", NULL};
static const char *const index_names[] = {"", "unnamed: 0", "index", NULL};

// What follows the words in the line, whatever their case; or NULL.
static const char *find_after(Line line, const char *words) {
    const size_t length = strlen(words);
    for (const char *at = line.start; (size_t)(line.end - at) >= length; at++)
        if (strncasecmp(at, words, length) == 0)
            return at + length;
    return NULL;
}

// SNAP's files start with "# Undirected graph: ..." and "# Nodes: 5242 Edges: 28980".
void list_comment_read(EdgeText *text, Line comment) {
    if (find_after(comment, "undirected graph"))
        text->directed = false;
    const char *count = find_after(comment, "nodes: ") ? find_after(comment, " edges: ") : NULL;
    uint64_t edges = 0;
    if (count && cell_to_count((Cell){count, count + strspn(count, "0123456789"), false}, &edges))
        text->promise = (Promise){.edges = edges, .line = comment.number};
}

// pandas writes ",0,1" for columns that have no names.
static bool is_numbered_header(const Cells *cells) {
    for (size_t column = 1; column < cells->count; column++) {
        uint64_t name = 0;
        if (!cell_to_count(cells->items[column], &name) || name != column - 1)
            return false;
    }
    return cells->count >= 3 && cell_length(cells->items[0]) == 0;
}

static bool is_header(const Cells *cells) {
    const Tally tally = tally_cells(cells, 0);
    return (tally.of[CELL_WORD] >= 2 && tally_values(tally) == 0) || is_numbered_header(cells);
}

// The first that parts a header, or else the one that yields the most numbers. Leaves the line
// split by it.
static Status choose_separator(EdgeText *text, Line line, Error *error) {
    char *chosen = &text->columns.separator;
    size_t most_numbers = 0;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        TRY(cells_split(line, *separator, &text->cells, error));
        const size_t numbers = tally_cells(&text->cells, 0).of[CELL_NUMBER];
        if (text->cells.count < 2 || (*chosen && numbers <= most_numbers))
            continue;
        const bool first = !*chosen;
        *chosen = *separator;
        most_numbers = numbers;
        if (first && is_header(&text->cells))
            break;
    }
    if (!*chosen)
        return FAIL_IN(text->path, line.number, 0, error,
                       "one column, where an edge has two ids; part them with a space, a tab or a "
                       "comma, or put # before a line that is no edge");
    return cells_split(line, *chosen, &text->cells, error);
}

static size_t find_name(const Cells *header, const char *const *names) {
    for (; *names; names++)
        for (size_t column = 0; column < header->count; column++)
            if (cell_is_one_of(header->items[column], (const char *const[]){*names, NULL}))
                return column;
    return NO_COLUMN;
}

// The ids are the columns so named, or else the first two that are no index and no weight.
static Status take_names(EdgeText *text, Error *error) {
    const Cells *header = &text->cells;
    EdgeColumns *columns = &text->columns;
    size_t first = 0;
    while (first + 2 < header->count && cell_is_one_of(header->items[first], index_names))
        first++;
    columns->from = find_name(header, from_names);
    columns->to = find_name(header, to_names);
    columns->weight = find_name(header, weight_names);
    const bool named = columns->from != NO_COLUMN && columns->to != NO_COLUMN;
    if (!named) {
        columns->from = first + (columns->weight == first);
        columns->to = columns->from + 1 + (columns->weight == columns->from + 1);
    }
    const size_t after = max_size(columns->from, columns->to) + 1;
    if (after > header->count || (!named && header->count > first + 3))
        return FAIL_IN(text->path, columns->line, 0, error,
                       "cannot tell which columns hold the ids; name them source and target, or "
                       "put # before a line that is no header");
    if (columns->weight != NO_COLUMN || after == header->count)
        return STATUS_OK;
    if (after + 1 < header->count)
        return FAIL_IN(text->path, columns->line, 0, error,
                       "cannot tell which column holds the weight; name it weight, or remove the "
                       "columns after the ids");
    columns->weight = after;
    return STATUS_OK;
}

// R's write.table starts each row with a quoted name, and gives that column no heading.
static void pass_row_names(const Cells *row, EdgeColumns *columns) {
    if (row->count != columns->width + 1 || !row->items[0].quoted || row->items[1].quoted)
        return;
    columns->width++;
    columns->from++;
    columns->to++;
    columns->weight += columns->weight != NO_COLUMN;
}

static Status hold_next_line(EdgeText *text, Error *error) {
    Line line;
    text->pending = (Line){0};
    TRY(edge_text_next_line(text, &line, error));
    text->pending = line;
    return line.start ? STATUS_OK
                      : FAIL_IN(text->path, text->last_line, 0, error,
                                "no edge up to here; give two ids to a line, as numbers");
}

Status list_header_read(EdgeText *text, Error *error) {
    EdgeColumns *columns = &text->columns;
    const Line *top = &text->pending;
    const char *word = top->start + (*top->start == '"');
    if (strncasecmp(word, "sep=", strlen("sep=")) == 0) // Excel's way to name the separator
        TRY(hold_next_line(text, error));
    TRY(choose_separator(text, *top, error));
    columns->width = text->cells.count;
    columns->line = top->number;
    if (is_header(&text->cells)) {
        const size_t unnamed = text->cells.padding;
        TRY(take_names(text, error));
        TRY(hold_next_line(text, error));
        TRY(cells_split(*top, columns->separator, &text->cells, error));
        // A last column with no name is passed over, unless it may be the weight.
        if (columns->weight != NO_COLUMN)
            columns->width =
                clamp_size(text->cells.count, columns->width, columns->width + unnamed);
        pass_row_names(&text->cells, columns);
        return STATUS_OK;
    }
    if (find_after(*top, " {"))
        return FAIL_IN(text->path, top->number, 0, error,
                       "attributes in braces are not read; from NetworkX, use "
                       "write_weighted_edgelist, or write_edgelist with data=False");
    if (columns->width > 3)
        return FAIL_IN(text->path, top->number, 0, error,
                       "%zu columns, where an edge has two ids and perhaps a weight; add a header "
                       "that names source, target and weight, or put # before a line that is no "
                       "edge",
                       columns->width);
    columns->to = 1;
    columns->weight = columns->width == 3 ? 2 : NO_COLUMN;
    return STATUS_OK;
}
