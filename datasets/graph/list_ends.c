// Tells which two of an edge list's columns hold the ends, or refuses with two readings.
#include "datasets/graph/list_table.h"

#include <string.h>

static Status refuse_ends(const ListTable *table, const size_t one[2], const size_t other[2],
                          Error *error) {
    const Excerpt words[] = {column_word(table, one[0]), column_word(table, one[1]),
                             column_word(table, other[0]), column_word(table, other[1])};
    return FAIL_IN(table->text->path, table->text->columns.line, 0, error,
                   "the ends of an edge may be the columns %s and %s, or %s and %s; choose with "
                   "--set columns=%s,%s or --set columns=%s,%s, and add any column of weights to "
                   "that%s",
                   words[0].text, words[1].text, words[2].text, words[3].text, words[0].text,
                   words[1].text, words[2].text, words[3].text,
                   table->count > (table->sample->header ? 5 : 3)
                       ? ". An adjacency matrix takes --set columns=matrix. " ADJACENCY_LISTS
                       : "");
}

bool may_hold_ends(const ListColumn *column) {
    const ColumnKind kind = column->contents.kind;
    return (kind == HOLDS_INTEGERS || kind == HOLDS_NAMES) && !column->contents.directions;
}

// Lists the columns that neither their names nor their contents rule out, and returns their count.
static size_t list_candidates(const ListTable *table, size_t candidates[MOST_COLUMNS]) {
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        const ListColumn *column = &table->columns[i];
        const bool is_index = column->named == NAMES_INDEX && table->sample->header;
        const bool is_time = count >= 2 && column->contents.timestamps;
        if (may_hold_ends(column) && !is_index && !is_time && column->named < NAMES_NOTE)
            candidates[count++] = i;
    }
    return count;
}

// Numbered names such as score_1 and score_2 are the ends only where nothing but a key comes first.
static PairKind pair_in(const ListTable *table, size_t from, size_t to) {
    const ListColumn *columns = table->columns;
    const PairKind kind = pair_kind(&columns[from].name, &columns[to].name);
    if (kind > PAIR_STANDARD && !(may_hold_ends(&columns[from]) && may_hold_ends(&columns[to])))
        return PAIR_NONE;
    for (size_t i = 0; kind == PAIR_NUMBERED && columns[from].named != NAMES_VERTEX && i < from;
         i++)
        if (may_hold_ends(&columns[i]) && i != to &&
            (columns[i].named == NAMES_OTHER || columns[i].named == NAMES_VERTEX))
            return PAIR_NONE;
    return kind;
}

static Status find_named_ends(const ListTable *table, size_t ends[2], PairKind *best,
                              Error *error) {
    size_t rival[2] = {NO_COLUMN, NO_COLUMN};
    *best = PAIR_NONE;
    for (size_t from = 0; from < table->count; from++) {
        for (size_t to = 0; to < table->count; to++) {
            const PairKind kind = pair_in(table, from, to);
            if (kind == PAIR_NONE || kind > *best)
                continue;
            rival[0] = NO_COLUMN;
            memcpy(kind < *best ? ends : rival, (size_t[]){from, to}, sizeof rival);
            *best = kind;
        }
    }
    return rival[0] == NO_COLUMN ? STATUS_OK : refuse_ends(table, ends, rival, error);
}

// Whether the first two candidates are the ends, and the others are not: two columns of names
// beside numbers, two of ids before text, or ids and then weights in columns that have no names.
static bool first_two_stand_out(const ListTable *table, const size_t *candidates, size_t count) {
    const ListColumn *a = &table->columns[candidates[0]], *b = &table->columns[candidates[1]],
                     *third = &table->columns[candidates[2]];
    bool differ = a->contents.kind == b->contents.kind;
    for (size_t i = 2; i < count; i++)
        differ &= table->columns[candidates[i]].contents.kind != a->contents.kind;
    if (differ || count > 3)
        return differ;
    if (cell_is_name(a->heading))
        return a->named == NAMES_VERTEX && b->named == NAMES_VERTEX && third->named == NAMES_OTHER;
    return third->contents.kind == HOLDS_INTEGERS &&
           (a->contents.kind == HOLDS_NAMES || b->contents.kind == HOLDS_INTEGERS);
}

