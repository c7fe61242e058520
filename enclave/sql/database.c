#include "sql/database.h"

#include "platform/epc.h"

ss_status database_create(struct database *database, const struct vme_mode *mode, uint64_t warm_size,
                          struct ss_error *error)
{
    *database = (struct database){ 0 };

    ss_status status = vme_create(mode ? mode : vme_default_mode,
                                  warm_size ? warm_size : default_warm_size(enclave_facts(), epc_size()),
                                  &database->vme, error);
    if (!status && (status = vme_file_create(database->vme, "the database", &database->file))) {
        vme_explain(database->vme, status, error);
        database_destroy(database);
    }
    return status;
}

void database_destroy(struct database *database)
{
    if (database->file)
        vme_file_destroy(database->file);
    vme_destroy(database->vme);
    *database = (struct database){ 0 };
}
