#include "harness/report/report.h"

#include "base/draft.h"
#include "harness/report/trend.h"
#include "harness/support/console.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

// `passing` plots are wanted only for a page.
static Status draw_plots(Report *report, const char *folder, bool passing, Error *error) {
    Plotter plotter = {
        .folder = formatted("%s/plots", folder), .gallery = report, .svg_only = passing};
    Status status;
    TRY_OR_DONE(folder_create(plotter.folder, error));
    TRY_OR_DONE(trends_draw(report, &plotter, error));
    for (size_t i = 0; i < report->count; i++)
        TRY_OR_DONE(report->tables[i].suite->plot(&report->tables[i], &plotter, error));
    for (size_t i = 0; suites[i]; i++)
        if (suites[i]->plot_across)
            TRY_OR_DONE(suites[i]->plot_across(report, &plotter, error));
    if (plotter.gnuplot_missing)
        console_warn("no plots were drawn, because gnuplot is not installed; install it "
                     "(gnuplot-nox), and run: anngrid report RESULTS --out %s",
                     passing ? "DIR" : folder);
    else if (plotter.drawn > 0 && !passing)
        console_note("Plots: %s", plotter.folder);
done:
    free(plotter.folder);
    return status;
}

// A page without plots is better than none.
static void draw_in_passing(Report *report) {
    const char *temporary = getenv("TMPDIR");
    char *folder = formatted("%s/anngrid-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    Error error;
    if (mkdtemp(folder)) {
        if (draw_plots(report, folder, true, &error) != STATUS_OK)
            console_warn("the page lacks some plots: %s", error.message);
        report_remove(folder);
        char *plots = formatted("%s/plots", folder);
        rmdir(plots);
        rmdir(folder);
        free(plots);
    } else {
        console_warn("no plots were drawn: cannot create %s: %s; set TMPDIR, or add --out", folder,
                     strerror(errno));
    }
    free(folder);
}

// Saves it unless `folder` is NULL.
static Status emit(const Report *report, const Format *format, const char *folder, bool print,
                   Error *error) {
    Text text = {0};
    format->print(report, &text);
    char *path = folder ? formatted("%s/%s", folder, format->file) : NULL;
    const Status status = path ? file_write(path, text.bytes, text.length, error) : STATUS_OK;
    if (print && status == STATUS_OK) {
        fwrite(text.bytes, 1, text.length, stdout);
        fflush(stdout);
    }
    free(path);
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
    if (folder)
        TRY_OR_DONE(draw_plots(&report, folder, false, error));
    else if (format == page)
        draw_in_passing(&report);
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

Status report_export(const Results *results, const char *folder, Error *error) {
    Report report = report_create(results);
    Status status = STATUS_OK;
    for (const Format *format = formats; format->name && status == STATUS_OK; format++)
        if (format->exported)
            status = emit(&report, format, folder, false, error);
    report_destroy(&report);
    return status;
}

static void remove_file(char *path) {
    unlink(path);
    free(path);
}

// A plot is known by its script, which starts with the number of its table.
void report_remove(const char *folder) {
    for (const Format *format = formats; format->name; format++)
        remove_file(formatted("%s/%s", folder, format->file));
    char *plots = formatted("%s/plots", folder);
    DIR *listing = opendir(plots);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (fnmatch("[0-9][0-9]*-*.gp", entry->d_name, 0) != 0)
            continue;
        const int stem = (int)(strlen(entry->d_name) - strlen("gp"));
        for (const char *const *suffix = (const char *const[]){"svg", "png", "gp", NULL}; *suffix;
             suffix++)
            remove_file(formatted("%s/%.*s%s", plots, stem, entry->d_name, *suffix));
    }
    if (listing)
        closedir(listing);
    free(plots);
}
