// Splits a grid by greedy list scheduling. A build and its cells stay together. The costliest build
// is placed first, each on the shard that would finish it soonest, where a shard that does not yet
// have its dataset must load that too.
#include "harness/run/shard.h"

#include "base/files.h"
#include "harness/run/measure.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

// A nominal machine, whose speed matters only beside the fixed costs and the cap on repeats.
static const double MS_PER_WORK = 2e-8, WORKER_MS = 20, ROW_MS = 2;

Status shard_parse(const char *text, Shard *shard, Error *error) {
    static const char digits[] = "0123456789";
    const char *slash = text + strspn(text, digits);
    if (slash > text && *slash == '/' && !slash[1 + strspn(slash + 1, digits)]) {
        shard->index = strtoull(text, NULL, 10);
        shard->count = strtoull(slash + 1, NULL, 10);
        if (shard->index < shard->count && shard->count <= MOST_SHARDS)
            return STATUS_OK;
    }
    return FAIL(error, STATUS_BAD_INPUT,
                "--shard %.200s: write I/N, as in 0/4, with I from 0 to N - 1 and N at most 10,000",
                text);
}

// A build with its searches.
typedef struct {
    size_t first, end; // its cells
    size_t dataset;
    double ms, dataset_ms; // a shard spends `dataset_ms` once for all builds on the dataset
} BuildGroup;

static double measured_ms(double work, const RunParams *run) {
    return work > 0 ? measure_total_ms(work * MS_PER_WORK, run->repeats) : 0;
}

// A cell that does not suit its data is skipped everywhere, and costs nothing. Whether it has its
// device or its memory depends on the machine, and must not count.
static void estimate(const Grid *grid, BuildGroup *group) {
    const Config *config = grid->config;
    double build_ms = 0;
    for (const Cell *cell = grid->cells + group->first; cell < grid->cells + group->end; cell++) {
        const Task task = {cell->method->kind, cell->settings, .run = config->run};
        group->ms += ROW_MS;
        if (config->suite->check(cell->dataset, &task, false, &(size_t){0}, &(Error){0}) !=
            STATUS_OK)
            continue;
        const Cost cost = config->suite->cost(cell->dataset, &task);
        build_ms = WORKER_MS + measured_ms(cost.build, config->run);
        group->ms += measured_ms(cost.answer, config->run);
        group->dataset_ms = fmax(group->dataset_ms, (cost.load + cost.truth) * MS_PER_WORK);
    }
    group->ms += build_ms;
}

static int costliest_first(const void *a, const void *b) {
    const BuildGroup *first = a, *second = b;
    const double more = first->ms + first->dataset_ms - (second->ms + second->dataset_ms);
    if (more != 0)
        return more > 0 ? -1 : 1;
    return first->first < second->first ? -1 : 1;
}

static size_t dataset_number(const Grid *grid, const Cell *cell, size_t at_least) {
    while (grid->datasets[at_least] != cell->dataset)
        at_least++;
    return at_least;
}

static BuildGroup *find_groups(const Grid *grid, size_t *count) {
    BuildGroup *groups = must_allocate(grid->cell_count, sizeof *groups);
    *count = 0;
    for (size_t first = 0, end = 0, dataset = 0; first < grid->cell_count; first = end) {
        while (end < grid->cell_count && grid->cells[end].build == grid->cells[first].build)
            end++;
        dataset = dataset_number(grid, &grid->cells[first], dataset);
        groups[*count] = (BuildGroup){.first = first, .end = end, .dataset = dataset};
        estimate(grid, &groups[(*count)++]);
    }
    qsort(groups, *count, sizeof *groups, costliest_first);
    return groups;
}

// The shards that load one dataset.
typedef struct {
    size_t *shards, count;
} ShardList;

// Returns the shard that would finish the group soonest, and adds its time there.
static size_t assign_group(const BuildGroup *group, double *busy_ms, size_t shard_count,
                           ShardList *loaders) {
    size_t best = 0;
    for (size_t shard = 1; shard < shard_count; shard++)
        if (busy_ms[shard] < busy_ms[best])
            best = shard;
    double start_ms = busy_ms[best] + group->dataset_ms;
    bool loaded = false;
    for (size_t i = 0; i < loaders->count; i++) {
        if (busy_ms[loaders->shards[i]] <= start_ms) {
            best = loaders->shards[i];
            start_ms = busy_ms[best];
            loaded = true;
        }
    }
    if (!loaded)
        APPEND(loaders->shards, loaders->count, best);
    busy_ms[best] = start_ms + group->ms;
    return best;
}

