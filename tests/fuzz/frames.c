/* frames.c: a session's requests. The first byte chooses who sends them, and whether the rest is the stream
 * itself or a record for each frame. */
#include "fuzz/support/ward.h"

enum {
    IS_STREAM = 0x80
};

static const struct {
    bool is_served;
    enum role role;
    enum purpose purpose; /* 0 leaves the opening to the input */
} senders[] = {
    { false, 0, 0 },
    { false, 0, PURPOSE_WRITE },
    { false, 0, PURPOSE_SERVE },
    { false, 0, PURPOSE_BACK_UP },
    { true, 0, 0 },
    { true, ROLE_OWNER, PURPOSE_WRITE },
    { true, ROLE_OWNER, PURPOSE_MANAGE },
    { true, ROLE_OWNER, PURPOSE_VERIFY },
    { true, ROLE_OWNER, PURPOSE_BACK_UP },
    { true, ROLE_READER, PURPOSE_READ },
    { true, ROLE_MEMBER, PURPOSE_WRITE },
};

void set_up_target(void)
{
    ward_prepare();
}

/* Whatever was asked, the client gets whole frames. */
static void require_frames(const struct writer *replies)
{
    struct reader reader = reader_of(replies->bytes, replies->size);

    while (reader.left) {
        uint32_t size = read_u32(&reader);

        require(read_u8(&reader) == FRAME_REPLY && read_bytes(&reader, size));
    }
}

void try_input(struct reader input)
{
    uint8_t choices = read_u8(&input);
    size_t who = choices % IS_STREAM % COUNT_OF(senders);
    struct input_record record;
    struct caller caller;

    senders[who].is_served ? ward_serve() : ward_restore();
    disk_create("/copy");
    caller_come(&caller);
    if (senders[who].role)
        caller_log_in(&caller, senders[who].role, senders[who].purpose);
    else if (senders[who].purpose)
        caller_open_file(&caller, senders[who].purpose);
    require(!caller.session->last_failed);
    if (choices & IS_STREAM)
        caller_send(&caller, input);
    else
        while (take_record(&input, &record))
            caller_ask(&caller, record.type, record.fields);
    require_frames(&caller.replies);
    caller_leave(&caller);
    ward_close();
}
