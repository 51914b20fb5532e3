// The user's cache folder, which holds ground truth and the devices' tunings.
#pragma once

#include "base/files.h"

// $XDG_CACHE_HOME/anngrid, or ~/.cache/anngrid.
Path user_cache_folder(void);

// From here on, this process opens devices with the tunings in that folder, unless tuning_cache
// names another. A file that cannot be used is ignored, with a warning if `warns` holds.
void user_cache_use_tunings(bool warns);

// Leaves those tunings out of this process and of all that it starts, whatever their release.
void user_cache_ignore_tunings(void);
