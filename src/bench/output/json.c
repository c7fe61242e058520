/* json.c (untrusted): records as JSON, with a line for each item of a list. */
#include "bench/output/formats.h"
#include "shell/mode.h"

static void write_node(const struct record *record, int depth)
{
    bool is_list = record->kind == RECORD_LIST;

    if (record->kind == RECORD_TEXT) {
        write_json_string(&(struct output){ .file = stdout }, text_of(record->text));
    } else if (record->kind == RECORD_OBJECT || is_list) {
        putchar(is_list ? '[' : '{');
        for (const struct record *child = record->first; child; child = child->next) {
            if (is_list)
                printf("%s\n%*s", child == record->first ? "" : ",", 2 * depth + 2, "");
            else
                printf("%s\"%s\": ", child == record->first ? "" : ", ", child->key);
            write_node(child, depth + is_list);
        }
        if (is_list)
            printf("\n%*s", 2 * depth, "");
        putchar(is_list ? ']' : '}');
    } else {
        fputs(record->kind == RECORD_NULL ? "null" : record->text, stdout);
    }
}

void write_record_json(const struct record *object)
{
    write_node(object, 0);
    putchar('\n');
}
