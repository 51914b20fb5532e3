#include "harness/gate/gate.h"

#include "harness/support/names.h"

#include <string.h>

static bool differ_in(const cJSON *a, const cJSON *b, const char *path) {
    const cJSON *first = json_get_path(a, path), *second = json_get_path(b, path);
    return (first || second) && !cJSON_Compare(first, second, true);
}

// An override of a dataset's parameter reaches every dataset that has it.
static bool overrides_datasets(const Config *baseline, const Config *candidate, const char *name) {
    const cJSON *a = json_get(baseline->document.root, "datasets")->child;
    const cJSON *b = json_get(candidate->document.root, "datasets")->child;
    while (a && b && !differ_in(a, b, name)) {
        a = a->next;
        b = b->next;
    }
    return a && b;
}

static bool datasets_agree(const Config *baseline, const Config *candidate, const Dataset *a,
                           const Dataset *b) {
    for (const cJSON *member = a->given->child; member; member = member->next)
        if (differ_in(a->given, b->given, member->string) &&
            !overrides_datasets(baseline, candidate, member->string))
            return false;
    return a->source.descriptor == b->source.descriptor ||
           overrides_datasets(baseline, candidate, "generator");
}

// Compares the parameters in `tables`. No override adds or removes a method, so a method has the
// same position in both configs.
static bool methods_agree(const Config *baseline, const Config *candidate, const Tables *tables,
                          const Cell *offered, const Cell *wanted) {
    const cJSON *overridden = baseline->methods[wanted->method - candidate->methods].object;
    for (size_t t = 0; t < MOST_TABLES && tables->tables[t]; t++) {
        for (size_t i = 0; i < tables->tables[t]->count; i++) {
            const Param *param = &tables->tables[t]->params[i];
            if (!json_agree(offered->given, wanted->given, param_row_name(param)) &&
                !differ_in(overridden, wanted->method->object, param->name) &&
                !differ_in(baseline->document.root, candidate->document.root, param->name))
                return false;
        }
    }
    return true;
}

static bool cells_agree(const Config *baseline, const Config *candidate, const Cell *a,
                        const Cell *b) {
    return strcmp(a->method->kind.name, b->method->kind.name) == 0 &&
           datasets_agree(baseline, candidate, a->dataset, b->dataset) &&
           datasets_agree(baseline, candidate, b->dataset, a->dataset) &&
           methods_agree(baseline, candidate, &a->method->tables, a, b) &&
           methods_agree(baseline, candidate, &b->method->tables, a, b);
}

// Where an override gave a list, the cells that share more of their values are the nearer.
static size_t count_shared(const cJSON *a, const cJSON *b) {
    size_t shared = 0;
    for (const cJSON *member = a->child; member; member = member->next)
        shared += cJSON_Compare(member, json_get(b, member->string), true) != 0;
    return shared;
}

static Status find_partner(const Grid *baseline, const Config *candidate, const Cell *wanted,
                           size_t *partner, Error *error) {
    size_t found = 0, best = 0;
    for (size_t i = 0; i < baseline->cell_count; i++) {
        const Cell *cell = &baseline->cells[i];
        if (!cells_agree(baseline->config, candidate, cell, wanted))
            continue;
        const size_t nearness = 1 + count_shared(cell->given, wanted->given) +
                                count_shared(cell->dataset->given, wanted->dataset->given);
        found = nearness > best ? 1 : found + (nearness == best);
        *partner = nearness > best ? i : *partner;
        best = max_size(best, nearness);
    }
    if (found == 1)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "--baseline-set leaves %zu baseline rows for the row %.1000s; give each "
                "--baseline-set one value, of a parameter that keeps the others in effect",
                found, wanted->key);
}

Status match_cells(const Grid *baseline, const Grid *candidate, size_t *partners, Error *error) {
    Names keys = {0};
    for (size_t i = 0; i < baseline->cell_count; i++)
        names_add(&keys, baseline->cells[i].key);
    Status status = STATUS_OK;
    for (size_t i = 0; i < candidate->cell_count && status == STATUS_OK; i++) {
        partners[i] = names_number(&keys, candidate->cells[i].key);
        if (partners[i] >= baseline->cell_count)
            status = find_partner(baseline, candidate->config, &candidate->cells[i], &partners[i],
                                  error);
    }
    names_destroy(&keys);
    return status;
}
