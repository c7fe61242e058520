/* policy.c: SQL with grants, procedures and approved changes, and what the policy then lets out. A record's
 * type is its sender: o, w, r or m for a role, and a for a change that the owners have approved. */
#include "fuzz/support/ward.h"

void set_up_target(void)
{
    ward_prepare();
}

static bool holds(struct reader bytes, const char *text)
{
    return bytes.left && memmem(bytes.next, bytes.left, text, strlen(text));
}

/* It has no quorum, so a change needs no signature. */
static void apply(const char *change)
{
    struct writer fields = { 0 };
    struct caller caller;

    served_now()->is_locked = true;
    caller_come(&caller);
    caller_log_in(&caller, ROLE_OWNER, PURPOSE_MANAGE);
    write_text(&fields, change);
    caller_ask(&caller, FRAME_APPLY, reader_of(fields.bytes, fields.size));
    writer_free(&fields);
    caller_leave(&caller);
    served_now()->is_locked = false;
}

static void run_as(struct caller *caller, enum role role, const char *sql)
{
    if (!caller->session) {
        caller_come(caller);
        caller_log_in(caller, role, PURPOSE_WRITE);
    }
    caller_run(caller, sql);
}

void try_input(struct reader input)
{
    struct caller callers[ROLE_LAST + 1] = { 0 };
    struct input_record record;
    /* An owner may give anything away, and a writer what is not encrypted. */
    bool keeps_encrypted = !holds(input, "Zk3"), keeps_ungranted = !holds(input, "Qx7");

    ward_serve();
    while (take_record(&input, &record)) {
        enum role role = record.type == 'o' || record.type == 'a' ? ROLE_OWNER
                         : record.type == 'w'                     ? ROLE_WRITER
                         : record.type == 'r'                     ? ROLE_READER
                                                                  : ROLE_MEMBER;
        char *sql = input_text(record.fields);

        record.type == 'a' ? apply(sql) : run_as(&callers[role], role, sql);
        free(sql);
        keeps_encrypted &= role != ROLE_OWNER;
        keeps_ungranted &= role != ROLE_OWNER && role != ROLE_WRITER;

        struct reader replies = reader_of(callers[role].replies.bytes, callers[role].replies.size);

        require(!keeps_encrypted || !holds(replies, ENCRYPTED_VALUE));
        require(!keeps_ungranted || role != ROLE_MEMBER || !holds(replies, UNGRANTED_VALUE));
    }
    for (size_t role = 0; role < COUNT_OF(callers); role++)
        caller_leave(&callers[role]);
    ward_close();
}
