// The keys with which a user says how a table of vectors or edges is laid out, where its text
// is ambiguous.
#pragma once

#include "base/params.h"

typedef enum { HEADER_AUTO, HEADER_YES, HEADER_NO } HeaderUse;

enum { MOST_FOOTER_LINES = 100, FOOTER_AUTO };

// A struct whose table has TABLE_PARAMS starts with this.
typedef struct {
    int separator, decimal; // positions among the choices, where 0 is "auto"
    HeaderUse header;
    size_t footer;
    const char *columns;
} TableParams;

// clang-format off
#define TABLE_PARAMS                                                                               \
    {PARAM(TableParams, separator, PARAM_CHOICE, STAGE_DATA), .choices = separator_names,          \
     .help = "The column separator of a text file; none reads each line as one number"},           \
    {PARAM(TableParams, decimal, PARAM_CHOICE, STAGE_DATA), .choices = decimal_names,              \
     .help = "The decimal mark of a text file; the other mark is read as a thousands separator"},  \
    {PARAM(TableParams, header, PARAM_CHOICE, STAGE_DATA), .choices = header_names,                \
     .help = "Whether a text file's first line, below any title, is a header"},                    \
    {PARAM(TableParams, footer, PARAM_INTEGER, STAGE_DATA), .most = MOST_FOOTER_LINES,             \
     .fallback.number = FOOTER_AUTO, .automatic_help = "0, but a last line of totals is refused",  \
     .help = "The number of lines to skip at the end of a text file of vectors, such as totals"},  \
    {PARAM(TableParams, columns, PARAM_TEXT, STAGE_DATA),                                          \
     .automatic_help = "detected from the file",                                                   \
     .help = "The columns to read, by name or counted from 1. For vectors, the dimensions, as in " \
             "\"x,y\" or \"2-5,8-\". For a graph, the source, target and any weight, or "          \
             "\"matrix\" for an adjacency matrix"}
// clang-format on

extern const char *const separator_names[], *const decimal_names[], *const header_names[];
extern const ParamTable table_params;
extern const TableParams no_table_params; // with no key given

// The name of the first key that is given, or NULL.
const char *table_params_given(const TableParams *params);

// These two are 0 for "auto". The separator "none" is a line break.
char given_separator(const TableParams *params);
char given_decimal(const TableParams *params);

static inline size_t footer_lines(const TableParams *params) {
    return params->footer == FOOTER_AUTO ? 0 : params->footer;
}
