// Makes the end of a changed file fit its contents again, by the layout in
// docs/reference/stored-files.md.
#pragma once

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

enum { TRAILER_BYTES = 16 };

static inline void seal(char *bytes, size_t size) {
    if (size < TRAILER_BYTES)
        return;
    const uint64_t file_size = size;
    memcpy(bytes + size - TRAILER_BYTES, &file_size, sizeof file_size);
    const uint64_t checksum = XXH3_64bits(bytes, size - sizeof checksum);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}
