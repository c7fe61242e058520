#include "bench/workload/tpch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS_MAX = 16
};

#define ROUNDING 1e-9

/* Only on keys, as the specification allows. */
static const char *const after_loading[] = {
    "COMMIT",
    "CREATE INDEX lineitem_by_part ON lineitem(l_partkey, l_suppkey)",
    "CREATE INDEX orders_by_customer ON orders(o_custkey)",
    "ANALYZE region",
    "ANALYZE nation",
    "ANALYZE supplier",
    "ANALYZE customer",
    "ANALYZE part",
    "ANALYZE partsupp",
    "ANALYZE orders",
    "ANALYZE lineitem",
};

static bool parse_field(char type, const char *field, size_t size, struct value *value)
{
    char *end = NULL;

    if (type == 't') {
        *value = (struct value){ .type = VALUE_TEXT, .bytes = field, .size = size };
        return true;
    }
    *value = type == 'i' ? whole(strtol(field, &end, 10)) : real(strtod(field, &end));
    return size && end == field + size;
}

/* Some generators end a line with a separator, and some do not. */
static bool insert_line(struct port *port, const struct tpch_table *table, const char *line, const char *end)
{
    struct value values[COLUMNS_MAX];
    size_t count = 0;

    for (; table->types[count]; count++) {
        size_t size = line <= end ? strcspn(line, "|\r\n") : 0;

        if (line > end || !parse_field(table->types[count], line, size, &values[count]))
            return false;
        line += size + 1;
    }
    if (line >= end)
        port_send(port, table->insert, NULL, values, count);
    return line >= end;
}

static ss_status insert_lines(struct port *port, const struct tpch_table *table, const char *line,
                              struct answer answer)
{
    for (unsigned place = 0; *line; place++) {
        const char *end = line + strcspn(line, "\r\n");

        if (end > line && !insert_line(port, table, line, end)) {
            snprintf(answer.text, answer.capacity, "%u is not a row of %s, which has %zu fields between '|'",
                     place, table->name, strlen(table->types));
            return SS_INVALID;
        }
        line = end + (*end == '\r');
        line += *line == '\n';
    }
    return SS_OK;
}

static void ask(struct port *port, const char *query, struct answer answer)
{
    struct totals totals = { 0 };
    struct found found = { .totals = &totals };

    port_send(port, query, &found, NULL, 0);
    port_sync(port);

    size_t length =
        (size_t)snprintf(answer.text, answer.capacity, "%u %lu", found.rows, (unsigned long)totals.texts);

    for (size_t i = 0; i < TOTALS_COLUMNS && length < answer.capacity; i++)
        length += (size_t)snprintf(answer.text + length, answer.capacity - length, " %.13g", totals.sums[i]);
}

ss_status tpch_obey(struct port *port, struct tpch_order order, struct answer answer)
{
    answer.text[0] = '\0';
    if (order.step == TPCH_CREATE) {
        SEND_BARE(port, "BEGIN");
        for (size_t i = 0; i < TPCH_TABLES; i++)
            SEND_BARE(port, tpch_tables[i].create);
    }
    if (order.step == TPCH_INSERT &&
        insert_lines(port, &tpch_tables[order.number % TPCH_TABLES], order.lines, answer))
        return SS_INVALID;
    for (size_t i = 0; order.step == TPCH_INDEX && i < COUNT_OF(after_loading); i++)
        SEND_BARE(port, after_loading[i]);
    if (order.step == TPCH_QUERY)
        ask(port, tpch_queries[order.number % TPCH_QUERIES], answer);
    if (!port_sync(port))
        return SS_OK;
    snprintf(answer.text, answer.capacity, "%s", port->error.message);
    return port->error.status == SS_INVALID ? SS_SQL : port->error.status;
}

ss_status tpch_obey_on(sqlite3 *db, struct tpch_order order, struct answer answer)
{
    struct direct_port direct;

    direct_port_open(&direct, db);

    ss_status status = tpch_obey(&direct.port, order, answer);

    direct.port.close(&direct.port);
    return status;
}

/* The first two numbers, of rows and of text, are exact. */
bool tpch_answers_agree(const char *left, const char *right)
{
    for (size_t i = 0; i < 2 + TOTALS_COLUMNS; i++) {
        char *left_end = NULL, *right_end = NULL;
        double a = strtod(left, &left_end), b = strtod(right, &right_end);

        if (left_end == left || right_end == right || !(fabs(a - b) <= (i < 2 ? 0 : ROUNDING * fabs(a))))
            return false;
        left = left_end;
        right = right_end;
    }
    return true;
}
