#include "datasets/graph/edge_line.h"

#include "datasets/text/banner.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool cell_to_count(TextCell cell, uint64_t *count) {
    *count = 0;
    for (const char *at = cell.start; at < cell.end; at++) {
        if (!is_digit(*at) || *count > (MOST_FILE_ID - (uint64_t)(*at - '0')) / 10)
            return false;
        *count = 10 * *count + (uint64_t)(*at - '0');
    }
    return cell.start < cell.end;
}

// Keeps every digit of an id like 3 or 3.0, which a double would not.
static bool parse_exact_id(TextCell cell, uint64_t *id) {
    const char *last = cell.end;
    while (last > cell.start && last[-1] == '0')
        last--;
    if (last > cell.start && last[-1] == '.')
        cell.end = last - 1;
    return cell_to_count(cell, id);
}

// R writes 100000 as 1e+05, and numpy writes all the digits of a double. A spreadsheet rounds ids
// from 10^11 on, to something like 1.23457E+11.
static bool may_be_rounded(TextCell cell, double value) {
    return value >= 0x1p53 || (value >= 1e11 && cell_length(cell) < 20);
}

bool has_leading_zero(TextCell cell) {
    return cell_length(cell) > 1 && *cell.start == '0' && cell_to_count(cell, &(uint64_t){0});
}

Status cell_to_id(TextCell cell, uint64_t *id, Error *error) {
    if (cell_to_count(cell, id))
        return STATUS_OK;
    Number number;
    const CellKind kind = cell_kind(cell, &number);
    if (kind == CELL_WORD || kind == CELL_MALFORMED)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%s\" is not an id; correct it, or put # before a line that is no edge",
                    cell_excerpt(cell).text);
    if (kind != CELL_NUMBER) {
        cell_explain(cell, error);
        return STATUS_BAD_INPUT;
    }
    const char *fault = NULL;
    if (cell_may_be_thousands(cell))
        fault = "may have a thousands separator; write it in digits alone";
    else if (parse_exact_id(cell, id))
        return STATUS_OK;
    else if (number.value < 0 || number.value != floor(number.value))
        fault = "is negative or has a fraction; ids are whole numbers, so check the columns";
    else if (number.value >= 0x1p63)
        fault = "is past the limit of 2^63 - 1; number the vertices anew";
    else if (may_be_rounded(cell, number.value))
        fault = "may have been rounded; write it in digits alone";
    if (fault)
        return FAIL(error, STATUS_BAD_INPUT, "the id %s %s", cell_excerpt(cell).text, fault);
    *id = (uint64_t)number.value;
    return STATUS_OK;
}

static Status take_id(const EdgeText *text, TextCell cell, size_t end, uint64_t *id, Error *error) {
    const bool list = text->format == EDGES_LIST;
    if (list && text->file->ids == IDS_AUTO && has_leading_zero(cell))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s may be a name, or a number as the ids above it are; use --set ids=names or "
                    "--set ids=compact",
                    cell_excerpt(cell).text);
    if (cell_to_id(cell, id, error) != STATUS_OK) {
        const Error cause = *error;
        const bool may_be_name = list && cell_length(cell) > 0;
        return FAIL(error, STATUS_BAD_INPUT, "%s%s", cause.message,
                    may_be_name ? ". If it is a vertex's name, use --set ids=names" : "");
    }
    if (is_in_range(text, end, *id))
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "the id %" PRIu64 " is out of range; this format counts from 1, and line %zu "
                "promises %" PRIu64 " vertices",
                *id, text->declared.line, text->last_ids[end]);
}

static Status take_name(const EdgeText *text, TextCell cell, size_t end, uint64_t *id,
                        Error *error) {
    if (cell_length(cell) == 0) {
        cell_explain(cell, error);
        return STATUS_BAD_INPUT;
    }
    const bool may_be_missing =
        *cell.start == '#' || IS_ONE_OF(cell, "na", "n/a", "<na>", "nan", "null", "none", "-", "?");
    if (may_be_missing && !cell.quoted && text->file->ids != IDS_NAMES &&
        cell_kind(cell, &(Number){0}) == CELL_MISSING)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%s\" may be a missing value, or a vertex's name; remove that row, or use "
                    "--set ids=names",
                    cell_excerpt(cell).text);
    return name_table_add(text->names, text->bipartite ? side_prefixes[end] : "", cell, id, error);
}

// `end` is 0 for the source, and 1 for the target.
static Status take_end(const EdgeText *text, size_t end, uint64_t *id, Error *error) {
    const size_t column = end ? text->columns.to : text->columns.from;
    const Status status =
        (text->named ? take_name : take_id)(text, cells_at(&text->cells, column), end, id, error);
    if (status != STATUS_OK)
        blame_place(text->path, text->last_line, column + 1, error);
    return status;
}

