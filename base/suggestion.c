#include "base/suggestion.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_EDITS = 2 };

// The Levenshtein distance, ignoring case. Of long strings only the start counts.
static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 63 };
    const size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = min_size(replaced, min_size(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

static bool is_listed(const char *list, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = strstr(list, name); at && *at; at = strstr(at + 1, name))
        if ((at == list || at[-1] == ' ') && (at[length] == ',' || !at[length]))
            return true;
    return false;
}

bool suggestion_offer(Suggestion *suggestion, const char *name) {
    const size_t length = strlen(suggestion->all);
    if (!is_listed(suggestion->all, name))
        snprintf(suggestion->all + length, sizeof suggestion->all - length, "%s%s",
                 length ? ", " : "", name);
    const size_t distance = edit_distance(suggestion->given, name);
    const size_t to_beat = *suggestion->closest ? suggestion->distance : MOST_EDITS + 1;
    if (distance < to_beat && 2 * distance <= strlen(name)) {
        snprintf(suggestion->closest, sizeof suggestion->closest, "%s", name);
        suggestion->distance = distance;
    }
    return strcmp(suggestion->given, name) == 0;
}

Status suggestion_explain(const Suggestion *suggestion, const char *what, Error *error) {
    if (*suggestion->closest)
        error_set(error, "did you mean \"%s\"?", suggestion->closest);
    else
        error_set(error, "choose from %s", suggestion->all);
    error_prefix(error, "unknown %s \"%.200s\"; ", what, suggestion->given);
    return STATUS_BAD_INPUT;
}
