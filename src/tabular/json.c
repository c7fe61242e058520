#include "tabular/json.h"

#include <string.h>

#define JSON_SPACE " \t\r\n"

/* https://sqlite.org/jsonb.html */
enum element_type {
    JSONB_NULL = 0,
    JSONB_TRUE = 1,
    JSONB_FALSE = 2,
    JSONB_LAST_NUMBER = 6,
    JSONB_TEXT = 7, /* without escapes */
    JSONB_OBJECT = 12,
};

enum {
    SIZE_IN_HEADER_MAX = 11
};

struct element {
    int type;
    struct text whole, payload;
};

void json_open(struct json *json, struct lines *lines, struct record *record)
{
    *json = (struct json){ .lines = lines, .record = record };
    if (sqlite3_open(":memory:", &json->db) ||
        sqlite3_prepare_v2(json->db, "SELECT jsonb(?)", -1, &json->parse, NULL) ||
        sqlite3_prepare_v2(json->db, "SELECT ? ->> '$'", -1, &json->decode, NULL))
        lines->status = ss_fail(lines->error, SS_NOMEM, "out of memory");
}

/* The JSONB is SQLite's own, and so well formed. */
static struct element take_element(struct text *jsonb)
{
    const uint8_t *bytes = (const uint8_t *)jsonb->bytes;
    size_t size = bytes[0] >> 4,
           size_bytes = size > SIZE_IN_HEADER_MAX ? (size_t)1 << (size - SIZE_IN_HEADER_MAX - 1) : 0;

    for (size_t i = 1; i <= size_bytes; i++)
        size = (i == 1 ? 0 : size << 8) | bytes[i];

    struct element element = { .type = bytes[0] & 0x0f, .whole = { jsonb->bytes, 1 + size_bytes + size } };
    element.payload = text_after(element.whole, 1 + size_bytes);
    *jsonb = text_after(*jsonb, element.whole.size);
    return element;
}

/* Undoes a string's escapes, or spells a nested value. The text's `bytes` stay NULL until the buffer has
 * settled. */
static struct text decode(struct json *json, struct element element)
{
    sqlite3_bind_blob64(json->decode, 1, element.whole.bytes, element.whole.size, SQLITE_STATIC);

    const char *bytes =
        sqlite3_step(json->decode) == SQLITE_ROW ? (const char *)sqlite3_column_text(json->decode, 0) : NULL;
    struct text text = { bytes, bytes ? (size_t)sqlite3_column_bytes(json->decode, 0) : 0 };

    if (bytes)
        write_bytes(&json->texts, bytes, text.size);
    if (!bytes || !is_utf8(text))
        json->record->fault = "a string has an escape that is only half of a character";
    json->texts.failed |= !bytes;
    sqlite3_reset(json->decode);
    return (struct text){ NULL, text.size };
}

static struct cell cell_of(struct json *json, struct element element)
{
    if (element.type == JSONB_NULL)
        return (struct cell){ CELL_NULL, text_of("") };
    if (element.type == JSONB_TRUE || element.type == JSONB_FALSE)
        return (struct cell){ CELL_BOOLEAN, text_of(element.type == JSONB_TRUE ? "true" : "false") };
    if (element.type <= JSONB_LAST_NUMBER)
        return (struct cell){ CELL_NUMBER, element.payload };
    return (struct cell){ CELL_STRING, element.type == JSONB_TEXT ? element.payload : decode(json, element) };
}

static void point_at_decoded(const struct json *json, struct text *text, size_t *at)
{
    if (text->bytes)
        return;
    text->bytes = (const char *)json->texts.bytes + *at;
    *at += text->size;
}

static void read_members(struct json *json, struct text members)
{
    struct record *record = json->record;

    writer_rewind(&json->texts, 0);
    for (; members.size && record->count < COLUMNS_MAX; record->count++) {
        json->keys[record->count] = cell_of(json, take_element(&members)).text;
        record->cells[record->count] = cell_of(json, take_element(&members));
    }
    if (members.size)
        record->fault = "the object has more than the limit of 2000 keys";
    if (json->texts.failed) {
        lines_fail(json->lines, record->line, "there is not enough memory for the row");
        return;
    }
    for (size_t i = 0, at = 0; i < record->count; i++) {
        point_at_decoded(json, &json->keys[i], &at);
        point_at_decoded(json, &record->cells[i].text, &at);
    }
}

