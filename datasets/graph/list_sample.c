#include "datasets/graph/list_sample.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

#define SEPARATORS "\t;,| "
#define DIGITS "0123456789"

// Long lines end the sample early.
#define ENOUGH_BYTES MIB
enum { LEAST_LINES = 8 };

static Status copy_line(Line line, Line *copy, Error *error) {
    const size_t length = (size_t)(line.end - line.start);
    char *bytes = NULL;
    TRY(ALLOCATE(bytes, length + 1, error));
    *copy = (Line){memcpy(bytes, line.start, length), bytes + length, line.number};
    return STATUS_OK;
}

// The weight is the attribute of that name, or else one that is a length.
static void note_attributes(EdgeText *text, TextCell attributes, size_t *best) {
    static const char *const keys[] = {"weight", "distance", "length", "cost"};
    for (size_t i = 0; i < min_size(*best, COUNT_OF(keys)); i++)
        if (find_attribute(attributes, keys[i], &(TextCell){0}))
            *best = i;
    text->columns.attribute = keys[*best < COUNT_OF(keys) ? *best : 0];
}

static Status collect(EdgeText *text, ListSample *sample, Error *error) {
    TRY(copy_line((Line){text->comment, strchr(text->comment, '\0'), text->pending.number - 1},
                  &sample->comment.line, error));
    size_t bytes = 0, best_key = SIZE_MAX;
    while (sample->count < MOST_LIST_LINES &&
           (bytes < ENOUGH_BYTES || sample->count < LEAST_LINES)) {
        Line line;
        TRY(edge_text_next_line(text, &line, error));
        sample->whole = !line.start;
        if (sample->whole)
            break;
        const char *word = line.start + (*line.start == '"');
        if (sample->count == 0 && strncasecmp(word, "sep=", strlen("sep=")) == 0)
            continue; // Excel's way to name the separator
        const TextCell attributes = cut_attributes(&line);
        if (cell_length(attributes) > 0)
            note_attributes(text, attributes, &best_key);
        bytes += (size_t)(line.end - line.start);
        TRY(copy_line(line, &sample->lines[sample->count++].line, error));
    }
    return STATUS_OK;
}

static Status split_lines(ListSample *sample, char separator, Error *error) {
    for (ListLine *at = sample->lines; at < sample->lines + sample->count; at++)
        TRY(cells_split(at->line, separator, &at->cells, error));
    return cells_split(sample->comment.line, separator, &sample->comment.cells, error);
}

// Of the lower half of the lines, whether at least half pass.
static bool mostly(const ListSample *sample, bool (*passes)(const ListLine *)) {
    size_t passed = 0;
    for (size_t i = sample_middle(sample); i < sample->count; i++)
        passed += passes(&sample->lines[i]);
    return 2 * passed >= sample->count - sample_middle(sample);
}

static bool starts_with_two_numbers(const ListLine *line) {
    return cell_is_number(cells_at(&line->cells, 0)) && cell_is_number(cells_at(&line->cells, 1));
}

static bool has_two_cells(const ListLine *line) {
    return line->cells.count + line->cells.padding >= 2;
}

// As in "ant bee 0,5".
static bool ends_in_decimal_comma(const ListLine *line) {
    const TextCell weight = cells_at(&line->cells, 2);
    Number number;
    return line->cells.count == 3 && number_parse(weight.start, weight.end, &number) &&
           number.mark == ',' &&
           memchr(line->line.start, ',', (size_t)(weight.start - line->line.start)) == NULL;
}

// The first that yields two ids. Failing that, the first that parts the lines at all, since a name
// is likelier to have a space in it than a comma, and a comma than a tab.
static Status choose_separator(ListSample *sample, char *chosen, Error *error) {
    for (const char *separator = SEPARATORS; *separator; separator++) {
        TRY(split_lines(sample, *separator, error));
        const bool sure =
            mostly(sample, starts_with_two_numbers) ||
            (*separator == ' ' && *chosen == ',' && mostly(sample, ends_in_decimal_comma));
        if (sure || (!*chosen && mostly(sample, has_two_cells)))
            *chosen = *separator;
        if (sure)
            break;
    }
    return *chosen ? split_lines(sample, *chosen, error) : STATUS_OK;
}

Status list_sample_take(EdgeText *text, ListSample *sample, Error *error) {
    *sample = (ListSample){0};
    TRY(collect(text, sample, error));
    if (sample->count == 0)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "no edge up to here; give two ids to a line");
    char *separator = &text->columns.separator;
    *separator = given_separator(&text->file->table);
    TRY(*separator ? split_lines(sample, *separator, error)
                   : choose_separator(sample, separator, error));
    if (*separator && mostly(sample, has_two_cells))
        return STATUS_OK;
    return FAIL_IN(text->path, sample->lines[sample_middle(sample)].line.number, 0, error,
                   "one column, where an edge has two ends; part them with a space, a tab or a "
                   "comma, or put # before a line that is no edge");
}