// A new array: each cell's shard.
static size_t *split(const Grid *grid, size_t shard_count) {
    size_t count = 0;
    BuildGroup *groups = find_groups(grid, &count);
    size_t *owners = must_allocate(grid->cell_count, sizeof *owners);
    double *busy_ms = must_allocate(shard_count, sizeof *busy_ms);
    ShardList *loaders = must_allocate(grid->dataset_count, sizeof *loaders);
    for (const BuildGroup *group = groups; group < groups + count; group++) {
        const size_t owner = assign_group(group, busy_ms, shard_count, &loaders[group->dataset]);
        for (size_t cell = group->first; cell < group->end; cell++)
            owners[cell] = owner;
    }
    for (size_t i = 0; i < grid->dataset_count; i++)
        free(loaders[i].shards);
    free(loaders);
    free(busy_ms);
    free(groups);
    return owners;
}

static Phrase hash_of_split(const Grid *grid, const size_t *owners) {
    XXH64_hash_t hash = 0;
    for (size_t i = 0; i < grid->cell_count; i++)
        hash =
            XXH3_64bits_withSeed(grid->cells[i].key, strlen(grid->cells[i].key), hash + owners[i]);
    return phrase("%016llx", (unsigned long long)hash);
}

static cJSON *describe_split(Shard shard, const Grid *grid) {
    size_t *owners = split(grid, shard.count);
    cJSON *description = cJSON_CreateObject();
    json_add_size(description, "index", shard.index);
    json_add_size(description, "count", shard.count);
    cJSON_AddStringToObject(description, "split", hash_of_split(grid, owners).text);
    cJSON *cells = cJSON_AddArrayToObject(description, "cells");
    for (size_t i = 0, dataset = 0; i < grid->cell_count; i++) {
        if (owners[i] != shard.index)
            continue;
        dataset = dataset_number(grid, &grid->cells[i], dataset);
        cJSON *cell = cJSON_CreateObject();
        cJSON_AddStringToObject(cell, "key", grid->cells[i].key);
        json_add_size(cell, "place", i);
        json_add_size(cell, "dataset", dataset);
        cJSON_AddItemToArray(cells, cell);
    }
    free(owners);
    return description;
}

char *shard_name(const char *config_name, size_t index, size_t count) {
    return formatted("%s-shard-%zu-of-%zu", config_name, index, count);
}

// Whether it describes this shard, with cells of this grid in their order.
static bool describes(const cJSON *description, Shard shard, const Grid *grid) {
    size_t next = 0;
    for (const cJSON *cell = cJSON_GetArrayItem(json_get(description, "cells"), 0); cell;
         cell = cell->next) {
        const size_t place = json_size(cell, "place");
        if (place < next || place >= grid->cell_count ||
            strcmp(json_text(cell, "key"), grid->cells[place].key) != 0)
            return false;
        next = place + 1;
    }
    return json_size(description, "index") == shard.index &&
           json_size(description, "count") == shard.count;
}

// NULL if there is none for this shard. Whatever is wrong with the folder is reported when the run
// opens it.
static cJSON *saved_description(Shard shard, const Grid *grid) {
    char *name = shard_name(grid->config->name, shard.index, shard.count), *folder = NULL;
    cJSON *saved = NULL;
    Error ignored;
    if (run_folder_choose(&shard.folder, name, &folder, &ignored) != STATUS_OK ||
        shard_read(folder, &saved, &ignored) != STATUS_OK || !describes(saved, shard, grid)) {
        cJSON_Delete(saved);
        saved = NULL;
    }
    free(name);
    free(folder);
    return saved;
}

cJSON *shard_select(Shard shard, Grid *grid) {
    cJSON *description = shard.folder.resume ? saved_description(shard, grid) : NULL;
    description = description ? description : describe_split(shard, grid);
    const cJSON *next = cJSON_GetArrayItem(json_get(description, "cells"), 0);
    size_t kept = 0;
    for (size_t i = 0; i < grid->cell_count; i++) {
        if (next && json_size(next, "place") == i) {
            grid->cells[kept++] = grid->cells[i];
            next = next->next;
        } else {
            cell_destroy(&grid->cells[i]);
        }
    }
    grid->cell_count = kept;
    return description;
}

Status shard_read(const char *folder, cJSON **description, Error *error) {
    const Path path = path_join(folder, SHARD_FILE);
    *description = NULL;
    if (!file_exists(path.text))
        return STATUS_OK;
    TRY(json_read(path.text, description, error));
    const size_t count = json_size(*description, "count");
    if (json_size(*description, "index") >= count || count > MOST_SHARDS ||
        !cJSON_IsArray(json_get(*description, "cells")))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s does not describe a shard; run that shard again with --force", path.text);
    return STATUS_OK;
}
