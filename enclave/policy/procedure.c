#include "policy/procedure.h"

#include <string.h>

#include "policy/compiler.h"

enum {
    A_NUMBER = ACCEPTS(SQLITE_INTEGER) | ACCEPTS(SQLITE_FLOAT),
    ANYTHING = A_NUMBER | ACCEPTS(SQLITE_TEXT) | ACCEPTS(SQLITE_BLOB)
};

static const struct {
    const char *name;
    unsigned accepts;
} types[] = {
    { "INTEGER", ACCEPTS(SQLITE_INTEGER) },
    { "INT", ACCEPTS(SQLITE_INTEGER) },
    { "enc_int4", ACCEPTS(SQLITE_INTEGER) },
    { "REAL", ACCEPTS(SQLITE_FLOAT) },
    { "enc_float4", ACCEPTS(SQLITE_FLOAT) },
    { "NUMERIC", A_NUMBER },
    { "TEXT", ACCEPTS(SQLITE_TEXT) },
    { "enc_text", ACCEPTS(SQLITE_TEXT) },
    { "enc_timestamp", A_NUMBER | ACCEPTS(SQLITE_TEXT) },
    { "BLOB", ACCEPTS(SQLITE_BLOB) },
    { "ANY", ANYTHING },
};

static int parameter_named(const struct procedure *procedure, const char *name, size_t size)
{
    for (int i = 0; i < procedure->parameter_count; i++)
        if ((size_t)procedure->parameters[i].name_size == size &&
            sqlite3_strnicmp(procedure->parameters[i].name, name, (int)size) == 0)
            return i;
    return -1;
}

int procedure_parameter(const struct procedure *procedure, sqlite3_stmt *statement, int index)
{
    const char *name = sqlite3_bind_parameter_name(statement, index);

    return name && *name != '?' ? parameter_named(procedure, name + 1, strlen(name + 1)) : -1;
}

static void scan_parameter(struct scan *scan, struct procedure *procedure)
{
    struct parameter parameter = { scan->token, (int)scan->size, NULL, 0 };

    if (!scan->expected &&
        (procedure->parameter_count == PROCEDURE_PARAMETERS_MAX ||
         parameter_named(procedure, scan->token, scan->size) >= 0 || strchr("\"'`[", *scan->token)))
        scan->expected = "at most 100 parameters, each with a bare name of its own";
    scan_name(scan, "a parameter's name");
    for (size_t i = 0; i < COUNT_OF(types) && !parameter.type; i++)
        if (scan_takes(scan, types[i].name)) {
            parameter.type = types[i].name;
            parameter.accepts = types[i].accepts;
        }
    if (!scan->expected && !parameter.type)
        scan->expected = "INTEGER, REAL, NUMERIC, TEXT, BLOB, ANY or an enc_ type";
    if (scan_takes(scan, "NOT"))
        scan_requires(scan, "NULL");
    else
        parameter.accepts |= ACCEPTS(SQLITE_NULL);
    if (!scan->expected)
        procedure->parameters[procedure->parameter_count++] = parameter;
}

/* Leaves the scan on BEGIN. */
static void scan_parameters(struct scan *scan, struct procedure *procedure)
{
    if (scan_takes(scan, "(") && !scan_takes(scan, ")")) {
        do
            scan_parameter(scan, procedure);
        while (scan_takes(scan, ","));
        scan_requires(scan, ")");
    }
}

/* To past its semicolon. Nothing else could be atomic, or run with another's rights. */
static void scan_body_statement(struct scan *scan)
{
    static const char *const verbs[] = {
        "SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE", "WITH", "VALUES"
    };
    size_t i = 0;

    while (i < COUNT_OF(verbs) && !scan_sees(scan, verbs[i]))
        i++;
    if (i == COUNT_OF(verbs) && !scan->expected)
        scan->expected = "SELECT, INSERT, UPDATE, DELETE or, after a semicolon, END";
    while (scan->size && !scan->expected && !scan_sees(scan, ";"))
        scan_skip(scan);
    if (!scan_takes(scan, ";") && !scan->expected)
        scan->expected = "a semicolon after each statement of the procedure, and then END";
}

static ss_status compile_statement(struct procedure *procedure, struct connection *connection,
                                   const char *sql, struct ss_error *error)
{
    sqlite3_stmt **statement = &procedure->statements[procedure->statement_count];

    connection->policy.definer = &procedure->definer;

    int code = compile(connection->db, BY_DEFINER, sql, -1, statement, NULL);
    connection->policy.definer = NULL;
    if (code)
        return connection_explain(connection, code, error);
    procedure->statement_count++;
    procedure->writes |= !sqlite3_stmt_readonly(*statement);
    for (int i = 1; i <= sqlite3_bind_parameter_count(*statement); i++)
        if (procedure_parameter(procedure, *statement, i) < 0)
            return ss_fail(
                error, SS_SQL, "%.200s is not one of the procedure's parameters, which are used as :name",
                sqlite3_bind_parameter_name(*statement, i) ? sqlite3_bind_parameter_name(*statement, i)
                                                           : "?");
    if (sqlite3_column_count(*statement) && !procedure->shape)
        procedure->shape = *statement;
    if (sqlite3_column_count(*statement) &&
        sqlite3_column_count(*statement) != sqlite3_column_count(procedure->shape))
        return ss_fail(error, SS_SQL,
                       "a procedure has one result, so all its statements that return rows need the same "
                       "number of columns");
    return SS_OK;
}

