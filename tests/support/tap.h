// TAP output, for the tests that also run cross-compiled, where there is no cmocka.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    int count, failures;
} Tap;

static inline void tap_report(Tap *tap, bool passed, const char *name, const char *cause) {
    tap->failures += !passed;
    printf("%s %d - %s\n", passed ? "ok" : "not ok", ++tap->count, name);
    if (!passed)
        printf("# %s\n", cause);
    fflush(stdout);
}

// Returns the exit status.
static inline int tap_finish(const Tap *tap) {
    printf("1..%d\n", tap->count);
    return tap->failures > 0 || tap->count == 0;
}
