#include "host/event_chain.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/sha.h>

#include "host/disk.h"
#include "host/new_file.h"
#include "host/record.h"

#define HEAD_MAGIC "sqlshield events"

enum {
    LINE_VERSION = 1,
    LINE_BYTES_MAX = 3 * PATH_MAX + 512,
    DIGEST_DIGITS = 2 * EVENT_DIGEST_BYTES,
    FILE_BYTES_MAX = 1 << 30,
};

bool event_list_add(struct event_list *list, const struct event_entry *entry)
{
    bool is_full = (list->count & (list->count - 1)) == 0; /* the capacity is a power of two */

    if (is_full) {
        struct event_entry *grown =
            reallocarray(list->entries, list->count ? 2 * list->count : 1, sizeof *grown);

        if (!grown)
            return false;
        list->entries = grown;
    }
    list->entries[list->count] = *entry;
    list->entries[list->count].database = strdup(entry->database);
    return list->entries[list->count].database && ++list->count;
}

void event_list_free(struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].database);
    free(list->entries);
    *list = (struct event_list){ 0 };
}

/* Lines */

/* All of a line that precedes its digest. Returns the length. */
static size_t format_fields(const struct event_entry *entry, char line[LINE_BYTES_MAX])
{
    const struct event *event = &entry->event;
    char id[2 * DATABASE_ID_BYTES + 1];

    hex_encode(entry->id, DATABASE_ID_BYTES, id);
    char *end =
        line + sprintf(line,
                       "%d %" PRIu64 " %" PRIu64 " %u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s ",
                       LINE_VERSION, entry->number, (uint64_t)entry->time, (unsigned)event->kind,
                       event->first_page, event->last_page, event->commit_found, event->commit_expected, id);
    for (const unsigned char *next = (const unsigned char *)entry->database; *next; next++) {
        if (*next <= ' ' || *next == '%' || *next == 0x7f)
            end += sprintf(end, "%%%02x", *next);
        else
            *end++ = (char)*next;
    }
    *end++ = ' ';
    return (size_t)(end - line);
}

static bool chain_digest(const uint8_t *previous, const char *fields, size_t size, uint8_t *digest)
{
    uint8_t input[EVENT_DIGEST_BYTES + LINE_BYTES_MAX];

    memcpy(input, previous, EVENT_DIGEST_BYTES);
    memcpy(input + EVENT_DIGEST_BYTES, fields, size);
    return SHA256(input, EVENT_DIGEST_BYTES + size, digest);
}

static bool unescape(char *path)
{
    uint8_t *end = (uint8_t *)path;

    for (const char *next = path; *next; next++, end++) {
        if (*next != '%') {
            *end = (uint8_t)*next;
            continue;
        }
        if (!next[1] || !hex_decode((char[]){ next[1], next[2], '\0' }, end, 1))
            return false;
        next += 2;
    }
    *end = '\0';
    return strlen(path) < PATH_MAX;
}

/* Cuts up `line`, which the entry's path then points into. */
static bool parse_line(char *line, struct event_entry *entry)
{
    char *words[11];
    uint64_t numbers[8];

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!(words[i] = strsep(&line, " ")))
            return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = strtoull(words[i], NULL, 10);
    *entry = (struct event_entry){
        .number = numbers[1],
        .time = (int64_t)numbers[2],
        .last_time = (int64_t)numbers[2],
        .count = 1,
        .event = { (enum event_kind)numbers[3], numbers[4], numbers[5], numbers[6], numbers[7] },
        .database = words[9],
    };
    return !line && numbers[0] == LINE_VERSION && hex_decode(words[8], entry->id, DATABASE_ID_BYTES) &&
           unescape(words[9]) && hex_decode(words[10], entry->digest, EVENT_DIGEST_BYTES);
}

/* Loading */

struct walk {
    struct event_chain *chain;
    size_t line_number;
    bool reached_head;
    uint8_t previous[EVENT_DIGEST_BYTES];
};

static void note_fault(struct event_chain *chain, const char *fault, size_t line_number)
{
    if (chain->fault[0])
        return;
    if (line_number)
        snprintf(chain->fault, sizeof chain->fault, "line %zu %s", line_number, fault);
    else
        snprintf(chain->fault, sizeof chain->fault, "%s", fault);
}

static bool take_entry(struct walk *walk, const struct event_entry *entry, const char *line, size_t length)
{
    struct event_chain *chain = walk->chain;
    uint8_t digest[EVENT_DIGEST_BYTES];

    if (!chain_digest(walk->previous, line, length - DIGEST_DIGITS, digest))
        return false;
    if (memcmp(digest, entry->digest, sizeof digest) != 0)
        note_fault(chain, "was changed, or does not follow the line before it", walk->line_number);
    memcpy(walk->previous, entry->digest, sizeof digest);
    walk->reached_head |= memcmp(entry->digest, chain->tip, sizeof digest) == 0;
    if (entry->number > chain->last_number)
        chain->last_number = entry->number;
    return event_list_add(&chain->list, entry);
}

/* `length` leaves out the newline, and `left` is all that remains of the log. */
static bool take_line(struct walk *walk, const char *line, size_t length, size_t left)
{
    char copy[LINE_BYTES_MAX] = "";
    struct event_entry entry;

    walk->line_number++;
    if (length < left && length < sizeof copy && !memchr(line, '\0', length))
        memcpy(copy, line, length);
    if (parse_line(copy, &entry))
        return take_entry(walk, &entry, line, length);

    if (walk->reached_head && length + 1 >= left) {
        walk->chain->size -= left;
    } else {
        note_fault(walk->chain, "is not an entry", walk->line_number);
        walk->chain->ends_mid_line = length == left;
    }
    return true;
}

