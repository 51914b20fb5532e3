// Each shard lists its cells. Merging checks that the shards come from one config and one split,
// gives each listed cell its row, and notes every row or shard that is missing or doubled.
#include "harness/run/merge.h"

#include "base/files.h"
#include "harness/run/run_folder.h"
#include "harness/support/console.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FAULTS_SHOWN = 100 };

typedef struct {
    char *folder;
    cJSON *shard, *config;
    Results results;
} ShardFolder;

// A cell of a shard that was given, and its row if there is one.
typedef struct {
    const cJSON *cell, *row;
    const ShardFolder *part;
} ListedCell;

typedef struct {
    ShardFolder *parts;
    ListedCell *cells; // numbered by `keys`
    size_t part_count, cell_count;
    Names keys, *faults;
    const char *other_run; // a path that is a run, and no shard
} Merger;

static Status add_if_shard(Merger *merger, const char *folder, Error *error) {
    cJSON *shard = NULL;
    // The config comes last, so a shard without it was stopped before its first row.
    const Status status = file_exists(path_join(folder, CONFIG_FILE).text)
                              ? shard_read(folder, &shard, error)
                              : STATUS_OK;
    if (!shard)
        return status;
    APPEND(merger->parts, merger->part_count,
           (ShardFolder){formatted("%s", folder), shard, NULL, {0}});
    TRY(status);
    ShardFolder *part = &merger->parts[merger->part_count - 1];
    TRY(json_read(path_join(folder, CONFIG_FILE).text, &part->config, error));
    return results_read(folder, &part->results, error);
}

static Status add_shards_inside(Merger *merger, const char *folder, Error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    Status status = STATUS_OK;
    for (int i = 0; i < count; i++) {
        if (status == STATUS_OK && entries[i]->d_name[0] != '.')
            status = add_if_shard(merger, path_join(folder, entries[i]->d_name).text, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static bool is_empty(const char *folder) {
    struct stat facts;
    return stat(path_join(folder, RESULTS_FILE).text, &facts) == 0 && facts.st_size == 0;
}

// The folder of a shard that ended before its first row is empty, or is not there.
static Status add_path(Merger *merger, const char *path, Error *error) {
    const size_t before = merger->part_count;
    const bool is_run = file_exists(path) || file_exists(path_join(path, RESULTS_FILE).text);
    char folder[PATH_MAX];
    path_folder(path, folder);
    if (!is_run)
        TRY(add_shards_inside(merger, path, error));
    else
        TRY(add_if_shard(merger, strcmp(path_name(path), RESULTS_FILE) == 0 ? folder : path,
                         error));
    if (merger->part_count == before && is_run && !is_empty(path))
        merger->other_run = path;
    else if (merger->part_count == before)
        names_keep(merger->faults, "%s holds no rows", path);
    return STATUS_OK;
}

static Status check_alike(const ShardFolder *first, const ShardFolder *other, Error *error) {
    static const char *const per_machine[] = {"root",     "threads",      "cache",
                                              "cache_mb", "tuning_cache", NULL};
    const char *key = configs_differ_apart_from(first->config, other->config, per_machine);
    if (key)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s and %s are shards of configs that differ in \"%s\"; merge each config's "
                    "shards apart",
                    first->folder, other->folder, key);
    const size_t count = json_size(first->shard, "count");
    if (count != json_size(other->shard, "count"))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is one of %zu shards, and %s one of %zu; give the shards of one split",
                    first->folder, count, other->folder, json_size(other->shard, "count"));
    if (!json_text_is(first->shard, "split", json_text(other->shard, "split")))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s and %s split their config differently; run both with the same data and "
                    "the same version of anngrid",
                    first->folder, other->folder);
    return STATUS_OK;
}

static void add_cells(Merger *merger, const ShardFolder *part) {
    for (const cJSON *cell = json_get(part->shard, "cells")->child; cell; cell = cell->next)
        if (names_add(&merger->keys, json_text(cell, "key")))
            APPEND(merger->cells, merger->cell_count, (ListedCell){cell, NULL, part});
}

// Of two rows for one cell, the first stays, unless only the second is finished.
static void place_rows(Merger *merger, const ShardFolder *part) {
    for (size_t i = 0; i < part->results.count; i++) {
        const cJSON *row = part->results.rows[i];
        const size_t number = names_number(&merger->keys, json_text(row, "key"));
        if (number >= merger->cell_count) {
            names_keep(merger->faults, "%s has a row of no shard, which is left out: %s",
                       part->folder, json_text(row, "key"));
            continue;
        }
        ListedCell *listed = &merger->cells[number];
        if (listed->row)
            names_keep(merger->faults, "a row is doubled, in %s and %s: %s", listed->part->folder,
                       part->folder, json_text(row, "key"));
        if (!listed->row || (row_is_finished(row) && !row_is_finished(listed->row)))
            *listed = (ListedCell){listed->cell, row, part};
    }
}

