#include "harness/tune/field.h"

#include "base/sort.h"
#include "indices/index.h"

#include <math.h>
#include <string.h>

static bool at_stage(const Cell *cell, const cJSON *setting, Stage stage) {
    const Param *param = tables_find(&cell->method->tables, setting->string);
    return param && param->stage == stage;
}

static void add_setting(Text *identity, const cJSON *setting) {
    char *value = json_value_text(setting);
    text_add(identity, "%s=%s\n", setting->string, value);
    free(value);
}

// Sorts the values, moves the distinct ones to the front, and counts those.
static size_t keep_distinct(double *values, size_t count) {
    sort_doubles(values, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || values[i] != values[distinct - 1])
            values[distinct++] = values[i];
    return distinct;
}

// The search parameter that was given the most values, or "".
static const char *find_knob(const Rung *rungs, size_t count) {
    const Cell *last = rungs[count - 1].step->cell;
    double *values = must_allocate(count, sizeof *values);
    const char *knob = "";
    size_t most = 1;
    for (const cJSON *setting = last->settings->child; setting; setting = setting->next) {
        if (!cJSON_IsNumber(setting) || !at_stage(last, setting, STAGE_SEARCH))
            continue;
        size_t given = 0;
        for (size_t i = 0; i < count; i++)
            if (cJSON_IsNumber(json_get(rungs[i].step->cell->given, setting->string)))
                values[given++] = json_number(rungs[i].step->cell->given, setting->string);
        const size_t distinct = keep_distinct(values, given);
        knob = distinct > most ? setting->string : knob;
        most = max_size(most, distinct);
    }
    free(values);
    return knob;
}

static int by_knob(const void *a, const void *b, void *knob) {
    return compare_doubles(json_number(((const Rung *)a)->step->cell->settings, knob),
                           json_number(((const Rung *)b)->step->cell->settings, knob));
}

static size_t ladder_number(Names *ladders, const Cell *cell, const char *knob) {
    Text identity = {0};
    text_add(&identity, "\n");
    for (const cJSON *setting = cell->given->child; setting; setting = setting->next)
        if (at_stage(cell, setting, STAGE_SEARCH) &&
            !(cJSON_IsNumber(setting) && strcmp(setting->string, knob) == 0))
            add_setting(&identity, setting);
    const size_t number = names_number(ladders, identity.bytes);
    free(identity.bytes);
    return number;
}

// Of one method's cells.
static void add_ladders(const Rung *rungs, size_t count, Build *build) {
    const char *knob = find_knob(rungs, count);
    const IndexType *type = rungs->step->cell->method->kind.descriptor;
    const size_t first = build->count;
    Names names = {0};
    for (const Rung *rung = rungs; rung < rungs + count; rung++) {
        const size_t number = first + ladder_number(&names, rung->step->cell, knob);
        if (number == build->count)
            APPEND(build->ladders, build->count,
                   (Ladder){.build = build, .exact = type->exhaustive, .cost_ms = INFINITY});
        APPEND(build->ladders[number].rungs, build->ladders[number].count, *rung);
    }
    for (Ladder *ladder = build->ladders + first; ladder < build->ladders + build->count; ladder++)
        qsort_r(ladder->rungs, ladder->count, sizeof(Rung), by_knob, (void *)knob);
    names_destroy(&names);
}

static void add_builds(const Plan *plan, Field *field) {
    field->builds = must_allocate(plan->count, sizeof(Build));
    Rung *rungs = must_allocate(plan->count, sizeof(Rung));
    for (size_t i = 0, count = 0; i < plan->count; i++) {
        const Step *step = &plan->steps[i];
        if (!step->refusal)
            rungs[count++] = (Rung){.step = step};
        const bool ends_build = i + 1 == plan->count || step[1].cell->build != step->cell->build;
        Build *build = &field->builds[field->build_count];
        if (count > 0 && (ends_build || step[1].cell->method != step->cell->method)) {
            add_ladders(rungs, count, build);
            count = 0;
        }
        field->build_count += ends_build && build->count > 0;
    }
    free(rungs);
}

// Numbers leave only their names, so every build of a family was given the same ones.
static size_t family_number(Names *families, const Plan *plan, const Cell *cell) {
    Text identity = {0};
    text_add(&identity, "%td\n", cell->method - plan->config->methods);
    for (const cJSON *setting = cell->given->child; setting; setting = setting->next) {
        if (at_stage(cell, setting, STAGE_BUILD) && cJSON_IsNumber(setting))
            text_add(&identity, "%s\n", setting->string);
        else if (at_stage(cell, setting, STAGE_BUILD))
            add_setting(&identity, setting);
    }
    const size_t number = names_number(families, identity.bytes);
    free(identity.bytes);
    return number;
}

