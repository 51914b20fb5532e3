// The quick parser of an edge's line. edge_line.c has the general one.
#include "datasets/graph/edge_line.h"

#include <string.h>

enum { MOST_SAFE_DIGITS = 18 };

#define EACH_BYTE 0x0101010101010101

// Takes up to 8 digits from one little-endian word, and returns their count. A loop over them would
// mispredict its end, since the lengths of ids vary.
static inline size_t word_of_digits(const char *start, uint64_t *value) {
    uint64_t word;
    memcpy(&word, start, sizeof word);
    word ^= '0' * EACH_BYTE;
    const uint64_t others = ((word + (0x80 - 10) * EACH_BYTE) | word) & 0x8080808080808080;
    const size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : sizeof word;
    word <<= (64 - 8 * count) % 64;
    word = (10 * word + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (100 * word + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (10000 * word + (word >> 32)) & UINT32_MAX;
    return count;
}

// Each `plain` returns the end of what it took, or NULL.
static inline const char *plain_id(const char *start, const char *end, uint64_t *id) {
    const char *at = start;
    uint64_t value = 0;
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && end - start >= (ptrdiff_t)sizeof value)
        at += word_of_digits(start, &value);
    for (; is_digit(*at); at++)
        value = 10 * value + (uint64_t)(*at - '0');
    *id = value;
    if (at == start || at - start > MOST_SAFE_DIGITS || (*start == '0' && at - start > 1))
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

// A cell that is passed over. At the start of a line it must not be the mark of a comment.
static inline const char *plain_other(const char *start, char separator) {
    const char *at = start;
    const unsigned char least = separator == ' ' ? '!' : ' ';
    while ((unsigned char)*at >= least && *at != separator && *at != '"')
        at++;
    return *start == ' ' || *start == '#' || *start == '%' || (separator == ' ' && at == start)
               ? NULL
               : at;
}

static inline const char *plain_direction(const char *start, char separator, bool *mutual) {
    const char *end = plain_other(start, separator);
    return end && cell_to_direction((TextCell){start, end, false}, mutual) ? end : NULL;
}

static inline const char *plain_separator(const char *start, char separator) {
    const char *at = start;
    if (separator != ' ')
        return *at == separator ? at + 1 : NULL;
    while (*at == ' ' || *at == '\t')
        at++;
    return at > start ? at : NULL;
}

size_t edge_parse_plain(const EdgeText *text, FileEdge *edge) {
    const char *start = lines_ahead(&text->lines), *end = text->lines.text + text->lines.length;
    const EdgeColumns *columns = &text->columns;
    const char *at = start;
    for (size_t column = 0; column < columns->width; column++) {
        if (column > 0 && !(at = plain_separator(at, columns->separator)))
            return 0;
        if (column == columns->from)
            at = plain_id(at, end, &edge->from);
        else if (column == columns->to)
            at = plain_id(at, end, &edge->to);
        else if (column == columns->weight)
            at = plain_weight(at, &edge->weight);
        else if (column == columns->type)
            at = plain_direction(at, columns->separator, &edge->mutual);
        else if (column == 0 && text->format == EDGES_DIMACS)
            at = *at == 'a' ? at + 1 : NULL;
        else
            at = plain_other(at, columns->separator);
        if (!at)
            return 0;
    }
    at += *at == ' ';
    at += *at == '\r';
    const bool sound =
        *at == '\n' && is_in_range(text, 0, edge->from) && is_in_range(text, 1, edge->to);
    return sound ? (size_t)(at + 1 - start) : 0;
}
