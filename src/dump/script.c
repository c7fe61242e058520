#include "dump/script.h"

#include <string.h>

static const struct {
    const char *clue, *dialect;
} clues[] = {
    { "MySQL dump", "MySQL" },
    { "MariaDB dump", "MySQL" },
    { "phpMyAdmin SQL Dump", "MySQL" },
    { "/*!40", "MySQL" },
    { " ENGINE=", "MySQL" },
    { " AUTO_INCREMENT", "MySQL" },
    { "LOCK TABLES `", "MySQL" },
    { "PostgreSQL database", "PostgreSQL" },
    { "PGDMP", "PostgreSQL" },
    { "pg_catalog.", "PostgreSQL" },
    { " FROM stdin;", "PostgreSQL" },
    { " OWNER TO ", "PostgreSQL" },
    { "SET statement_timeout", "PostgreSQL" },
    { "TABLE public.", "PostgreSQL" },
    { "INTO public.", "PostgreSQL" },
};

static const char *dialect_of(struct text text)
{
    for (size_t i = 0; text.size && i < COUNT_OF(clues); i++)
        if (memmem(text.bytes, text.size, clues[i].clue, strlen(clues[i].clue)))
            return clues[i].dialect;
    return NULL;
}

static bool text_is(struct text text, const char *string)
{
    return text.size == strlen(string) && memcmp(text.bytes, string, text.size) == 0;
}

static ss_status fail_at(struct script *script, uint64_t line, struct text evidence, const char *cause)
{
    const char *dialect = script->dialect ? script->dialect : dialect_of(evidence);

    if (!dialect || script->is_from_sqlite3)
        return lines_fail(&script->lines, line, "%s", cause);
    return lines_fail(
        &script->lines, line,
        "%.600s. This looks like a %s dump, and only SQLite's SQL can be imported; export its tables "
        "as CSV, and import those",
        cause, dialect);
}

uint64_t script_line_of(const struct script *script, const char *byte)
{
    uint64_t line = script->lines.number;

    for (const char *end = (const char *)script->sql.bytes + script->last_line_start; byte < end; byte++)
        line -= byte[0] == '\n' || (byte[0] == '\r' && byte[1] != '\n');
    return line;
}

static struct text last_statement(const struct script *script)
{
    const struct scanner *scanner = &script->scanner;

    return (struct text){ (const char *)script->sql.bytes + scanner->statement_start,
                          scanner->position - scanner->statement_start };
}

ss_status script_fail(struct script *script, const char *byte, const char *cause)
{
    return fail_at(script, script_line_of(script, byte), last_statement(script), cause);
}

ss_status script_open(struct script *script, const struct input_file *file, const char *encoding,
                      struct ss_error *error)
{
    *script = (struct script){ 0 };
    return lines_open(&script->lines, file, encoding, error);
}

static void study_opening(struct script *script, struct text body, struct text ending)
{
    if (script->lines.number == 1)
        script->line_ending = text_is(ending, "\r\n") ? "\r\n" : text_is(ending, "\r") ? "\r" : "\n";
    if (script->lines.number <= 2 && text_is(body, "PRAGMA foreign_keys=OFF;"))
        script->is_from_sqlite3 = true;
}

static bool check_line(struct script *script, struct text line)
{
    uint64_t number = script->lines.number;

    if (memchr(line.bytes, '\0', line.size))
        return !fail_at(script, number, line,
                        "it holds a NUL byte, which SQL cannot; for UTF-16, add --encoding UTF-16");
    if (line.bytes[0] == '.' && scanner_at_rest(&script->scanner))
        return !lines_fail(
            &script->lines, number,
            "an import runs no dot-commands; remove the line, or run the file with .read in the shell");
    if (script->first_raw_line || is_utf8(line))
        return true;
    script->first_raw_line = number;
    return script->is_from_sqlite3 || !fail_at(script, number, line, NOT_UTF8);
}

/* Keeps only the statement that is under way. Of an open comment, the scanner needs nothing. */
static void drop_finished_text(struct script *script)
{
    struct scanner *scanner = &script->scanner;
    size_t finished = scanner->in_statement ? scanner->statement_start : scanner->position;

    if (finished)
        writer_consume(&script->sql, finished);
    scanner->position -= finished;
    scanner->statement_start = 0;
}

static bool append_line(struct script *script, struct text body, struct text ending)
{
    struct writer *sql = &script->sql;

    drop_finished_text(script);
    script->last_line_start = sql->size;
    write_bytes(sql, body.bytes, body.size);
    write_bytes(sql, ending.bytes, ending.size);
    write_u8(sql, '\0');
    if (sql->failed) {
        script->lines.status = ss_fail(script->lines.error, SS_NOMEM, "out of memory");
        return false;
    }
    return --sql->size <= RECORD_BYTES_MAX ||
           !script_fail(script, (const char *)sql->bytes,
                        "the statement is longer than the limit of " RECORD_LIMIT "; is a quote left open?");
}

static bool read_line(struct script *script)
{
    struct text line;

    if (!lines_next(&script->lines, &line))
        return false;

    struct text body = without_ending(line), ending = text_after(line, body.size);
    bool may_be_comment = !script->scanner.in_statement && strchr("-/#", line.bytes[0]);

    study_opening(script, body, ending);
    if (may_be_comment && !script->dialect)
        script->dialect = dialect_of(line);
    if (!check_line(script, line))
        return false;
    if (line.bytes[0] == '#' && scanner_at_rest(&script->scanner))
        body.size = 0;
    return append_line(script, body, text_is(ending, script->line_ending) ? text_of("\n") : ending);
}

/* A last statement without its semicolon may be a longer one that was cut, and still be valid. */
static void check_end(struct script *script)
{
    if (script->scanner.in_statement)
        script_fail(
            script, last_statement(script).bytes,
            "the file ends inside this statement; it was cut short, or lacks a closing quote or semicolon");
    else if (script->scanner.closer)
        lines_fail(&script->lines, script->lines.number,
                   "the file ends inside a comment; it was cut short, or lacks a */");
}

bool script_next(struct script *script, struct text *statement)
{
    while (!script->lines.status) {
        if (script->sql.size && scan_statement(&script->scanner, (char *)script->sql.bytes)) {
            *statement = last_statement(script);
            return true;
        }
        if (!read_line(script))
            break;
    }
    if (!script->lines.status)
        check_end(script);
    return false;
}

void script_close(struct script *script)
{
    lines_close(&script->lines);
    writer_free(&script->sql);
}
