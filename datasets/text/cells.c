#include "datasets/text/cells.h"

#include "base/memory.h"

#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define DIGITS "0123456789"

static const char *const absences[] = {
    "na",   "n/a",     "<na>",    "null",  "none",  "missing", "-",      "--",  "?", ".",
    "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?",  "#null!", "#nv", NULL};
static const char *const nans[] = {"nan", "-nan", "+nan", "-nan(ind)", NULL};
static const char *const infinities[] = {"inf",       "-inf",      "+inf", "infinity",
                                         "-infinity", "+infinity", NULL};
static const char *const booleans[] = {"true", "false", NULL};

static inline bool is_space(char c) {
    return c == ' ' || c == '\t';
}

static inline const char *skip_space(const char *at, const char *end, char separator) {
    while (at < end && (*at == ' ' || (*at == '\t' && separator != '\t')))
        at++;
    return at;
}

static inline const char *find_separator(const char *at, const char *end, char separator) {
    if (separator == ' ')
        return at + min_size(strcspn(at, " \t\r\n"), (size_t)(end - at));
    const char *found = memchr(at, separator, (size_t)(end - at));
    return found ? found : end;
}

static const char *find_closing(const char *at, const char *end, char separator, bool escapes) {
    for (at++; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *after = skip_space(at + 1, end, separator);
        if (escapes && at[-1] == '\\')
            continue;
        if (after == end || (separator == ' ' ? after > at + 1 : *after == separator))
            return at;
        if (*++at != '"')
            break;
    }
    return NULL;
}

// The quote that closes the cell which opens at `at`, or NULL if that is a quote like any other.
// Quotes inside are doubled, or follow a backslash in R's write.table.
static const char *closing_quote(const char *at, const char *end, char separator) {
    const char *quote = find_closing(at, end, separator, true);
    return quote ? quote : find_closing(at, end, separator, false);
}

static inline TextCell trimmed(TextCell cell) {
    for (;;) {
        const bool long_enough = cell_length(cell) >= 2;
        if (cell.start < cell.end && is_space(*cell.start))
            cell.start++;
        else if (cell.start < cell.end && is_space(cell.end[-1]))
            cell.end--;
        else if (long_enough && memcmp(cell.start, NO_BREAK_SPACE, 2) == 0)
            cell.start += 2;
        else if (long_enough && memcmp(cell.end - 2, NO_BREAK_SPACE, 2) == 0)
            cell.end -= 2;
        else
            return cell;
    }
}

static Status grow(TextCells *cells, Error *error) {
    TextCell *larger = NULL;
    TRY(ALLOCATE(larger, 2 * cells->capacity + 16, error));
    if (cells->items)
        memcpy(larger, cells->items, cells->capacity * sizeof *larger);
    free(cells->items);
    cells->items = larger;
    cells->capacity = 2 * cells->capacity + 16;
    return STATUS_OK;
}

Status cells_split(Line line, char separator, TextCells *cells, Error *error) {
    size_t total = 0;
    cells->count = 0;
    for (const char *at = line.start; at <= line.end && total < TOO_MANY_CELLS; at++) {
        at = skip_space(at, line.end, separator);
        const char *quote = *at == '"' ? closing_quote(at, line.end, separator) : NULL;
        const char *stop = find_separator(quote ? quote : at, line.end, separator);
        if (total == cells->capacity)
            TRY(grow(cells, error));
        const TextCell cell =
            trimmed(quote ? (TextCell){at + 1, quote, true} : (TextCell){at, stop, false});
        cells->items[total++] = cell;
        if (cell.start < cell.end || total == TOO_MANY_CELLS)
            cells->count = total;
        at = stop;
    }
    cells->padding = separator == ' ' ? 0 : total - cells->count;
    return STATUS_OK;
}

void cells_ungroup(TextCells *cells, char decimal) {
    for (size_t column = 0; decimal && column < cells->count; column++) {
        TextCell *cell = &cells->items[column];
        Ungrouped plain;
        if (!number_ungroup(cell->start, cell->end, decimal, &plain))
            continue;
        char *text = memset((char *)cell->start, ' ', cell_length(*cell));
        cell->end = mempcpy(text, plain.text, strlen(plain.text));
    }
}

static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

bool cell_is_one_of(TextCell cell, const char *const *words) {
    for (; *words; words++) {
        const char *at = cell.start, *word = *words;
        while (at < cell.end && *word && lower(*at) == *word) {
            at++;
            word++;
        }
        if (at == cell.end && !*word)
            return true;
    }
    return false;
}

static size_t count_of(TextCell cell, const char *characters) {
    size_t count = 0;
    for (const char *at = cell.start; at < cell.end; at++)
        count += strchr(characters, lower(*at)) != NULL;
    return count;
}

// As when the values follow a name after another separator than their own.
static bool ends_in_value(TextCell cell) {
    const char *at = cell.end;
    while (at > cell.start && !strchr(" \t;:|", at[-1]))
        at--;
    Number number;
    return !cell.quoted && at > cell.start && number_parse(at, cell.end, &number) &&
           (!number.whole || strchr("\t;|", at[-1]));
}

