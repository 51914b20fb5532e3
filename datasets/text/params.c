#include "datasets/text/params.h"

const char *const separator_names[] = {"auto", "tab",   "semicolon", "comma",
                                       "pipe", "space", "none",      NULL};
const char *const decimal_names[] = {"auto", "point", "comma", NULL};
const char *const header_names[] = {"auto", "yes", "no", NULL};

static const Param entries[] = {TABLE_PARAMS};

const ParamTable table_params = PARAM_TABLE(TableParams, entries);
const TableParams no_table_params = {.footer = FOOTER_AUTO};

const char *table_params_given(const TableParams *params) {
    for (const Param *param = entries; param < entries + COUNT_OF(entries); param++)
        if (param->type == PARAM_TEXT ? params->columns != NULL
                                      : param_number(param, params) != param->fallback.number)
            return param->name;
    return NULL;
}

char given_separator(const TableParams *params) {
    return "\0\t;,| \n"[params->separator];
}

char given_decimal(const TableParams *params) {
    return "\0.,"[params->decimal];
}
