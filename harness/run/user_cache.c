#include "harness/run/user_cache.h"

#include "harness/support/console.h"
#include "kernels/tuning_cache.h"

#include <stdlib.h>
#include <string.h>

#define NO_TUNING_VARIABLE "ANNGRID_NO_TUNING"

Path user_cache_folder(void) {
    const char *cache_home = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return cache_home && *cache_home ? path_join(cache_home, "anngrid")
                                     : path_join(home && *home ? home : ".", ".cache/anngrid");
}

// Some commands open a device many times.
static void warn_once(const char *message) {
    static Error last;
    if (strcmp(message, last.message) != 0)
        console_warn("%s", message);
    error_set(&last, "%s", message);
}

static void stay_silent(const char *message) {
    (void)message;
}

void user_cache_use_tunings(bool warns) {
    static Path folder;
    folder = user_cache_folder();
    const char *refusal = getenv(NO_TUNING_VARIABLE);
    tuning_cache_set_default(refusal && *refusal ? NULL : folder.text,
                             warns ? warn_once : stay_silent);
}

void user_cache_ignore_tunings(void) {
    setenv(NO_TUNING_VARIABLE, "1", true);
    user_cache_use_tunings(true);
}
