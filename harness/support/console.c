#include "harness/support/console.h"

#include "base/clock.h"
#include "harness/support/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_FULL "####################"
#define BAR_EMPTY "...................."

enum { BAR_WIDTH = sizeof BAR_FULL - 1, USUAL_COLUMNS = 80, MOST_MESSAGE = 4096 };

static struct {
    bool quiet, bar_shown;
    size_t done, total;
    double start_ms, last_step_ms;
    char activity[256];
} console;

static bool on_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool in_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    return on_terminal() && !(refusal && *refusal);
}

static void erase_bar(void) {
    if (console.bar_shown)
        fputs("\r\033[K", stderr);
    console.bar_shown = false;
}

static void add_time_left(Text *line) {
    if (console.done == 0)
        return;
    const double step_ms = (console.last_step_ms - console.start_ms) / (double)console.done;
    const double this_step_ms = step_ms - (clock_ms() - console.last_step_ms);
    const double seconds = ((double)(console.total - console.done - 1) * step_ms +
                            (this_step_ms > 0 ? this_step_ms : 0)) /
                           1e3;
    if (seconds < 100)
        text_add(line, ", about %.0f s left", seconds + 0.5);
    else
        text_add(line, ", about %.0f min left", seconds / 60);
}

void progress_tick(void) {
    if (console.quiet || console.done >= console.total || !on_terminal())
        return;
    Text line = {0};
    const int filled = (int)(BAR_WIDTH * console.done / console.total);
    text_add(&line, "[%.*s%.*s] %zu/%zu", filled, BAR_FULL, BAR_WIDTH - filled, BAR_EMPTY,
             console.done, console.total);
    add_time_left(&line);
    text_add(&line, "  ");
    text_add_printable(&line, console.activity);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1,
            line.bytes);
    console.bar_shown = true;
    free(line.bytes);
}

// Releases the message. It may quote what users wrote, which must not control the terminal.
static void say(const char *heading, const char *colour, Text message) {
    if (message.length >= MOST_MESSAGE)
        message.bytes[MOST_MESSAGE - 1] = '\0';
    char *shown = printable(message.bytes);
    erase_bar();
    if (colour && in_colour())
        fprintf(stderr, "\033[%sm%s\033[0m%s\n", colour, heading, shown);
    else
        fprintf(stderr, "%s%s\n", heading, shown);
    free(shown);
    free(message.bytes);
    progress_tick();
}

#define SAY(heading, colour, format)                                                               \
    do {                                                                                           \
        Text message = {0};                                                                        \
        TEXT_ADD_ARGUMENTS(&message, format);                                                      \
        say(heading, colour, message);                                                             \
    } while (0)

void console_be_quiet(void) {
    console.quiet = true;
}

void console_note(const char *format, ...) {
    if (!console.quiet)
        SAY("", NULL, format);
}

void console_warn(const char *format, ...) {
    SAY("warning: ", "1;33", format);
}

void console_error(const char *format, ...) {
    SAY("anngrid: ", "1;31", format);
}

void progress_start(size_t total) {
    console.done = 0;
    console.total = total;
    console.start_ms = clock_ms();
}

void progress_doing(const char *activity) {
    snprintf(console.activity, sizeof console.activity, "%s", activity);
    progress_tick();
}

void progress_step(const char *format, ...) {
    console.done++;
    console.last_step_ms = clock_ms();
    if (!console.quiet)
        SAY(phrase("[%zu/%zu] ", console.done, console.total).text, "2", format);
}

void progress_end(void) {
    erase_bar();
    console.total = 0;
}
