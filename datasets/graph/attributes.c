// The dictionary that NetworkX's write_edgelist puts after each edge.
#include "datasets/graph/edge_line.h"

#include <string.h>

TextCell cut_attributes(Line *line) {
    const char *end = line->end;
    while (end > line->start && strchr(" \t\"", end[-1]))
        end--;
    const char *brace = memchr(line->start, '{', (size_t)(end - line->start));
    const char *before = brace && brace > line->start + 1 ? brace - 1 - (brace[-1] == '"') : NULL;
    if (!before || end[-1] != '}' || !strchr("}'\"", brace[1]) || !strchr(" \t,;|", *before))
        return (TextCell){end, end, false};
    line->end = before;
    return (TextCell){brace, end, false};
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

// A number of NumPy's is written as np.float64(0.5).
bool find_attribute(TextCell attributes, const char *key, TextCell *value) {
    const size_t length = strlen(key);
    for (const char *at = attributes.start; (size_t)(attributes.end - at) > length + 3; at++) {
        if (!is_quote(*at) || strncasecmp(at + 1, key, length) != 0 || !is_quote(at[length + 1]))
            continue;
        const char *start = at + length + 1 + strspn(at + length + 1, "'\"");
        if (*start != ':')
            continue;
        start += strspn(start, ": '\"");
        const char *bracket = start + strcspn(start, "(,}");
        start = *bracket == '(' ? bracket + 1 : start;
        *value = (TextCell){start, start + strcspn(start, "),}'\""), false};
        return true;
    }
    return false;
}

bool has_numeric_attribute(TextCell attributes) {
    for (const char *at = attributes.start; at < attributes.end; at++)
        if (strchr(":(", *at) && is_digit(at[1 + strspn(at + 1, " -'\"")]))
            return true;
    return false;
}
