// Tells which of an edge list's columns hold the ends, the weight and the direction. Where two
// readings remain, the list is refused, and the key `columns` chooses.
#include "datasets/graph/list_table.h"

#include <stdio.h>
#include <string.h>

Excerpt column_word(const ListTable *table, size_t column) {
    Excerpt word = cell_excerpt(table->columns[column].heading);
    if (!*word.text || is_digit(*word.text) || strpbrk(word.text, " ,?'\"$`\\;&|<>()*"))
        snprintf(word.text, sizeof word.text, "%zu", column + 1);
    return word;
}

// The next of its parts, without moving past the end.
static TextCell next_part(const char **at) {
    const char *start = *at + strspn(*at, " "), *end = start + strcspn(start, ",");
    *at = end + (*end == ',');
    while (end > start && end[-1] == ' ')
        end--;
    return (TextCell){start, end, false};
}

static size_t find_heading(const TextCells *header, TextCell name) {
    for (size_t column = 0; header && column < header->count; column++)
        if (cell_length(header->items[column]) == cell_length(name) &&
            strncasecmp(header->items[column].start, name.start, cell_length(name)) == 0)
            return column;
    return NO_COLUMN;
}

bool has_chosen_columns(const char *columns, const TextCells *line) {
    size_t found = 0;
    while (*columns) {
        const TextCell part = next_part(&columns);
        found += !cell_is_number(part) && find_heading(line, part) != NO_COLUMN;
    }
    return found >= 2;
}

static Status take_chosen(const ListTable *table, Error *error) {
    EdgeText *text = table->text;
    EdgeColumns *columns = &text->columns;
    size_t *const places[] = {&columns->from, &columns->to, &columns->weight};
    const char *at = text->file->table.columns;
    size_t count = 0;
    for (; *at && count < COUNT_OF(places); count++) {
        const TextCell part = next_part(&at);
        uint64_t number = 0;
        const size_t named = find_heading(table->sample->header, part);
        if (!cell_to_count(part, &number) && named != NO_COLUMN)
            number = named + table->sample->unnamed + 1;
        if (number == 0 && count == 2 && columns->attribute && !*at) {
            columns->attribute = part.start;
            text->spare = SPARE_AMOUNTS; // unless some edge has it
            continue;
        }
        if (number == 0 || number > columns->width)
            return FAIL_IN(text->path, columns->line, 0, error,
                           "there is no column \"%s\"; give columns as the header names them, or "
                           "as numbers from 1 to %zu",
                           cell_excerpt(part).text, columns->width);
        *places[count] = number - 1;
    }
    if (count >= 2 && !*at && columns->from != columns->to && columns->weight != columns->from &&
        columns->weight != columns->to)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s: columns takes the source, the target and perhaps the weight, as in "
                "columns=from,to,km or columns=2,3; or else matrix",
                text->path);
}

static Status doubt_weight(const ListTable *table, size_t column, size_t other, Error *error) {
    EdgeText *text = table->text;
    const Excerpt from = column_word(table, text->columns.from),
                  to = column_word(table, text->columns.to), weight = column_word(table, column);
    text->weighted = true;
    return if_weights_are_read(
        text, FAIL_IN(text->path, text->columns.line, 0, error,
                      "the weights may be the column %s, or %s%s; choose with --set "
                      "columns=%s,%s,%s, or with --set columns=%s,%s for none",
                      weight.text, other == NO_COLUMN ? "it may hold times or keys" : "the column ",
                      other == NO_COLUMN ? "" : column_word(table, other).text, from.text, to.text,
                      weight.text, from.text, to.text));
}

// Of a column that is not taken for the weights.
static void note_spare(EdgeText *text, const ListColumn *column) {
    const ColumnContents contents = column->contents;
    if ((column->named == NAMES_AMOUNT && contents.kind != HOLDS_NOTHING) ||
        (contents.with_units && column->named != NAMES_NOTE))
        text->spare = SPARE_AMOUNTS;
    else if (text->spare == SPARE_NONE && (holds_numbers(contents) || contents.with_units))
        text->spare = SPARE_NUMBERS;
}

