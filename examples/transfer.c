/* Moves money between two accounts in one round trip, and tries again while the database is busy.
 *
 *     sqlshield bank.db 'CREATE TABLE accounts(id INTEGER PRIMARY KEY, balance NOT NULL CHECK (balance >=
 * 0)); INSERT INTO accounts VALUES (1, 100), (2, 0)' sqlshield serve bank.db & cc transfer.c $(pkg-config
 * --cflags --libs sqlshield) -o transfer
 *     ./transfer tcp://localhost 1 2 30
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <sqlshield.h>

enum {
    ATTEMPTS = 10
};

enum step {
    BEGIN,
    WITHDRAW,
    DEPOSIT,
    COMMIT,
    STEPS
};

/* Each changes nothing unless both accounts exist. */
static const char *const step_sql[STEPS] = {
    [BEGIN] = "BEGIN IMMEDIATE",
    [WITHDRAW] = "UPDATE accounts SET balance = balance - :amount WHERE id = :from"
                 " AND :to IN (SELECT id FROM accounts) RETURNING balance",
    [DEPOSIT] = "UPDATE accounts SET balance = balance + :amount WHERE id = :to"
                " AND :from IN (SELECT id FROM accounts)",
    [COMMIT] = "COMMIT",
};

struct transfer {
    int64_t from, to, amount;
    int64_t left; /* in the first account afterwards; -1 if an account is missing */
};

static sqlshield_status bind_named(sqlshield_statement *statement, const char *name, int64_t value)
{
    return sqlshield_bind_int64(statement, sqlshield_parameter(statement, name), value);
}

static sqlshield_status prepare_steps(sqlshield *bank, const struct transfer *transfer,
                                      sqlshield_statement *steps[STEPS])
{
    sqlshield_status status = SQLSHIELD_OK;

    for (int i = 0; i < STEPS && !status; i++)
        status = sqlshield_prepare(bank, step_sql[i], &steps[i], NULL);
    for (int i = WITHDRAW; i <= DEPOSIT && !status; i++)
        if (!(status = bind_named(steps[i], ":from", transfer->from)) &&
            !(status = bind_named(steps[i], ":to", transfer->to)))
            status = bind_named(steps[i], ":amount", transfer->amount);
    return status;
}

/* The steps are chained, so once one fails the server runs none of the rest. The first failure is the cause.
 */
static sqlshield_status attempt(sqlshield *bank, sqlshield_statement *steps[STEPS], struct transfer *transfer)
{
    sqlshield_status status = SQLSHIELD_OK;
    sqlshield_statement *step = NULL;

    for (int i = 0; i < STEPS && !status; i++)
        status = sqlshield_send(steps[i], i == BEGIN ? 0 : SQLSHIELD_CHAINED);
    while (!status && sqlshield_pending(bank))
        if (!(status = sqlshield_receive(bank, &step)) && step == steps[WITHDRAW])
            transfer->left = sqlshield_step(step) == SQLSHIELD_ROW ? sqlshield_column_int64(step, 0) : -1;
    if (status)
        fprintf(stderr, "%s\n", sqlshield_error_message(bank));
    while (sqlshield_pending(bank))
        sqlshield_receive(bank, NULL);
    if (sqlshield_in_transaction(bank))
        sqlshield_exec(bank, "ROLLBACK");
    return status;
}

static sqlshield_status run(const char *url, struct transfer *transfer)
{
    sqlshield *bank = NULL;
    sqlshield_statement *steps[STEPS] = { NULL };
    sqlshield_status status = sqlshield_connect(url, NULL, &bank);

    if (status || (status = prepare_steps(bank, transfer, steps))) {
        fprintf(stderr, "%s\n", sqlshield_error_message(bank));
    } else {
        /* Never after SQLSHIELD_UNKNOWN_OUTCOME: the money may have moved. */
        status = SQLSHIELD_BUSY;
        for (int i = 0; i < ATTEMPTS && status == SQLSHIELD_BUSY; i++)
            status = attempt(bank, steps, transfer);
    }
    sqlshield_close(bank);
    return status;
}

static int read_positive(const char *text, int64_t *number)
{
    char *end = NULL;

    errno = 0;
    *number = strtoll(text, &end, 10);
    return !errno && !*end && *number > 0;
}

int main(int argc, char **argv)
{
    struct transfer transfer = { 0 };

    if (argc != 5 || !read_positive(argv[2], &transfer.from) || !read_positive(argv[3], &transfer.to) ||
        !read_positive(argv[4], &transfer.amount) || transfer.from == transfer.to) {
        fputs("usage: transfer URL FROM TO AMOUNT\n", stderr);
        return 2;
    }
    if (run(argv[1], &transfer))
        return 1;
    if (transfer.left < 0) {
        fputs("there is no such account\n", stderr);
        return 1;
    }
    printf("Moved %" PRId64 ", which leaves %" PRId64 "\n", transfer.amount, transfer.left);
    return 0;
}
