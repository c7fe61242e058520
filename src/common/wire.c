#include "common/wire.h"

#include <string.h>

size_t frame_begin(struct writer *writer, enum frame_type type)
{
    size_t start = writer->size;

    write_u32(writer, 0);
    write_u8(writer, (uint8_t)type);
    return start;
}

void frame_end(struct writer *writer, size_t start)
{
    if (writer->failed || writer->size - start - WIRE_HEADER_SIZE > WIRE_PAYLOAD_MAX) {
        writer->failed = true;
        return;
    }
    uint32_t size = (uint32_t)(writer->size - start - WIRE_HEADER_SIZE);
    memcpy(writer->bytes + start, &size, sizeof size);
}

/* A real travels as its IEEE 754 bits, which the union shows as `integer`. */
void write_value(struct writer *writer, const struct value *value)
{
    write_u8(writer, (uint8_t)value->type);
    if (value->type == VALUE_INTEGER || value->type == VALUE_REAL)
        write_u64(writer, (uint64_t)value->integer);
    else if (value->type != VALUE_NULL)
        write_string(writer, value->bytes, value->size);
}

struct value read_value(struct reader *reader)
{
    struct value value = { .type = read_u8(reader) };

    if (value.type == VALUE_INTEGER || value.type == VALUE_REAL)
        value.integer = (int64_t)read_u64(reader);
    else if (value.type == VALUE_TEXT || value.type == VALUE_BLOB)
        value.bytes = read_string(reader, &value.size);
    else if (value.type != VALUE_NULL)
        reader->failed = true;
    return reader->failed ? (struct value){ .type = VALUE_NULL } : value;
}

void write_error(struct writer *writer, const struct ss_error *error)
{
    write_u8(writer, (uint8_t)error->status);
    write_u32(writer, (uint32_t)error->sqlite_code);
    write_u32(writer, (uint32_t)error->offset);
    write_text(writer, error->message);
}

void read_error(struct reader *reader, struct ss_error *error)
{
    ss_status status = read_u8(reader);
    int32_t sqlite_code = (int32_t)read_u32(reader);
    int32_t offset = (int32_t)read_u32(reader);

    ss_fail(error, status, "%s", read_string(reader, NULL));
    error->sqlite_code = sqlite_code;
    error->offset = offset;
    if (status == SS_OK)
        reader->failed = true;
}
