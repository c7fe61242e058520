#include "policy/call.h"

#include <string.h>

#include "policy/compiler.h"
#include "sql/query.h"

struct call {
    struct connection *connection;
    struct name name;
    int argument_count, revision;
    uint64_t generation; /* of the rules that it was compiled under; 0 if it was not */
    struct procedure procedure;
    char *result;
    struct reader rest;
    struct value *row; /* while there is one */
};

/* What a definer's statement says of itself may quote hidden names and data. A RAISE's text is meant for the
 * caller. */
static ss_status veil(const struct call *call, struct ss_error *error)
{
    int code = error->sqlite_code;
    bool is_constraint = (code & 0xff) == SQLITE_CONSTRAINT;
    const char *kind_end = is_constraint ? strstr(error->message, "constraint failed") : NULL;
    struct ss_error cause = *error;

    if (error->status != SS_SQL || code == SQLITE_CONSTRAINT_TRIGGER || (code & 0xff) == SQLITE_READONLY)
        return error->status;
    if (shares_errors(&call->connection->policy, &call->procedure.definer))
        ss_fail(error, SS_SQL, "procedure %.255s failed: %.700s", call->name.text, cause.message);
    else if (kind_end && kind_end - error->message <= (int)strlen("FOREIGN KEY "))
        ss_fail(error, SS_SQL, "procedure %.255s failed: %.*sconstraint failed", call->name.text,
                (int)(kind_end - error->message), cause.message);
    else
        ss_fail(error, SS_SQL, "procedure %.255s failed: only its definer may see why", call->name.text);
    error->sqlite_code = is_constraint ? code : SQLITE_ERROR;
    return SS_SQL;
}

/* The rules must be up to date. Compiling may find that they no longer are, and the next call then comes here
 * again. */
static ss_status refresh(struct call *call, struct ss_error *error)
{
    const struct policy *policy = &call->connection->policy;
    const struct policy_rule *rule = find_procedure(&policy->rules, call->name.text);
    bool may_call_any = policy->session.holds_key || policy->session.role == ROLE_OWNER;
    uint64_t generation = policy->rules.generation;

    if (!rule || (!may_call_any &&
                  !find_grant(&policy->rules, policy->session.user, RULE_EXECUTE, rule->object, NULL))) {
        ss_fail(error, SS_SQL, "no such procedure%s: %.255s", may_call_any ? "" : ", or no grant on it",
                call->name.text);
        error->sqlite_code = may_call_any ? SQLITE_ERROR : SQLITE_AUTH;
        return SS_SQL;
    }
    if (call->generation == generation)
        return SS_OK;
    call->generation = 0;
    call->revision++;
    procedure_free(&call->procedure);
    if (procedure_compile(&call->procedure, call->connection, author_of(rule), rule->sql, error))
        return veil(call, error);
    if (call->argument_count != call->procedure.parameter_count)
        return ss_fail(error, SS_SQL,
                       "procedure %.255s takes %d argument%s, not %d: see sqlshield_procedures",
                       call->name.text, call->procedure.parameter_count,
                       call->procedure.parameter_count == 1 ? "" : "s", call->argument_count);
    call->generation = generation;
    return SS_OK;
}

ss_status call_prepare(struct call **made, sqlite3_stmt **arguments, struct connection *connection,
                       struct scan *scan, struct ss_error *error)
{
    struct name name = scan_object(scan, "a procedure's name");
    struct scan list = *scan;

    if (scan_sees(scan, "("))
        scan_brackets(scan);
    if (scan_end(scan, error))
        return error->status;

    const char *start = list.token;
    bool has_arguments = scan_takes(&list, "(") && !scan_sees(&list, ")");
    char *sql = has_arguments ? sqlite3_mprintf("VALUES%.*s", (int)(scan->last - start), start)
                              : sqlite3_mprintf("VALUES(0)");
    struct call *call = *made = sql ? sqlite3_malloc64(sizeof *call) : NULL;
    int code = call ? compile(connection->db, BY_CLIENT, sql, -1, arguments, NULL) : SQLITE_NOMEM;

