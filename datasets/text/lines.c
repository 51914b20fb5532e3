#include "datasets/text/lines.h"

#include "base/memory.h"
#include "datasets/text/number.h"

#include <string.h>

#define CHUNK_BYTES (32 * KIB)
#define MOST_LINE_BYTES (8 * MIB)

enum { MOST_BREAKS_IN_QUOTES = 100 };

void blame_place(const char *path, size_t line, size_t column, Error *error) {
    if (column)
        error_prefix(error, "%s, line %zu, column %zu: ", path, line, column);
    else
        error_prefix(error, "%s, line %zu: ", path, line);
}

// An array's header has a zero among its first bytes, and other binary data has many control
// characters. UTF-16 without its mark has every other byte zero, and counts as text so that it can
// be refused by name.
bool is_text(const InputFile *input) {
    enum { FIRST_BYTES = 16, SURVEYED_BYTES = 512, MOST_CONTROLS = 2 };
    const size_t length = min_size(input->head_length, FIRST_BYTES);
    bool alternates = length >= FIRST_BYTES / 2;
    for (size_t i = 1; i < length; i++)
        alternates &= !input->head[i] != !input->head[i - 1];
    size_t controls = 0;
    for (size_t i = 0; i < min_size(input->head_length, SURVEYED_BYTES); i++)
        controls += input->head[i] < '\t' || (input->head[i] > '\r' && input->head[i] < 0x1a);
    return starts_as_utf16(input->head, input->head_length) || alternates ||
           (!memchr(input->head, 0, length) && controls <= MOST_CONTROLS);
}

// Adds up to twice CHUNK_BYTES to the text.
static Status read_chunk(Lines *lines, Error *error) {
    char *to = lines->text + lines->length;
    const bool converts = lines->decoder.converter != NULL;
    size_t count = 0;
    TRY(input_read(lines->input, converts ? lines->raw + lines->raw_length : to,
                   CHUNK_BYTES - lines->raw_length, &count, error));
    lines->exhausted = count == 0;
    if (!converts) {
        lines->length += count;
        return STATUS_OK;
    }
    lines->raw_length += count;
    TRY(decoder_convert(&lines->decoder, lines->raw, &lines->raw_length, lines->exhausted, &to,
                        error));
    lines->length = (size_t)(to - lines->text);
    return STATUS_OK;
}

// Drops what has been handed out, and reads more.
static Status refill(Lines *lines, Error *error) {
    lines->length -= lines->at;
    if (lines->length > MOST_LINE_BYTES)
        return FAIL_IN(lines->input->path, lines->lines_read + 1, 0, error,
                       "longer than the limit of 8 MiB; put each vector or edge on its own line");
    if (lines->length + 2 * CHUNK_BYTES >= lines->capacity) {
        char *larger = NULL;
        lines->capacity = 2 * (lines->length + CHUNK_BYTES) + 1;
        TRY(ALLOCATE(larger, lines->capacity, error));
        if (lines->text)
            memcpy(larger, lines->text + lines->at, lines->length);
        free(lines->text);
        lines->text = larger;
    } else if (lines->at) {
        memmove(lines->text, lines->text + lines->at, lines->length);
    }
    lines->at = 0;
    TRY(read_chunk(lines, error));
    lines->text[lines->length] = '\0';
    return STATUS_OK;
}

Status lines_open(InputFile *input, Lines *lines, Error *error) {
    *lines = (Lines){.input = input};
    input_seek(input, 0);
    TRY(decoder_open(input->path, input->head, input->head_length, &lines->decoder, error));
    if (lines->decoder.converter)
        TRY(ALLOCATE(lines->raw, CHUNK_BYTES, error));
    TRY(refill(lines, error));
    lines->at = byte_order_mark_length(lines->text);
    return STATUS_OK;
}

void lines_close(Lines *lines) {
    decoder_close(&lines->decoder);
    free(lines->raw);
    free(lines->text);
    *lines = (Lines){0};
}

// Finds the line that starts `from` bytes past `at`: its end, and the start of the next.
static Status find_end(Lines *lines, size_t from, size_t *end, size_t *next, Error *error) {
    for (*end = from;;) {
        const char *text = lines->text + lines->at;
        const size_t length = lines->length - lines->at;
        *end += strcspn(text + *end, "\r\n");
        if (*end < length && text[*end] == '\0')
            return FAIL_IN(lines->input->path, lines->lines_read + 1, 0, error,
                           "a zero byte, as in binary data or in UTF-16 without its byte order "
                           "mark; save the table as CSV in UTF-8");
        if (*end + 1 < length || lines->exhausted) {
            const bool pair = text[*end] == '\r' && text[*end + 1] == '\n';
            *next = min_size(*end + 1 + pair, length);
            return STATUS_OK;
        }
        TRY(refill(lines, error));
    }
}

static bool ends_in_quotes(const char *start, const char *end, bool inside) {
    for (const char *at = start; (at = memchr(at, '"', (size_t)(end - at))); at++)
        inside = !inside && (at == start || strchr(",;\t|\"", at[-1]));
    return inside;
}

// Whether the line ends with a number after a separator. If the separator is a space, the number
// must be a fraction or follow another number, so that a name like "Sample 1" does not count.
static bool ends_as_a_row(const char *start, const char *end) {
    while (end > start && strchr(",;\t| ", end[-1]))
        end--;
    const char *at = end;
    while (at > start && strchr("0123456789+-.eE", at[-1]))
        at--;
    Number number;
    if (!number_parse(at, end, &number))
        return false;
    return at - start < 2 || !number.whole || strchr(",;\t|", at[-1]) ||
           (at[-1] == ' ' && strchr("0123456789\"", at[-2]));
}

// A lone quote is a word in GloVe's files, and must never swallow the rows after it. So a cell runs
// on only over lines that do not end as rows do, and only if its quote is then closed.
Status lines_next(Lines *lines, Line *line, Error *error) {
    size_t end = 0, next = 0, breaks = 0;
    bool inside = false;
    for (size_t from = 0, count = 0; count <= MOST_BREAKS_IN_QUOTES; count++) {
        size_t part_end = 0, part_next = 0;
        TRY(find_end(lines, from, &part_end, &part_next, error));
        const char *text = lines->text + lines->at;
        inside = ends_in_quotes(text + from, text + part_end, inside);
        if (count == 0 || !inside) {
            end = part_end;
            next = part_next;
            breaks = count;
        }
        if (!inside || ends_as_a_row(text + from, text + part_end))
            break;
        from = part_next;
    }
    const char *start = lines->text + lines->at;
    *line = (Line){next ? start : NULL, start + end, lines->lines_read + 1};
    lines->at += next;
    lines->lines_read += 1 + breaks;
    return STATUS_OK;
}
