#include "harness/support/text.h"

#include "base/atomic_file.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void *or_exit(void *memory) {
    if (memory)
        return memory;
    fputs("anngrid: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *must_allocate(size_t count, size_t size) {
    return or_exit(calloc(max_size(count, 1), max_size(size, 1)));
}

// The capacity is the count rounded up to a power of two, so it need not be stored.
void *must_make_room(void *array, size_t count, size_t size) {
    const bool full = (count & (count - 1)) == 0;
    return or_exit(full ? reallocarray(array, max_size(2 * count, 1), size) : array);
}

void text_add_list(Text *text, const char *format, va_list arguments) {
    char *piece = NULL;
    const int length = vasprintf(&piece, format, arguments);
    text_add_bytes(text, or_exit(length < 0 ? NULL : piece), (size_t)length);
    free(piece);
}

void text_add(Text *text, const char *format, ...) {
    TEXT_ADD_ARGUMENTS(text, format);
}

char *formatted(const char *format, ...) {
    Text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    return text_take(&text);
}

Phrase phrase(const char *format, ...) {
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Phrase phrase_figure(double value, int decimals, bool estimate) {
    return isnan(value) ? phrase("-") : phrase("%s%.*f", estimate ? "~" : "", decimals, value);
}

void text_add_bytes(Text *text, const char *bytes, size_t count) {
    if (text->length + count >= text->capacity) {
        text->capacity = 2 * (text->length + count) + 1;
        text->bytes = or_exit(realloc(text->bytes, text->capacity));
    }
    *(char *)mempcpy(text->bytes + text->length, bytes, count) = '\0';
    text->length += count;
}

void text_add_printable(Text *text, const char *string) {
    text_add_bytes(text, "", 0);
    for (size_t length; *string; string += max_size(length, 1)) {
        length = utf8_length(string);
        const unsigned char first = (unsigned char)string[0], second = (unsigned char)string[1];
        if (first < ' ' || first == 0x7f || (length == 2 && first == 0xc2 && second < 0xa0))
            text_add_bytes(text, " ", 1);
        else
            text_add_bytes(text, string, length);
    }
}

char *printable(const char *string) {
    Text text = {0};
    text_add_printable(&text, string);
    return text.bytes;
}

void text_add_shell_word(Text *text, const char *word) {
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("_-./", *at);
    text_add(text, "%s", plain ? "" : "'");
    for (const char *at = word; *at; at++)
        text_add(text, *at == '\'' ? "'\\%c'" : "%c", *at);
    text_add(text, "%s", plain ? "" : "'");
}

Phrase phrase_grouped(double value, int decimals) {
    const Phrase plain = phrase("%.*f", decimals, value);
    const char *point = plain.text + strcspn(plain.text, ".");
    Phrase grouped = {0};
    for (const char *at = plain.text; *at; at++) {
        const bool starts_group = at > plain.text && at < point && isdigit((unsigned char)at[-1]) &&
                                  (point - at) % 3 == 0;
        grouped = phrase("%s%s%c", grouped.text, starts_group ? "," : "", *at);
    }
    return grouped;
}

char *text_take(Text *text) {
    text_add_bytes(text, "", 0);
    char *string = text->bytes;
    *text = (Text){0};
    return string;
}

Status text_save(Text *text, const char *path, Error *error) {
    const Status status = file_write(path, text->bytes, text->length, error);
    free(text_take(text));
    return status;
}

void text_print(Text *text) {
    char *string = text_take(text);
    fputs(string, stdout);
    fflush(stdout);
    free(string);
}

uint32_t utf8_code(const char *at, size_t length) {
    uint32_t code = (unsigned char)at[0] & (length == 1 ? 0x7fU : 0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (at[i] & 0x3f);
    return code;
}

size_t utf8_length(const char *at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char first = (unsigned char)at[0];
    if (first < 0x80)
        return 1;
    if (first < 0xc0 || first > 0xf4)
        return 0;
    const size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    const uint32_t code = utf8_code(at, length);
    const bool barred_from_xml =
        (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < least[length] || code > 0x10ffff || barred_from_xml ? 0 : length;
}

size_t utf8_count(const char *string, size_t bytes) {
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += (string[i] & 0xc0) != 0x80;
    return count;
}
