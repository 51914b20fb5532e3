#include "harness/report/plotter.h"

#include "base/atomic_file.h"
#include "base/process.h"
#include "harness/support/console.h"
#include "harness/support/interrupt.h"

#include <ctype.h>
#include <string.h>

#define NO_PLOTS_VARIABLE "ANNGRID_NO_PLOTS"

enum { GNUPLOT_PATIENCE_MS = 60000, MOST_HEIGHT = 8000, MOST_SLUG = 40, MOST_HEADING = 100 };

typedef struct {
    const char *suffix, *terminal;
    size_t scale;
    const char *ending; // of a whole file
    bool rendered_here; // with this machine's fonts
} ImageFormat;

// SVG comes first.
static const ImageFormat images[] = {
    {"svg", "svg noenhanced font 'Helvetica,14' background 'white'", 1, "</svg>", false},
    {"png",
     "pngcairo noenhanced font 'Helvetica,10.5' fontscale 2 linewidth 2 pointscale 2 dashlength 1",
     2, "IEND", true},
};

void plots_turn_off(void) {
    setenv(NO_PLOTS_VARIABLE, "1", true);
}

bool plots_wanted(void) {
    const char *refusal = getenv(NO_PLOTS_VARIABLE);
    return !refusal || !*refusal;
}

size_t plot_width_for(const Names *legend) {
    enum { USUAL_WIDTH = 900, LETTER_WIDTH = 8, USUAL_LETTERS = 26, MOST_LETTERS = 250 };
    size_t letters = USUAL_LETTERS;
    for (size_t i = 0; i < legend->count; i++)
        letters = max_size(letters, strlen(legend->names[i]));
    return USUAL_WIDTH + LETTER_WIDTH * (min_size(letters, MOST_LETTERS) - USUAL_LETTERS);
}

size_t plot_height(size_t lines) {
    enum { USUAL_HEIGHT = 540, LINE_HEIGHT = 22 };
    return max_size(USUAL_HEIGHT, PLOT_MARGINS + LINE_HEIGHT * lines);
}

// Backticks run a shell even within quotes, so all but the plainest of ASCII goes as octal escapes.
// gnuplot reads four digits when the first is 0.
static void add_quoted(Text *script, const char *bytes) {
    text_add(script, "\"");
    for (const char *at = bytes; *at; at++) {
        const size_t length = max_size(utf8_length(at), 1);
        if (length > 1 || isalnum((unsigned char)*at) || strchr(" .,:=()/-_", *at))
            text_add_bytes(script, at, length);
        else
            text_add(script, "\\0%03o", (unsigned char)*at);
        at += length - 1;
    }
    text_add(script, "\"\n");
}

void plot_add_string(Text *script, const char *variable, const char *text) {
    text_add(script, "%s = ", variable);
    char *shown = printable(text);
    for (char *end; (end = strstr(shown, "]]>"));)
        end[2] = ' '; // SVG cannot hold this sequence
    add_quoted(script, shown);
    free(shown);
}

void plot_add_names(Text *script, const char *variable, const Names *names) {
    text_add(script, "array %s[%zu]\n", variable, names->count);
    for (size_t i = 0; i < names->count; i++)
        plot_add_string(script, phrase("%s[%zu]", variable, i + 1).text, names->names[i]);
}

static bool font_has(const Phrase *pattern) {
    const ProcessSpec spec = {.program = "fc-list",
                              .arguments =
                                  (const char *const[]){"fc-list", "--quiet", pattern->text, NULL},
                              .input = "",
                              .shared = -1};
    Process process;
    Error ignored;
    return process_start(&spec, &process, &ignored) == STATUS_OK &&
           process_finish(&process, &ignored) == STATUS_OK;
}

// Where gnuplot renders a character that no font has, it draws a box that covers the whole plot, so
// such a character becomes a question mark. fontconfig is asked once about each that is not Latin.
static void add_renderable(Text *script, const char *text) {
    enum { LAST_LATIN = 0x24f };
    Names asked = {0};
    bool *found = NULL;
    for (size_t length, count = 0; *text; text += length) {
        length = max_size(utf8_length(text), 1);
        bool renderable = length == 1 || utf8_code(text, length) <= LAST_LATIN;
        if (!renderable) {
            const Phrase pattern = phrase(":charset=%x", utf8_code(text, length));
            const size_t number = names_number(&asked, pattern.text);
            if (number >= count)
                APPEND(found, count, font_has(&pattern));
            renderable = found[number];
        }
        text_add_bytes(script, renderable ? text : "?", renderable ? length : 1);
    }
    names_destroy(&asked);
    free(found);
}

// Cut to fit the picture.
static void add_heading(Text *script, const char *variable, const char *text) {
    size_t bytes = 0;
    for (size_t count = 0; text[bytes] && count < MOST_HEADING; count++)
        bytes += max_size(utf8_length(text + bytes), 1);
    char *shown = formatted("%.*s%s", (int)bytes, text, text[bytes] ? "..." : "");
    plot_add_string(script, variable, shown);
    free(shown);
}

