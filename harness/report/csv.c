// One CSV table of all rows, with a column for each field that any of them has.
#include "harness/report/formats.h"

#include "harness/config/breaches.h"

#include <string.h>

// The parts of a row whose members become columns. Optional members come last, so that rows which
// have them move no other column.
static const struct {
    const char *object, *prefix; // a NULL object is the row itself
    bool optional;
} parts[] = {
    {NULL, "", false},
    {"metrics", "", false},
    {"params", "params.", false},
    {"dataset", "dataset.", false},
    {"environment", "environment.", false},
    {NULL, "", true},
    {"metrics", "", true},
    {"tune", "tune.", false},
    {"spread", "spread.", false},
};

static const cJSON *part_of(const cJSON *row, size_t part) {
    return parts[part].object ? json_get(row, parts[part].object) : row;
}

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
void csv_add_text(Text *out, const char *text) {
    const char *first = text + strspn(text, " ");
    const bool formula = *first && strchr("=+-@\t\r\n", *first),
               quoted = formula || strpbrk(text, ",;\"\t\r\n");
    text_add(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        text_add_bytes(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    text_add(out, "%s", quoted ? "\"" : "");
}

// A list becomes its items, with spaces between them.
static void add_value(Text *out, const cJSON *value) {
    if (!value || cJSON_IsNull(value))
        return;
    Text text = {0};
    const bool list = cJSON_IsArray(value);
    for (const cJSON *item = list ? value->child : value; item; item = list ? item->next : NULL) {
        char *piece = json_value_text(item);
        text_add(&text, "%s%s", text.length ? " " : "", piece);
        free(piece);
    }
    char *joined = text_take(&text);
    if (cJSON_IsNumber(value))
        text_add(out, "%s", joined);
    else
        csv_add_text(out, joined);
    free(joined);
}

static bool is_optional(const Suite *suite, size_t part, const char *name) {
    if (!parts[part].object) {
        const Param *question = param_find(suite->question_params, name);
        return (question && !question->always_in_key) ||
               name_index((const char *const[]){"noisy", "feasible", "optional", FLOORS_KEY,
                                                BREACHES_KEY, NULL},
                          name) >= 0;
    }
    for (size_t i = 0; strcmp(parts[part].object, "metrics") == 0 && i < suite->column_count; i++)
        if (strcmp(suite->columns[i].metric, name) == 0)
            return suite->columns[i].optional;
    return false;
}

// Each member of an object among the params gets a column too, such as params.search.efSearch.
static void collect_columns(const Suite *suite, const cJSON *row, Names columns[COUNT_OF(parts)]) {
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        const cJSON *object = part_of(row, part);
        for (const cJSON *member = json_first_member(object); member; member = member->next) {
            if (cJSON_IsObject(member) && object == json_get(row, "params"))
                for (const cJSON *inner = member->child; inner; inner = inner->next)
                    names_keep(&columns[part], "%s.%s", member->string, inner->string);
            else if (!cJSON_IsObject(member) &&
                     is_optional(suite, part, member->string) == parts[part].optional)
                names_add(&columns[part], member->string);
        }
    }
}

// `row` is NULL for the heading.
static void add_record(const cJSON *row, const Names columns[COUNT_OF(parts)], Text *out) {
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        for (size_t i = 0; i < columns[part].count; i++) {
            text_add(out, "%s", part + i > 0 ? "," : "");
            if (row) {
                add_value(out, json_get_path(part_of(row, part), columns[part].names[i]));
            } else {
                char *heading = formatted("%s%s", parts[part].prefix, columns[part].names[i]);
                csv_add_text(out, heading);
                free(heading);
            }
        }
    }
    text_add(out, "\n");
}

void print_csv(const Report *report, Text *out) {
    static const char *const leading[] = {"method", "status", "reason", "estimated"};
    Names columns[COUNT_OF(parts)] = {0};
    for (size_t i = 0; i < COUNT_OF(leading); i++)
        names_add(&columns[0], leading[i]);
    const ReportTable *end = report->tables + report->count;
    for (const ReportTable *table = report->tables; table < end; table++)
        for (size_t i = 0; i < table->count; i++)
            collect_columns(table->suite, table->rows[i], columns);
    add_record(NULL, columns, out);
    for (const ReportTable *table = report->tables; table < end; table++)
        for (size_t i = 0; i < table->count; i++)
            add_record(table->rows[i], columns, out);
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        names_destroy(&columns[part]);
}
