#include "harness/report/report.h"

#include "base/files.h"
#include "harness/report/plotter.h"
#include "harness/support/console.h"

#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

static Status draw_plots(const Report *report, const char *folder, Error *error) {
    Plotter plotter = {.folder = formatted("%s/plots", folder)};
    Status status = folder_create(plotter.folder, error);
    for (size_t i = 0; i < report->count && status == STATUS_OK; i++)
        status = report->tables[i].suite->plot(&report->tables[i], &plotter, error);
    if (plotter.gnuplot_missing)
        console_warn("no plots were drawn, because gnuplot is not installed; install it "
                     "(gnuplot-nox), and run: anngrid report RESULTS --out %s",
                     folder);
    else if (plotter.drawn > 0)
        console_note("Plots: %s", plotter.folder);
    free(plotter.folder);
    return status;
}

static Status deliver(const Results *results, const Format *format, const char *folder, bool print,
                      Error *error) {
    Report report = report_create(results);
    Text tables = {0};
    format->print(&report, &tables);
    char *path = formatted("%s/%s", folder ? folder : "", format->file);
    Status status = STATUS_OK;
    if (folder) {
        TRY_OR_DONE(folder_create(folder, error));
        TRY_OR_DONE(file_write(path, tables.bytes, tables.length, error));
    }
    if (print) {
        fwrite(tables.bytes, 1, tables.length, stdout);
        fflush(stdout);
    }
    if (folder)
        TRY_OR_DONE(draw_plots(&report, folder, error));
done:
    free(path);
    free(tables.bytes);
    report_destroy(&report);
    return status;
}

Status report_write(const Results *results, const Format *format, const char *folder,
                    Error *error) {
    return deliver(results, format, folder, true, error);
}

Status report_save(const Results *results, const char *folder, Error *error) {
    return deliver(results, &formats[0], folder, false, error);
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