static bool take_lines(struct event_chain *chain, const struct writer *log)
{
    struct walk walk = { .chain = chain, .reached_head = is_all_zero(chain->tip, sizeof chain->tip) };

    chain->size = log->size;
    for (size_t start = 0, length; start < log->size; start += length + 1) {
        const char *line = (const char *)log->bytes + start, *end = memchr(line, '\n', log->size - start);

        length = end ? (size_t)(end - line) : log->size - start;
        if (!take_line(&walk, line, length, log->size - start))
            return false;
    }
    if (walk.reached_head)
        memcpy(chain->tip, walk.previous, sizeof chain->tip);
    else
        note_fault(chain, "its last entries are missing", 0);
    return true;
}

static void take_counts(struct event_list *list, struct reader *counts)
{
    size_t next = 0;

    while (counts->left && !counts->failed) {
        uint64_t number = read_u64(counts), count = read_u64(counts), last_time = read_u64(counts);

        while (next < list->count && list->entries[next].number < number)
            next++;
        if (next < list->count && list->entries[next].number == number && !counts->failed) {
            list->entries[next].count = count;
            list->entries[next].last_time = (int64_t)last_time;
        }
    }
}

static ss_status take_files(struct event_chain *chain, const struct writer *head, const struct writer *log,
                            struct ss_error *error)
{
    struct reader fields;

    if (record_open(head->bytes, head->size, HEAD_MAGIC, &fields) == RECORD_NEWER)
        return ss_fail(error, SS_HOST, "%s was written by a later release; upgrade sqlshield",
                       chain->head_path);
    chain->last_number = read_u64(&fields);
    const uint8_t *tip = read_bytes(&fields, EVENT_DIGEST_BYTES);
    if (tip) {
        memcpy(chain->tip, tip, sizeof chain->tip);
    } else {
        memset(chain->tip, 0xff, sizeof chain->tip); /* no line has this digest, so the break lasts */
        note_fault(chain, "its head file is missing or damaged", 0);
    }
    if (!take_lines(chain, log))
        return ss_fail(error, SS_NOMEM, "out of memory");
    take_counts(&chain->list, &fields);
    return SS_OK;
}

ss_status event_chain_load(struct event_chain *chain, const char *folder, const char *name,
                           struct ss_error *error)
{
    struct writer head = { 0 }, log = { 0 };
    ss_status status = SS_OK;

    *chain = (struct event_chain){ 0 };
    if (!format_path(chain->head_path, "%s/%s.head", folder, name) ||
        (!read_file(chain->head_path, FILE_BYTES_MAX, &head) && errno != ENOENT))
        status = disk_fail(error, "read", chain->head_path);
    else if (!format_path(chain->log_path, "%s/%s.log", folder, name) ||
             (!read_file(chain->log_path, FILE_BYTES_MAX, &log) && errno != ENOENT))
        status = disk_fail(error, "read", chain->log_path);
    else if (head.bytes || log.bytes)
        status = take_files(chain, &head, &log, error);
    else
        chain->is_new = true;
    writer_free(&head);
    writer_free(&log);
    return status;
}

/* Writing */

ss_status event_chain_save_head(const struct event_chain *chain, struct ss_error *error)
{
    struct writer head = { 0 };

    record_begin(&head, HEAD_MAGIC);
    write_u64(&head, chain->last_number);
    write_bytes(&head, chain->tip, sizeof chain->tip);
    for (size_t i = 0; i < chain->list.count; i++) {
        const struct event_entry *entry = &chain->list.entries[i];

        if (entry->count > 1) {
            write_u64(&head, entry->number);
            write_u64(&head, entry->count);
            write_u64(&head, (uint64_t)entry->last_time);
        }
    }
    ss_status status = record_end(&head) ? replace_with_bytes(chain->head_path, head.bytes, head.size, error)
                                         : disk_fail(error, "write", chain->head_path);
    writer_free(&head);
    return status;
}

static bool write_line(const struct event_chain *chain, const char *line, size_t size)
{
    int log = open_regular(chain->log_path, O_WRONLY | O_CREAT);
    bool done = log >= 0 && ftruncate(log, (off_t)chain->size) == 0 &&
                write_at(log, "\n", chain->ends_mid_line, chain->size) &&
                write_at(log, line, size, chain->size + chain->ends_mid_line) && sync_data(log) &&
                sync_folder_of(chain->log_path);

    close_quietly(log);
    return done;
}

ss_status event_chain_append(struct event_chain *chain, struct event_entry *entry, struct ss_error *error)
{
    char line[LINE_BYTES_MAX];

    if (chain->is_new && event_chain_save_head(chain, error) != SS_OK)
        return SS_HOST;
    entry->number = ++chain->last_number;
    size_t size = format_fields(entry, line);
    if (!chain_digest(chain->tip, line, size, entry->digest))
        return ss_fail(error, SS_NOMEM, "out of memory");
    hex_encode(entry->digest, EVENT_DIGEST_BYTES, line + size);
    line[size + DIGEST_DIGITS] = '\n';
    if (!write_line(chain, line, size + DIGEST_DIGITS + 1))
        return disk_fail(error, "write", chain->log_path);
    memcpy(chain->tip, entry->digest, sizeof chain->tip);
    return event_chain_save_head(chain, error);
}
