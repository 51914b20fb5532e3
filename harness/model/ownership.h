// Telling a saved report from someone's own files of the same names.
#pragma once

#include "base/error.h"

// Refuses a folder where saving a report would replace or remove a file that anngrid did not write.
MUST_CHECK Status report_check_folder(const char *folder, Error *error);
