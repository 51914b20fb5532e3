// Strings and small allocations for the harness, which exits if even these fail.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

// Zeroed.
__attribute__((returns_nonnull)) void *must_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *must_make_room(void *array, size_t count, size_t size);

// Adds an element to an array that started as NULL with a count of 0.
#define APPEND(array, count, ...)                                                                  \
    ((array) = must_make_room(array, count, sizeof(__typeof__(*(array)))),                         \
     (array)[(count)++] = (__VA_ARGS__))

// In a function whose last named parameter is `format`: adds its formatted arguments to `text`.
#define TEXT_ADD_ARGUMENTS(text, format)                                                           \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_add_list(text, format, arguments);                                                    \
        va_end(arguments);                                                                         \
    } while (0)

// A growing string. Starts as {0}; `bytes` is then NULL until something is added.
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

PRINTF_LIKE(2) void text_add(Text *text, const char *format, ...);
void text_add_list(Text *text, const char *format, va_list arguments);
void text_add_bytes(Text *text, const char *bytes, size_t count);

// Turns control characters into spaces, and leaves out invalid UTF-8.
void text_add_printable(Text *text, const char *string);

// Quoted if need be, so that a shell reads it as one word.
void text_add_shell_word(Text *text, const char *word);

// Hands over the string, never NULL, and leaves the text empty.
__attribute__((returns_nonnull)) char *text_take(Text *text);

// These two write the text to a file, or to standard output, and leave it empty.
MUST_CHECK Status text_save(Text *text, const char *path, Error *error);
void text_print(Text *text);

// A new string.
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *formatted(const char *format, ...);

// A new string, as text_add_printable() makes it.
__attribute__((returns_nonnull)) char *printable(const char *string);

// A short string that is passed by value and needs no free(). It holds any number, but it cuts long
// text, so it is not for what users write.
typedef struct {
    char text[400];
} Phrase;

PRINTF_LIKE(1) Phrase phrase(const char *format, ...);

// A table's figure: "-" for NaN, and with a leading ~ if it is an estimate.
Phrase phrase_figure(double value, int decimals, bool estimate);
// With thousands separators.
Phrase phrase_grouped(double value, int decimals);

// The bytes in the UTF-8 character at `at`, or 0 if it is invalid.
size_t utf8_length(const char *at);
uint32_t utf8_code(const char *at, size_t length);
size_t utf8_count(const char *string, size_t bytes);
