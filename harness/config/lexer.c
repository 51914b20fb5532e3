#include "harness/config/lexer.h"

#include "harness/support/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *text, *at, *end;
    JsonTokens *tokens;
    Error *error;
} Lexer;

static Status refuse(Lexer *lexer, const char *cause) {
    lexer->tokens->fault = (size_t)(lexer->at - lexer->text);
    if (lexer->at == lexer->end)
        cause = lexer->text + strspn(lexer->text, " \t\r\n") == lexer->end
                    ? "it is empty; write one JSON object"
                    : "the text ends too soon; close every string, list and object";
    return FAIL(lexer->error, STATUS_BAD_INPUT, "%s", cause);
}

static Status skip_space(Lexer *lexer) {
    lexer->at += strspn(lexer->at, " \t\r\n");
    if (*lexer->at == '#' || *lexer->at == '/')
        return refuse(lexer, "JSON has no comments; remove this one");
    if (*lexer->at == '\'' || strncmp(lexer->at, "“", strlen("“")) == 0)
        return refuse(lexer, "JSON strings take straight double quotes; use \"");
    if (strncmp(lexer->at, "\u00a0", strlen("\u00a0")) == 0)
        return refuse(lexer, "a no-break space; use a plain one");
    return STATUS_OK;
}

static Status lex_escape(Lexer *lexer) {
    const char code = lexer->at[1];
    if (strncmp(lexer->at, "\\u0000", 6) == 0)
        return refuse(lexer, "a string cannot hold \\u0000; remove it");
    if (code == 'u' ? strspn(lexer->at + 2, "0123456789abcdefABCDEF") < 4
                    : !code || !strchr("\"\\/bfnrt", code))
        return refuse(lexer, "an unknown escape; write a backslash as \\\\");
    lexer->at += 2;
    return STATUS_OK;
}

static Status lex_string(Lexer *lexer) {
    for (lexer->at++; *lexer->at != '"';) {
        if ((unsigned char)*lexer->at < ' ')
            return refuse(lexer, "a line break or control character in a string; close the string, "
                                 "or write \\n or \\t");
        if (utf8_length(lexer->at) == 0)
            return refuse(lexer, "this is not UTF-8; save the file as UTF-8");
        if (*lexer->at == '\\')
            TRY(lex_escape(lexer));
        else
            lexer->at += utf8_length(lexer->at);
    }
    lexer->at++;
    return STATUS_OK;
}

static bool skip_digits(const char **at) {
    const size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

static Status lex_number(Lexer *lexer) {
    const char *at = lexer->at + (*lexer->at == '-');
    bool valid = !(at[0] == '0' && isdigit((unsigned char)at[1])) && skip_digits(&at);
    if (*at == '.') {
        at++;
        valid &= skip_digits(&at);
    }
    if (*at == 'e' || *at == 'E') {
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        valid &= skip_digits(&at);
    }
    if (!valid || isalpha((unsigned char)*at) || *at == '_' || *at == '.')
        return refuse(lexer, "not a JSON number; write it like 150000, 0.5 or 1e6");
    if (isinf(strtod(lexer->at, NULL)))
        return refuse(lexer, "this number is too large; lower it");
    lexer->at = at;
    return STATUS_OK;
}

static bool is_word(const char *at, const char *word) {
    return strncasecmp(at, word, strlen(word)) == 0 && !isalnum((unsigned char)at[strlen(word)]);
}

static Status lex_word(Lexer *lexer) {
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncmp(lexer->at, words[i], strlen(words[i])) == 0) {
            lexer->at += strlen(words[i]);
            return STATUS_OK;
        }
    }
    if (*lexer->at == '`')
        return refuse(lexer, "a Markdown fence; remove the lines that start with ```");
    if (is_word(lexer->at, "nan") || is_word(lexer->at, "infinity"))
        return refuse(lexer, "JSON has no NaN or infinity; write a finite number");
    if (is_word(lexer->at, "true") || is_word(lexer->at, "false") || is_word(lexer->at, "none"))
        return refuse(lexer, "JSON spells these true, false and null; write it so");
    return refuse(lexer, "expected a value; put text in double quotes");
}

static void mark_token(Lexer *lexer) {
    APPEND(lexer->tokens->offsets, lexer->tokens->count, (size_t)(lexer->at - lexer->text));
}

static Status lex_key(Lexer *lexer) {
    if (*lexer->at != '"')
        return refuse(lexer, "expected a key; put it in double quotes");
    mark_token(lexer);
    TRY(lex_string(lexer));
    TRY(skip_space(lexer));
    if (*lexer->at != ':')
        return refuse(lexer, "expected a colon after the key; add one");
    lexer->at++;
    return STATUS_OK;
}

static Status lex_value(Lexer *lexer, size_t depth);

static Status lex_container(Lexer *lexer, size_t depth) {
    const char closer = *lexer->at == '{' ? '}' : ']';
    if (depth > MOST_JSON_DEPTH)
        return refuse(lexer, "nested past the limit of 32 levels; flatten it");
    lexer->at++;
    TRY(skip_space(lexer));
    while (*lexer->at != closer) {
        if (closer == '}')
            TRY(lex_key(lexer));
        TRY(lex_value(lexer, depth));
        if (*lexer->at == closer)
            break;
        if (*lexer->at != ',')
            return refuse(lexer, closer == '}' ? "expected a comma or }; add the missing one"
                                               : "expected a comma or ]; add the missing one");
        const char *comma = lexer->at++;
        TRY(skip_space(lexer));
        if (*lexer->at == closer) {
            lexer->at = comma;
            return refuse(lexer, "JSON allows no trailing comma; remove it");
        }
    }
    lexer->at++;
    return STATUS_OK;
}

// Takes the space around the value too.
static Status lex_value(Lexer *lexer, size_t depth) {
    TRY(skip_space(lexer));
    mark_token(lexer);
    const char first = *lexer->at;
    if (first == '{' || first == '[')
        TRY(lex_container(lexer, depth + 1));
    else if (first == '"')
        TRY(lex_string(lexer));
    else if (first && strchr("+-.0123456789", first))
        TRY(lex_number(lexer));
    else
        TRY(lex_word(lexer));
    return skip_space(lexer);
}

Status json_lex(const char *text, size_t size, JsonTokens *tokens, Error *error) {
    *tokens = (JsonTokens){0};
    Lexer lexer = {text, text, text + size, tokens, error};
    TRY(lex_value(&lexer, 0));
    return lexer.at == lexer.end ? STATUS_OK
                                 : refuse(&lexer, "more text after the end of the JSON; remove it");
}
