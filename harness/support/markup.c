#include "harness/support/markup.h"

#include <ctype.h>
#include <string.h>

static void add_escaped(Text *out, const char *text, bool markdown) {
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    char *shown = printable(text);
    text_add_bytes(out, "", 0);
    for (const char *at = shown; *at; at++) {
        // An underscore within a word means nothing to Markdown, and names are full of them.
        const bool within_word =
            at > shown && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr(markdown ? "<>&" : special, *at))
            text_add(out, "%s", entities[strchr(special, *at) - special]);
        else if (markdown && (strchr("\\`*[]|#~$", *at) || (*at == '_' && !within_word)))
            text_add(out, "\\%c", *at);
        else
            text_add_bytes(out, at, 1);
    }
    free(shown);
}

void markup_add(Text *out, const char *text) {
    add_escaped(out, text, false);
}

void markup_add_element(Text *out, const char *tag, const char *text) {
    text_add(out, "<%s>", tag);
    markup_add(out, text);
    text_add(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void markdown_add(Text *out, const char *text) {
    add_escaped(out, text, true);
}
