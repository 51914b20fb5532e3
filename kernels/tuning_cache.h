// The tunings that `anngrid devices --tune` has measured, as files in a folder. A tuning holds for
// every device of the same name, driver and number of compute units, in one shape of the kernels.
#pragma once

#include "base/files.h"
#include "kernels/opencl/space.h"

typedef void TuningWarning(const char *message);

// Until this is called there is no default folder, and a file that cannot be used is an error.
// Afterwards such a file is ignored, and `warn` is told why. `folder` is borrowed, and may be NULL.
void tuning_cache_set_default(const char *folder, TuningWarning *warn);

typedef struct {
    const char *folder; // NULL for the default one, and "" for none
    const ClDeviceInfo *info;
    ScanShape shape;
} TuningKey;

// Empty if there is no folder.
Path tuning_cache_path(const TuningKey *key);

// Leaves `tuning` as it is, unless one is `found`.
MUST_CHECK Status tuning_cache_read(const TuningKey *key, ClTuning *tuning, bool *found,
                                    Error *error);

// The folder has to exist.
MUST_CHECK Status tuning_cache_write(const TuningKey *key, const ClTuning *tuning, Error *error);
