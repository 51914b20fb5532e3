// Chooses the format of a binary array from its name and its first bytes, and checks the layout
// that the header gives against the file's size. If they disagree, it names any format that would
// fit.
#include "datasets/layout.h"

#include "datasets/hdf5.h"

#include <ctype.h>
#include <string.h>

static const ArrayFormat *const formats[] = {
    &npy_format,  &idx_format,    &fvecs_format, &ivecs_format, &bvecs_format, &fbin_format,
    &ibin_format, &f16bin_format, &u8bin_format, &i8bin_format, NULL,
};

const ArrayFormat *format_by_suffix(const char *path) {
    for (size_t i = 0; formats[i]; i++)
        if (has_suffix(path, formats[i]->suffix))
            return formats[i];
    return NULL;
}

Status layout_check_row(const Layout *layout, const unsigned char *bytes, size_t row,
                        Error *error) {
    if (!layout->dim_before_rows || load_integer(bytes, sizeof(int32_t), false) == layout->dim)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "row %zu does not start with the dimension %zu that row 0 has; check its format",
                row, layout->dim);
}

Status layout_parse(const ArrayFormat *format, const FileHead *head, Layout *layout, Error *error) {
    *layout = (Layout){.element = format->element};
    TRY(format->parse(head, layout, error));
    return shape_check(layout->rows, layout->dim, error);
}

static Status fit(const ArrayFormat *format, const FileHead *head, Layout *layout, Error *error) {
    TRY(layout_parse(format, head, layout, error));
    const size_t size = layout_bytes(layout, layout->rows) + layout->trailing_bytes;
    if (size != head->file_size)
        return FAIL(error, STATUS_BAD_INPUT,
                    "as %s, %zu rows of %zu values take %zu bytes, but it has %zu; %s",
                    format->name, layout->rows, layout->dim, size, head->file_size,
                    size > head->file_size ? "if it was cut off, copy it again"
                                           : "save one array to a file");
    return STATUS_OK;
}

// IDX files have no usual suffix, so a name that says nothing leaves it to the first bytes.
static const ArrayFormat *format_by_magic(const FileHead *head) {
    for (size_t i = 0; formats[i]; i++)
        if (!formats[i]->element.kind &&
            formats[i]->parse(head, &(Layout){0}, &(Error){0}) != STATUS_UNSUPPORTED)
            return formats[i];
    return NULL;
}

// The last that the file's own name has, with anything but a letter after it.
static const ArrayFormat *format_by_inner_suffix(const char *path) {
    const char *name = path_name(path);
    for (const char *at = name + strlen(name); (at = memrchr(name, '.', (size_t)(at - name)));) {
        for (size_t i = 0; formats[i]; i++) {
            const size_t length = strlen(formats[i]->suffix);
            if (strncasecmp(at, formats[i]->suffix, length) == 0 &&
                !isalpha((unsigned char)at[length]))
                return formats[i];
        }
    }
    return NULL;
}

const ArrayFormat *format_choose(const char *path, const FileHead *head, FilePart part) {
    const ArrayFormat *format = format_by_suffix(path);
    if (!format)
        format = format_by_magic(head);
    if (!format && !head->is_text)
        format = format_by_inner_suffix(path);
    Layout layout;
    Error ignored;
    if (part != PART_TRUTH || layout_parse(&truth_format, head, &layout, &ignored) != STATUS_OK)
        return format;
    // Big-ann truth goes by any name, even that of a file of floats.
    if (!format || format == &fbin_format || format == &ibin_format)
        return &truth_format;
    const bool only_truth_fits = fit(format, head, &layout, &ignored) != STATUS_OK &&
                                 fit(&truth_format, head, &layout, &ignored) == STATUS_OK;
    return only_truth_fits ? &truth_format : format;
}

// A size cannot tell floats from integers of one width, so there may be several.
static void name_what_fits(const FileHead *head, Error *error) {
    char names[128] = "", suffixes[128] = "";
    for (size_t i = 0; formats[i]; i++) {
        if (fit(formats[i], head, &(Layout){0}, &(Error){0}) != STATUS_OK)
            continue;
        const char *joint = *names ? " or " : "";
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", joint,
                 formats[i]->name);
        snprintf(suffixes + strlen(suffixes), sizeof suffixes - strlen(suffixes), "%s%s", joint,
                 formats[i]->suffix);
    }
    if (*names)
        error_prefix(error,
                     "its contents fit %s, so rename it to end in %s. As it is named: ", names,
                     suffixes);
    else if (fit(&truth_format, head, &(Layout){0}, &(Error){0}) == STATUS_OK)
        error_prefix(error, "its contents fit %s, which holds no vectors. As it is named: ",
                     truth_format.name);
    else if (head->is_text)
        error_prefix(
            error,
            "it holds text, so if that is a table, rename it to end in .csv. As it is named: ");
}

static const char *why_no_format(const char *path) {
    if (hdf5_is_named(path))
        return "it does not start as an HDF5 file does; copy or download it again";
    return "binary data, and not a format that anngrid reads; use .npy, .fvecs, .fbin and their "
           "kin, HDF5, IDX or CSV";
}

Status layout_detect(const char *path, const FileHead *head, FilePart part, Layout *layout,
                     Error *error) {
    const ArrayFormat *format = format_choose(path, head, part);
    if (format && fit(format, head, layout, error) == STATUS_OK)
        return STATUS_OK;
    if (!format)
        error_set(error, "%s", why_no_format(path));
    name_what_fits(head, error);
    error_prefix(error, "%s: ", path);
    return STATUS_BAD_INPUT;
}
