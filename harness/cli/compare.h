// The options of every command that prints a diff.
#pragma once

#include "harness/cli/command.h"
#include "harness/compare/formats.h"

// clang-format off
#define OPTION_THRESHOLD                                                                           \
    {"--threshold", "PERCENT",                                                                     \
     "The smallest change in a time that counts as better or worse (default: 10)", NULL}
#define OPTION_DIFF_FORMAT                                                                         \
    {"--format", "FORMAT", "text (default), markdown, json, junit or html", NULL}
// clang-format on

// clang-format off
#define OPTION_TOLERANCE                                                                           \
    {"--tolerance", "[METRIC=]AMOUNT",                                                             \
     "How far recall and other untimed metrics may change; may be repeated", NULL}
// clang-format on

// Reads those three into the request and `format`. The caller deletes the request's tolerances.
MUST_CHECK Status arguments_choose_diff(const Arguments *arguments, DiffRequest *request,
                                        const DiffFormat **format, Error *error);