static void count_shards(const Merger *merger) {
    const size_t count = json_size(merger->parts->shard, "count");
    const char **folders = must_allocate(count, sizeof *folders);
    for (const ShardFolder *part = merger->parts; part < merger->parts + merger->part_count;
         part++) {
        const size_t index = json_size(part->shard, "index");
        if (folders[index])
            names_keep(merger->faults, "shard %zu/%zu is doubled, in %s and %s", index, count,
                       folders[index], part->folder);
        folders[index] = part->folder;
    }
    for (size_t i = 0; i < count; i++)
        if (!folders[i])
            names_keep(merger->faults, "shard %zu/%zu is missing", i, count);
    free(folders);
}

static int by_place(const void *a, const void *b) {
    const size_t first = json_size(((const ListedCell *)a)->cell, "place"),
                 second = json_size(((const ListedCell *)b)->cell, "place");
    return (first > second) - (first < second);
}

// In the grid's order, the cells of one dataset are neighbours.
static Status collect_rows(const Merger *merger, Results *results, Error *error) {
    if (merger->cells)
        qsort(merger->cells, merger->cell_count, sizeof(ListedCell), by_place);
    const ListedCell *last = NULL; // with a fingerprint
    for (const ListedCell *listed = merger->cells; listed < merger->cells + merger->cell_count;
         listed++) {
        if (!listed->row)
            names_keep(merger->faults, "a row is missing, which --resume would add to %s: %s",
                       listed->part->folder, json_text(listed->cell, "key"));
        else
            APPEND(results->rows, results->count, cJSON_Duplicate(listed->row, true));
        if (!*row_fingerprint(listed->row))
            continue;
        if (last && json_size(last->cell, "dataset") == json_size(listed->cell, "dataset") &&
            strcmp(row_fingerprint(last->row), row_fingerprint(listed->row)) != 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s and %s found different data in the dataset %s; run the shard that had "
                        "the wrong data again, with --force",
                        last->part->folder, listed->part->folder,
                        json_text(json_get(listed->row, "dataset"), "name"));
        last = listed;
    }
    return STATUS_OK;
}

static Status join(Merger *merger, Results *results, Error *error) {
    if (merger->other_run)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is a shard and %s is a whole run; merge the shards first, with --out",
                    merger->parts->folder, merger->other_run);
    for (size_t i = 0; i < merger->part_count; i++) {
        TRY(check_alike(merger->parts, &merger->parts[i], error));
        add_cells(merger, &merger->parts[i]);
    }
    count_shards(merger);
    for (size_t i = 0; i < merger->part_count; i++)
        place_rows(merger, &merger->parts[i]);
    return collect_rows(merger, results, error);
}

// A folder that was merged into is a run, but stands for its shards when it is merged into again.
Status merge_shards(const char *const *paths, size_t count, const char *out, Results *results,
                    Merge *merge, Error *error) {
    *merge = (Merge){0};
    Merger merger = {.faults = &merge->faults};
    Status status = STATUS_OK;
    if (out && count == 1 && same_file(paths[0], out)) {
        TRY_OR_DONE(add_shards_inside(&merger, out, error));
    } else {
        for (size_t i = 0; i < count; i++)
            TRY_OR_DONE(add_path(&merger, paths[i], error));
    }
    if (merger.part_count == 0) {
        names_destroy(&merge->faults);
        goto done;
    }
    merge->found = true;
    TRY_OR_DONE(join(&merger, results, error));
    if (out)
        TRY_OR_DONE(run_folder_save_merged(out, merger.parts->config, results, error));
done:
    for (ShardFolder *part = merger.parts; part < merger.parts + merger.part_count; part++) {
        free(part->folder);
        cJSON_Delete(part->shard);
        cJSON_Delete(part->config);
        results_destroy(&part->results);
    }
    free(merger.parts);
    free(merger.cells);
    names_destroy(&merger.keys);
    return status;
}

Status merge_verdict(const Merge *merge, Error *error) {
    const size_t count = merge->faults.count;
    for (size_t i = 0; i < min_size(count, MOST_FAULTS_SHOWN); i++)
        console_error("%s", merge->faults.names[i]);
    if (count > MOST_FAULTS_SHOWN)
        console_error("and %zu more", count - MOST_FAULTS_SHOWN);
    if (count > 0)
        return FAIL(error, STATUS_WRONG,
                    "the shards do not add up to one run; the report has each row that was found, "
                    "once");
    return STATUS_OK;
}
