#include "datasets/graph/column_names.h"

#include "base/files.h"
#include "base/params.h"

#include <ctype.h>
#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const from_words[] = {"source", "src", "from", "origin", "orig", "sender",
                                         "start",  "row", "u",    "i",      NULL};
static const char *const to_words[] = {"target", "dst",    "dest",     "destination", "tgt",
                                       "trg",    "to",     "receiver", "recipient",   "end",
                                       "col",    "column", "v",        "j",           NULL};
static const char *const vertex_words[] = {
    "node",     "vertex",   "v",          "x",        "var",       "col",       "column",
    "id",       "name",     "user",       "item",     "person",    "friend",    "author",
    "actor",    "gene",     "protein",    "city",     "word",      "character", "parent",
    "child",    "follower", "followee",   "followed", "caller",    "callee",    "citing",
    "cited",    "head",     "tail",       "neighbor", "neighbour", "employee",  "manager",
    "customer", "product",  "interactor", "entity",   "page",      NULL};

ColumnName column_name_of(TextCell cell) {
    ColumnName name = {{0}};
    size_t length = 0;
    for (const char *at = cell.start; at < cell.end && length + 1 < sizeof name.text; at++)
        if (isalnum((unsigned char)*at) || (unsigned char)*at >= 0x80)
            name.text[length++] = (char)tolower((unsigned char)*at);
    return name;
}

static bool is_among(const char *text, const char *const *words) {
    return name_index(words, text) >= 0;
}

static bool ends_in_one_of(const char *text, const char *const *words) {
    while (*words && !ends_with(text, *words))
        words++;
    return *words;
}

// What follows the word, or NULL if the text starts otherwise.
static const char *after(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

static bool names_vertex(const char *text) {
    for (const char *const *word = vertex_words; *word; word++) {
        const char *rest = after(text, *word);
        if (rest && is_among(rest, WORDS("", "0", "1", "2", "a", "b", "id", "name", "id1", "id2",
                                         "1id", "2id")))
            return true;
    }
    return false;
}

NameKind name_kind(const ColumnName *name) {
    const char *text = name->text;
    if (is_among(text, WORDS("", "index")) || after(text, "unnamed"))
        return NAMES_INDEX;
    if (is_among(text, WORDS("id", "key", "no", "nr", "row", "idx", "x", "edge", "edgeid", "eid",
                             "linkid", "rowid", "number")))
        return NAMES_KEY;
    if (ends_in_one_of(text, WORDS("weight", "weights")))
        return NAMES_WEIGHT;
    if (after(text, "distance") || is_among(text, WORDS("dist", "length")))
        return NAMES_DISTANCE;
    if (strcmp(text, "cost") == 0)
        return NAMES_COST;
    if (is_among(text, WORDS("w", "wt", "value", "val", "count", "score", "rating", "strength",
                             "similarity", "amount", "freq", "frequency", "data", "km", "miles",
                             "minutes", "duration", "capacity")))
        return NAMES_AMOUNT;
    if (is_among(text, WORDS("time", "t")))
        return NAMES_TIME;
    if (is_among(text, WORDS("ts", "unixts", "epoch", "datetime", "createdat", "month", "day",
                             "kind", "relation", "layer", "note", "color", "colour")) ||
        ends_in_one_of(text, WORDS("timestamp", "date", "year", "label", "type")))
        return NAMES_NOTE;
    return names_vertex(text) ? NAMES_VERTEX : NAMES_OTHER;
}

// Whether the names are the same but for these two words, at their starts or at their ends. Gives
// what they share.
static bool differ_by(const ColumnName *a, const char *a_word, const ColumnName *b,
                      const char *b_word, ColumnName *stem) {
    const char *a_rest = after(a->text, a_word), *b_rest = after(b->text, b_word);
    *stem = (ColumnName){{0}};
    if (a_rest && b_rest && strcmp(a_rest, b_rest) == 0)
        return memcpy(stem->text, a_rest, strlen(a_rest));
    if (!ends_with(a->text, a_word))
        return false;
    memcpy(stem->text, a->text, strlen(a->text) - strlen(a_word));
    b_rest = after(b->text, stem->text);
    return b_rest && strcmp(b_rest, b_word) == 0;
}

// A start and an end are oftener times than vertices, unless they say of what.
static PairKind directed_kind(const char *from, const char *to, const ColumnName *stem) {
    const NameKind kind = name_kind(stem);
    if (!*stem->text && is_among(from, WORDS("source", "src")))
        return strcmp(to, "end") == 0 ? PAIR_DIRECTED : PAIR_STANDARD;
    if (is_among(stem->text, WORDS("id", "node", "nodeid", "vertex")))
        return PAIR_OF_IDS;
    if (!*stem->text)
        return strcmp(from, "start") == 0 ? PAIR_NONE : PAIR_DIRECTED;
    return strlen(from) == 1 || strlen(to) == 1 || kind >= NAMES_NOTE ? PAIR_NONE : PAIR_DIRECTED;
}

PairKind pair_kind(const ColumnName *from, const ColumnName *to) {
    static const char *const endings[][2] = {{"1", "2"},       {"0", "1"}, {"a", "b"},
                                             {"u", "v"},       {"i", "j"}, {"1id", "2id"},
                                             {"left", "right"}};
    ColumnName stem;
    for (const char *const *a = from_words; *a; a++)
        for (const char *const *b = to_words; strstr(from->text, *a) && *b; b++)
            if (differ_by(from, *a, to, *b, &stem) && directed_kind(*a, *b, &stem) != PAIR_NONE)
                return directed_kind(*a, *b, &stem);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (differ_by(from, endings[i][0], to, endings[i][1], &stem) && *stem.text)
            return PAIR_NUMBERED;
    return PAIR_NONE;
}
