#include "harness/tune/candidates.h"

#include "base/sort.h"

#include <math.h>

static bool at_stage(const Cell *cell, const cJSON *setting, Stage stage) {
    const Param *param = tables_find(&cell->method->tables, setting->string);
    return param && param->stage == stage;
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
static const char *find_swept(const SweepLevel *levels, size_t count) {
    const Cell *last = levels[count - 1].step->cell;
    double *values = must_allocate(count, sizeof *values);
    const char *swept = "";
    size_t most = 1;
    for (const cJSON *setting = last->settings->child; setting; setting = setting->next) {
        if (!cJSON_IsNumber(setting) || !at_stage(last, setting, STAGE_SEARCH))
            continue;
        size_t given = 0;
        for (size_t i = 0; i < count; i++)
            if (cJSON_IsNumber(json_get(levels[i].step->cell->given, setting->string)))
                values[given++] = json_number(levels[i].step->cell->given, setting->string);
        const size_t distinct = keep_distinct(values, given);
        swept = distinct > most ? setting->string : swept;
        most = max_size(most, distinct);
    }
    free(values);
    return swept;
}

// Cells of one method get one number if they were given the same settings at this stage, apart from
// the number `swept`. The numbers of a build count by their names alone, since they place it within
// its family.
static size_t group_number(Names *groups, const Cell *cell, Stage stage, const char *swept) {
    Text identity = {0};
    text_add(&identity, "%p\n", (const void *)cell->method);
    for (const cJSON *setting = cell->given->child; setting; setting = setting->next) {
        const bool is_number = cJSON_IsNumber(setting);
        char *value = json_value_text(setting);
        if (at_stage(cell, setting, stage) && !(is_number && strcmp(setting->string, swept) == 0))
            text_add(&identity, "%s=%s\n", setting->string,
                     is_number && stage == STAGE_BUILD ? "" : value);
        free(value);
    }
    return names_take(groups, identity.bytes);
}

static int by_sweep_and_value(const void *a, const void *b, void *swept) {
    const SweepLevel *first = a, *second = b;
    if (first->sweep != second->sweep)
        return first->sweep < second->sweep ? -1 : 1;
    return compare_doubles(json_number(first->step->cell->settings, swept),
                           json_number(second->step->cell->settings, swept));
}

// Where codes lose some of the vectors, an exhaustive search of them has a recall to confirm like
// any other.
static bool is_exact(const Cell *cell) {
    const IndexType *type = cell->method->kind.descriptor;
    StoreParams store;
    settings_fill(cell->settings, &store_params, &store);
    return type->exhaustive && codec_is_exact(&store, cell->dataset->element);
}

// Groups the levels from `first` on, which belong to one method and to the build that is being
// added.
static void add_sweeps(Candidates *all, size_t first) {
    SweepLevel *levels = all->levels + first;
    const size_t count = all->level_count - first;
    const char *swept = find_swept(levels, count);
    Sweep *sweeps = all->sweeps + all->sweep_count;
    Build *build = all->builds + all->build_count;
    Names names = {0};
    for (size_t i = 0; i < count; i++)
        levels[i].sweep = sweeps + group_number(&names, levels[i].step->cell, STAGE_SEARCH, swept);
    qsort_r(levels, count, sizeof *levels, by_sweep_and_value, (void *)swept);
    for (SweepLevel *level = levels; level < levels + count; level++)
        if (level->sweep->count++ == 0)
            *level->sweep =
                (Sweep){build, level, 1, is_exact(level->step->cell), .cost_ms = INFINITY};
    build->sweeps = sweeps - build->count;
    build->count += names.count;
    all->sweep_count += names.count;
    names_destroy(&names);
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

static void add_families(Candidates *all) {
    Names names = {0};
    for (Build *build = all->builds; build < all->builds + all->build_count; build++) {
        build->family =
            all->families + group_number(&names, build_step(build)->cell, STAGE_BUILD, "");
        APPEND(build->family->builds, build->family->count, build);
    }
    all->family_count = names.count;
    names_destroy(&names);
    for (Family *family = all->families; family < all->families + all->family_count; family++) {
        const Cell *cell = build_step(family->builds[0])->cell;
        family->type = cell->method->kind.descriptor;
        family->external = !cell->method->kind.method->in_process;
        for (const cJSON *setting = cell->given->child; setting; setting = setting->next)
            if (at_stage(cell, setting, STAGE_BUILD) && cJSON_IsNumber(setting))
                add_dimension(family, setting->string);
    }
}

Candidates candidates_create(const Plan *plan) {
    Candidates all = {.families = must_allocate(plan->count, sizeof(Family)),
                      .builds = must_allocate(plan->count, sizeof(Build)),
                      .sweeps = must_allocate(plan->count, sizeof(Sweep)),
                      .levels = must_allocate(plan->count, sizeof(SweepLevel))};
    for (size_t i = 0, grouped = 0; i < plan->count; i++) {
        const Step *step = &plan->steps[i];
        if (!step->refusal)
            all.levels[all.level_count++].step = step;
        const bool ends_build = i + 1 == plan->count || step[1].cell->build != step->cell->build;
        const bool ends_method = ends_build || step[1].cell->method != step->cell->method;
        if (ends_method && grouped < all.level_count) {
            add_sweeps(&all, grouped);
            grouped = all.level_count;
        }
        all.build_count += ends_build && all.builds[all.build_count].count > 0;
    }
    add_families(&all);
    return all;
}

void candidates_destroy(Candidates *candidates) {
    for (size_t i = 0; i < candidates->level_count; i++)
        cJSON_Delete(candidates->levels[i].row);
    for (size_t i = 0; i < candidates->sweep_count; i++)
        free(candidates->sweeps[i].set_aside);
    for (size_t i = 0; i < candidates->build_count; i++) {
        worker_finish(&candidates->builds[i].worker);
        free(candidates->builds[i].place);
        free(candidates->builds[i].failure);
    }
    for (size_t i = 0; i < candidates->family_count; i++)
        free(candidates->families[i].builds);
    free(candidates->levels);
    free(candidates->sweeps);
    free(candidates->builds);
    free(candidates->families);
}

Results candidates_rows(const Candidates *candidates) {
    Results rows = {0};
    for (size_t i = 0; i < candidates->level_count; i++)
        if (candidates->levels[i].row)
            APPEND(rows.rows, rows.count, candidates->levels[i].row);
    return rows;
}

static int by_rank(const void *a, const void *b) {
    const Sweep *first = *(Sweep *const *)a, *second = *(Sweep *const *)b;
    if (!first->set_aside != !second->set_aside)
        return first->set_aside ? 1 : -1;
    return compare_doubles(first->cost_ms, second->cost_ms);
}

Sweep **candidates_ranking(const Candidates *candidates, size_t *count) {
    Sweep **ranking = must_allocate(candidates->sweep_count, sizeof(Sweep *));
    *count = 0;
    for (size_t i = 0; i < candidates->sweep_count; i++)
        if (candidates->sweeps[i].set_aside || isfinite(candidates->sweeps[i].cost_ms))
            ranking[(*count)++] = &candidates->sweeps[i];
    qsort(ranking, *count, sizeof(Sweep *), by_rank);
    return ranking;
}

Sweep *candidates_cheapest(const Candidates *candidates) {
    size_t count = 0;
    Sweep **ranking = candidates_ranking(candidates, &count);
    Sweep *best = count > 0 && !ranking[0]->set_aside ? ranking[0] : NULL;
    free(ranking);
    return best;
}
