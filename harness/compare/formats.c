#include "harness/compare/formats.h"

#include "harness/support/suggestion.h"

#include <stdio.h>
#include <string.h>

static const DiffFormat diff_formats[] = {
    {"text", diff_print_text},   {"markdown", diff_print_markdown}, {"json", diff_print_json},
    {"junit", diff_print_junit}, {"html", diff_print_html},
};

Status diff_format_find(const char *name, const DiffFormat **format, Error *error) {
    for (*format = diff_formats; *format < diff_formats + COUNT_OF(diff_formats); ++*format)
        if (!name || strcmp((*format)->name, name) == 0)
            return STATUS_OK;
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; i < COUNT_OF(diff_formats); i++)
        suggestion_offer(&suggestion, diff_formats[i].name);
    suggestion_explain(&suggestion, "--format", error);
    return STATUS_BAD_INPUT;
}

Status diff_deliver(Diff *diff, const DiffFormat *format, Error *error) {
    diff_conclude(diff);
    Text out = {0};
    format->print(diff, &out);
    fwrite(out.bytes, 1, out.length, stdout);
    free(out.bytes);
    return diff_status(diff, error);
}
