// The lines of a text file, one at a time: UTF-8, Windows-1252 or UTF-16, ended by LF, CRLF or CR.
#pragma once

#include "base/decoder.h"
#include "datasets/input.h"

typedef struct {
    const char *start, *end; // *end is a line break or a NUL
    size_t number;           // from 1
} Line;

typedef struct {
    InputFile *input;
    Decoder decoder;
    char *raw; // what is still to be converted
    size_t raw_length;
    char *text; // followed by a NUL
    size_t at, length, capacity;
    size_t lines_read;
    bool exhausted;
} Lines;

// Goes by the first bytes alone: text has too many suffixes to list.
bool is_text(const InputFile *input);

// Starts from the top of the file.
MUST_CHECK Status lines_open(InputFile *input, Lines *lines, Error *error);
void lines_close(Lines *lines);

// A line lasts until the next call, and has no `start` at the end of the file. It runs on over the
// line breaks inside a quoted cell.
MUST_CHECK Status lines_next(Lines *lines, Line *line, Error *error);

// The text that is ready, up to a NUL that may come in the middle of a line.
static inline const char *lines_ahead(const Lines *lines) {
    return lines->text + lines->at;
}

// Passes one line of that text, whose `length` counts its line break. Returns its number.
static inline size_t lines_pass(Lines *lines, size_t length) {
    lines->at += length;
    return ++lines->lines_read;
}

// Puts the place before the message. Columns count from 1, and 0 stands for the whole line.
void blame_place(const char *path, size_t line, size_t column, Error *error);

#define FAIL_IN(path, line, column, error, ...)                                                    \
    (error_set(error, __VA_ARGS__), blame_place(path, line, column, error), STATUS_BAD_INPUT)