static void add_dimension(Family *family, const char *name) {
    double *values = must_allocate(family->count, sizeof *values);
    for (size_t i = 0; i < family->count; i++)
        values[i] = json_number(build_step(family->builds[i])->cell->given, name);
    const int middle = (int)(keep_distinct(values, family->count) - 1) / 2;
    for (size_t i = 0; i < family->count; i++) {
        Build *build = family->builds[i];
        int rank = 0;
        while (values[rank] != json_number(build_step(build)->cell->given, name))
            rank++;
        size_t dimensions = family->dimensions;
        APPEND(build->place, dimensions, rank - middle);
    }
    family->dimensions++;
    free(values);
}

static void add_families(const Plan *plan, Field *field) {
    Names names = {0};
    for (Build *build = field->builds; build < field->builds + field->build_count; build++) {
        const size_t number = family_number(&names, plan, build_step(build)->cell);
        if (number >= field->family_count)
            APPEND(field->families, field->family_count, (Family){0});
        APPEND(field->families[number].builds, field->families[number].count, build);
    }
    names_destroy(&names);
    for (size_t i = 0; i < field->family_count; i++) {
        Family *family = &field->families[i];
        const Cell *cell = build_step(family->builds[0])->cell;
        family->external = !cell->method->kind.method->in_process;
        for (size_t b = 0; b < family->count; b++)
            family->builds[b]->family = family;
        for (const cJSON *setting = cell->given->child; setting; setting = setting->next)
            if (at_stage(cell, setting, STAGE_BUILD) && cJSON_IsNumber(setting))
                add_dimension(family, setting->string);
    }
}

Field field_create(const Plan *plan) {
    Field field = {0};
    add_builds(plan, &field);
    add_families(plan, &field);
    return field;
}

void field_destroy(Field *field) {
    for (size_t i = 0; i < field->build_count; i++) {
        Build *build = &field->builds[i];
        worker_finish(&build->worker);
        for (Ladder *ladder = build->ladders; ladder < build->ladders + build->count; ladder++) {
            for (size_t rung = 0; rung < ladder->count; rung++)
                cJSON_Delete(ladder->rungs[rung].row);
            free(ladder->rungs);
            free(ladder->dismissal);
        }
        free(build->ladders);
        free(build->place);
        free(build->failure);
    }
    for (size_t i = 0; i < field->family_count; i++)
        free(field->families[i].builds);
    free(field->builds);
    free(field->families);
}

void ladder_reverse(Ladder *ladder) {
    for (Rung *low = ladder->rungs, *high = low + ladder->count - 1; low < high; low++, high--) {
        const Rung swapped = *low;
        *low = *high;
        *high = swapped;
    }
}

Results field_rows(const Field *field) {
    Results rows = {0};
    for (const Build *build = field->builds; build < field->builds + field->build_count; build++)
        for (const Ladder *ladder = build->ladders; ladder < build->ladders + build->count;
             ladder++)
            for (size_t i = 0; i < ladder->count; i++)
                if (ladder->rungs[i].row)
                    APPEND(rows.rows, rows.count, ladder->rungs[i].row);
    return rows;
}

static int by_rank(const void *a, const void *b) {
    const Ladder *first = *(Ladder *const *)a, *second = *(Ladder *const *)b;
    if (!first->dismissal != !second->dismissal)
        return first->dismissal ? 1 : -1;
    return compare_doubles(first->cost_ms, second->cost_ms);
}

Ladder **field_ranking(const Field *field, size_t *count) {
    Ladder **ranking = NULL;
    *count = 0;
    for (const Build *build = field->builds; build < field->builds + field->build_count; build++)
        for (Ladder *ladder = build->ladders; ladder < build->ladders + build->count; ladder++)
            if (ladder->dismissal || isfinite(ladder->cost_ms))
                APPEND(ranking, *count, ladder);
    if (ranking)
        qsort(ranking, *count, sizeof(Ladder *), by_rank);
    return ranking;
}

Ladder *field_cheapest(const Field *field) {
    size_t count = 0;
    Ladder **ranking = field_ranking(field, &count);
    Ladder *best = count > 0 && !ranking[0]->dismissal ? ranking[0] : NULL;
    free(ranking);
    return best;
}
