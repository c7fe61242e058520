/* panes.h (untrusted): the parts of the query view. */
#pragma once

#include "tui/view/view.h"

enum focus {
    FOCUS_EDITOR,
    FOCUS_RESULT,
    FOCUS_SCHEMA,
    FOCUS_COUNT
};

enum result_tab {
    TAB_ROWS,
    TAB_CHART,
    TAB_PLAN,
    TAB_STATEMENTS,
    TAB_COUNT
};

/* As a view, but `draw` gets the inside of its box. */
struct pane {
    void (*update)(struct model *model, bool is_shown);
    void (*draw)(const struct model *model, struct rect rect, bool has_focus);
    const struct binding *keys;
    bool (*take)(struct model *model, struct input input);
};

extern const struct pane editor_pane, schema_pane, grid_pane, chart_pane, plan_pane, statements_pane;

/* query.c */
void query_focus(enum focus focus);
void query_show(enum result_tab tab);

/* editor.c */
int editor_pane_height(int width);
bool editor_pane_has_draft(void);
/* Over the other panes, within `bounds`. */
void editor_pane_draw_completions(struct rect bounds);
/* As if it had been typed. What was being typed goes into the history. */
void editor_pane_run(struct model *model, const char *sql);
void editor_pane_insert(const char *text);

/* highlight.c */
struct highlighter {
    struct text rest; /* start with the whole text, and zeroes */
    struct text token;
    enum ink ink;
};

/* The lines of that text, in order; some may be left out. */
void put_highlighted(struct pen *pen, struct highlighter *highlighter, struct text line);

/* grid.c */
size_t grid_column(void);
size_t grid_row(void);
/* chart.c */
void chart_switch_kind(void);
/* statements.c: "12 rows · 3 ms · …" */
void spell_cost(const struct cost *cost, char *text, size_t capacity);
