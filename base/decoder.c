#include "base/decoder.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

// Two zero bytes after the mark mean UTF-32, or a binary header.
bool starts_as_utf16(const void *bytes, size_t size) {
    return size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0) &&
           (size < 4 || memcmp((const char *)bytes + 2, "\0\0", 2) != 0);
}

Status decoder_open(const char *path, const void *head, size_t size, Decoder *decoder,
                    Error *error) {
    *decoder = (Decoder){.path = path};
    if (!starts_as_utf16(head, size))
        return STATUS_OK;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is UTF-16, which this system cannot convert; save it as UTF-8", path);
    decoder->converter = converter;
    return STATUS_OK;
}

void decoder_close(Decoder *decoder) {
    if (decoder->converter)
        iconv_close(decoder->converter);
    *decoder = (Decoder){0};
}

Status decoder_convert(const Decoder *decoder, char *raw, size_t *raw_size, bool last, char **text,
                       Error *error) {
    char *rest = raw;
    size_t room = 2 * *raw_size;
    if (iconv(decoder->converter, &rest, raw_size, text, &room) == (size_t)-1 &&
        (errno != EINVAL || last))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s starts as UTF-16, but is damaged or cut off; save it again", decoder->path);
    memmove(raw, rest, *raw_size);
    return STATUS_OK;
}

size_t byte_order_mark_length(const char *text) {
    return strncmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
}

static Status convert_whole(const Decoder *decoder, char **bytes, size_t *size, Error *error) {
    char *text = NULL;
    TRY(ALLOCATE(text, 2 * *size + 1, error));
    char *end = text;
    (void)!decoder_convert(decoder, *bytes, size, true, &end, &(Error){0});
    *end = '\0';
    free(*bytes);
    *bytes = text;
    *size = (size_t)(end - text);
    return STATUS_OK;
}

Status decode_whole(const char *path, char **bytes, size_t *size, Error *error) {
    Decoder decoder;
    TRY(decoder_open(path, *bytes, *size, &decoder, error));
    const Status status =
        decoder.converter ? convert_whole(&decoder, bytes, size, error) : STATUS_OK;
    decoder_close(&decoder);
    const size_t mark = byte_order_mark_length(*bytes);
    *size -= mark;
    memmove(*bytes, *bytes + mark, *size + 1);
    return status;
}
