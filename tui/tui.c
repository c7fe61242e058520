#include "tui/tui.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "console/report.h"
#include "host/thread.h"
#include "link/url.h"
#include "tui/feed/bench_run.h"
#include "tui/feed/contact.h"
#include "tui/feed/runner.h"
#include "tui/feed/sampler.h"
#include "tui/loop.h"
#include "tui/screen/terminal.h"

enum {
    READ_ONLY,
    VME_MODE,
    WARM_SIZE,
    HEAP_SIZE
};

enum {
    SERVER_PATIENCE_SECONDS = 3
};

struct feeds {
    struct probe probe;
    struct runner runner;
    struct sampler sampler;
    pthread_t threads[2];
    size_t thread_count;
};

static ss_status read_options(const struct command_line *line, struct target *target, struct ss_error *error)
{
    struct client_options *options = &target->options;
    const char *const *values = line->values;

    target->name = names_a_file(line->operands[0]) ? line->operands[0] : NULL;
    *options =
        (struct client_options){ .purpose = values[READ_ONLY] && target->name ? PURPOSE_READ : PURPOSE_WRITE,
                                 .creates = true,
                                 .key = line->key,
                                 .login = line->login };
    if ((values[VME_MODE] && parse_vme_mode(values[VME_MODE], &options->vme_mode, error)) ||
        (values[WARM_SIZE] && parse_warm_size(values[WARM_SIZE], &options->warm_size, error)) ||
        (values[HEAP_SIZE] && parse_size(values[HEAP_SIZE], "heap size", HEAP_SIZE_MIN, HEAP_SIZE_MAX,
                                         &options->heap_size, error)))
        return error->status;
    return SS_OK;
}

/* A database that is refused is when its log matters most. */
static ss_status open_or_note_refusal(struct model *model, struct ss_error *error)
{
    ss_status status = contact_open(model, error);

    if (status != SS_VIOLATION && !(status == SS_REFUSED && model->target.is_file))
        return status;
    model->contact.reach = REACH_REFUSED;
    model->contact.cause = *error;
    return SS_OK;
}

static ss_status start_feeds(struct model *model, struct feeds *feeds, struct ss_error *error)
{
    struct client *client = model->query.client;

    *feeds = (struct feeds){
        .probe = { .lock = PTHREAD_MUTEX_INITIALIZER, .local = model->target.is_served ? NULL : client },
        .runner = { .model = model, .probe = &feeds->probe, .client = client },
        .sampler = { .model = model, .probe = &feeds->probe },
    };
    if (thread_start(&feeds->threads[0], "sampler", sampler_run, &feeds->sampler, error))
        return error->status;
    feeds->thread_count = 1;
    if (client && thread_start(&feeds->threads[1], "runner", runner_run, &feeds->runner, error))
        return error->status;
    feeds->thread_count += client != NULL;
    return SS_OK;
}

static void ask_to_stop(struct model *model)
{
    model_lock(model);
    model->is_quitting = true;
    runner_cancel(model);
    bench_stop(model);
    model_wish(model);
    model_unlock(model);
}

/* A server that does not answer is not waited for: it rolls back when the connection ends. */
static bool stop_feeds(struct model *model, struct feeds *feeds)
{
    struct timespec deadline;

    ask_to_stop(model);
    bench_await();
    clock_gettime(CLOCK_REALTIME, &deadline);
    for (int seconds = 0; feeds->thread_count;) {
        deadline.tv_sec++;
        while (feeds->thread_count &&
               pthread_timedjoin_np(feeds->threads[feeds->thread_count - 1], NULL, &deadline) == 0)
            feeds->thread_count--;
        if (feeds->thread_count && model->target.is_served && ++seconds == SERVER_PATIENCE_SECONDS)
            return false;
        ask_to_stop(model);
    }
    return true;
}

/* A refusal is the exit status, and stays on the terminal. */
static ss_status finish(struct model *model, ss_status status)
{
    struct client *client = model->query.client;

    if (!status && model->contact.reach == REACH_REFUSED)
        status = report_error(&model->contact.cause);
    if (client && model->target.is_served)
        client_close(client);
    else if (client)
        status = close_database(client, status);
    model_free(model);
    return status;
}

static int run_tui(const struct command_line *line)
{
    static struct model model;
    static struct feeds feeds;
    struct ss_error error;
    int signal_number = 0;

    if (read_options(line, &model.target, &error))
        return report_misuse(&tui_operation.syntax, "%s", error.message);
    if (terminal_check(&error))
        return report_misuse(&tui_operation.syntax, "%s", error.message);
    if (!model_prepare(&model))
        return exit_status_of(report_no_memory());

    ss_status status = open_or_note_refusal(&model, &error);

    if (!status && !(status = start_feeds(&model, &feeds, &error)) && !(status = terminal_enter(&error))) {
        signal_number = loop_run(&model);
        terminal_leave();
    }
    if (status)
        report_error(&error);

    bool has_stopped = stop_feeds(&model, &feeds);

    if (has_stopped)
        status = finish(&model, status);
    else
        status = report_failure(SS_HOST, "the server does not answer, so what it did last is not known");
    if (signal_number)
        raise(signal_number);
    if (!has_stopped)
        _exit(exit_status_of(status));
    return exit_status_of(status);
}

const struct operation tui_operation = {
    .syntax = { .synopsis = "tui [DATABASE|URL] [OPTIONS]",
                .description =
                    "Queries DATABASE, and shows its memory, violations and sessions, on a full screen.\n"
                    "Without one, the database is in memory. ? lists the keys.\n",
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [READ_ONLY] = { "--readonly", "",
                                           "Open the database without the right to change it" },
                           [VME_MODE] = { "--vme-mode", "MODE",
                                          "CFI, C-I or --I encrypt; CFi, C-i or --i only authenticate" },
                           [WARM_SIZE] = { "--warm-size", "SIZE",
                                           "Plain pages to keep in the enclave, such as 80MiB" },
                           [HEAP_SIZE] = { "--heap-size", "SIZE",
                                           "Cap on the enclave's heap, beside the warm store" } } },
    .run = run_tui,
};
