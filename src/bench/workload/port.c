#include "bench/workload/port.h"

#include <string.h>

void port_send(struct port *port, const char *sql, struct found *found, const struct value *values,
               size_t count)
{
    size_t statement = 0;

    while (statement < port->statement_count && port->statements[statement] != sql)
        statement++;
    if (statement == PORT_STATEMENTS_MAX)
        ss_fail(&port->error, SS_INVALID, "the workload has too many statements");
    if (statement == port->statement_count && !port->error.status) {
        port->statements[port->statement_count++] = sql;
        port->prepare(port, statement, sql, values, count);
    }
    if (!port->error.status)
        port->send(port, statement, values, count, found);
}

ss_status port_sync(struct port *port)
{
    if (!port->error.status)
        port->sync(port);
    return port->error.status;
}

struct found port_ask(struct port *port, const char *sql)
{
    struct found found = { 0 };

    port_send(port, sql, &found, NULL, 0);
    port_sync(port);
    return found;
}

static void totals_add(struct totals *totals, size_t column, const struct value *value, double number)
{
    uint32_t hash = 0;

    for (size_t i = 0; value->type == VALUE_TEXT && i < value->size; i++)
        hash = (hash + ((const uint8_t *)value->bytes)[i]) * 0x9e3779b1;
    totals->texts += hash * (2 * (uint32_t)column + 1);
    totals->sums[column % TOTALS_COLUMNS] += number;
}

void found_add(struct found *found, size_t column, const struct value *value)
{
    double number = value->type == VALUE_INTEGER ? (double)value->integer
                    : value->type == VALUE_REAL  ? value->real
                                                 : 0;

    if (!found)
        return;
    if (found->totals)
        totals_add(found->totals, column, value, number);
    if (column == 0 && found->rows < found->firsts_capacity)
        found->firsts[found->rows] = number;
    found->rows += column == 0;
    if (found->rows == 1 && column < FOUND_NUMBERS)
        found->numbers[column] = number;

    char *text = found->long_text ? found->long_text : found->text;
    size_t capacity = found->long_text ? found->long_text_capacity : sizeof found->text;

    if (found->rows == 1 && value->type == VALUE_TEXT && value->size && !text[0])
        memcpy(text, value->bytes, value->size < capacity ? value->size : capacity - 1);
}

struct value whole(int64_t integer)
{
    return (struct value){ .type = VALUE_INTEGER, .integer = integer };
}

struct value real(double number)
{
    return (struct value){ .type = VALUE_REAL, .real = number };
}

struct value words(const char *text)
{
    return (struct value){ .type = VALUE_TEXT, .bytes = text, .size = strlen(text) };
}
