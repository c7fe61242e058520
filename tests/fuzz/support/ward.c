#include "fuzz/support/ward.h"

#include "sql/runtime.h"
#include "sqlshield_u.h"

enum {
    POLLS_MAX = 300,
    FETCHES_MAX = 3,
    HOUR = 3600000
};

static const char *const statements[] = {
    "CREATE TABLE patient(id INTEGER PRIMARY KEY, name TEXT UNIQUE, doctor TEXT, note TEXT, ssn enc_text)",
    "CREATE TABLE stay(id INTEGER PRIMARY KEY, patient REFERENCES patient ON DELETE CASCADE, nights)",
    "CREATE TABLE vault(k TEXT PRIMARY KEY, v) WITHOUT ROWID",
    "CREATE INDEX by_note ON patient(doctor, note)",
    "CREATE VIEW mine AS SELECT id, name FROM patient WHERE doctor = current_user()",
    "CREATE VIEW notes AS SELECT note FROM patient",
    "CREATE TRIGGER counted AFTER INSERT ON stay BEGIN UPDATE vault SET v = new.nights; END",
    "CREATE PROCEDURE admit(name TEXT) BEGIN INSERT INTO patient(name) VALUES (:name) RETURNING id; END",
    ("INSERT INTO patient VALUES (1, 'Ann', 'member', '" UNGRANTED_VALUE "', '" ENCRYPTED_VALUE "')"),
    ("INSERT INTO vault VALUES ('" UNGRANTED_VALUE "', 0)"),
    "INSERT INTO stay VALUES (1, 1, 3)",
    "GRANT SELECT (id, name), UPDATE (name), INSERT (name) ON patient TO member",
    "GRANT ALL ON stay, mine, sqlshield_kv TO member",
    "GRANT EXECUTE ON admit TO member",
};

static struct machine_state prepared;

static struct reader contents(const struct writer *writer)
{
    return reader_of(writer->bytes, writer->size);
}

static bool has_polled_enough(struct cancel *cancel)
{
    return ++((struct caller *)cancel)->polls > POLLS_MAX;
}

void caller_come(struct caller *caller)
{
    static _Atomic uint64_t called;
    static uint64_t last_id;

    *caller = (struct caller){
        .cancel.is_requested = has_polled_enough,
        .visit = { .served = served_now(), .id = ++last_id, .waiter.untrusted_called = &called },
    };
    require((caller->session = session_create(&caller->cancel, served_now() ? &caller->visit : NULL)));
}

static void drop_parcel(struct visit *visit)
{
    if (visit->served)
        kv_release(visit->served->database->kv, visit->parcel.entry);
    visit->parcel = (struct parcel){ 0 };
}

void caller_leave(struct caller *caller)
{
    if (caller->session)
        session_destroy(caller->session);
    drop_parcel(&caller->visit);
    writer_free(&caller->replies);
    *caller = (struct caller){ 0 };
}

/* What a server does around a request. Nobody waits for a turn, and a payload arrives at once. */
static bool answer_next(struct caller *caller)
{
    struct session *session = caller->session;
    struct ss_error error;

    caller->polls = 0;
    session->has_waited_enough = true;

    bool answered = !caller->visit.dismissal && session_answer_next(session);

    if (caller->visit.parcel.state == PARCEL_AWAITED) {
        caller->visit.parcel.state = PARCEL_ARRIVED;
        answered = session_answer_next(session);
    }
    drop_parcel(&caller->visit);
    session->running = NULL;
    if (session->visit)
        vme_settle(session->visit->served->database->file, &error);
    if (caller->replies.size < MIB)
        write_bytes(&caller->replies, session->output.bytes, session->output.size);
    writer_consume(&session->output, session->output.size);
    return answered;
}

void caller_send(struct caller *caller, struct reader bytes)
{
    for (size_t taken = 1; taken && !caller->session->is_over;) {
        read_bytes(&bytes, taken = session_take(caller->session, bytes.next, bytes.left, NULL));
        while (answer_next(caller))
            ;
    }
}

void write_frame(struct writer *frames, enum frame_type type, struct reader fields)
{
    size_t start = frame_begin(frames, type);

    write_bytes(frames, fields.next, fields.left);
    frame_end(frames, start);
}

