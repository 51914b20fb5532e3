#include "harness/reproduce/reproduce.h"

#include "base/files.h"
#include "harness/report/plotter.h"
#include "harness/report/report.h"
#include "harness/reproduce/output.h"
#include "harness/reproduce/sharing.h"
#include "harness/support/console.h"

#include <unistd.h>

#define TEXT_FILE "reproduction.txt"
#define SUMMARY_FILE "reproduction.md"

typedef struct {
    Comparison *items;
    size_t count;
} Comparisons;

static void comparisons_destroy(Comparisons *comparisons) {
    for (size_t i = 0; i < comparisons->count; i++)
        comparison_destroy(&comparisons->items[i]);
    free(comparisons->items);
}

// Prints the table beside the published one, and plots it under `out` unless that is NULL.
static Status compare(const char *folder, const PublishedTable *table, const char *out,
                      Comparisons *comparisons, Error *error) {
    APPEND(comparisons->items, comparisons->count, (Comparison){0});
    Comparison *comparison = &comparisons->items[comparisons->count - 1];
    TRY(comparison_read(folder, table, comparison, error));
    Text text = {0};
    side_by_side_add(comparison, &text);
    text_print(&text);
    return out ? plot_table(comparison, out, error) : STATUS_OK;
}

// The two files are saved together, so one that stands alone is someone's own.
static Status check_out(const FolderChoice *choice, Error *error) {
    if (!choice->path || choice->force)
        return STATUS_OK;
    const bool has_text = file_exists(path_join(choice->path, TEXT_FILE).text);
    if (has_text == file_exists(path_join(choice->path, SUMMARY_FILE).text))
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s already holds a %s that is not from anngrid; move it, or choose another --out",
                choice->path, has_text ? TEXT_FILE : SUMMARY_FILE);
}

static Status save_comparisons(const Comparisons *all, const char *out, Error *error) {
    TRY(folder_create(out, error));
    Text text = {0};
    for (size_t i = 0; i < all->count; i++)
        side_by_side_add(&all->items[i], &text);
    summary_add(all->items, all->count, false, &text);
    TRY(text_save(&text, path_join(out, TEXT_FILE).text, error));
    summary_add(all->items, all->count, true, &text);
    TRY(text_save(&text, path_join(out, SUMMARY_FILE).text, error));
    TRY(plot_agreement(all->items, all->count, out, error));
    console_note("Comparison: %s/" TEXT_FILE ", with " SUMMARY_FILE "%s beside it", out,
                 plots_wanted() ? " and the plots" : "");
    return STATUS_OK;
}

// What is saved covers every table in the folder, so that several commands can fill it.
static Status save_all(const Published *published, const char *folder, const char *out,
                       Error *error) {
    Comparisons all = {0};
    for (size_t i = 0; i < published->count; i++) {
        Comparison comparison;
        if (!table_is_in(folder, &published->tables[i]))
            continue;
        if (comparison_read(folder, &published->tables[i], &comparison, error) == STATUS_OK) {
            APPEND(all.items, all.count, comparison);
        } else {
            console_warn("left out of the saved comparison: %s", error->message);
            comparison_destroy(&comparison);
        }
    }
    const Status status = all.count > 0 ? save_comparisons(&all, out, error) : STATUS_OK;
    comparisons_destroy(&all);
    return status;
}

// Prints the summary, saves the comparison unless `out` is NULL, and gives the verdict.
static Status conclude(const Comparisons *comparisons, const Published *published,
                       const char *folder, const char *out, Error *error) {
    Text text = {0};
    summary_add(comparisons->items, comparisons->count, false, &text);
    text_print(&text);
    if (out)
        TRY(save_all(published, folder, out, error));
    return summary_verdict(comparisons->items, comparisons->count, error);
}