void list_sample_destroy(ListSample *sample) {
    for (size_t i = 0; i <= sample->count; i++) {
        const ListLine *line = i < sample->count ? &sample->lines[i] : &sample->comment;
        free((char *)line->line.start);
        free(line->cells.items);
    }
}

static size_t count_of(TextCell cell, const char *characters) {
    size_t count = 0;
    for (const char *at = cell.start; at < cell.end; at++)
        count += strchr(characters, *at) != NULL;
    return count;
}

bool cell_is_name(TextCell cell) {
    const CellKind kind = cell_kind(cell, &(Number){0});
    const size_t digits = count_of(cell, DIGITS);
    const bool punctuated =
        digits > 0 && digits + count_of(cell, "()[]{}:;,'\" ") == cell_length(cell);
    return (kind == CELL_WORD || kind == CELL_MALFORMED) && !punctuated;
}

bool has_only_names(const TextCells *line) {
    size_t words = 0;
    for (size_t column = 0; column < line->count; column++) {
        if (cell_is_number(line->items[column]))
            return false;
        words += cell_is_name(line->items[column]);
    }
    return words >= 2;
}

bool numbers_columns(const TextCells *line, size_t first) {
    for (size_t column = first; column < line->count; column++) {
        uint64_t name = 0;
        if (!cell_to_count(line->items[column], &name) || name != column - first)
            return false;
    }
    return line->count >= first + 2;
}

// Such as 2024-01-31, 31.01.2024 and 10:15, but not an IP address.
static bool is_date(TextCell cell) {
    const size_t marks = count_of(cell, "-/:"), dots = count_of(cell, ".");
    return is_digit(*cell.start) && count_of(cell, DIGITS "-/:.+ TZAPM") == cell_length(cell) &&
           (marks >= 2 || count_of(cell, ":") > 0 || dots == 2);
}

// From 1990 to 2100, in any unit from seconds down to nanoseconds.
static bool is_timestamp(double value) {
    for (size_t units = 0; units < 3 && value > 1e11; units++)
        value /= 1000;
    return value > 6.3e8 && value < 4.1e9;
}

static ColumnKind kind_of(TextCell cell, Number *number) {
    const CellKind kind = cell_kind(cell, number);
    if (kind == CELL_NUMBER)
        return number->value >= 0 && number->value == floor(number->value) ? HOLDS_INTEGERS
                                                                           : HOLDS_REALS;
    return kind == CELL_EMPTY || kind == CELL_MISSING ? HOLDS_NOTHING
           : is_date(cell)                            ? HOLDS_DATES
           : cell_is_name(cell)                       ? HOLDS_NAMES
                                                      : HOLDS_REALS;
}

ColumnContents column_contents(const ListSample *sample, size_t first, size_t column) {
    ColumnContents contents = {.counts_up = true, .timestamps = true};
    size_t of[HOLDS_NAMES + 1] = {0};
    size_t malformed = 0, with_units = 0, directions = 0;
    double start = 0;
    for (size_t line = first; line < sample->count; line++) {
        const TextCell cell = sample_cell(sample, line, column);
        Number number = {0};
        const ColumnKind kind = kind_of(cell, &number);
        of[kind]++;
        const CellKind plain = cell_kind(cell, &number);
        malformed += kind != HOLDS_DATES && (plain == CELL_MISSING || plain == CELL_MALFORMED);
        with_units += kind == HOLDS_NAMES && is_digit(*cell.start);
        start = line == first ? number.value : start;
        contents.counts_up &=
            kind == HOLDS_INTEGERS && start <= 1 && number.value == start + (double)(line - first);
        contents.timestamps &= kind != HOLDS_NAMES && is_timestamp(number.value);
        directions += plain == CELL_WORD && cell_to_direction(cell, &(bool){0});
    }
    const size_t numbers = of[HOLDS_INTEGERS] + of[HOLDS_REALS];
    if (of[HOLDS_NAMES] + of[HOLDS_DATES] > numbers)
        contents.kind = of[HOLDS_DATES] > of[HOLDS_NAMES] ? HOLDS_DATES : HOLDS_NAMES;
    else if (numbers > 0)
        contents.kind = of[HOLDS_REALS] ? HOLDS_REALS : HOLDS_INTEGERS;
    contents.malformed = 2 * malformed > sample->count - first;
    contents.with_units = 2 * with_units > sample->count - first;
    contents.reals = of[HOLDS_REALS];
    contents.directions = 2 * directions > of[HOLDS_NAMES] + numbers;
    return contents;
}
