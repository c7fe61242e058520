/* postings_fts4.c (untrusted): FTS4 has no SQL that lists postings, so this reads the leaves of its segments.
 * All numbers are varints.
 *
 *   leaf:      terms, of which the first has a prefix of 0
 *   term:      bytes shared with the last term, size of the rest, the rest, size of the documents, documents
 *   document:  its id less the last one's, positions, 0
 *   position:  1 and a column's number; or 2 more than its distance from the last in its column
 *
 * A document without positions undoes older segments, and a language has segments of its own. Both are
 * refused. */
#include "dump/full_text.h"
#include "dump/postings.h"

enum {
    END_OF_DOCUMENT = 0,
    NEXT_COLUMN = 1,
    POSITION_BIAS = 2,
    LEVELS_IN_AN_INDEX = 1024 /* the index of whole tokens has the first, and those of prefixes follow */
};

struct leaf_reader {
    struct job *job;
    struct statement *insert;
    bool descends;
    struct writer token;
};

static uint64_t read_varint(struct reader *reader)
{
    uint64_t number = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_u8(reader);

        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    reader->failed = true;
    return 0;
}

static struct value integer_of(uint64_t bits)
{
    return (struct value){ .type = VALUE_INTEGER, .integer = (int64_t)bits };
}

static void read_positions(struct leaf_reader *leaves, struct reader *documents, uint64_t document)
{
    struct value token = { .type = VALUE_TEXT,
                           .bytes = (const char *)leaves->token.bytes,
                           .size = leaves->token.size };
    uint64_t column = 0, position = 0, code = read_varint(documents);

    if (code == END_OF_DOCUMENT && !documents->failed)
        job_fail(leaves->job, SS_SQL,
                 "the dump has no text for this full-text index, and rows were deleted from it; "
                 "run its 'optimize' command before dumping it");
    for (; code != END_OF_DOCUMENT; code = read_varint(documents)) {
        if (code == NEXT_COLUMN) {
            column = read_varint(documents);
            position = 0;
            continue;
        }
        position += code - POSITION_BIAS;
        job_queue(leaves->job, leaves->insert,
                  (struct value[]){ integer_of(document), integer_of(column), integer_of(position), token });
    }
}

static bool read_documents(struct leaf_reader *leaves, struct reader documents)
{
    uint64_t document = read_varint(&documents);

    read_positions(leaves, &documents, document);
    while (documents.left && !documents.failed) {
        uint64_t step = read_varint(&documents);

        document += leaves->descends ? -step : step;
        read_positions(leaves, &documents, document);
    }
    return !documents.failed;
}

static bool read_term(struct leaf_reader *leaves, struct reader *leaf)
{
    uint64_t shared = read_varint(leaf), added = read_varint(leaf);
    const uint8_t *suffix = read_bytes(leaf, added);
    uint64_t size = read_varint(leaf);
    const uint8_t *documents = read_bytes(leaf, size);

    if (leaf->failed || shared > leaves->token.size)
        return false;
    writer_rewind(&leaves->token, shared);
    write_bytes(&leaves->token, suffix, added);
    if (leaves->token.failed)
        job_allocated(leaves->job, NULL);
    return read_documents(leaves, reader_of(documents, size));
}

static void read_leaf(struct leaf_reader *leaves, const struct value *block)
{
    struct reader leaf = reader_of(block->bytes, block->size);

    writer_rewind(&leaves->token, 0);
    while (leaf.left && !leaves->job->status)
        if (!read_term(leaves, &leaf))
            job_fail(leaves->job, SS_SQL, "its index is damaged");
}

void list_fts4_postings(const struct staged *table, const char *schema, const char *prefix,
                        const char *postings)
{
    struct job *job = table->job;
    char *order = full_text_option(job, table->definition, "order");
    char *language = full_text_option(job, table->definition, "languageid");

    if (language)
        job_fail(job, SS_SQL,
                 "the dump has no text for this full-text index, and it has several languages; leave it "
                 "out of the dump, and fill it anew from the original text");

    struct leaf_reader leaves = { .job = job,
                                  .insert = job_prepare(job, "INSERT INTO %s VALUES (?, ?, ?, ?)", postings),
                                  .descends = sqlite3_stricmp(order, "desc") == 0 };
    /* A segment of one leaf is all in its root. */
    struct statement *blocks = job_query(
        job,
        "SELECT CAST(coalesce(iif(start_block, block, root), '') AS BLOB) FROM %s.\"%w_segdir\""
        " LEFT JOIN %s.\"%w_segments\" ON start_block AND blockid BETWEEN start_block AND leaves_end_block"
        " WHERE level < %d",
        schema, prefix, schema, prefix, LEVELS_IN_AN_INDEX);

    for (const struct value *row; (row = job_next(job, blocks));)
        read_leaf(&leaves, row);
    job_flush(job, leaves.insert);
    statement_close(blocks);
    statement_close(leaves.insert);
    writer_free(&leaves.token);
    sqlite3_free(order);
    sqlite3_free(language);
}
