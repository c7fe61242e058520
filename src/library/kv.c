/* kv.c (untrusted): the library's calls on the key-value store. */
#include "client/kv.h"

#include "library/library.h"

static sqlshield_status check_call(const sqlshield *connection, bool has_arguments)
{
    if (check_connection(connection))
        return check_connection(connection);
    return has_arguments ? SQLSHIELD_OK : refuse_call(connection->client, "the key or the value is NULL");
}

sqlshield_status sqlshield_kv_put(sqlshield *connection, const char *key, const void *value, size_t size)
{
    sqlshield_status status = check_call(connection, key && (value || !size));

    return status ? status
                  : public_status(connection->client,
                                  client_kv_put(connection->client, key, value ? value : "", size));
}

sqlshield_status sqlshield_kv_get(sqlshield *connection, const char *key, const void **value, size_t *size)
{
    struct kv_value found = { 0 };
    sqlshield_status status = check_call(connection, key && value);

    if (!status)
        status = public_status(connection->client, client_kv_get(connection->client, key, &found));
    if (value)
        *value = found.bytes;
    if (size)
        *size = found.size;
    return status || found.bytes ? status : SQLSHIELD_NOT_FOUND;
}

sqlshield_status sqlshield_kv_del(sqlshield *connection, const char *key)
{
    bool was_there = false;
    sqlshield_status status = check_call(connection, key);

    if (!status)
        status = public_status(connection->client, client_kv_delete(connection->client, key, &was_there));
    return status || was_there ? status : SQLSHIELD_NOT_FOUND;
}
