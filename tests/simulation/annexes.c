#include "simulation/annexes.h"

#include "support/testing.h"

static void compose(struct writer *writer, uint64_t serial, size_t size)
{
    if (!size)
        return;
    write_u64(writer, serial);
    write_u64(writer, size);
    while (writer->size < size && !writer->failed)
        write_u8(writer, (uint8_t)ANNEX_TEXT[(writer->size + serial) % sizeof ANNEX_TEXT]);
}

static uint64_t serial_of(struct reader found)
{
    struct reader fields = found;
    struct writer expected = { 0 };
    uint64_t serial = read_u64(&fields);

    compose(&expected, serial, read_u64(&fields));
    assert_int_equal(found.left, expected.size);
    assert_memory_equal(found.next, expected.bytes, expected.size);
    writer_free(&expected);
    return serial;
}

static ss_status edit(struct annex_editor *editor, struct reader current, struct writer *next,
                      struct ss_error *error)
{
    const struct annex_draft *draft = (const struct annex_draft *)editor;

    (void)error;
    assert_true(!draft->size || serial_of(current) < draft->serial);
    compose(next, draft->serial, draft->size);
    return SS_OK;
}

struct annex_draft annex_draft(uint64_t serial, size_t size)
{
    return (struct annex_draft){ { edit }, serial, size };
}

ss_status annex_identify(struct vme_file *file, uint64_t *serial, struct ss_error *error)
{
    struct writer found = { 0 };
    ss_status status = vme_read_annex(file, &found, error);

    if (!status)
        *serial = serial_of(reader_of(found.bytes, found.size));
    writer_free(&found);
    return status;
}
