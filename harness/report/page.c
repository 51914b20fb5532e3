#include "harness/report/page.h"

#include "base/embedded.h"
#include "harness/support/markup.h"

#include <resolv.h>

extern const EmbeddedFile page_files[];

void page_begin(Text *out, const char *title) {
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    markup_add_element(out, "title", title);
    text_add(out,
             "\n<style>\n%s</style>\n</head>\n<body>\n" PAGE_FILTER
             " placeholder=\"Filter rows\"> <output></output></nav>\n",
             embedded_text(page_files, "page.css"));
}

void page_end(Text *out) {
    text_add(out, "<script>\n%s</script>\n</body>\n</html>\n",
             embedded_text(page_files, "page.js"));
}

static void add_field(Text *out, const char *field, const Results *results) {
    markup_add_element(out, "dt", field);
    Names values = {0};
    for (size_t i = 0; i < results->count; i++) {
        const cJSON *member = json_get(json_get(results->rows[i], "environment"), field);
        char *value = member ? json_value_text(member) : NULL;
        if (value && names_add(&values, value))
            markup_add_element(out, "dd", value);
        free(value);
    }
    text_add(out, "\n");
    names_destroy(&values);
}

void page_add_environment(Text *out, const char *heading, const Results *results) {
    prose_heading((Prose){out, STYLE_HTML}, 2, heading);
    text_add(out, "<dl>\n");
    Names fields = {0};
    for (size_t i = 0; i < results->count; i++) {
        const cJSON *environment = json_get(results->rows[i], "environment");
        for (const cJSON *member = json_first_member(environment); member; member = member->next)
            if (names_add(&fields, member->string))
                add_field(out, member->string, results);
    }
    text_add(out, "</dl>\n");
    names_destroy(&fields);
}

void page_add_plot(Text *out, const char *name, const char *svg) {
    const size_t room = 4 * divide_up(strlen(svg), 3) + 1;
    char *base64 = must_allocate(room, 1);
    b64_ntop((const unsigned char *)svg, strlen(svg), base64, room);
    text_add(out, "<img alt=\"Plot: ");
    markup_add(out, name);
    text_add(out, "\" src=\"data:image/svg+xml;base64,%s\">\n", base64);
    free(base64);
}
