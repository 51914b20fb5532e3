// The key `columns`: names, numbers from 1 and ranges of numbers, with commas between them.
#include "datasets/text/table.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

// Takes "3", "3-7", and "3-" for all from the third on.
static bool parse_range(TextCell part, size_t width, size_t *first, size_t *last) {
    const char *dash = part.start + strspn(part.start, DIGITS);
    *first = *last = strtoull(part.start, NULL, 10);
    if (dash == part.start || dash >= part.end)
        return dash > part.start;
    *last = dash + 1 == part.end ? width : strtoull(dash + 1, NULL, 10);
    return *dash == '-' && dash + 1 + strspn(dash + 1, DIGITS) == part.end;
}

bool chooses_by_name(const TextTable *table) {
    const char *columns = table->params->columns;
    return columns && columns[strspn(columns, DIGITS ",- ")] != '\0';
}

// Counts from 1. A name in the wrong case serves only where none has the right one.
static size_t count_named(const TextTable *table, TextCell part, size_t *number) {
    size_t found = 0;
    for (int any_case = 0; any_case <= 1 && found == 0; any_case++) {
        for (size_t column = 0; column < table->width; column++) {
            const TextCell name = column_name(table, column);
            if (cell_length(name) != cell_length(part) || cell_length(name) == 0 ||
                (any_case ? strncasecmp : strncmp)(name.start, part.start, cell_length(name)) != 0)
                continue;
            found++;
            *number = column + 1;
        }
    }
    return found;
}

static Status take_part(TextTable *table, TextCell part, Error *error) {
    const char *path = table->sample->path;
    size_t first = 0, last = 0;
    if (!parse_range(part, table->width, &first, &last)) {
        first = 0;
        if (count_named(table, part, &first) > 1)
            return FAIL_IN(path, table->last_top_line, 0, error,
                           "several columns are called \"%s\"; give columns as numbers",
                           cell_excerpt(part).text);
        last = first;
    }
    if (first == 0 || first > last || last > table->width)
        return FAIL_IN(path, first_line(table), 0, error,
                       "there is no column \"%s\"; give columns as a header names them, or as "
                       "numbers and ranges from 1 to %zu",
                       cell_excerpt(part).text, table->width);
    for (size_t column = first - 1; column < last; column++) {
        if (table->roles[column] == COLUMN_VALUES)
            return FAIL_IN(path, first_line(table), column + 1, error,
                           "columns has this column twice; give it once");
        add_dimension(table, column);
    }
    return STATUS_OK;
}

Status take_chosen_columns(TextTable *table, Error *error) {
    for (size_t column = 0; column < table->width; column++)
        table->roles[column] = COLUMN_NAMES;
    const char *text = table->params->columns;
    TextCells parts = {0};
    Status status = cells_split((Line){text, text + strlen(text), 0}, ',', &parts, error);
    for (size_t i = 0; status == STATUS_OK && i < max_size(parts.count, 1); i++)
        status = take_part(table, cells_at(&parts, i), error);
    free(parts.items);
    return status;
}
