#include "import/format.h"

#include <string.h>
#include <strings.h>

#include "common/host_calls.h"
#include "load/lines.h"
#include "tabular/cell.h"

#define MAGIC(bytes)                                                                                         \
    {                                                                                                        \
        bytes, sizeof(bytes) - 1                                                                             \
    }
#define UNPACK "; only gzip is read directly, so unpack it, or pipe it in as -"

enum {
    MAGIC_BYTES = 32,
    LINES_LOOKED_AT = 100
};

static const struct text sqlite_magic = MAGIC("SQLite format 3\0");

static const struct {
    struct text magic;
    const char *complaint;
} foreign_kinds[] = {
    { MAGIC(FILE_MAGIC "\0"),
      "a sqlshield database, not a plain one: the protected database comes first, as in "
      "`sqlshield import NEW.db PLAIN.db`" },
    { MAGIC("PK\3\4"), "a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive" },
    { MAGIC("\xd0\xcf\x11\xe0"), "an Excel workbook; save the sheet as CSV" },
    { MAGIC("PAR1\x15"), "a Parquet file; convert it to CSV or JSON Lines" },
    { MAGIC("%PDF-"), "a PDF document; get its table as CSV" },
    { MAGIC("<!DOCTYPE"), "a web page, as a failed download leaves; get the data as CSV" },
    { MAGIC("<html"), "a web page, as a failed download leaves; get the data as CSV" },
    { MAGIC("<?xml"), "XML; convert it to CSV or JSON Lines" },
    { MAGIC("\x1f\x8b"), "gzipped twice; undo one with gunzip" },
    { MAGIC("\xfd"
            "7zXZ"),
      "compressed with xz" UNPACK },
    { MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd" UNPACK },
    { MAGIC("BZh91AY&SY"), "compressed with bzip2" UNPACK },
};

enum format format_named(const char *name)
{
    static const struct {
        const char *name;
        enum format format;
    } names[] = { { "csv", FORMAT_CSV },    { "tsv", FORMAT_TSV },     { "tab", FORMAT_TSV },
                  { "jsonl", FORMAT_JSON }, { "ndjson", FORMAT_JSON }, { "json", FORMAT_JSON },
                  { "sql", FORMAT_SQL } };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i].name) == 0)
            return names[i].format;
    }
    return FORMAT_UNKNOWN;
}

/* Returns the extension, or "". */
static struct text cut_extension(struct text *name)
{
    const char *dot = memrchr(name->bytes, '.', name->size);
    size_t stem = dot && dot > name->bytes ? (size_t)(dot - name->bytes) : name->size;
    struct text extension = text_after(*name, stem + (stem < name->size));

    name->size = stem;
    return extension;
}

static struct text split_name(const struct input_file *file, struct text *stem)
{
    *stem = text_of(file->path ? basename(file->path) : "stdin");

    struct text extension = cut_extension(stem);
    return is_word(extension, "gz") ? cut_extension(stem) : extension;
}

char *table_name_of(const struct input_file *file)
{
    struct text stem;

    split_name(file, &stem);
    return strndup(stem.bytes, stem.size);
}

static enum format format_of_name(const struct input_file *file)
{
    struct text stem, extension = split_name(file, &stem);
    char name[MAGIC_BYTES];

    snprintf(name, sizeof name, "%.*s", (int)extension.size, extension.bytes);
    return format_named(name);
}

static bool starts_with_any(struct text text, const char *const *prefixes)
{
    while (*prefixes && !take_prefix(&text, *prefixes))
        prefixes++;
    return *prefixes;
}

static enum format format_of_line(struct text line)
{
    static const char *const json[] = { "{", "[{", "[ {", "[]", NULL };
    static const char *const sql[] = { "/*",
                                       "PRAGMA ",
                                       "BEGIN;",
                                       "BEGIN TRANSACTION",
                                       "CREATE TABLE ",
                                       "CREATE VIRTUAL ",
                                       "CREATE VIEW ",
                                       "DROP TABLE ",
                                       "INSERT INTO ",
                                       "INSERT OR ",
                                       NULL };

    if (starts_with_any(line, json) || is_word(line, "["))
        return FORMAT_JSON;
    return starts_with_any(line, sql) ? FORMAT_SQL : FORMAT_CSV;
}

/* SQL's comments say nothing: a title could start so too. */
static ss_status read_format(const struct input_file *file, const char *encoding, enum format *format,
                             struct ss_error *error)
{
    struct lines lines;
    struct text line;

    lines_open(&lines, file, encoding, error);
    *format = FORMAT_CSV;
    while (lines.number < LINES_LOOKED_AT && lines_next(&lines, &line)) {
        line = trimmed(without_ending(line));
        if (line.size && !take_prefix(&line, "--")) {
            *format = format_of_line(line);
            break;
        }
    }
    lines_close(&lines);
    return lines.status;
}

static bool shows_byte_order_mark(const struct input_file *file, const char *encoding)
{
    struct ss_error ignored;
    struct lines lines;
    bool shows = !lines_open(&lines, file, encoding, &ignored) && lines.start;

    lines_close(&lines);
    return shows;
}

bool belies_encoding(const struct input_file *file, const char *encoding)
{
    return encoding && shows_byte_order_mark(file, NULL) && !shows_byte_order_mark(file, encoding);
}

static bool has_magic(struct text start, struct text magic)
{
    return start.size >= magic.size && same_text((struct text){ start.bytes, magic.size }, magic);
}

ss_status find_format(const struct input_file *file, const char *encoding, enum format *format,
                      struct ss_error *error)
{
    struct input_stream stream = { .file = file };
    char bytes[MAGIC_BYTES];
    ssize_t size = input_stream_read(&stream, bytes, sizeof bytes, error);
    struct text start = { bytes, (size_t)size };

    input_stream_close(&stream);
    if (size < 0)
        return error->status;
    if (size == 0)
        return ss_fail(error, SS_INVALID, "%s is empty: there is nothing to import", file->name);
    for (size_t i = 0; i < COUNT_OF(foreign_kinds) && !*format; i++) {
        if (has_magic(start, foreign_kinds[i].magic))
            return ss_fail(error, SS_INVALID, "%s is %s", file->name, foreign_kinds[i].complaint);
    }
    if (has_magic(start, sqlite_magic))
        *format = FORMAT_SQLITE;
    if (!*format)
        *format = format_of_name(file);
    return *format ? SS_OK : read_format(file, encoding, format, error);
}
