// Standard error: notes, warnings, errors and progress. Results go to standard output instead.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdbool.h>

// Silences notes and progress, but not warnings or errors.
void console_be_quiet(void);

PRINTF_LIKE(1) void console_note(const char *format, ...);
PRINTF_LIKE(1) void console_warn(const char *format, ...);
PRINTF_LIKE(1) void console_error(const char *format, ...);

// On a terminal, a bar with the time left stays below the other lines until progress_end().
void progress_start(size_t total);
void progress_doing(const char *activity);
void progress_tick(void);

// Counts one more as done, and notes it.
PRINTF_LIKE(1) void progress_step(const char *format, ...);
void progress_end(void);