/* Without a connection, only the syntax around the statements is checked. */
static ss_status scan_definition(struct scan *scan, struct procedure *procedure,
                                 struct connection *connection, struct ss_error *error)
{
    int count = 0;

    procedure->parameters = sqlite3_malloc64(PROCEDURE_PARAMETERS_MAX * sizeof *procedure->parameters);
    procedure->statements = sqlite3_malloc64(PROCEDURE_STATEMENTS_MAX * sizeof *procedure->statements);
    if (!procedure->parameters || !procedure->statements)
        return explain_no_heap(error);
    scan_parameters(scan, procedure);
    scan_takes(scan, "AS");
    scan_requires(scan, "BEGIN");
    do {
        const char *sql = scan->token;

        if (count++ == PROCEDURE_STATEMENTS_MAX)
            scan->expected = "END, since a procedure has at most 250 statements";
        scan_body_statement(scan);
        if (connection && !scan->expected && compile_statement(procedure, connection, sql, error)) {
            error->offset = -1;
            return error->status;
        }
    } while (!scan->expected && !scan_takes(scan, "END"));
    return scan_end(scan, error);
}

ss_status procedure_compile(struct procedure *procedure, struct connection *connection, struct actor definer,
                            const char *text, struct ss_error *error)
{
    *procedure = (struct procedure){ definer, .text = sqlite3_mprintf("%s", text) };
    if (!procedure->text)
        return explain_no_heap(error);

    struct scan scan = scan_of(procedure->text);
    return scan_definition(&scan, procedure, connection, error);
}

void procedure_free(struct procedure *procedure)
{
    for (int i = 0; i < procedure->statement_count; i++)
        sqlite3_finalize(procedure->statements[i]);
    sqlite3_free(procedure->statements);
    sqlite3_free(procedure->parameters);
    sqlite3_free(procedure->text);
    *procedure = (struct procedure){ 0 };
}

static ss_status define(struct rule_change *change, bool replaces, struct ss_error *error)
{
    struct connection *connection = change->connection;
    struct scan *scan = &change->scan;
    bool may_exist = !replaces && scan_takes(scan, "IF");

    if (may_exist) {
        scan_requires(scan, "NOT");
        scan_requires(scan, "EXISTS");
    }

    struct name name = scan_object(scan, "a procedure's name");
    struct scan parameters = *scan;
    bool exists = connection && find_procedure(&connection->policy.rules, name.text);
    if (exists && !replaces)
        return may_exist
                   ? SS_OK
                   : ss_fail(error, SS_SQL,
                             "procedure %.255s already exists: use CREATE OR REPLACE PROCEDURE", name.text);

    struct procedure procedure = { connection ? connection->policy.session : (struct actor){ 0 },
                                   .text = NULL };
    ss_status status = scan_definition(scan, &procedure, connection, error);
    procedure_free(&procedure);
    if (status || !connection)
        return status;

    const char *start = parameters.token, *end = start;
    for (bool has_more = scan_sees(&parameters, "("); has_more; scan_skip(&parameters)) {
        has_more = !scan_sees(&parameters, ")");
        end = parameters.token;
    }
    connection->policy.has_revoked |= exists;
    if (run_own(connection, error,
                "DELETE FROM main." RULES_TABLE " WHERE object = %Q AND kind = 'PROCEDURE'", name.text))
        return error->status;
    return run_own(connection, error,
                   "INSERT INTO main." RULES_TABLE " VALUES (%Q, 'PROCEDURE', %.*Q, '', %Q, %.*Q)", name.text,
                   end > start ? (int)(end - start - 1) : 0, start + 1,
                   connection->policy.session.holds_key ? "" : connection->policy.session.user,
                   (int)(scan->last - start), start);
}

ss_status create_procedure(struct rule_change *change, struct ss_error *error)
{
    return define(change, false, error);
}

ss_status replace_procedure(struct rule_change *change, struct ss_error *error)
{
    return define(change, true, error);
}

ss_status drop_procedure(struct rule_change *change, struct ss_error *error)
{
    struct connection *connection = change->connection;
    bool may_lack = scan_takes(&change->scan, "IF");

    if (may_lack)
        scan_requires(&change->scan, "EXISTS");

    struct name name = scan_object(&change->scan, "a procedure's name");
    if (scan_end(&change->scan, error))
        return error->status;
    if (!connection)
        return SS_OK;
    if (!find_procedure(&connection->policy.rules, name.text))
        return may_lack ? SS_OK : ss_fail(error, SS_SQL, "no such procedure: %.255s", name.text);
    connection->policy.has_revoked = true;
    return run_own(connection, error,
                   "DELETE FROM main." RULES_TABLE " WHERE object = %Q AND kind IN ('EXECUTE', 'PROCEDURE')",
                   name.text);
}