static bool may_be_time(const ListColumn *column) {
    return column->named == NAMES_TIME ||
           (column->contents.timestamps && column->named != NAMES_AMOUNT);
}

// A column that is named as one, or else the only other column of numbers.
static Status find_weight(const ListTable *table, Error *error) {
    EdgeColumns *chosen = &table->text->columns;
    size_t others[MOST_COLUMNS], count = 0;
    NameKind best = NAMES_AMOUNT;
    for (size_t i = 0; i < table->count; i++) {
        const ListColumn *column = &table->columns[i];
        const NameKind named = column->named;
        const bool after_ends = i > max_size(chosen->from, chosen->to);
        if (i == chosen->from || i == chosen->to || column->contents.directions)
            continue;
        if (named >= NAMES_WEIGHT && named < best) {
            best = named;
            chosen->weight = i;
        }
        const bool is_index = named == NAMES_KEY ||
                              (!after_ends && (named == NAMES_INDEX || column->contents.counts_up));
        const bool is_time = column->contents.timestamps && (named == NAMES_TIME || count > 0);
        const bool numeric = holds_numbers(column->contents) || column->contents.malformed;
        if (numeric && !is_index && !is_time && named != NAMES_NOTE)
            others[count++] = i;
        else if (!is_index)
            note_spare(table->text, column);
    }
    if (chosen->weight != NO_COLUMN || count == 0)
        return STATUS_OK;
    const ListColumn *column = &table->columns[others[0]];
    if (!table->text->konect && (count > 1 || may_be_time(column)))
        return doubt_weight(table, others[0], count > 1 ? others[1] : NO_COLUMN, error);
    chosen->weight = others[0];
    return STATUS_OK;
}

// Where the first line is the odd one, the width is that of the others, so that it gets the blame.
// A last column with no name counts, if the first edge has it.
static void find_width(EdgeText *text, const ListSample *sample) {
    const TextCells *header = sample->header, *row = cells_of(sample, sample->first);
    const size_t second = sample->first + 1;
    if (!header && second + 1 < sample->count && cells_of(sample, second)->count != row->count &&
        cells_of(sample, second)->count == cells_of(sample, second + 1)->count &&
        cells_of(sample, second)->padding == 0) {
        row = cells_of(sample, second);
        text->columns.line = sample->lines[second].line.number;
    }
    text->columns.width = max_size(row->count, 2);
    if (header && !text->columns.attribute) {
        const size_t named = header->count + sample->unnamed;
        text->columns.width = clamp_size(row->count, named, named + header->padding);
    }
}

Status list_columns_choose(EdgeText *text, const ListSample *sample, Error *error) {
    EdgeColumns *chosen = &text->columns;
    find_width(text, sample);
    ListTable table = {text, sample, .count = min_size(chosen->width, MOST_COLUMNS)};
    for (size_t i = 0; i < table.count; i++) {
        ListColumn *column = &table.columns[i];
        column->heading =
            cells_at(sample->header ? sample->header : &(TextCells){0}, i - sample->unnamed);
        column->name = column_name_of(column->heading);
        column->named = name_kind(&column->name);
        column->contents = column_contents(sample, sample->first, i);
        column->contents.directions |= strcmp(column->name.text, "directed") == 0;
    }
    TRY(text->file->table.columns ? take_chosen(&table, error) : list_ends_find(&table, error));
    if (!text->file->table.columns && !chosen->attribute)
        TRY(find_weight(&table, error));
    for (size_t i = 0; i < table.count; i++)
        if (table.columns[i].contents.directions && i != chosen->from && i != chosen->to)
            chosen->type = i;
    if (text->file->table.columns)
        return STATUS_OK;
    const char *key = chosen->attribute ? chosen->attribute : "";
    const ColumnName name = chosen->weight < table.count
                                ? table.columns[chosen->weight].name
                                : column_name_of((TextCell){key, key + strlen(key), false});
    text->distances |= name_kind(&name) == NAMES_DISTANCE;
    return STATUS_OK;
}
