// From saved rows to tables and plots.
#pragma once

#include "harness/report/formats.h"

// Prints the tables. Unless `folder` is NULL, also saves them there, with the plots under plots/.
MUST_CHECK Status report_write(const Results *results, const Format *format, const char *folder,
                               Error *error);

// As report_write() in the default format, but prints nothing.
MUST_CHECK Status report_save(const Results *results, const char *folder, Error *error);

// Removes the tables and plots that report_write() may have saved, and nothing else.
void report_remove(const char *folder);
