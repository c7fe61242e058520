#include "allocation/trials.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/rand.h>

#include "allocation/scarcity.h"
#include "simulation/host.h"
#include "support/testing.h"

enum {
    STEPS_MAX = 32,
    SAMPLE = 12,
    PATIENCE_SECONDS = 300
};

#define LAST_WORD "INSERT INTO epilogue VALUES (1)"

/* With memory to spare: what each step hears, and what a crash before it leaves. */
static struct {
    uint64_t answers[STEPS_MAX], states[STEPS_MAX + 1];
    uint64_t allocations;
    int64_t held_at_rest;
} rehearsal;

static ss_status take(const struct step *step)
{
    heard = (struct heard){ 0 };
    return step->act(step->text);
}

static void play(const struct step *steps, size_t count)
{
    for (const struct step *step = steps; step->act && count--; step++)
        if (take(step))
            fail_msg("step %d, \"%s\": %s", (int)(step - steps), step->text, heard.error.message);
}

static void set_stage(const struct step *before)
{
    start_machine();
    play(STEPS(
             { create, DATABASE }, { open_to_write, DATABASE }, { sql, "CREATE TABLE epilogue(x)" },
             { sql, "CREATE TABLE t(id INTEGER PRIMARY KEY, n, body)" },
             { sql, "INSERT INTO t SELECT value, value, printf('%.3000c', 'x') FROM generate_series(1, 40)" },
             { close_database, "" }),
         STEPS_MAX);
    play(before, STEPS_MAX);
    scarcity.count = 0;
}

static uint64_t state_after_a_crash(void)
{
    play(STEPS({ crash, "" }, { verify, DATABASE }, { open_to_write, DATABASE }), STEPS_MAX);
    assert_ok(sql("SELECT * FROM pragma_integrity_check"));
    assert_ok(sql("SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlshield%'"));
    assert_ok(sql("SELECT * FROM t"));
    assert_ok(sql("SELECT * FROM sqlshield_grants"));
    assert_ok(list_keys(""));
    assert_ok(list_users(""));
    return heard.digest;
}

static void rehearse(const struct step *before, const struct step *steps)
{
    size_t count = 0;

    for (bool is_done = false; !is_done; is_done = !steps[count++].act) {
        assert_true(count <= STEPS_MAX);
        set_stage(before);
        play(steps, count);
        if (count)
            rehearsal.answers[count - 1] = heard.digest;
        rehearsal.allocations = scarcity.count;
        rehearsal.states[count] = state_after_a_crash();
    }
    crash("");
    rehearsal.held_at_rest = scarcity.held;
}

static void require_no_alarm(void)
{
    assert_int_not_equal(heard.error.status, SS_VIOLATION);
    if (host.event_count)
        fail_msg("a false alarm of kind %d", (int)host.last_event.kind);
    if (host.misuse)
        fail_msg("%s", host.misuse);
}

/* Once memory is back, a session that still takes a commit must not bring half of the failed act with it. */
static void run_trial(const struct step *steps)
{
    ss_status status = SS_OK;
    size_t done = 0;

    for (; steps[done].act && !(status = take(&steps[done])); done++)
        if (heard.digest != rehearsal.answers[done])
            fail_msg("step %zu has a wrong answer", done);
    if (status && status != SS_NOMEM &&
        !(status == SS_HOST && strstr(heard.error.message, "the host has no")))
        fail_msg("step %zu has status %d: %s", done, (int)status, heard.error.message);
    scarcity.point = 0;
    if (status)
        sql("ROLLBACK");

    bool has_last_word =
        status && strcmp(last_opened, DATABASE) == 0 && !sql("SELECT * FROM t LIMIT 1") && !sql(LAST_WORD);
    require_no_alarm();

    uint64_t state = state_after_a_crash();
    if (state != rehearsal.states[done] && !(status && state == rehearsal.states[done + 1]))
        fail_msg("after step %zu the database is in a wrong state", done);
    heard.digest = 0;
    assert_ok(sql("SELECT * FROM epilogue"));
    assert_true(!has_last_word || heard.digest);
    crash("");
    require_no_alarm();
    if (scarcity.held != rehearsal.held_at_rest)
        fail_msg("%d blocks have leaked", (int)(scarcity.held - rehearsal.held_at_rest));
}

/* In a process of its own, so that the stage is set only once. OpenSSL reseeds after a fork. */
static bool survives(const struct step *steps, uint64_t point, bool lasts, bool traces)
{
    uint8_t byte = 0;
    int status = 0;

    fflush(NULL);

    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        alarm(PATIENCE_SECONDS);
        assert_true(RAND_bytes(&byte, 1) && RAND_priv_bytes(&byte, 1));
        scarcity = (struct scarcity){ point, lasts, traces, .held = scarcity.held };
        run_trial(steps);
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status == 0;
}

static uint64_t number_in(const char *variable, uint64_t otherwise)
{
    const char *text = getenv(variable);

    return text ? strtoull(text, NULL, 10) : otherwise;
}

void try_scene(const struct step *before, const struct step *steps)
{
    unsigned trials = 0, failures = 0;

    rehearse(before, steps);
    set_stage(before);

    uint64_t stride = rehearsal.allocations / (SAMPLE * number_in("ROUNDS", 1) + 1) + 1;
    for (uint64_t point = 1 + number_in("SEED", 0) % stride; point <= rehearsal.allocations; point += stride)
        for (int lasts = false; lasts <= true; lasts++, trials++)
            if (!survives(steps, point, lasts, false)) {
                fprintf(stderr, "\nThat was with allocation %llu failing%s, here:\n",
                        (unsigned long long)point, lasts ? ", and all after it" : "");
                survives(steps, point, lasts, true);
                failures++;
            }
    crash("");
    print_message("%u trials on %llu allocations\n", trials, (unsigned long long)rehearsal.allocations);
    assert_true(trials > 0);
    assert_int_equal(failures, 0);
}