bool caller_ask(struct caller *caller, enum frame_type type, struct reader fields)
{
    struct writer frame = { 0 };

    write_frame(&frame, type, fields);
    caller_send(caller, contents(&frame));
    writer_free(&frame);
    return !caller->session->last_failed;
}

static bool ask_with(struct caller *caller, enum frame_type type, struct writer *fields)
{
    bool succeeded = caller_ask(caller, type, contents(fields));

    writer_free(fields);
    return succeeded;
}

bool caller_run(struct caller *caller, const char *sql)
{
    static const uint8_t first_without_parameters[] = { 1, 0, 0, 0, 0, 0, 0, 0 };
    const struct reader first = reader_of(first_without_parameters, sizeof(uint32_t));
    struct writer fields = { 0 };

    writer_rewind(&caller->replies, 0);
    write_text(&fields, sql);

    bool is_prepared = ask_with(caller, FRAME_PREPARE, &fields),
         succeeded = is_prepared && caller_ask(caller, FRAME_EXECUTE, reader_of(first.next, 2 * first.left));

    for (unsigned i = 0; succeeded && i < FETCHES_MAX && caller_ask(caller, FRAME_FETCH, first);)
        i++;
    if (is_prepared)
        caller_ask(caller, FRAME_FINISH, first);
    return succeeded;
}

void caller_open_file(struct caller *caller, enum purpose purpose)
{
    struct writer fields = { 0 };

    write_u32(&fields, WIRE_VERSION);
    write_text(&fields, "");
    write_u64(&fields, WARM_SIZE_MIN);
    write_text(&fields, DATABASE);
    write_u8(&fields, (uint8_t)purpose);
    write_u8(&fields, (uint8_t)machine_key.kind);
    write_string(&fields, machine_key.bytes, machine_key.size);
    require(ask_with(caller, FRAME_OPEN_FILE, &fields));
}

static void write_password(struct writer *fields, enum role role)
{
    write_u8(fields, CREDENTIAL_PASSWORD);
    write_text(fields, role_names[role]);
}

void write_log_in(struct writer *frames, enum role role, enum purpose purpose)
{
    size_t start = frame_begin(frames, FRAME_LOG_IN);

    write_u32(frames, WIRE_VERSION);
    write_u8(frames, (uint8_t)purpose);
    write_text(frames, role_names[role]);
    write_password(frames, role);
    frame_end(frames, start);
}

void caller_log_in(struct caller *caller, enum role role, enum purpose purpose)
{
    struct writer frame = { 0 };

    write_log_in(&frame, role, purpose);
    caller_send(caller, contents(&frame));
    writer_free(&frame);
}

static void add_users(struct caller *caller)
{
    static const enum role roles[] = { ROLE_OWNER, ROLE_READER, ROLE_WRITER, ROLE_MEMBER };

    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        struct writer fields = { 0 };

        write_text(&fields, role_names[roles[i]]);
        write_u8(&fields, (uint8_t)roles[i]);
        write_password(&fields, roles[i]);
        write_u8(&fields, false);
        require(ask_with(caller, FRAME_ADD_USER, &fields));
    }
}

static void serve(void)
{
    const struct server_limits limits = { 8, 2, MIB, 4 * MIB, HOUR, HOUR, HOUR, 4 * MIB };
    struct writer fields = { 0 };
    struct caller host_side;

    write_bytes(&fields, &limits, sizeof limits);
    write_u8(&fields, false);
    write_u32(&fields, 0);
    caller_come(&host_side);
    caller_open_file(&host_side, PURPOSE_SERVE);
    require(ask_with(&host_side, FRAME_SERVE, &fields));
    caller_leave(&host_side);
}

void ward_prepare(void)
{
    struct caller founder;

    machine_start();
    caller_come(&founder);
    caller_open_file(&founder, PURPOSE_WRITE);
    add_users(&founder);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (!caller_run(&founder, statements[i]))
            give_up(__FILE__, __LINE__, statements[i]);
    caller_leave(&founder);
    serve(); /* which makes the server's key */
    require(!ecall_server_stop(NULL, 0));
    machine_save(&prepared);
}

void ward_restore(void)
{
    machine_restore(&prepared);
}

void ward_serve(void)
{
    ward_restore();
    serve();
}

void ward_close(void)
{
    ecall_server_stop(NULL, 0);
    machine_require_tidy();
}
