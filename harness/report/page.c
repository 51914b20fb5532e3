#include "harness/report/page.h"

#include "base/embedded.h"
#include "harness/support/markup.h"

extern const EmbeddedFile page_files[];

void page_begin(Text *out, const char *title) {
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<title>");
    markup_add(out, title);
    text_add(out,
             "</title>\n<style>\n%s</style>\n</head>\n<body>\n<nav hidden><input type=\"search\" "
             "aria-label=\"Filter rows\" placeholder=\"Filter rows\"> <output></output></nav>\n",
             embedded_text(page_files, "page.css"));
}

void page_end(Text *out) {
    text_add(out, "<script>\n%s</script>\n</body>\n</html>\n",
             embedded_text(page_files, "page.js"));
}

static void add_field(Text *out, const char *field, const Results *results) {
    text_add(out, "<dt>");
    markup_add(out, field);
    text_add(out, "</dt>");
    Names values = {0};
    for (size_t i = 0; i < results->count; i++) {
        const cJSON *member = json_get(json_get(results->rows[i], "environment"), field);
        char *value = member ? json_value_text(member) : NULL;
        if (value && names_add(&values, value)) {
            text_add(out, "<dd>");
            markup_add(out, value);
            text_add(out, "</dd>");
        }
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
        for (const cJSON *member = cJSON_IsObject(environment) ? environment->child : NULL; member;
             member = member->next)
            if (names_add(&fields, member->string))
                add_field(out, member->string, results);
    }
    text_add(out, "</dl>\n");
    names_destroy(&fields);
}

void page_add_plot(Text *out, const char *name, const char *svg) {
    text_add(out, "<img alt=\"Plot: ");
    markup_add(out, name);
    text_add(out, "\" src=\"data:image/svg+xml;base64,");
    markup_add_base64(out, svg, strlen(svg));
    text_add(out, "\">\n");
}
