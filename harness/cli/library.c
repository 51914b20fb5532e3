#include "harness/cli/library.h"

#include "harness/support/text.h"

void library_options_add(LibraryOptions *options, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    char **texts = must_allocate(options->count + 2, sizeof *texts);
    for (size_t i = 0; i < options->count; i++)
        texts[i] = options->texts[i];
    texts[options->count++] = text_take(&text);
    free(options->texts);
    options->texts = texts;
}

void library_options_destroy(LibraryOptions *options) {
    for (size_t i = 0; i < options->count; i++)
        free(options->texts[i]);
    free(options->texts);
    *options = (LibraryOptions){0};
}

Status library_status(anngrid_status status, Error *error) {
    if (status == ANNGRID_OK)
        return STATUS_OK;
    error_set(error, "%s", anngrid_error());
    return status == ANNGRID_BAD_INPUT     ? STATUS_BAD_INPUT
           : status == ANNGRID_UNSUPPORTED ? STATUS_UNSUPPORTED
                                           : STATUS_FAILED;
}
