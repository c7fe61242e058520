/* table_name.h (trusted): what SQL and grants call the key-value store. */
#pragma once

#define KV_TABLE "sqlshield_kv"
