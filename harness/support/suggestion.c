#include "harness/support/suggestion.h"

#include "harness/support/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_EDITS = 2 };

// Levenshtein's, blind to case, over the start of long strings.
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

void suggestion_offer(Suggestion *suggestion, const char *name) {
    names_add(&suggestion->names, name);
}

void suggestion_explain(Suggestion *suggestion, const char *what, Error *error) {
    const char *closest = NULL;
    size_t least = MOST_EDITS + 1;
    Text all = {0};
    for (size_t i = 0; i < suggestion->names.count; i++) {
        const char *name = suggestion->names.names[i];
        text_add(&all, "%s%s", i ? ", " : "", name);
        const size_t distance = edit_distance(suggestion->given, name);
        if (distance < least && 2 * distance <= strlen(name)) {
            closest = name;
            least = distance;
        }
    }
    if (closest)
        error_set(error, "did you mean \"%s\"?", closest);
    else
        error_set(error, "choose from %s", all.bytes);
    error_prefix(error, "unknown %s \"%.200s\"; ", what, suggestion->given);
    free(all.bytes);
    names_destroy(&suggestion->names);
}
