#include "harness/model/ownership.h"

#include "base/files.h"
#include "harness/report/formats.h"

// Every saved report has a page, known by its row filter. A run has its tables before its page.
static bool holds_our_report(const char *folder) {
    const Path page = path_join(folder, PAGE_FILE);
    if (!file_exists(page.text))
        return file_exists(path_join(folder, RESULTS_FILE).text);
    char rest[1];
    return file_find_line(page.text,
                          "<nav hidden><input type=\"search\" aria-label=\"Filter rows\"", rest,
                          sizeof rest);
}

Status report_check_folder(const char *folder, Error *error) {
    if (holds_our_report(folder))
        return STATUS_OK;
    const char *found = file_exists(path_join(folder, PAGE_FILE).text) ? PAGE_FILE : NULL;
    for (const Format *format = formats; format->name && !found; format++)
        if (file_exists(path_join(folder, format->file).text))
            found = format->file;
    if (found)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s already holds a %s that is not from a report of anngrid; choose another "
                    "--out, or add --force to replace it",
                    folder, found);
    return STATUS_OK;
}