static void add_script(Text *script, const ReportTable *table, const Plot *plot,
                       bool rendered_here) {
    Text data = {0};
    add_heading(&data, "Title", table->title);
    add_heading(&data, "Caption", table->caption);
    text_add(&data, "array Hardware[2] = [\"\", \"\"]\n");
    for (size_t i = 0; i < min_size(2, table->hardware.count); i++)
        add_heading(&data, i ? "Hardware[2]" : "Hardware[1]", table->hardware.names[i]);
    text_add(&data, "%s", plot->data);

    text_add(script,
             "# Redraw with: gnuplot -e \"set terminal pdfcairo noenhanced size %.1f,%.1f; set "
             "output 'plot.pdf'\" FILE\nset encoding utf8\n",
             (double)plot->width / 100, (double)plot->height / 100);
    if (rendered_here)
        add_renderable(script, data.bytes);
    else
        text_add(script, "%s", data.bytes);
    text_add(script, "\n%s\n%s", embedded_text(plot_scripts, "style.gp"),
             embedded_text(plot_scripts, plot->script));
    free(data.bytes);
}

static Status run_gnuplot(const char *script, Error *error) {
    const ProcessSpec spec = {.program = "gnuplot",
                              .arguments =
                                  (const char *const[]){"gnuplot", "-d", "/dev/stdin", NULL},
                              .input = script,
                              .shared = -1,
                              .capture_errors = true};
    Process process;
    TRY(process_start(&spec, &process, error));
    char *line = NULL, last_line[256] = "";
    ProcessEvent event;
    while ((event = process_read_line(&process, GNUPLOT_PATIENCE_MS, &line)) == PROCESS_LINE)
        if (*line)
            snprintf(last_line, sizeof last_line, "%s", line);
    if (event == PROCESS_QUIET)
        process_kill(&process);
    const Status status = process_finish(&process, error);
    if (status != STATUS_OK)
        error_prefix(error, "gnuplot said \"%s\" and ", last_line);
    return status;
}

// Gives the file's bytes too, which the caller frees even on failure.
static Status draw_image(const char *path, const ImageFormat *image, const ReportTable *table,
                         const Plot *plot, char **bytes, Error *error) {
    enum { TAIL = 16 }; // the last bytes of a whole file hold its ending
    AtomicFile draft;
    TRY(atomic_file_open(path, &draft, error));
    // A name that starts with < or | would run a shell.
    char *output = formatted("%s%s", draft.temporary[0] == '/' ? "" : "./", draft.temporary);
    Text script = {0};
    text_add(&script, "set terminal %s size %zu,%zu\nset output ", image->terminal,
             plot->width * image->scale, min_size(plot->height, MOST_HEIGHT) * image->scale);
    add_quoted(&script, output);
    add_script(&script, table, plot, image->rendered_here);
    size_t size = 0;
    Status status;
    TRY_OR_DONE(run_gnuplot(script.bytes, error));
    TRY_OR_DONE(file_read(draft.temporary, SIZE_MAX, bytes, &size, error));
    // gnuplot exits with 0 on a full disk.
    if (size > TAIL && memmem(*bytes + size - TAIL, TAIL, image->ending, strlen(image->ending)))
        status = atomic_file_commit(&draft, error);
    else
        status = FAIL(error, STATUS_FAILED, "gnuplot left it unfinished; is the disk full?");
done:
    atomic_file_discard(&draft);
    free(script.bytes);
    free(output);
    return status;
}

// Lower-case words joined by hyphens.
static void add_slug(Text *path, const char *text, size_t length) {
    bool gap = true;
    for (size_t i = 0; i < min_size(length, MOST_SLUG); i++) {
        const bool letter = isalnum((unsigned char)text[i]) || text[i] == '_';
        if (letter)
            text_add(path, "%s%c", gap ? "-" : "", tolower((unsigned char)text[i]));
        gap = !letter;
    }
}

Status plotter_draw(Plotter *plotter, const ReportTable *table, const Plot *plot, Error *error) {
    Text stem = {0}, script = {0};
    text_add(&stem, "%s/%02zu", plotter->folder, table->number);
    add_slug(&stem, table->caption, strcspn(table->caption, ":"));
    add_slug(&stem, plot->name, strlen(plot->name));
    add_script(&script, table, plot, false);
    char *script_path = formatted("%s.gp", stem.bytes);
    const Status status = text_save(&script, script_path, error);
    const size_t image_count = plotter->svg_only ? 1 : COUNT_OF(images);
    for (size_t i = 0; i < image_count && status == STATUS_OK && !plotter->gnuplot_missing; i++) {
        char *path = formatted("%s.%s", stem.bytes, images[i].suffix), *bytes = NULL;
        interrupt_hold(); // or gnuplot would outlive us, and write its draft again
        const Status drawn = draw_image(path, &images[i], table, plot, &bytes, error);
        interrupt_release();
        if (drawn == STATUS_OK && i == 0 && plotter->report)
            APPEND(plotter->report->pictures, plotter->report->picture_count,
                   (Picture){table->number, formatted("%s", plot->name), bytes});
        else
            free(bytes);
        plotter->drawn += drawn == STATUS_OK;
        plotter->gnuplot_missing = drawn == STATUS_UNSUPPORTED;
        if (drawn != STATUS_OK && !plotter->gnuplot_missing)
            console_warn("could not draw %s: %s", path, error->message);
        free(path);
    }
    free(script_path);
    free(stem.bytes);
    return status;
}
