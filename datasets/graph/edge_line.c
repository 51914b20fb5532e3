#include "datasets/graph/edge_line.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SAFE_DIGITS = 18 };

static inline bool is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

bool cell_to_count(Cell cell, uint64_t *count) {
    *count = 0;
    for (const char *at = cell.start; at < cell.end; at++) {
        if (!is_digit(*at) || *count > (MOST_FILE_ID - (uint64_t)(*at - '0')) / 10)
            return false;
        *count = 10 * *count + (uint64_t)(*at - '0');
    }
    return cell.start < cell.end;
}

// Keeps every digit of an id like 3 or 3.0, which a double would not.
static bool parse_exact_id(Cell cell, uint64_t *id) {
    const char *last = cell.end;
    while (last > cell.start && last[-1] == '0')
        last--;
    if (last > cell.start && last[-1] == '.')
        cell.end = last - 1;
    return cell_to_count(cell, id);
}

// R writes 100000 as 1e+05, and numpy writes all the digits of a double. A spreadsheet rounds ids
// from 10^11 on, to something like 1.23457E+11.
static bool may_be_rounded(Cell cell, double value) {
    return value >= 0x1p53 || (value >= 1e11 && cell_length(cell) < 20);
}

static Status parse_id(Cell cell, uint64_t *id, Error *error) {
    Number number;
    const CellKind kind = cell_kind(cell, &number);
    if (kind == CELL_WORD)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%s\" is not an id; number the vertices, or put # before a line that is no "
                    "edge",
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

static inline bool is_in_range(const EdgeText *text, uint64_t id) {
    return id >= text->first_id && id <= text->last_id;
}

static Status take_id(const EdgeText *text, Line line, size_t column, uint64_t *id, Error *error) {
    const Cell cell = cells_at(&text->cells, column);
    if (!cell_to_count(cell, id) && parse_id(cell, id, error) != STATUS_OK) {
        blame_place(text->path, line.number, column + 1, error);
        return STATUS_BAD_INPUT;
    }
    if (is_in_range(text, *id))
        return STATUS_OK;
    return FAIL_IN(text->path, line.number, column + 1, error,
                   "the id %" PRIu64 " is out of range; this format counts from 1, and line %zu "
                   "promises %zu vertices",
                   *id, text->promise.line, text->promise.vertices);
}

// Weights are compared by their bits, so -0 has to become 0.
static inline bool to_weight(double value, float *weight) {
    *weight = fabsf((float)value);
    return value >= 0 && isfinite(*weight);
}

static Status take_weight(const EdgeText *text, Line line, float *weight, Error *error) {
    const size_t column = text->columns.weight;
    const Cell cell = cells_at(&text->cells, column);
    Number number;
    if (!number_parse(cell.start, cell.end, &number)) {
        cell_explain(cell, error);
        blame_place(text->path, line.number, column + 1, error);
        return STATUS_BAD_INPUT;
    }
    const char *fault = NULL;
    if (!to_weight(number.value, weight))
        fault = number.value < 0 ? "is negative; give weights of 0 or more"
                                 : "is too large for float32; scale the weights down";
    else if (number.mark == ',' && text->columns.separator != ';' && cell_may_be_thousands(cell))
        fault = "may have a decimal comma or a thousands separator; write it with neither";
    return fault ? FAIL_IN(text->path, line.number, column + 1, error, "the weight %s %s",
                           cell_excerpt(cell).text, fault)
                 : STATUS_OK;
}

static Status check_columns(const EdgeText *text, Line line, Error *error) {
    const Cells *cells = &text->cells;
    if (is_market_banner(line))
        return FAIL_IN(text->path, line.number, 0, error,
                       "a Matrix Market banner below the top; give one graph to a file");
    if (text->format == EDGES_DIMACS &&
        !cell_is_one_of(cells_at(cells, 0), (const char *const[]){"a", NULL}))
        return FAIL_IN(text->path, line.number, 0, error,
                       "not an arc; write \"a FROM TO WEIGHT\", or start a comment with c");
    if (cells->count > text->columns.width || cells->count + cells->padding < text->columns.width)
        return FAIL_IN(
            text->path, line.number, 0, error,
            "%zu column%s, where line %zu calls for %zu; give every edge the same columns and "
            "separator, put # before a title, and check that the file is whole",
            cells->count, cells->count == 1 ? "" : "s", text->columns.line, text->columns.width);
    return STATUS_OK;
}

Status edge_parse(EdgeText *text, Line line, FileEdge *edge, Error *error) {
    const EdgeColumns *columns = &text->columns;
    TRY(cells_split(line, columns->separator, &text->cells, error));
    TRY(check_columns(text, line, error));
    TRY(take_id(text, line, columns->from, &edge->from, error));
    TRY(take_id(text, line, columns->to, &edge->to, error));
    return columns->weight == NO_COLUMN ? STATUS_OK : take_weight(text, line, &edge->weight, error);
}

// Each `plain` returns the end of what it took, or NULL.
static inline const char *plain_id(const char *start, uint64_t *id) {
    const char *at = start;
    uint64_t value = 0;
    for (; is_digit(*at); at++)
        value = 10 * value + (uint64_t)(*at - '0');
    *id = value;
    if (at == start || at - start > MOST_SAFE_DIGITS)
        return NULL;
    return at[0] == '.' && at[1] == '0' ? at + 2 : at;
}

static inline const char *plain_weight(const char *start, float *weight) {
    const char *at = start;
    while (is_digit(*at) || *at == '.' || *at == 'e' || *at == 'E' || *at == '-' || *at == '+')
        at++;
    Number number;
    return number_parse(start, at, &number) && to_weight(number.value, weight) ? at : NULL;
}

static inline const char *plain_separator(const char *start, char separator) {
    const char *at = start;
    if (separator != ' ')
        return *at == separator ? at + 1 : NULL;
    while (*at == ' ' || *at == '\t')
        at++;
    return at > start ? at : NULL;
}

size_t edge_parse_plain(const EdgeText *text, const char *start, FileEdge *edge) {
    const EdgeColumns *columns = &text->columns;
    const char *at = start;
    for (size_t column = 0; column < columns->width; column++) {
        if (column > 0 && !(at = plain_separator(at, columns->separator)))
            return 0;
        if (column == columns->from)
            at = plain_id(at, &edge->from);
        else if (column == columns->to)
            at = plain_id(at, &edge->to);
        else if (column == columns->weight)
            at = plain_weight(at, &edge->weight);
        else if (text->format == EDGES_DIMACS)
            at = *at == 'a' ? at + 1 : NULL;
        else
            at = plain_id(at, &(uint64_t){0});
        if (!at)
            return 0;
    }
    at += *at == ' ';
    at += *at == '\r';
    const bool sound = *at == '\n' && is_in_range(text, edge->from) && is_in_range(text, edge->to);
    return sound ? (size_t)(at + 1 - start) : 0;
}