static void parse(struct json *json)
{
    struct record *record = json->record;

    record->count = 0;
    record->fault = "this is not valid JSON";
    sqlite3_reset(json->parse);
    sqlite3_bind_text64(json->parse, 1, record->raw.bytes, record->raw.size, SQLITE_STATIC, SQLITE_UTF8);
    /* SQLite would stop at a NUL, and take what came before it for the whole. */
    if (memchr(record->raw.bytes, '\0', record->raw.size) || sqlite3_step(json->parse) != SQLITE_ROW)
        return;

    struct text jsonb = { sqlite3_column_blob(json->parse, 0), (size_t)sqlite3_column_bytes(json->parse, 0) };
    struct element object = jsonb.bytes ? take_element(&jsonb) : (struct element){ 0 };
    record->fault = object.type == JSONB_OBJECT ? NULL : "this JSON is not an object, so it names no columns";
    if (!record->fault)
        read_members(json, object.payload);
}

/* Moves to the next byte that is neither space nor an array's punctuation. */
static bool find_object(struct json *json)
{
    for (;; json->rest = text_after(json->rest, 1)) {
        if (!json->rest.size && !lines_next(json->lines, &json->rest)) {
            if (json->in_array && !json->lines->status)
                lines_fail(json->lines, json->lines->number, "the file ends before its array does");
            return false;
        }
        if (json->rest.bytes[0] == (json->in_array ? ']' : '['))
            json->in_array = !json->in_array;
        else if (!consists_of((struct text){ json->rest.bytes, 1 }, JSON_SPACE ","))
            return true;
    }
}

struct nesting {
    size_t depth;
    bool in_string, is_escaped;
};

/* Takes bytes until the brackets balance, or the line ends. */
static size_t follow_nesting(struct nesting *nesting, struct text text)
{
    size_t size = 0;

    do {
        char byte = text.bytes[size++];

        if (byte == '"' && !nesting->is_escaped)
            nesting->in_string = !nesting->in_string;
        else if (!nesting->in_string && (byte == '{' || byte == '['))
            nesting->depth++;
        else if (!nesting->in_string && (byte == '}' || byte == ']'))
            nesting->depth--;
        nesting->is_escaped = byte == '\\' && !nesting->is_escaped;
    } while (nesting->depth && size < text.size);
    return size;
}

static bool next_flowing(struct json *json)
{
    struct record *record = json->record;
    struct nesting nesting = { 0 };

    if (!find_object(json))
        return false;
    record->line = json->lines->number;
    if (json->rest.bytes[0] != '{')
        return !lines_fail(json->lines, record->line, "%s is not a JSON object, so it names no columns",
                           excerpt_of(without_ending(json->rest)).text);
    writer_rewind(&json->object, 0);
    do {
        size_t size = follow_nesting(&nesting, json->rest);

        write_bytes(&json->object, json->rest.bytes, size);
        json->rest = text_after(json->rest, size);
        if (json->object.failed || json->object.size > RECORD_BYTES_MAX)
            lines_fail(json->lines, record->line, "the object is longer than the limit of " RECORD_LIMIT);
    } while (nesting.depth && lines_next(json->lines, &json->rest));
    record->raw = (struct text){ (const char *)json->object.bytes, json->object.size };
    return !json->lines->status;
}

static bool next_line(struct json *json)
{
    struct record *record = json->record;

    do {
        if (!lines_next(json->lines, &record->raw))
            return false;
    } while (consists_of(record->raw, JSON_SPACE));
    record->line = json->lines->number;
    if (json->style == JSON_UNSEEN) {
        struct text first = trimmed(without_ending(record->raw));

        json->style =
            first.size && (first.bytes[0] == '[' || consists_of(text_after(first, first.size - 1), "{[,"))
                ? JSON_FLOWING
                : JSON_LINES;
        json->rest = record->raw;
    }
    return json->style == JSON_LINES || next_flowing(json);
}

bool json_next(struct json *json)
{
    if (json->lines->status || !(json->style == JSON_FLOWING ? next_flowing(json) : next_line(json)))
        return false;
    parse(json);
    return !json->lines->status;
}

void json_close(struct json *json)
{
    sqlite3_finalize(json->parse);
    sqlite3_finalize(json->decode);
    sqlite3_close(json->db);
    writer_free(&json->object);
    writer_free(&json->texts);
}
