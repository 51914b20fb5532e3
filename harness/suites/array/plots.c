// Nanoseconds per value along each axis that was swept, with the memcpy floor under every line.
#include "harness/suites/array/array.h"

#include "harness/suites/panels.h"

#include <math.h>
#include <string.h>

// A row that sweeps nothing is a dot among the lengths.
static const char *axis_of(const cJSON *row) {
    return *json_text(row, "swept") ? json_text(row, "swept") : "length";
}

static bool names_instructions(const cJSON *row) {
    const char *instructions = json_text(json_get(row, "params"), "instructions");
    return *instructions && strcmp(instructions, "auto") != 0;
}

// The least length at which a line's inputs and result fill the cache.
static void mark_cache(Panels *panels, const ReportTable *table, size_t level) {
    const Phrase key = phrase("l%zu_kb", level);
    double length = NAN, kb = NAN;
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const double size = json_number(json_get(row, "environment"), key.text);
        const double share = size / KIB / row_metric(row, "working_set_mb");
        // Short lists may rotate through many inputs, which outgrow a cache at any length.
        if (share <= 1 && row_metric(row, "inputs") <= FEWEST_INPUTS &&
            strcmp(axis_of(row), "length") == 0) {
            length = fmin(length, share * row_metric(row, "values"));
            kb = size;
        }
    }
    const Phrase size = kb < KIB ? phrase("%.4g KiB", kb) : phrase("%.4g MiB", kb / KIB);
    panels_mark(panels, phrase("L%zu, %s", level, size.text).text, length);
}

static void add_row(Panels *panels, const cJSON *row, double x) {
    const char *line = row_name(row, "series");
    const bool ours_on_cpu = !row_is_on_opencl(row) && !row_is_external(row);
    panels_add(panels, line, row, x,
               (const double[]){row_metric(row, "ns_per_value"),
                                ours_on_cpu ? row_metric(row, "memcpy_ns") : NAN});
    char *with_transfer = formatted("%s, with transfer", line);
    panels_add(panels, with_transfer, row, x,
               (const double[]){row_metric(row, "with_transfer_ns"), NAN});
    free(with_transfer);
}

// Instruction sets get a plot of their own, apart from the types.
static Status plot_axis(const ReportTable *table, const Param *axis, bool of_instructions,
                        Plotter *plotter, Error *error) {
    const bool of_length = strcmp(axis->name, "length") == 0;
    const Phrase name = phrase("%s%s", axis->name, of_instructions ? "-instructions" : "");
    Panels panels = {.name = name.text,
                     .x = {of_length ? "Values" : axis->name, axis->type == PARAM_INTEGER},
                     .y = {{"Nanoseconds per value", true}},
                     .floor = "memcpy of the same bytes",
                     .joined = true};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        if (strcmp(axis_of(row), axis->name) == 0 && names_instructions(row) == of_instructions)
            add_row(&panels, row,
                    of_length ? row_metric(row, "values")
                              : json_number(json_get(row, "params"), axis->name));
    }
    for (size_t level = 1; of_length && level <= 3; level++)
        mark_cache(&panels, table, level);
    return panels_finish(&panels, table, plotter, error);
}

Status array_plot(const ReportTable *table, Plotter *plotter, Error *error) {
    for (size_t i = 0; i < 2 * common_array_params.count; i++)
        TRY(plot_axis(table, &common_array_params.params[i / 2], i % 2, plotter, error));
    return STATUS_OK;
}
