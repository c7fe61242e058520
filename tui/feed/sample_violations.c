/* sample_violations.c (untrusted): the violation log, from the home or from a server, and how much of it the
 * user has seen. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/sha.h>

#include "bench/timing.h"
#include "host/disk.h"
#include "host/event_values.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/real_path.h"
#include "shell/result.h"
#include "tui/feed/sampler.h"

/* Each reading checks the whole chain, so a long log is read less often. */
#define LEAST_PAUSE 0.9
#define PAUSE_A_SECOND_OF_READING 200
#define LONGEST_PAUSE 10

static void add_entry(struct rows *entries, const struct event_entry *entry)
{
    struct hex_text digest = hex_text(entry->digest, sizeof entry->digest);
    char time[EVENT_TIME_TEXT_MAX], last_time[EVENT_TIME_TEXT_MAX];
    struct value row[VIOLATION_COLUMNS];

    event_values(entry, time, row);
    event_time_text(entry->last_time, last_time);
    row[VIOLATION_LAST_TIME] = text_parameter(last_time);
    row[VIOLATION_DIGEST] = text_parameter(digest.text);
    rows_add(entries, row);
}

static ss_status read_log(const char *path, struct rows *entries, struct ss_error *error)
{
    struct event_list list = { 0 };
    ss_status status = event_log_read(path, 0, &list, error);

    entries->columns = VIOLATION_COLUMNS;
    for (size_t i = 0; i < list.count; i++)
        add_entry(entries, &list.entries[i]);
    event_list_free(&list);
    return status;
}

static bool find_mark(const struct target *target, bool makes_folder, char path[PATH_MAX])
{
    char name[PATH_MAX], folder[PATH_MAX];
    uint8_t digest[SHA256_DIGEST_LENGTH];
    struct ss_error error;

    return (target->is_file ? !real_path(target->name, name, &error)
                            : format_path(name, "%s", target->name)) &&
           SHA256((const uint8_t *)name, strlen(name), digest) &&
           !(makes_folder ? home_make_folder : home_path)("seen", folder, &error) &&
           format_path(path, "%s/%s", folder, hex_text(digest, sizeof digest).text);
}

static uint64_t recall_seen(const struct target *target)
{
    struct writer mark = { 0 };
    char path[PATH_MAX];
    uint64_t seen = find_mark(target, false, path) && read_file(path, 32, &mark)
                        ? strtoull((char *)mark.bytes, NULL, 10)
                        : 0;

    writer_free(&mark);
    return seen;
}

/* A home that cannot be written only brings the badge back next time. */
void violations_mark_seen(struct model *model)
{
    struct violations *violations = &model->violations;
    char path[PATH_MAX], mark[32];
    struct ss_error error;

    if (violations->seen == violations->events)
        return;
    violations->seen = violations->events;
    snprintf(mark, sizeof mark, "%" PRIu64 "\n", violations->seen);
    if (find_mark(&model->target, true, path))
        replace_with_bytes(path, mark, strlen(mark), &error);
}

/* With the lock. A log that has shrunk is another one, and all of it is new. */
static void take_entries(struct violations *violations, struct rows *entries)
{
    rows_replace(&violations->entries, entries);
    violations->events = 0;
    for (size_t i = 0; i < violations->entries.count; i++)
        violations->events += (uint64_t)rows_integer(&violations->entries, i, VIOLATION_COUNT);
    if (violations->seen > violations->events)
        violations->seen = 0;
}

void sample_violations(struct sampler *sampler)
{
    struct model *model = sampler->model;
    struct violations *violations = &model->violations;
    struct rows entries = { 0 };
    struct ss_error error = { 0 };
    double start = seconds_now();

    if (model->target.is_file)
        read_log(model->target.name, &entries, &error);
    else
        probe_query(sampler->probe, "SELECT " EVENT_COLUMNS " FROM sqlshield_violations", &entries, &error);
    sampler->log_due =
        start + fmin(LONGEST_PAUSE, fmax(LEAST_PAUSE, PAUSE_A_SECOND_OF_READING * (seconds_now() - start)));
    model_lock(model);

    uint64_t events = violations->events;
    bool is_news = !violations->was_read || error.status != violations->failure.status;

    if (!violations->was_read && (!error.status || entries.count))
        violations->seen = recall_seen(&model->target);
    if (!error.status || entries.count) {
        take_entries(violations, &entries);
        violations->was_read = true;
    }
    violations->failure = error;
    (is_news || events != violations->events ? model_publish : model_unlock)(model);
    rows_free(&entries);
}