// Names like V1 and 3rd, dates and times are words.
static bool is_malformed(TextCell cell) {
    const size_t digits = count_of(cell, DIGITS);
    const size_t letters = count_of(cell, "abcdfghijklmnopqrstuvwxyz_");
    if (cell_is_one_of(cell, booleans) || ends_in_value(cell))
        return true;
    if (digits == 0 || letters > 1)
        return false;
    const char first = lower(*cell.start);
    if ((first >= 'a' && first <= 'z') || first == '_')
        return strchr("oli", first) && strchr(".,", cell.start[1]);
    const size_t leading = strspn(cell.start, DIGITS);
    const bool date = leading > 0 && leading < cell_length(cell) &&
                      strchr("-/:", cell.start[leading]) && count_of(cell, "-/:") >= 2;
    const bool foreign = (unsigned char)first >= 0xc3 && (unsigned char)first != 0xe2;
    return !date && !foreign;
}

CellKind cell_kind(TextCell cell, Number *number) {
    if (cell.start == cell.end)
        return CELL_EMPTY;
    if (number_parse(cell.start, cell.end, number))
        return CELL_NUMBER;
    if (cell_is_one_of(cell, absences) || cell_is_one_of(cell, nans) ||
        cell_is_one_of(cell, infinities))
        return CELL_MISSING;
    return is_malformed(cell) ? CELL_MALFORMED : CELL_WORD;
}

bool cell_may_be_thousands(TextCell cell) {
    const char *first = cell.start + (*cell.start == '-');
    const size_t leading = strspn(first, DIGITS);
    return *first != '0' && leading >= 1 && leading <= 3 &&
           (size_t)(cell.end - first) == leading + 4 && count_of(cell, DIGITS) == leading + 3 &&
           strchr(".,", first[leading]);
}

// The encoding is not known, so only ASCII is shown.
Excerpt cell_excerpt(TextCell cell) {
    enum { MOST_SHOWN = 40 };
    Excerpt excerpt = {{0}};
    size_t length = 0;
    const char *at = cell.start;
    for (; at < cell.end && length < MOST_SHOWN; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte < 0x80 || byte >= 0xc0 || at == cell.start || (unsigned char)at[-1] < 0x80)
            excerpt.text[length++] = byte >= 0x7f ? '?' : byte < ' ' ? ' ' : *at;
    }
    if (at < cell.end)
        memset(excerpt.text + length, '.', 3);
    return excerpt;
}

static const char *advice_for(TextCell cell) {
    const bool prose = count_of(cell, "abcdfghijklmnopqrstuvwxyz") > 1;
    const size_t digits = prose ? 0 : count_of(cell, DIGITS);
    const size_t marks = count_of(cell, ".,' \xc2\xa0\xe2\x80\xaf");
    if (cell_is_one_of(cell, booleans))
        return "write true as 1 and false as 0";
    if (ends_in_value(cell))
        return "correct it, use one separator throughout, or put a name in quotes";
    if (digits && (cell.end[-1] == '-' || (*cell.start == '(' && cell.end[-1] == ')' && marks < 2)))
        return "write a negative number with a minus in front";
    if (count_of(cell, "[](){}") && digits)
        return "give each value its own column, without brackets";
    if (digits >= 4 && digits + marks + (*cell.start == '-') == cell_length(cell))
        return "write one number to a cell, without thousands separators";
    if (digits && count_of(cell, "%$"))
        return "save the numbers without a unit or a format";
    return "correct it, or put # before a line that is no row";
}

void cell_explain(TextCell cell, Error *error) {
    const char *advice = "remove that row or replace the value";
    if (cell.start == cell.end)
        error_set(error, "a missing value (an empty cell); %s", advice);
    else if (cell_is_one_of(cell, absences))
        error_set(error, "a missing value (\"%s\"); %s", cell_excerpt(cell).text, advice);
    else if (cell_is_one_of(cell, nans))
        error_set(error, "NaN; %s", advice);
    else if (cell_is_one_of(cell, infinities))
        error_set(error, "infinity; %s", advice);
    else
        error_set(error, "\"%s\" is not a number; %s", cell_excerpt(cell).text, advice_for(cell));
}

// Old Windows tools end a file with Ctrl-Z, and Markdown fences a table with backticks.
bool line_is_blank(Line line) {
    return line.start + strspn(line.start, " \t,;|\"`\x1a" NO_BREAK_SPACE) >= line.end;
}

bool line_is_comment(Line line) {
    const char *first = skip_space(line.start, line.end, ' ');
    if (*first == '%')
        return first + 1 == line.end ||
               (first[1] == ' ' && first + strcspn(first, "\t,;|\r\n") >= line.end);
    return *first == '#' &&
           !cell_is_one_of((TextCell){first, first + strcspn(first, " \t,;|\r\n"), false},
                           absences);
}
