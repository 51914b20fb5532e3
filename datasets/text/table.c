#include "datasets/text/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool is_label_name(TextCell name) {
    static const char *const whole_names[] = {
        "#",         "no",       "no.",        "nr",           "nr.",        "row",
        "row.names", "rownames", "rowid",      "rownum",       "row_number", "row number",
        "key",       "name",     "word",       "label",        "labels",     "class",
        "target",    "category", "cluster",    "query",        "item",       "vertex",
        "...1",      "level_0",  "unnamed: 0", "unnamed: 0.1", NULL};
    static const char *const endings[] = {"id", "ids", "idx", "index", NULL};
    TextCell last_word = {name.end, name.end, false};
    while (last_word.start > name.start && !strchr("_ .-", last_word.start[-1]))
        last_word.start--;
    // A "refractive index" is a measurement.
    const bool measured = last_word.start > name.start && cell_length(last_word) == strlen("index");
    const bool camel_case = cell_length(name) > 2 && name.end[-3] >= 'a' && name.end[-2] == 'I' &&
                            strchr("dD", name.end[-1]);
    return cell_is_one_of(name, whole_names) || camel_case ||
           (cell_is_one_of(last_word, endings) && !measured);
}

// Among names of rows, as among the words of a language, a few may read as numbers.
bool is_text_column(const TableSample *sample, size_t first, size_t column) {
    const CellCounts counts = count_column(sample, first, column);
    return counts.of[CELL_WORD] > counts.of[CELL_NUMBER] + counts.of[CELL_MALFORMED] &&
           (column == 0 || counts.of[CELL_NUMBER] <= counts.of[CELL_WORD] / 4);
}

Rise column_rise(const TableSample *sample, size_t first, size_t column) {
    Rise rise = RISE_BY_ONE;
    double last = 0;
    for (size_t i = first; i < sample->count; i++) {
        Number number;
        if (cell_kind(cells_at(&sample->lines[i].cells, column), &number) != CELL_NUMBER ||
            number.value != floor(number.value) || (i > first && number.value <= last))
            return RISE_NONE;
        if (i > first && number.value != last + 1)
            rise = RISE_UNEVEN;
        last = number.value;
    }
    return rise;
}

void table_warn(TextTable *table, size_t line, size_t column, const char *format, ...) {
    Error ambiguity;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ambiguity.message, sizeof ambiguity.message, format, arguments);
    va_end(arguments);
    blame_place(table->sample->path, line, column, &ambiguity);
    if (*table->warning->message)
        error_prefix(&ambiguity, "%s\n", table->warning->message);
    *table->warning = ambiguity;
}
