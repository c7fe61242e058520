/* procedure.h (trusted): a stored procedure, compiled with its definer's rights. */
#pragma once

#include "policy/command.h"

enum {
    PROCEDURE_PARAMETERS_MAX = 100,
    PROCEDURE_STATEMENTS_MAX = 250
};

#define ACCEPTS(type) (1U << (type))

struct parameter {
    const char *name; /* within the procedure's text */
    int name_size;
    const char *type;
    unsigned accepts; /* SQLite's types of value */
};

struct procedure {
    struct actor definer;
    char *text;
    struct parameter *parameters;
    int parameter_count, statement_count;
    sqlite3_stmt **statements;
    sqlite3_stmt *shape; /* the first that returns rows, or NULL */
    bool writes;
};

/* `text` starts at the parameters. Free the procedure whatever the result. */
ss_status procedure_compile(struct procedure *procedure, struct connection *connection, struct actor definer,
                            const char *text, struct ss_error *error);
void procedure_free(struct procedure *procedure);
/* The parameter that a statement's `index`th stands for, or -1. */
int procedure_parameter(const struct procedure *procedure, sqlite3_stmt *statement, int index);
