/* modules.h (trusted, part of all.c): keeps a virtual table's module, and the tables that hold its data, from
 * being used against the rules. */
#pragma once

/* A module may compile statements as it connects, and keep them. A foreign key to one of its tables brings
 * users' triggers into those, so every check is on for that time, even where a view is only being looked at.
 */
static struct connecting begin_connecting(sqlite3 *db)
{
    struct policy *policy = policy_of(db);

    if (!policy)
        return (struct connecting){ 0 };

    struct connecting outer = { db->xAuth, policy->is_suspended, policy->names_temporary_view };
    db->xAuth = policy->authorizer;
    policy->is_suspended = policy->names_temporary_view = false;
    return outer;
}

static void end_connecting(sqlite3 *db, struct connecting outer)
{
    struct policy *policy = policy_of(db);

    if (!policy)
        return;
    db->xAuth = outer.authorizer;
    policy->is_suspended = outer.is_suspended;
    policy->names_temporary_view = outer.names_temporary_view;
}

/* SQLite looks for a shadow table's owner in each schema in turn, so a temporary namesake would hide it. */
static bool is_new_shadow(Parse *parse, const char *name)
{
    const char *tail = strrchr(name, '_');
    char *owners_name =
        tail && parse->pNewTable ? sqlite3DbStrNDup(parse->db, name, (u64)(tail - name)) : NULL;
    Table *owner = owners_name ? sqlite3HashFind(&parse->pNewTable->pSchema->tblHash, owners_name) : NULL;

    sqlite3DbFree(parse->db, owners_name);
    return owner && sqlite3IsShadowTableOf(parse->db, owner, name);
}

/* Another's could be beneath a granted view, or be closed while it is still used. */
static bool has_cursor(const Vdbe *program, const void *cursor)
{
    for (int i = 0; i < program->nCursor; i++)
        if (program->apCsr[i] && program->apCsr[i]->eCurType == CURTYPE_VTAB &&
            program->apCsr[i]->uc.pVCur == cursor)
            return true;
    return false;
}
