#include "harness/reproduce/reproduce.h"

#include "harness/reproduce/estimate.h"
#include "harness/run/runner.h"
#include "harness/support/sheet.h"

#include <stdio.h>

typedef struct {
    Sheet sheet;
    double unit_s, total_s;
    Results counted;
    size_t rows, skipped;
    bool uses_gpu;
} Listing;

static Phrase duration(double seconds) {
    if (seconds < 100)
        return phrase("%.0f s", seconds);
    return seconds < 6000 ? phrase("%.0f min", seconds / 60) : phrase("%.1f h", seconds / 3600);
}

static void add_plan(const PublishedTable *table, const Plan *plan, Listing *listing) {
    const DataShape *shape = &plan->steps->cell->dataset->shape;
    sheet_add(&listing->sheet, "%s", table->name);
    sheet_add(&listing->sheet, "%s", phrase_grouped((double)shape->n, 0).text);
    sheet_add(&listing->sheet, "%zu", shape->dim);
    sheet_add(&listing->sheet, "%zu", table->count);

    Results alone = {0};
    sheet_add(&listing->sheet, "%s",
              duration(estimate_seconds(plan, listing->unit_s, &alone)).text);
    results_destroy(&alone);
    listing->total_s += estimate_seconds(plan, listing->unit_s, &listing->counted);
    listing->rows += table->count;
    for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
        listing->skipped += step->refusal != NULL;
        listing->uses_gpu |= json_is_true(step->opencl, "opencl_gpu");
    }
}

static Status add_table(const PublishedTable *table, const Overrides *overrides, Listing *listing,
                        Error *error) {
    Run run;
    Status status;
    TRY_OR_DONE(run_prepare(table->name, overrides, WHOLE_GRID, &run, error));
    if (listing->unit_s == 0)
        TRY_OR_DONE(estimate_probe(&run.plan.cpu, &listing->unit_s, error));
    add_plan(table, &run.plan, listing);
done:
    run_destroy(&run);
    return status;
}

static void add_total(const Listing *listing, Text *out) {
    text_add(out,
             "\nAll %zu rows, with shared work done once: about %s. Times are rough, from a brief "
             "probe of this processor%s.\n",
             listing->rows, duration(listing->total_s).text,
             listing->uses_gpu ? " and a guess for the GPU" : "");
    if (listing->skipped > 0)
        text_add(out,
                 "%zu cells would be skipped here, and are not counted; `anngrid run TABLE "
                 "--dry-run` says why.\n",
                 listing->skipped);
}

Status reproduce_list(const TableSelection *selection, const Overrides *overrides, Error *error) {
    Listing listing = {.sheet.right_aligned = ~1U};
    SHEET_ADD_COLUMNS(&listing.sheet, "Table", "Points", "Dim", "Rows", "Estimated time");
    Status status = STATUS_OK;
    for (size_t i = 0; i < selection->published.count && status == STATUS_OK; i++)
        if (selection->chosen[i])
            status = add_table(&selection->published.tables[i], overrides, &listing, error);
    Text out = {0};
    sheet_finish(&listing.sheet, false, &out);
    add_total(&listing, &out);
    if (status == STATUS_OK)
        fputs(out.bytes, stdout);
    free(out.bytes);
    results_destroy(&listing.counted);
    return status;
}
