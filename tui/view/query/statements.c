/* statements.c (untrusted): what each statement took, the newest first. */
#include <ctype.h>

#include "tui/view/query/panes.h"
#include "tui/view/table.h"

static const struct table_column columns[] = {
    { "time", -7 }, { "hits", -5 },     { "misses", -6 }, { "unsealed", -8 },
    { "rows", -5 }, { "statement", 0 }, { NULL, 0 },
};

static struct scroll list;

void spell_cost(const struct cost *cost, char *text, size_t capacity)
{
    size_t length =
        (size_t)snprintf(text, capacity, "%s%s%s", cost->has_changes ? spell_count(cost->rows).text : "",
                         cost->has_changes ? " changed · " : "", spell_seconds(cost->seconds).text);

    if (cost->has_counts)
        snprintf(text + length, capacity - length, " · hits %s · misses %s · unsealed %s",
                 spell_roughly((double)cost->hits).text, spell_roughly((double)cost->misses).text,
                 spell_roughly((double)cost->unsealed).text);
}

static bool take(struct model *model, struct input input)
{
    (void)model;
    return scroll_take_key(&list, input.key);
}

static void on_mouse(struct model *model, struct input input, int argument)
{
    (void)model, (void)argument;
    query_focus(FOCUS_RESULT);
    scroll_take_mouse(&list, input);
}

static void squeeze_space(char *to, const char *from)
{
    size_t size = 0;

    for (; *from; from++)
        if (!isspace((unsigned char)*from) || (size && to[size - 1] != ' '))
            to[size++] = (char)(isspace((unsigned char)*from) ? ' ' : *from);
    to[size] = '\0';
}

static void put_cost(struct table_row row, const struct cost *cost)
{
    const int64_t counts[] = { cost->hits, cost->misses, cost->unsealed };
    char sql[sizeof cost->sql];

    squeeze_space(sql, cost->sql);
    table_put(&row, INK_STRONG, spell_seconds(cost->seconds).text);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        table_put(&row, INK_NUMBER, cost->has_counts ? spell_roughly((double)counts[i]).text : "");
    table_put(&row, cost->has_failed ? INK_BAD : INK_NUMBER,
              cost->has_failed ? "error" : spell_roughly((double)cost->rows).text);
    table_put(&row, INK_PLAIN, sql);
}

static void draw(const struct model *model, struct rect rect, bool has_focus)
{
    const struct query *query = &model->query;

    if (model->target.is_served) {
        struct rect note = cut_bottom(&rect, 1);

        paint_paragraph(&note, INK_FAINT, "The counts include other sessions' work meanwhile.");
    }
    struct rect detail = cut_bottom(&rect, 2);

    table_heading(&rect, columns);
    scroll_fit(&list, query->cost_count < COSTS_MAX ? query->cost_count : COSTS_MAX, rect.height);
    hotspot_add(rect, on_mouse, 0);
    for (size_t age = list.top; age < scroll_end(&list); age++)
        put_cost(table_row_at(rect, columns, &list, age, has_focus ? INK_CHOSEN : INK_PLAIN),
                 cost_at(query, age));
    if (list.count) {
        char sql[sizeof query->costs->sql];

        squeeze_space(sql, cost_at(query, list.cursor)->sql);
        paint_paragraph(&detail, INK_FAINT, sql);
    }
}

const struct pane statements_pane = { NULL, draw, NULL, take };
