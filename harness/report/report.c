#include "harness/report/report.h"

#include "base/atomic_file.h"
#include "base/temporary.h"
#include "harness/report/page.h"
#include "harness/report/trend.h"
#include "harness/support/console.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

// `temporary` plots are wanted only for a page that is printed.
static Status draw_plots(Report *report, const char *folder, bool temporary, Error *error) {
    const Path plots = path_join(folder, "plots");
    Plotter plotter = {plots.text, .report = report, .svg_only = temporary};
    TRY(folder_create(plotter.folder, error));
    TRY(trends_draw(report, &plotter, error));
    for (size_t i = 0; i < report->count; i++)
        TRY(report->tables[i].suite->plot(&report->tables[i], &plotter, error));
    for (size_t i = 0; suites[i]; i++)
        if (suites[i]->plot_across)
            TRY(suites[i]->plot_across(report, &plotter, error));
    if (plotter.gnuplot_missing)
        console_warn("no plots were drawn, because gnuplot is not installed; install it "
                     "(gnuplot-nox), and run: anngrid report RESULTS --out %s",
                     temporary ? "DIR" : folder);
    else if (plotter.drawn > 0 && !temporary)
        console_note("Plots: %s", plotter.folder);
    return STATUS_OK;
}

// A page without plots is better than none.
static void draw_temporary_plots(Report *report) {
    Path folder;
    Error error;
    if (temporary_folder_create(getenv("TMPDIR"), "anngrid", &folder, &error) != STATUS_OK)
        console_warn("no plots were drawn: %s, or add --out", error.message);
    else if (draw_plots(report, folder.text, true, &error) != STATUS_OK)
        console_warn("the page lacks some plots: %s", error.message);
    folder_remove(folder.text);
}

// Saves it unless `folder` is NULL.
static Status emit(const Report *report, const Format *format, const char *folder, bool print,
                   Error *error) {
    Text text = {0};
    format->print(report, &text);
    const Status status =
        folder ? file_write(path_join(folder, format->file).text, text.bytes, text.length, error)
               : STATUS_OK;
    if (print && status == STATUS_OK)
        text_print(&text);
    free(text.bytes);
    return status;
}

// The tables come before the plots, which take a while; but a page holds the plots.
static Status deliver(const Results *results, const Format *format, const char *folder, bool print,
                      Error *error) {
    const Format *page = formats;
    while (page->print != print_html)
        page++;
    Report report = report_create(results);
    Status status = STATUS_OK;
    if (folder)
        TRY_OR_DONE(folder_create(folder, error));
    if (format != page)
        TRY_OR_DONE(emit(&report, format, folder, print, error));
    if (plots_wanted() && folder)
        TRY_OR_DONE(draw_plots(&report, folder, false, error));
    else if (plots_wanted() && format == page)
        draw_temporary_plots(&report);
    if (folder || format == page)
        TRY_OR_DONE(emit(&report, page, folder, print && format == page, error));
done:
    report_destroy(&report);
    return status;
}

Status report_write(const Results *results, const Format *format, const char *folder,
                    Error *error) {
    return deliver(results, format, folder, true, error);
}

Status report_save(const Results *results, const Format *format, const char *folder, Error *error) {
    return deliver(results, format, folder, false, error);
}

Status report_save_run(const char *folder, Error *error) {
    Results results = {0};
    Status status = results_read(folder, &results, error);
    if (status == STATUS_OK)
        status = report_save(&results, &formats[0], folder, error);
    results_destroy(&results);
    return status;
}

Status report_export(const Results *results, const char *folder, Error *error) {
    Report report = report_create(results);
    Status status = STATUS_OK;
    for (const Format *format = formats; format->name && status == STATUS_OK; format++)
        if (format->exported)
            status = emit(&report, format, folder, false, error);
    report_destroy(&report);
    return status;
}

// Every saved report has a page, known by its row filter. A run has its tables before its page.
Status report_check_folder(const char *folder, Error *error) {
    const Path page = path_join(folder, PAGE_FILE);
    const char *found = file_exists(page.text) ? PAGE_FILE : NULL;
    if (found ? file_find_line(page.text, PAGE_FILTER, (char[1]){0}, 1)
              : file_exists(path_join(folder, RESULTS_FILE).text))
        return STATUS_OK;
    for (const Format *format = formats; format->name && !found; format++)
        if (file_exists(path_join(folder, format->file).text))
            found = format->file;
    if (!found)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s already holds a %s that is not from a report of anngrid; choose another "
                "--out, or add --force to replace it",
                folder, found);
}

// A plot is known by its script, which starts with the number of its table.
void report_remove(const char *folder) {
    for (const Format *format = formats; format->name; format++)
        unlink(path_join(folder, format->file).text);
    const Path plots = path_join(folder, "plots");
    DIR *listing = opendir(plots.text);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (fnmatch("[0-9][0-9]*-*.gp", entry->d_name, 0) != 0)
            continue;
        const int stem = (int)(strlen(entry->d_name) - strlen("gp"));
        for (const char *const *suffix = (const char *const[]){"svg", "png", "gp", NULL}; *suffix;
             suffix++)
            unlink(path_join(plots.text, phrase("%.*s%s", stem, entry->d_name, *suffix).text).text);
    }
    if (listing)
        closedir(listing);
    rmdir(plots.text); // unless it holds other files
}
