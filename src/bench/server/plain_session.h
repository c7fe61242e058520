/* plain_session.h (untrusted): the baseline's answers to requests. */
#pragma once

#include <sqlite3.h>

#include "common/wire.h"

enum {
    PLAIN_STATEMENTS_MAX = 64
};

struct plain_session {
    sqlite3 *db;
    sqlite3_stmt *statements[PLAIN_STATEMENTS_MAX];
    struct writer input, output;
};

bool plain_session_open(struct plain_session *session, const char *path);
/* Answers every whole request of the input. False if the session cannot go on. */
bool plain_session_answer(struct plain_session *session);
void plain_session_close(struct plain_session *session);
