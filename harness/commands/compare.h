// The options of every command that prints a diff.
#pragma once

#include "harness/commands/command.h"
#include "harness/compare/formats.h"

#define OPTION_THRESHOLD                                                                           \
    { "--threshold", "PERCENT", "The least change of a time that counts (default 10)", NULL }
#define OPTION_DIFF_FORMAT                                                                         \
    { "--format", "FORMAT", "text (default), markdown, json, junit or html", NULL }

// Reads those two. The threshold comes as a fraction.
MUST_CHECK Status arguments_choose_diff(const Arguments *arguments, double *threshold,
                                        const DiffFormat **format, Error *error);
