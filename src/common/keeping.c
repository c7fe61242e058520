#include "common/keeping.h"

#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

bool is_kept_name(const char *name)
{
    size_t size = strspn(name, ALPHANUMERIC "._-");

    return strspn(name, ALPHANUMERIC) && size <= KEPT_NAME_BYTES_MAX && !name[size];
}

bool is_same_keeping(const struct keeping *one, const struct keeping *other)
{
    return memcmp(one->fingerprint, other->fingerprint, KEEPER_FINGERPRINT_BYTES) == 0 &&
           strcmp(one->name, other->name) == 0;
}

void write_keeping(struct writer *writer, const struct keeping *keeping)
{
    write_bytes(writer, keeping->fingerprint, KEEPER_FINGERPRINT_BYTES);
    write_text(writer, keeping->name);
}

void read_keeping(struct reader *reader, struct keeping *keeping)
{
    size_t size = 0;

    *keeping = (struct keeping){ 0 };
    read_into(reader, keeping->fingerprint, KEEPER_FINGERPRINT_BYTES);

    const char *name = read_string(reader, &size);
    reader->failed |= !is_kept_name(name) || strlen(name) != size;
    if (!reader->failed)
        memcpy(keeping->name, name, size);
}

void write_anchor_choice(struct writer *writer, const struct anchor_choice *choice)
{
    if (choice->kind == ANCHOR_UNSTATED)
        return;
    write_u8(writer, (uint8_t)choice->kind);
    write_u8(writer, choice->only_if_current);
    if (choice->kind == ANCHOR_AT_A_KEEPER)
        write_keeping(writer, &choice->keeping);
}

void read_anchor_choice(struct reader *reader, struct anchor_choice *choice)
{
    *choice = (struct anchor_choice){ 0 };
    if (!reader->left)
        return;
    choice->kind = read_u8(reader);
    choice->only_if_current = read_u8(reader);
    reader->failed |= choice->kind != ANCHOR_IN_A_FILE && choice->kind != ANCHOR_AT_A_KEEPER;
    if (choice->kind == ANCHOR_AT_A_KEEPER)
        read_keeping(reader, &choice->keeping);
}

void write_builds(struct writer *writer, const struct builds *builds)
{
    write_u8(writer, (uint8_t)builds->count);
    write_bytes(writer, builds->measurements, builds->count * BUILD_BYTES);
}

void read_builds(struct reader *reader, struct builds *builds)
{
    size_t count = read_u8(reader);

    reader->failed |= count > BUILDS_MAX;
    *builds = (struct builds){ .count = reader->failed ? 0 : count };
    read_into(reader, builds->measurements, builds->count * BUILD_BYTES);
}
