// Takes saved rows as far as a report does: every format of the tables, and the plots' scripts.
#include "tests/fuzz/fuzz.h"

#include "harness/report/report.h"

#include <string.h>

static void report_in_every_way(const Results *results) {
    Report report = report_create(results);
    for (const Format *format = formats; format->name; format++) {
        Text out = {0};
        format->print(&report, &out);
        free(out.bytes);
    }
    report_destroy(&report);
    CHECK(report_save(results, &formats[0], "report", &(Error){0}) == STATUS_OK);
    report_remove("report");
}

bool fuzz_results(const FuzzTarget *target, const char *bytes, size_t size) {
    sandbox_write(target->files[0], bytes, size);
    Results results = {0};
    Error error = {{0}};
    const Status status = results_read(target->files[0], &results, &error);
    CHECK(status == STATUS_OK || strstr(error.message, target->files[0]));
    if (status == STATUS_OK && results.count > 0)
        report_in_every_way(&results);
    results_destroy(&results);
    return status == STATUS_OK;
}
