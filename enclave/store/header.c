#include "store/header.h"

#include <string.h>

#include <openssl/crypto.h>

#include "common/cursor.h"

enum {
    CLEAR_BYTES = HEADER_STAMP_AT,
    SECRET_BYTES = HEADER_DIGEST_AT - CLEAR_BYTES - sizeof(struct stamp),
};

static const char magic[] = FILE_MAGIC;

static void read_text(struct reader *reader, void *to, size_t capacity, size_t *size)
{
    const char *bytes = read_string(reader, size);

    reader->failed |= *size > capacity;
    if (!reader->failed)
        memcpy(to, bytes, *size);
}

static void write_clear_part(const struct header *header, struct writer *writer)
{
    write_bytes(writer, magic, sizeof magic);
    write_u32(writer, header->version);
    write_bytes(writer, header->id, DATABASE_ID_BYTES);
    write_u64(writer, header->commit);
    write_u32(writer, header->flags);
    write_u8(writer, header->place);
    write_u8(writer, header->file_key);
    write_u8(writer, *header->keeping.name ? ANCHOR_AT_A_KEEPER : ANCHOR_IN_A_FILE);
    write_u8(writer, (uint8_t)header->key_slot_count);
    if (*header->keeping.name)
        write_keeping(writer, &header->keeping);
    for (const struct key_slot *slot = header->key_slots; slot < header->key_slots + header->key_slot_count;
         slot++) {
        write_u8(writer, (uint8_t)slot->kind);
        write_bytes(writer, slot->name, KEY_NAME_BYTES);
        write_string(writer, slot->parameters, slot->parameters_size);
        write_bytes(writer, slot->ephemeral_key, CURVE_BYTES);
        write_bytes(writer, slot->wrapped, sizeof slot->wrapped);
    }
}

static bool read_clear_part(struct reader *reader, struct header *header)
{
    read_into(reader, header->id, DATABASE_ID_BYTES);
    header->commit = read_u64(reader);
    header->flags = read_u32(reader);
    header->place = read_u8(reader);
    header->file_key = read_u8(reader);

    uint8_t anchor_kind = read_u8(reader), count = read_u8(reader);
    bool has_keeper = anchor_kind == ANCHOR_AT_A_KEEPER && header->version >= VERSION_WITH_A_KEEPER;
    if (has_keeper)
        read_keeping(reader, &header->keeping);
    if (!header->commit || header->commit > INT64_MAX / 4 ||
        header->flags > (HEADER_ENCRYPTED | HEADER_BACKUP) || header->place > 1 || header->file_key < 1 ||
        header->file_key > 2 || (anchor_kind != ANCHOR_IN_A_FILE && !has_keeper) || count > KEY_SLOTS_MAX)
        return false;
    header->key_slot_count = count;
    for (struct key_slot *slot = header->key_slots; slot < header->key_slots + count; slot++) {
        slot->kind = read_u8(reader);
        read_into(reader, slot->name, KEY_NAME_BYTES);
        read_text(reader, slot->parameters, SLOT_PARAMETERS_MAX, &slot->parameters_size);
        read_into(reader, slot->ephemeral_key, CURVE_BYTES);
        read_into(reader, slot->wrapped, sizeof slot->wrapped);
    }
    return !reader->failed;
}

static void write_secret_part(const struct header *header, struct writer *writer)
{
    write_bytes(writer, &header->map.ref, sizeof header->map.ref);
    write_u8(writer, (uint8_t)header->map.height);
    write_u64(writer, header->map.size);
    write_bytes(writer, &header->free_list, sizeof header->free_list);
    write_u64(writer, header->slot_count);
    write_u32(writer, header->last_key_number);
    for (const struct key_slot *slot = header->key_slots; slot < header->key_slots + header->key_slot_count;
         slot++) {
        write_u32(writer, slot->number);
        write_u64(writer, slot->added);
        write_bytes(writer, slot->public_key, CURVE_BYTES);
        write_bytes(writer, slot->proof, KEY_BYTES);
        write_text(writer, slot->label);
    }
    write_bytes(writer, &header->annex, sizeof header->annex);
    write_u32(writer, header->annex_size);
}

