#include "harness/support/markup.h"

#include <string.h>

void markup_add(Text *out, const char *text) {
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    Text printable = {0};
    text_add_printable(&printable, text);
    for (const char *at = printable.bytes;; at++) {
        const size_t plain = strcspn(at, special);
        text_add_bytes(out, at, plain);
        at += plain;
        if (!*at)
            break;
        text_add(out, "%s", entities[strchr(special, *at) - special]);
    }
    free(printable.bytes);
}

void markup_add_base64(Text *out, const char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t first = 0; first < size; first += 3) {
        const size_t count = min_size(3, size - first);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(unsigned char)bytes[first + i] << (16 - 8 * i);
        char group[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        text_add_bytes(out, group, sizeof group);
    }
}
