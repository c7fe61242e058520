/* echo.h: an engine that keeps the enclave's side of common/board.h, and sends each client its own bytes. */
#pragma once

#include "hub/hub.h"

struct echo_session {
    _Atomic bool is_taken;
    _Atomic bool is_unsettled;
    uint64_t number, delayed_until;
    bool was_settled;
    struct ring_end requests, replies;
};

/* Set by echo_create; a test may change the switches at any time. */
struct echo {
    struct hub_engine engine;
    struct board *board;

    _Atomic uint64_t hangs_up_after; /* so many bytes; 0 for never */
    _Atomic uint64_t delay;          /* milliseconds before each reply, spent outside the engine */
    _Atomic bool needs_settling;     /* each reply waits for `settle`, as a commit's does */
    _Atomic bool holds_first_link;   /* its request keeps the worker, as a long statement does */
    _Atomic bool ignores_stopping;

    _Atomic uint64_t held, ticks;
    _Atomic bool has_spinner;
    struct echo_session sessions[LINKS_MAX];
};

/* What it says to each client when the server stops. */
#define FAREWELL "goodbye"

/* The caller frees it. */
struct echo *echo_create(struct board *board);
