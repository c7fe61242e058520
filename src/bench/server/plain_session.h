/* plain_session.h (untrusted): the baseline's answers to requests. */
#pragma once

#include "bench/workload/port.h"

struct plain_session {
    sqlite3 *db;
    sqlite3_stmt *statements[PORT_STATEMENTS_MAX];
    struct writer input, output;
    bool is_parked; /* its next request waits for the write lock */
};

/* Returns SQLite's code. Close the connection after a failure too. */
int native_file_open(const char *path, sqlite3 **db);

bool plain_session_open(struct plain_session *session, const char *path);
/* Answers every whole request of the input, until one has to wait. False if the session cannot go on. */
bool plain_session_answer(struct plain_session *session);
void plain_session_close(struct plain_session *session);
