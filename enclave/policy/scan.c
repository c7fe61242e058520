#include "policy/scan.h"

#include <string.h>

#include "policy/compiler.h"

void scan_skip(struct scan *scan)
{
    scan->last = scan->token + scan->size;
    for (bool is_space = !scan->expected; is_space;) {
        scan->token += scan->size;
        scan->size = token_size(scan->token, &is_space);
    }
}

struct scan scan_of(const char *text)
{
    struct scan scan = { .text = text, .token = text };

    scan_skip(&scan);
    return scan;
}

bool scan_sees(const struct scan *scan, const char *word)
{
    return !scan->expected && scan->size == strlen(word) &&
           sqlite3_strnicmp(scan->token, word, (int)scan->size) == 0;
}

bool scan_takes(struct scan *scan, const char *word)
{
    bool sees = scan_sees(scan, word);

    if (sees)
        scan_skip(scan);
    return sees;
}

bool scan_takes_all(struct scan *scan, const char *words)
{
    struct scan rest = *scan;

    for (struct scan wanted = scan_of(words); wanted.size; scan_skip(&wanted), scan_skip(&rest))
        if (rest.expected || rest.size != wanted.size ||
            sqlite3_strnicmp(rest.token, wanted.token, (int)rest.size) != 0)
            return false;
    *scan = rest;
    return true;
}

void scan_requires(struct scan *scan, const char *word)
{
    if (!scan_takes(scan, word) && !scan->expected)
        scan->expected = word;
}

static bool begins_name(unsigned char first)
{
    return (first && strchr("\"'`[_", first)) || first >= 0x80 ||
           ((first | 0x20) >= 'a' && (first | 0x20) <= 'z');
}

struct name scan_name(struct scan *scan, const char *what)
{
    struct name name = { "" };

    if (!scan->expected && scan->size < sizeof name.text && begins_name((unsigned char)*scan->token))
        dequote(memcpy(name.text, scan->token, scan->size));
    if (!scan->expected && (scan->size >= sizeof name.text || strlen(name.text) > NAME_BYTES_MAX))
        scan->expected = "a name of 255 bytes at most";
    if (!scan->expected && !*name.text)
        scan->expected = what;
    scan_skip(scan);
    return name;
}

struct name scan_object(struct scan *scan, const char *what)
{
    struct name name = scan_name(scan, what);

    return sqlite3_stricmp(name.text, "main") == 0 && scan_takes(scan, ".") ? scan_name(scan, what) : name;
}

void scan_brackets(struct scan *scan)
{
    scan_requires(scan, "(");
    for (size_t depth = 1; depth && !scan->expected; scan_skip(scan)) {
        depth += scan_sees(scan, "(");
        depth -= scan_sees(scan, ")");
        if (!scan->size || scan_sees(scan, ";"))
            scan->expected = ")";
    }
}

ss_status scan_end(struct scan *scan, struct ss_error *error)
{
    if (!scan->expected && (!scan->size || scan_sees(scan, ";")))
        return SS_OK;

    const char *expected = scan->expected ? scan->expected : "the end of the statement";
    if (scan->size)
        ss_fail(error, SS_SQL, "near \"%.*s\": syntax error: expected %s",
                scan->size < 60 ? (int)scan->size : 60, scan->token, expected);
    else
        ss_fail(error, SS_SQL, "incomplete input: expected %s", expected);
    error->sqlite_code = SQLITE_ERROR;
    error->offset = scan->size ? (int32_t)(scan->token - scan->text) : -1;
    return SS_SQL;
}
