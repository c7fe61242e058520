/* caller.h: one session at a time with the image, within this process or as a guest of its server. */
#pragma once

#include "common/serving.h"
#include "common/wire.h"

/* What the replies so far have said; the test clears it. */
struct heard {
    uint64_t digest; /* of rows and values, and of how many keys and users were listed */
    struct ss_error error;
    uint32_t statement, column_count;
    bool has_more;
};

extern struct heard heard;

/* Each ends the session before it. A guest has shaken hands, with the key pair of that number. */
ss_status caller_begin_locally(void);
ss_status caller_begin_as_guest(uint8_t identity);
void caller_hang_up(void);
void caller_public_key(uint8_t identity, uint8_t key[PUBLIC_KEY_BYTES]);

/* After a SERVE request. */
ss_status caller_start_server(void);
/* Harmless if there is none. */
ss_status caller_stop_server(void);

/* The one request, to be filled in and then asked. A guest that is hung up on gets SS_NOMEM. */
struct writer *caller_request(enum frame_type type);
/* A guest sends it after the next request. */
void caller_enclose(const uint8_t *payload, size_t size);
ss_status caller_ask(void);
