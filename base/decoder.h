// Turns the bytes of a text file into UTF-8. Windows tools write UTF-16 with a byte order mark,
// which iconv converts. Any other bytes pass as they are, except for UTF-8's own byte order mark.
#pragma once

#include "base/error.h"

#include <iconv.h>
#include <stdbool.h>
#include <stddef.h>

// For a file that is read in pieces.
typedef struct {
    const char *path;  // for messages
    iconv_t converter; // NULL if the bytes need no conversion
} Decoder;

bool starts_as_utf16(const void *bytes, size_t size);

// `head` is the start of the file.
MUST_CHECK Status decoder_open(const char *path, const void *head, size_t size, Decoder *decoder,
                               Error *error);
void decoder_close(Decoder *decoder);

// Converts `*raw_size` bytes, and advances `*text`, which needs room for twice as many. Unless this
// piece is the `last`, a character that it cuts in two stays in `raw` for the next call.
MUST_CHECK Status decoder_convert(const Decoder *decoder, char *raw, size_t *raw_size, bool last,
                                  char **text, Error *error);

// The length of the byte order mark that starts this decoded text, or 0.
size_t byte_order_mark_length(const char *text);

// Replaces a whole file's bytes, which are allocated and followed by a NUL, by their text. Damaged
// UTF-16 is decoded up to the damage, so that the caller's parser can name the line.
MUST_CHECK Status decode_whole(const char *path, char **bytes, size_t *size, Error *error);
