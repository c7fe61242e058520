#include "tui/loop.h"

#include <sys/eventfd.h>

#include "bench/timing.h"
#include "tui/feed/runner.h"
#include "tui/view/frame.h"

/* Keys that were typed ahead wait so long for a job, so that they meet its outcome. */
#define TYPE_AHEAD_SECONDS 0.25

enum {
    BUSY_MILLISECONDS = 100,
    IDLE_MILLISECONDS = 1000,
    INPUTS_A_FRAME = 4096 /* of a paste */
};

static bool awaits_job(const struct model *model)
{
    return model->query.job && seconds_now() - model->query.busy_since < TYPE_AHEAD_SECONDS;
}

/* One key a frame, since a key acts on what was drawn. False if there was none. */
static bool take_input(struct model *model)
{
    struct input input = { .kind = INPUT_PASTE };
    int count = 0;

    while (input.kind == INPUT_PASTE && count < INPUTS_A_FRAME && !awaits_job(model) &&
           terminal_read(&input)) {
        frame_take_input(model, input);
        count++;
    }
    return count > 0;
}

static int patience(const struct model *model)
{
    if (model->query.busy_since || terminal_is_pasting())
        return BUSY_MILLISECONDS;
    return model->target.is_served ? IDLE_MILLISECONDS : -1; /* to notice that it has gone quiet */
}

int loop_run(struct model *model)
{
    int signal_number = 0;
    eventfd_t news = 0;

    model_lock(model);
    frame_begin_with(model);
    while (!model->is_quitting && !signal_number) {
        eventfd_read(model->news, &news);
        if (model->query.is_cancelled)
            runner_cancel(model);
        if (!terminal_is_pasting())
            frame_draw(model);

        bool had_input = take_input(model), wants_input = !awaits_job(model);
        int milliseconds = had_input ? 0 : patience(model);

        model_unlock(model);
        paint_end();
        signal_number = terminal_wait(model->news, wants_input, milliseconds);
        model_lock(model);
    }
    model_unlock(model);
    return signal_number;
}