// An id or two with a fault is refused by its line. A column of fractions is not one of ids.
static bool is_faulty(const ListColumn *column) {
    return column->contents.kind == HOLDS_REALS && column->contents.reals == 1;
}

// Where the names of the columns have left nothing but the first two.
static Status take_first_two(const ListTable *table, size_t ends[2], Error *error) {
    const ListColumn *columns = table->columns;
    ends[0] = table->sample->header && table->count > 2 && columns[0].named == NAMES_INDEX;
    ends[1] = ends[0] + 1;
    for (size_t end = 0; end < 2; end++) {
        const ListColumn *column = &columns[ends[end]];
        const bool beside_names = columns[ends[!end]].contents.kind == HOLDS_NAMES;
        if ((column->named >= NAMES_NOTE && column->named < NAMES_AMOUNT) ||
            (beside_names && column->contents.reals > 1))
            return FAIL_IN(table->text->path, table->text->columns.line, ends[end] + 1, error,
                           "this column does not look like the ends of edges; give a source and a "
                           "target to each line, or use --set columns=%zu,%zu if these are",
                           ends[0] + 1, ends[1] + 1);
    }
    return STATUS_OK;
}

static Status find_unnamed_ends(const ListTable *table, size_t ends[2], Error *error) {
    const ListColumn *columns = table->columns;
    const bool headless = !table->sample->header;
    size_t found[MOST_COLUMNS];
    size_t count = list_candidates(table, found);
    if (count < 2 || (headless && (is_faulty(&columns[0]) || is_faulty(&columns[1]))))
        return take_first_two(table, ends, error);
    if (headless && found[1] != 1)
        return refuse_ends(table, (size_t[]){0, 1}, found, error);
    // An edge's number is told from named ends by its kind.
    const bool keyed = count > 2 && columns[found[0]].named == NAMES_KEY &&
                       columns[found[0]].contents.kind != columns[found[1]].contents.kind;
    const size_t *candidates = found + keyed;
    count -= keyed;
    memcpy(ends, candidates, 2 * sizeof *ends);
    if (count == 2)
        return STATUS_OK;
    const bool indexed =
        headless ? may_start_with_index(table) : columns[ends[0]].named == NAMES_KEY;
    if (!indexed && first_two_stand_out(table, candidates, count))
        return STATUS_OK;
    // In "ann likes bob", the middle column is the relation.
    const ColumnKind third = columns[candidates[2]].contents.kind;
    const bool is_triple = !indexed && third == columns[ends[0]].contents.kind &&
                           (third == HOLDS_NAMES || third != columns[ends[1]].contents.kind);
    return refuse_ends(table, ends, (size_t[]){ends[!is_triple], candidates[2]}, error);
}

// As in x_1,x_2,x_3, where any two may be the ends.
static Status check_for_third(const ListTable *table, const size_t ends[2], Error *error) {
    const ListColumn *second = &table->columns[ends[1]];
    ColumnName third = second->name;
    char *last = third.text + strlen(third.text) - 1;
    if (!strchr("12b", (*last)++))
        return STATUS_OK;
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->columns[i].name.text, third.text) == 0 &&
            table->columns[i].contents.kind == second->contents.kind)
            return refuse_ends(table, ends, (size_t[]){ends[1], i}, error);
    return STATUS_OK;
}

// A query and a single neighbour are an edge.
static bool is_knn_table(const ListColumn *columns) {
    return strcmp(columns[0].name.text, "query") == 0 &&
           (strcmp(columns[1].name.text, "distance1") == 0 ||
            strcmp(columns[2].name.text, "neighbour2") == 0);
}

Status list_ends_find(const ListTable *table, Error *error) {
    if (is_knn_table(table->columns))
        return FAIL_IN(table->text->path, table->text->columns.line, 0, error,
                       "this table has a row for each query, and not for each edge; write the "
                       "graph with anngrid knn --graph FILE.mtx");
    size_t ends[2] = {0, 1};
    PairKind pair = PAIR_NONE;
    TRY(find_named_ends(table, ends, &pair, error));
    if (pair == PAIR_NUMBERED)
        TRY(check_for_third(table, ends, error));
    if (pair == PAIR_NONE && !table->text->konect)
        TRY(find_unnamed_ends(table, ends, error));
    table->text->columns.from = ends[0];
    table->text->columns.to = ends[1];
    return STATUS_OK;
}
