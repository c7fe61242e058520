/* host_keeper.h (trusted): the host's part in reaching a keeper. As in host_files.h, a result is only known
 * to be within the size that was asked for. */
#pragma once

#include "common/host_calls.h"
#include "common/keeping.h"

int64_t host_keeper_connect(const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES]);
int64_t host_keeper_exchange(int64_t connection, const uint8_t *to_send, size_t size, uint8_t *received,
                             size_t capacity);
void host_keeper_close(int64_t connection);
/* The host's signature on `binding` and, if the host can have one made, a quote that carries it. */
int64_t host_keeper_evidence(const uint8_t binding[KEEPER_BINDING_BYTES], uint8_t *evidence, size_t capacity);
void host_log_head(uint8_t head[LOG_HEAD_BYTES]);
