/* csv.c (untrusted): records as CSV. A value that a run lacks is an empty field. */
#include <stdio.h>
#include <string.h>

#include "bench/output/formats.h"

static void write_field(const char *text, bool *has_begun)
{
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";

    printf("%s%s", *has_begun ? "," : "", quote);
    for (; *text; text++)
        printf(*text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, stdout);
    *has_begun = true;
}

static void write_facts(const struct record *object, bool as_names, bool *has_begun)
{
    for (const struct record *field = object->first; field; field = field->next)
        if (field->kind == RECORD_OBJECT)
            write_facts(field, as_names, has_begun);
        else if (field->kind != RECORD_LIST)
            write_field(as_names ? field->key : field->text, has_begun);
}

/* NULL for `run` writes the header. */
static void write_row(const struct record *facts, const struct record *columns, const struct record *run)
{
    bool has_begun = false;

    write_facts(facts, !run, &has_begun);
    for (const struct record *column = columns->first; column; column = column->next) {
        const struct record *field = record_find(run, column->key);

        write_field(!run ? column->key : field ? field->text : "", &has_begun);
    }
    putchar('\n');
}

void write_record_csv(const struct record *facts, const struct record *runs)
{
    struct record columns = { .kind = RECORD_OBJECT };

    for (const struct record *run = runs->first; run; run = run->next)
        for (const struct record *field = run->first; field; field = field->next)
            if (field->kind != RECORD_LIST && !record_find(&columns, field->key))
                record_text(&columns, field->key, NULL);
    write_row(facts, &columns, NULL);
    for (const struct record *run = runs->first; run; run = run->next)
        write_row(facts, &columns, run);
    record_clear(&columns);
}
