/* fault.h (untrusted): errors as PostgreSQL's clients know them, by SQLSTATE. */
#pragma once

#include "common/cursor.h"
#include "common/status.h"

#define PG_WARNING "01000"
#define PG_CANNOT_CONNECT "08001"
#define PG_CONNECTION_LOST "08006"
#define PG_OUTCOME_UNKNOWN "08007"
#define PG_PROTOCOL_VIOLATION "08P01"
#define PG_NOT_SUPPORTED "0A000"
#define PG_OUT_OF_RANGE "22003"
#define PG_NOT_UTF8 "22021"
#define PG_BAD_SETTING "22023"
#define PG_BAD_TEXT "22P02"
#define PG_BAD_BINARY "22P03"
#define PG_IN_TRANSACTION "25001"
#define PG_READ_ONLY "25006"
#define PG_NO_TRANSACTION "25P01"
#define PG_FAILED_TRANSACTION "25P02"
#define PG_NO_STATEMENT "26000"
#define PG_LOGIN_REFUSED "28000"
#define PG_WRONG_PASSWORD "28P01"
#define PG_NO_PORTAL "34000"
#define PG_ROLLED_BACK "40000"
#define PG_SYNTAX_ERROR "42601"
#define PG_NO_SUCH_OBJECT "42704"
#define PG_TYPE_MISMATCH "42804"
#define PG_NO_PARAMETER "42P02"
#define PG_PORTAL_EXISTS "42P03"
#define PG_STATEMENT_EXISTS "42P05"
#define PG_NO_TYPE "42P18"
#define PG_OUT_OF_MEMORY "53200"
#define PG_TOO_MANY_CONNECTIONS "53300"
#define PG_PAST_LIMIT "54000"
#define PG_WRONG_STATE "55000"
#define PG_CANCELLED "57014"
#define PG_SHUTDOWN "57P01"
#define PG_CORRUPTED "XX001"

struct pg_fault {
    const char *code; /* NULL if there is no fault */
    bool is_fatal;    /* it ends the connection */
    int32_t offset;   /* the byte of the statement that is at fault, or -1 */
    size_t position;  /* the same in characters of the client's text, from 1; or 0 */
    char message[SS_MESSAGE_MAX];
};

/* These fill `fault`, and return false. */
bool pg_fail(struct pg_fault *fault, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool pg_fail_fatally(struct pg_fault *fault, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool pg_fail_for_memory(struct pg_fault *fault);
bool pg_fail_as(struct pg_fault *fault, const struct ss_error *error);

void pg_write_fault(struct writer *output, const struct pg_fault *fault);
void pg_write_notice(struct writer *output, const char *code, const char *message);