    sqlite3_free(sql);
    if (call)
        *call = (struct call){ connection, name,
                               .argument_count = has_arguments ? sqlite3_column_count(*arguments) : 0 };
    if (code) {
        connection_explain(connection, code, error);
        error->offset += error->offset < 0 ? 0 : (int32_t)(start - scan->text) - (int32_t)strlen("VALUES");
        return error->status;
    }
    return update_rules(connection, error) ? error->status : refresh(call, error);
}

void call_reset(struct call *call)
{
    sqlite3_free(call->result);
    sqlite3_free(call->row);
    call->result = NULL;
    call->row = NULL;
}

void call_destroy(struct call *call)
{
    if (call) {
        call_reset(call);
        procedure_free(&call->procedure);
    }
    sqlite3_free(call);
}

/* As in a STRICT table, a value is converted only if nothing is lost. 0 if it does not fit. */
static int fitting_type(sqlite3_value *value, unsigned accepts)
{
    int type = sqlite3_value_type(value);

    if (accepts & ACCEPTS(type))
        return type;
    if (accepts & ACCEPTS(SQLITE_TEXT))
        return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? SQLITE_TEXT : 0;
    type = sqlite3_value_numeric_type(value);
    if (accepts & ACCEPTS(type))
        return type;
    if (type == SQLITE_INTEGER)
        return accepts & ACCEPTS(SQLITE_FLOAT) ? SQLITE_FLOAT : 0;

    double number = sqlite3_value_double(value);
    return type == SQLITE_FLOAT && accepts & ACCEPTS(SQLITE_INTEGER) && number > -0x1p53 && number < 0x1p53 &&
                   number == (double)sqlite3_value_int64(value)
               ? SQLITE_INTEGER
               : 0;
}

static int bind_as(sqlite3_stmt *statement, int index, sqlite3_value *value, int type)
{
    if (type == sqlite3_value_type(value))
        return sqlite3_bind_value(statement, index, value);
    if (type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, index, sqlite3_value_int64(value));
    if (type == SQLITE_FLOAT)
        return sqlite3_bind_double(statement, index, sqlite3_value_double(value));

    const char *text =
        (const char *)sqlite3_value_text(value); /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return text ? sqlite3_bind_text(statement, index, text, -1, SQLITE_TRANSIENT) : SQLITE_NOMEM;
}

static ss_status bind_arguments(struct call *call, sqlite3_stmt *arguments, struct ss_error *error)
{
    const struct procedure *procedure = &call->procedure;
    int types[PROCEDURE_PARAMETERS_MAX], code = sqlite3_step(arguments);

    if (code != SQLITE_ROW)
        return connection_explain(call->connection, code, error);
    for (int i = 0; i < procedure->parameter_count; i++) {
        const struct parameter *parameter = &procedure->parameters[i];

        if (!(types[i] = fitting_type(sqlite3_column_value(arguments, i), parameter->accepts))) {
            ss_fail(error, SS_SQL, "procedure %.255s needs %.*s to be %s%s", call->name.text,
                    parameter->name_size, parameter->name, parameter->type,
                    parameter->accepts & ACCEPTS(SQLITE_NULL) ? "" : " NOT NULL");
            error->sqlite_code = SQLITE_MISMATCH;
            return SS_SQL;
        }
    }
    for (sqlite3_stmt **statement = procedure->statements;
         statement < procedure->statements + procedure->statement_count; statement++)
        for (int index = 1; index <= sqlite3_bind_parameter_count(*statement); index++) {
            int i = procedure_parameter(procedure, *statement, index);

            if ((code = bind_as(*statement, index, sqlite3_column_value(arguments, i), types[i])))
                return connection_explain(call->connection, code, error);
        }
    return SS_OK;
}