Status reproduce_report(const TableSelection *selection, const char *folder, const char *out,
                        Error *error) {
    TRY(check_out(&(FolderChoice){.path = out}, error));
    Comparisons comparisons = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < selection->published.count; i++)
        if (selection->chosen[i])
            TRY_OR_DONE(compare(folder, &selection->published.tables[i], out, &comparisons, error));
    status = conclude(&comparisons, &selection->published, folder, out, error);
done:
    comparisons_destroy(&comparisons);
    return status;
}

// ---- Measuring

typedef struct {
    const TableSelection *selection;
    char *folder;
    Run *runs; // for each table; zeroed unless it is chosen
    Results pool;
    Comparisons comparisons;
} Reproduction;

static Status open_table(const char *folder, const char *name, const Overrides *overrides,
                         const FolderChoice *choice, Run *run, Error *error) {
    TRY(run_prepare(name, overrides, WHOLE_GRID, run, error));
    const Path path = path_join(folder, name);
    return run_folder_open(&(FolderChoice){path.text, choice->resume, choice->force}, name,
                           &run->plan, &run->folder, error);
}

// A row that --force is to replace may live on in another table, so then nothing old is shared.
static void pool_saved_rows(Reproduction *reproduction) {
    const Published *published = &reproduction->selection->published;
    for (size_t i = 0; i < published->count; i++) {
        const Path path = path_join(reproduction->folder, published->tables[i].name);
        Error error;
        if (table_is_in(reproduction->folder, &published->tables[i]) &&
            sharing_offer(path.text, &reproduction->pool, &error) != STATUS_OK)
            console_warn("no row is taken from %s: %s", path.text, error.message);
    }
}

static Status run_table(Reproduction *reproduction, size_t index, Error *error) {
    const PublishedTable *table = &reproduction->selection->published.tables[index];
    Run *run = &reproduction->runs[index];
    console_note("Table %s", table->name);
    TRY(sharing_run(run, &reproduction->pool, error));
    TRY(sharing_offer(run->folder.path, &reproduction->pool, error));
    // Saving a row removes the report, so one that is there is current.
    if (!file_exists(path_join(run->folder.path, TABLES_FILE).text))
        TRY(report_save_run(run->folder.path, error));
    return compare(reproduction->folder, table, reproduction->folder, &reproduction->comparisons,
                   error);
}

// Every config and folder is checked before the first table starts, since the last may be hours
// off.
static Status run_tables(Reproduction *reproduction, const Overrides *overrides,
                         const FolderChoice *choice, Error *error) {
    const Published *published = &reproduction->selection->published;
    const bool *chosen = reproduction->selection->chosen;
    for (size_t i = 0; i < published->count; i++)
        if (chosen[i])
            TRY(open_table(reproduction->folder, published->tables[i].name, overrides, choice,
                           &reproduction->runs[i], error));
    if (!choice->force)
        pool_saved_rows(reproduction);
    for (size_t i = 0; i < published->count; i++)
        if (chosen[i])
            TRY(run_table(reproduction, i, error));
    return conclude(&reproduction->comparisons, published, reproduction->folder,
                    reproduction->folder, error);
}

Status reproduce_run(const TableSelection *selection, const Overrides *overrides,
                     const FolderChoice *choice, Error *error) {
    TRY(check_out(choice, error));
    Reproduction reproduction = {.selection = selection,
                                 .runs = must_allocate(selection->published.count, sizeof(Run))};
    const bool created = choice->path ? !folder_exists(choice->path) : !choice->resume;
    Status status = run_folder_choose(choice, "reproduce", &reproduction.folder, error);
    if (status == STATUS_OK)
        status = run_tables(&reproduction, overrides, choice, error);
    for (size_t i = 0; i < selection->published.count; i++)
        run_destroy(&reproduction.runs[i]);
    if (created && reproduction.folder)
        rmdir(reproduction.folder); // only if the command was refused, and left it empty
    comparisons_destroy(&reproduction.comparisons);
    results_destroy(&reproduction.pool);
    free(reproduction.runs);
    free(reproduction.folder);
    return status;
}
