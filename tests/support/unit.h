// cmocka, and assertions on a Status.
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

// For the calls in the assertions below to fill.
static Error failure;

static inline void check_status(Status status, Status expected, const char *words, const char *file,
                                int line) {
    if (status == expected && (!words || strstr(failure.message, words)))
        return;
    print_error("status %d, expected %d: %s\n", status, expected, failure.message);
    _fail(file, line);
    abort(); // not reached; tells the analyser so
}

#define assert_ok(call) check_status(call, STATUS_OK, NULL, __FILE__, __LINE__)
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    assert_true(fabs((double)(value) - (expected)) <= (tolerance))