/* In SQLite's memory, which the session pays for. */
static int keep_row(sqlite3_stmt *statement, sqlite3_str *result)
{
    struct writer row = { 0 };

    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        struct value value;

        row.failed |= !statement_column(statement, i, &value);
        write_value(&row, &value);
    }

    bool is_whole = !row.failed && row.size <= INT32_MAX / 2;
    if (is_whole)
        sqlite3_str_append(result, (const char *)row.bytes, (int)row.size);
    writer_free(&row);
    return is_whole ? sqlite3_str_errcode(result) : SQLITE_NOMEM;
}

static ss_status run_body(struct call *call, sqlite3_str *result, struct ss_error *error)
{
    struct connection *connection = call->connection;
    ss_status status = SS_OK;

    connection->policy.definer = &call->procedure.definer;
    for (int i = 0; i < call->procedure.statement_count && !status; i++) {
        sqlite3_stmt *statement = call->procedure.statements[i];
        int code = connection_cancelled(connection) ? SQLITE_INTERRUPT : SQLITE_OK;

        while (!code && (code = sqlite3_step(statement)) == SQLITE_ROW)
            code = keep_row(statement, result);
        if (code != SQLITE_DONE || vme_violation(connection->vfs.database->vme)) {
            connection_explain(connection, code, error);
            if (code == SQLITE_INTERRUPT)
                ss_fail(error, SS_CANCELLED, "interrupted");
            status = veil(call, error);
        }
        sqlite3_reset(statement);
        sqlite3_clear_bindings(statement);
    }
    connection->policy.definer = NULL;
    return status;
}

/* A change of the schema that the session itself has made loads no rules, yet may change the columns. */
static ss_status run(struct call *call, sqlite3_stmt *arguments, struct ss_error *error)
{
    struct connection *connection = call->connection;
    struct change_counts counts = swap_change_counts(connection->db, NULL);
    sqlite3_str *result = sqlite3_str_new(connection->db);
    struct atomic atomic;
    ss_status status = atomic_begin(&atomic, connection, call->procedure.writes, error);

    if (!status && !(status = refresh(call, error)))
        status = bind_arguments(call, arguments, error);
    sqlite3_reset(arguments);
    swap_change_counts(connection->db, &(struct change_counts){ 0 }); /* or the caller could choose them */
    if (!status)
        status = run_body(call, result, error);
    call->rest.left = (size_t)sqlite3_str_length(result);
    call->result = sqlite3_str_finish(result);
    call->rest = reader_of(call->result, call->rest.left);
    for (int i = 0; i < call->procedure.statement_count && !status; i++) {
        int columns = sqlite3_column_count(call->procedure.statements[i]);

        if (columns && columns != sqlite3_column_count(call->procedure.shape))
            status = ss_fail(error, SS_SQL, "procedure %.255s no longer fits the schema", call->name.text);
    }
    if (!status && !(call->row = sqlite3_malloc64((1 + (size_t)sqlite3_column_count(call->procedure.shape)) *
                                                  sizeof *call->row)))
        status = explain_no_heap(error);
    swap_change_counts(connection->db, &counts);
    return atomic_end(&atomic, status, error);
}

ss_status call_step(struct call *call, sqlite3_stmt *arguments, bool *has_row, struct ss_error *error)
{
    ss_status status = call->row ? SS_OK : run(call, arguments, error);

    *has_row = !status && call->rest.left;
    for (int i = 0; *has_row && i < sqlite3_column_count(call->procedure.shape); i++)
        call->row[i] = read_value(&call->rest);
    if (!*has_row)
        call_reset(call);
    return status;
}

bool call_has_row(const struct call *call)
{
    return call->row;
}

struct value call_column(const struct call *call, int index)
{
    return call->row[index];
}

const struct procedure *call_procedure(const struct call *call)
{
    return &call->procedure;
}

int call_revision(const struct call *call)
{
    sqlite3_stmt *shape = call->procedure.shape;

    return (call->revision - 1) % 0x4000 * 0x10000 +
           (shape ? sqlite3_stmt_status(shape, SQLITE_STMTSTATUS_REPREPARE, 0) : 0);
}
