#include "datasets/layout.h"

#include "base/files.h"
#include "datasets/sink.h"

#include <string.h>

const ArrayFormat *const array_formats[] = {&npy_format, &fvecs_format, &ivecs_format, &idx_format,
                                            NULL};

const ArrayFormat *format_by_suffix(const char *path) {
    char plain[PATH_MAX];
    snprintf(plain, sizeof plain, "%.*s",
             (int)(strlen(path) - (ends_with(path, ".gz") ? strlen(".gz") : 0)), path);
    for (const ArrayFormat *const *format = array_formats; *format; format++)
        if (ends_with(plain, (*format)->suffix))
            return *format;
    return NULL;
}

static Status fit(const ArrayFormat *format, const FileHead *head, Layout *layout, Error *error) {
    *layout = (Layout){0};
    TRY(format->parse(head, layout, error));
    TRY(shape_check(layout->rows, layout->dim, error));
    const size_t size = layout->header_bytes + layout->rows * layout_row_bytes(layout);
    if (size != head->file_size)
        return FAIL(error, STATUS_BAD_INPUT,
                    "as %s, %zu rows of %zu values take %zu bytes, but it has %zu; %s",
                    format->name, layout->rows, layout->dim, size, head->file_size,
                    size > head->file_size ? "if it was cut off, copy it again"
                                           : "save one array to a file");
    return STATUS_OK;
}

static const ArrayFormat *format_that_fits(const FileHead *head, Layout *layout) {
    Error ignored;
    for (const ArrayFormat *const *format = array_formats; *format; format++)
        if (fit(*format, head, layout, &ignored) == STATUS_OK)
            return *format;
    return NULL;
}

// IDX files have no usual suffix, so a name that says nothing leaves it to the first bytes.
const ArrayFormat *format_by_magic(const FileHead *head) {
    Layout layout;
    Error ignored;
    for (const ArrayFormat *const *format = array_formats; *format; format++)
        if ((*format)->has_magic && (*format)->parse(head, &layout, &ignored) != STATUS_UNSUPPORTED)
            return *format;
    return NULL;
}

Status layout_detect(const char *path, const FileHead *head, Layout *layout, Error *error) {
    const ArrayFormat *format = format_by_suffix(path);
    if (!format)
        format = format_by_magic(head);
    if (format && fit(format, head, layout, error) == STATUS_OK)
        return STATUS_OK;
    if (!format)
        error_set(
            error,
            "not a format that anngrid reads; use .npy, .fvecs, .ivecs or IDX, gzipped or not");
    const ArrayFormat *fitting = format_that_fits(head, layout);
    if (fitting)
        error_prefix(error,
                     "%s: its contents fit %s, so rename it to end in %s. As it is named: ", path,
                     fitting->name, fitting->suffix);
    else
        error_prefix(error, "%s: ", path);
    return STATUS_BAD_INPUT;
}
