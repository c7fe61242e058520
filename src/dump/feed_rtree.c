/* feed_rtree.c (untrusted): an R*Tree keeps its boxes only in its nodes. A node is 2 bytes of depth, 2 that
 * count its cells, and the cells: a rowid of 8 bytes and coordinates of 4, all big-endian. */
#include <string.h>

#include "dump/staged.h"
#include "text/module_call.h"

#define CELLS STAGED "_cells"

enum {
    COORDINATES_MAX = 10,
    STAGED_KEY_COLUMNS = 2 /* of %_rowid, before the auxiliary ones */
};

struct tree {
    struct job *job;
    struct statement *insert;
    size_t coordinates;
    bool has_integers;
};

static uint64_t read_big_endian(struct reader *reader, size_t size)
{
    uint64_t number = 0;

    while (size--)
        number = number << 8 | read_u8(reader);
    return number;
}

static struct value read_coordinate(const struct tree *tree, struct reader *node)
{
    uint32_t bits = (uint32_t)read_big_endian(node, sizeof bits);
    float real;

    memcpy(&real, &bits, sizeof real);
    if (tree->has_integers)
        return (struct value){ .type = VALUE_INTEGER, .integer = (int32_t)bits };
    return (struct value){ .type = VALUE_REAL, .real = real };
}

static void stage_leaf(const struct tree *tree, const struct value *data)
{
    struct reader node = reader_of(data->bytes, data->size);
    struct value cell[1 + COORDINATES_MAX];

    read_bytes(&node, sizeof(uint16_t));
    for (uint64_t left = read_big_endian(&node, sizeof(uint16_t)); left; left--) {
        cell[0] = (struct value){ .type = VALUE_INTEGER,
                                  .integer = (int64_t)read_big_endian(&node, sizeof(int64_t)) };
        for (size_t i = 1; i <= tree->coordinates; i++)
            cell[i] = read_coordinate(tree, &node);
        if (node.failed)
            return;
        job_queue(tree->job, tree->insert, cell);
    }
}

/* For sqlite3_free. `format` may spell the item's number. */
static char *repeated(struct job *job, const char *format, int64_t count)
{
    return job_text(job,
                    "SELECT coalesce(group_concat(format(%Q, value), ''), '') FROM generate_series(0, %lld)",
                    format, count - 1);
}

static void stage_cells(const struct staged *table, int64_t coordinates)
{
    struct job *job = table->job;
    char *columns = repeated(job, ", c%d", coordinates), *parameters = repeated(job, ", ?", coordinates);

    job_run(job, "CREATE TABLE " CELLS "(id%s)", columns);

    struct tree tree = { job, job_prepare(job, "INSERT INTO " CELLS " VALUES (?%s)", parameters),
                         (size_t)coordinates, word_is(module_name(table->definition), "rtree_i32") };
    struct statement *leaves = job_query(job, "SELECT data FROM " STAGED "_node WHERE typeof(data) = 'blob'"
                                              " AND nodeno IN (SELECT nodeno FROM " STAGED "_rowid)");

    for (const struct value *row; (row = job_next(job, leaves));)
        stage_leaf(&tree, row);
    job_flush(job, tree.insert);
    statement_close(leaves);
    statement_close(tree.insert);
    sqlite3_free(columns);
    sqlite3_free(parameters);
}

/* In one statement, because inside a savepoint each would add the nodes that it touches to the journal. */
static void insert_cells(const struct staged *table, int64_t auxiliaries)
{
    struct job *job = table->job;
    char *columns = repeated(job, ", a%d", auxiliaries);

    job_run(job, "CREATE INDEX " STAGED "_key ON " STAGED_NAME "_rowid(rowid)");
    job_run(job,
            "INSERT INTO main.\"%w\" SELECT cell.*%s FROM " CELLS " AS cell"
            " CROSS JOIN " STAGED "_rowid AS entry ON entry.rowid = cell.id",
            table->name, columns);
    job_run(job, "DROP TABLE " CELLS);
    sqlite3_free(columns);
}

int64_t feed_rtree(const struct staged *table)
{
    struct job *job = table->job;
    int64_t auxiliaries =
        job_run(job, "SELECT count(*) FROM pragma_table_info('%q_rowid', 'main')", table->name) -
        STAGED_KEY_COLUMNS;
    int64_t coordinates =
        job_run(job, "SELECT count(*) FROM pragma_table_info(%Q, 'main')", table->name) - 1 - auxiliaries;

    if (auxiliaries < 0 || coordinates < 0 || coordinates > COORDINATES_MAX)
        job_fail(job, SS_SQL, "its columns are not those of an R*Tree");
    stage_cells(table, coordinates);
    insert_cells(table, auxiliaries);

    int64_t rows = job_run(job, "SELECT count(*) FROM main.\"%w_rowid\"", table->name);

    if (rows != job_run(job, "SELECT count(*) FROM " STAGED "_rowid"))
        job_fail(job, SS_SQL, "its nodes lack some of its rows, so the dump or its database is damaged");
    return rows;
}
