#include "tui/view/header.h"

#include <string.h>

#include "bench/timing.h"
#include "client/users.h"
#include "host/about.h"

#define SILENCE_SECONDS 3

enum {
    NAME_WIDTH_MIN = 12
};

static const char *anchor_of(const struct target *target)
{
    if (target->has_keeper)
        return "anchor at a keeper";
    if (target->is_served)
        return "anchor on its host";
    if (!target->name)
        return "no anchor";
    return target->has_key_at_home ? "anchor and key in home" : "anchor in home";
}

/* Its end tells more than its start. */
static void put_name(struct pen *pen, const char *name, int width)
{
    struct text text = text_of(name);

    if (painted_width(text, width) > width)
        put(pen, INK_STRONG, "…");
    for (bool is_cut = false; painted_width(text, width) > width - is_cut; is_cut = true)
        text = text_after(text, painted_glyph(text).size);
    put_text(pen, INK_STRONG, text);
}

static void draw_database(const struct model *model, struct pen pen)
{
    const struct target *target = &model->target;
    const struct vme_mode *mode = model->memory.now.mode;
    char protection[32], rest[64];

    snprintf(protection, sizeof protection, "%s %s", mode ? mode->name : "mode",
             !mode            ? "unknown"
             : mode->encrypts ? "encrypted"
                              : "NOT encrypted");
    snprintf(rest, sizeof rest, " · %s%s", anchor_of(target), target->is_read_only ? " · read-only" : "");
    put_name(&pen, target->name ? target->name : "in memory",
             clamp_int(pen_room(&pen) - (int)(strlen(protection) + strlen(rest)) - 2, NAME_WIDTH_MIN,
                       pen_room(&pen)));
    put(&pen, INK_FAINT, " · ");
    put(&pen, !mode ? INK_FAINT : mode->encrypts ? INK_GOOD : INK_BAD, protection);
    put(&pen, INK_FAINT, rest);
}

static void draw_backend(const struct model *model, struct pen pen)
{
    const struct server_info *server = &model->contact.server;
    const struct image_identity *identity = backend_identity();

    if (model->target.is_served && !server->backend[0]) {
        put(&pen, INK_FAINT, "a server, not logged in to");
    } else if (server->is_attested) {
        put(&pen, INK_GOOD, "sgx, attested");
        put(&pen, INK_FAINT, ": protects what your policy asks, but root can roll it back");
    } else if (model->target.is_served) {
        put_format(&pen, INK_WARNING, "\"%s\", not attested", server->backend);
        put(&pen, INK_FAINT, ": protects file and traffic, but not from its root");
    } else {
        put_format(&pen, INK_WARNING, "%s back end", backend_name());
        put(&pen, INK_FAINT,
            backend_needs_sgx() && !identity->debug
                ? ": protects pages and keys, but root can use this session"
                : ": protects sealed pages, but root can read memory and keys");
    }
}

void draw_header(const struct model *model, struct rect rect)
{
    draw_database(model, pen_at(inset(rect, 0, 1), 0));
    draw_backend(model, pen_at(inset(rect, 0, 1), 1));
}

static const char *trouble_of(const struct model *model)
{
    const struct contact *contact = &model->contact;

    if (contact->reach == REACH_OPEN)
        return model->target.is_served && contact->asked_at &&
                       seconds_now() - contact->asked_at > SILENCE_SECONDS
                   ? "NO ANSWER"
                   : "";
    return contact->reach == REACH_LOST ? "SERVER LOST" : "REFUSED";
}

struct rect draw_badges(const struct model *model, struct pen *pen)
{
    const struct violations *violations = &model->violations;
    const char *trouble = trouble_of(model);
    uint64_t unseen = violations->events - violations->seen;
    char text[128], news[64] = "";

    if (unseen)
        snprintf(news, sizeof news, *trouble ? "%s new" : "%s",
                 *trouble ? spell_count(unseen).text : spell_amount(unseen, "new violation").text);
    else if (violations->failure.status == SS_VIOLATION && !*trouble)
        snprintf(news, sizeof news, "LOG BROKEN");
    snprintf(text, sizeof text, " %s%s%s ", trouble, *trouble && *news ? ", " : "", news);

    int width = *trouble || *news ? clamp_int((int)strlen(text), 0, pen_room(pen)) : 0;

    pen->x = pen->end - width;
    put(pen, INK_BADGE, text);
    return (struct rect){ pen->y, pen->end - width, 1, width };
}