bool cell_to_direction(TextCell cell, bool *mutual) {
    *mutual = IS_ONE_OF(cell, "undirected", "mutual", "false", "0");
    return *mutual || IS_ONE_OF(cell, "directed", "true", "1", "");
}

Status cell_to_weight(const EdgeText *text, TextCell cell, size_t column, float *weight,
                      Error *error) {
    Number number;
    if (!number_parse(cell.start, cell.end, &number)) {
        cell_explain(cell, error);
        blame_place(text->path, text->last_line, column, error);
        return STATUS_BAD_INPUT;
    }
    const char decimal = given_decimal(&text->file->table);
    if (decimal && number.mark != decimal && cell_may_be_thousands(cell))
        number.value = round(1000 * number.value);
    const char *fault = NULL;
    if (!to_weight(number.value, weight))
        fault = number.value < 0
                    ? "is negative, and this algorithm would use it; give weights of 0 or more"
                    : "is too large for float32; scale the weights down";
    else if (!decimal && number.mark == ',' && text->columns.separator != ';' &&
             cell_may_be_thousands(cell))
        fault = "may have a decimal comma or a thousands separator; use --set decimal=comma or "
                "--set decimal=point";
    return fault ? FAIL_IN(text->path, text->last_line, column, error, "the weight %s %s",
                           cell_excerpt(cell).text, fault)
                 : STATUS_OK;
}

static bool repeats_header(const EdgeText *text) {
    const EdgeColumns *columns = &text->columns;
    return IS_ONE_OF(cells_at(&text->cells, columns->from), columns->names[0].text) &&
           IS_ONE_OF(cells_at(&text->cells, columns->to), columns->names[1].text);
}

static Status check_columns(const EdgeText *text, Line line, Error *error) {
    const TextCells *cells = &text->cells;
    const size_t width = text->columns.width;
    if (line_is_banner(line))
        return FAIL_IN(text->path, line.number, 0, error,
                       "a Matrix Market banner below the top; give one graph to a file");
    if (text->format == EDGES_DIMACS && !IS_ONE_OF(cells_at(cells, 0), "a"))
        return FAIL_IN(text->path, line.number, 0, error,
                       "not an arc; write \"a FROM TO WEIGHT\", or start a comment with c");
    if (*text->columns.names[0].text && repeats_header(text))
        return FAIL_IN(text->path, line.number, 0, error,
                       "a header among the edges; remove it, or use --set header=no if it is an "
                       "edge");
    const size_t least = text->konect ? 2 : width, most = text->konect ? SIZE_MAX : width;
    if (cells->count <= most && cells->count + cells->padding >= least)
        return STATUS_OK;
    return FAIL_IN(text->path, line.number, 0, error,
                   "%zu column%s, where line %zu calls for %zu; give every edge the same columns "
                   "and separator, put # before a line that is no edge, and check that the file is "
                   "whole%s",
                   cells->count, cells->count == 1 ? "" : "s", text->columns.line, width,
                   text->format == EDGES_LIST ? ". " ADJACENCY_LISTS : "");
}

// NetworkX takes an edge without the attribute to weigh 1.
static Status take_attribute(EdgeText *text, TextCell attributes, float *weight, Error *error) {
    TextCell value;
    if (!find_attribute(attributes, text->columns.attribute, &value)) {
        if (!text->file->table.columns && has_numeric_attribute(attributes))
            text->spare = SPARE_AMOUNTS;
        return STATUS_OK;
    }
    text->weighted = true;
    return text->file->weights == READ_NO_WEIGHTS ? STATUS_OK
                                                  : cell_to_weight(text, value, 0, weight, error);
}

Status edge_parse(EdgeText *text, Line line, FileEdge *edge, Error *error) {
    const EdgeColumns *columns = &text->columns;
    const TextCells *cells = &text->cells;
    if (columns->attribute)
        TRY(take_attribute(text, cut_attributes(&line), &edge->weight, error));
    TRY(cells_split(line, columns->separator, &text->cells, error));
    TRY(check_columns(text, line, error));
    TRY(take_end(text, 0, &edge->from, error));
    TRY(take_end(text, 1, &edge->to, error));
    if (columns->type != NO_COLUMN &&
        !cell_to_direction(cells_at(cells, columns->type), &edge->mutual))
        return FAIL_IN(text->path, line.number, columns->type + 1, error,
                       "\"%s\" is not a direction; write Directed or Undirected",
                       cell_excerpt(cells_at(cells, columns->type)).text);
    if (columns->weight == NO_COLUMN)
        return STATUS_OK;
    return cell_to_weight(text, cells_at(cells, columns->weight), columns->weight + 1,
                          &edge->weight, error);
}