static bool read_secret_part(struct reader *reader, struct header *header)
{
    read_into(reader, &header->map.ref, sizeof header->map.ref);
    header->map.height = read_u8(reader);
    header->map.size = read_u64(reader);
    read_into(reader, &header->free_list, sizeof header->free_list);
    header->slot_count = read_u64(reader);
    header->last_key_number = read_u32(reader);
    for (struct key_slot *slot = header->key_slots; slot < header->key_slots + header->key_slot_count;
         slot++) {
        size_t label_size = 0;

        slot->number = read_u32(reader);
        slot->added = read_u64(reader);
        read_into(reader, slot->public_key, CURVE_BYTES);
        read_into(reader, slot->proof, KEY_BYTES);
        read_text(reader, slot->label, KEY_LABEL_BYTES_MAX, &label_size);
    }
    read_into(reader, &header->annex, sizeof header->annex); /* version 1 has zeroes here */
    header->annex_size = read_u32(reader);
    return !reader->failed && belongs_in_a_file(&header->map.ref) && belongs_in_a_file(&header->free_list) &&
           header->map.height <= HEIGHT_MAX && header->map.size <= FILE_BYTES_MAX &&
           header->slot_count <= FILE_SLOTS_MAX && header->annex_size <= ANNEX_BYTES_MAX;
}

enum header_state header_parse(const uint8_t block[HEADER_BYTES], struct header *header)
{
    struct reader reader = reader_of(block + sizeof magic, CLEAR_BYTES - sizeof magic);
    uint8_t digest[DIGEST_BYTES];

    memset(header, 0, sizeof *header);
    if (memcmp(block, magic, sizeof magic) != 0)
        return HEADER_FOREIGN;
    if (!digest_of(block, HEADER_DIGEST_AT, digest))
        return HEADER_UNCHECKED;
    if (memcmp(digest, block + HEADER_DIGEST_AT, DIGEST_BYTES) != 0)
        return HEADER_DAMAGED;

    header->version = read_u32(&reader);
    if (header->version > LATEST_VERSION)
        return HEADER_TOO_NEW;
    return header->version && read_clear_part(&reader, header) ? HEADER_WHOLE : HEADER_DAMAGED;
}

bool header_unseal(const uint8_t block[HEADER_BYTES], struct sealer *sealer, struct header *header)
{
    uint8_t secret[SECRET_BYTES] = { 0 };
    struct reader reader = reader_of(secret, sizeof secret);
    bool genuine =
        unseal_record(sealer, block, CLEAR_BYTES, secret, sizeof secret) && read_secret_part(&reader, header);

    OPENSSL_cleanse(secret, sizeof secret);
    return genuine;
}

/* The secret part has room for the most slots with the longest labels. */
bool header_has_room(const struct header *header)
{
    uint8_t bytes[CLEAR_BYTES];
    struct writer clear = writer_into(bytes, sizeof bytes);

    write_clear_part(header, &clear);
    return !clear.failed;
}

bool header_seal(const struct header *header, struct sealer *sealer, uint8_t block[HEADER_BYTES])
{
    uint8_t bytes[SECRET_BYTES];
    struct writer clear = writer_into(block, CLEAR_BYTES), secret = writer_into(bytes, sizeof bytes);

    write_clear_part(header, &clear);
    write_secret_part(header, &secret);

    bool sealed = !clear.failed && !secret.failed &&
                  seal_record(sealer, block, CLEAR_BYTES, bytes, sizeof bytes) &&
                  digest_of(block, HEADER_DIGEST_AT, block + HEADER_DIGEST_AT);
    OPENSSL_cleanse(bytes, sizeof bytes);
    return sealed;
}
