// From saved rows to tables and plots.
#pragma once

#include "harness/report/formats.h"

// Prints the tables. Unless `folder` is NULL, also saves them there, with the page, and the plots
// under plots/.
MUST_CHECK Status report_write(const Results *results, const Format *format, const char *folder,
                               Error *error);

// As report_write(), but prints nothing.
MUST_CHECK Status report_save(const Results *results, const Format *format, const char *folder,
                              Error *error);

// As report_save(), for the rows that a run has saved in this folder, in the default format.
MUST_CHECK Status report_save_run(const char *folder, Error *error);
// Saves the files that other tools read, in a folder that exists.
MUST_CHECK Status report_export(const Results *results, const char *folder, Error *error);

// Refuses a folder where saving a report would replace or remove a file that anngrid did not write.
MUST_CHECK Status report_check_folder(const char *folder, Error *error);

// Removes the files that the functions above may have saved, and nothing else.
void report_remove(const char *folder);
