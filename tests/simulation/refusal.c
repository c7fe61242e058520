#include "simulation/refusal.h"

void keep_a_copy(void)
{
    disk_copy(DATABASE, COPY);
    disk_copy(LOG, COPY "-log");
}

void put_the_copy_back(void)
{
    disk_copy(COPY, DATABASE);
    disk_copy(COPY "-log", LOG);
}

void require_event(enum event_kind kind)
{
    assert_int_equal(host.event_count, 1);
    assert_int_equal(host.last_event.kind, kind);
    host.event_count = 0;
}

void require_refusal(enum event_kind kind)
{
    const struct state *state = NULL;
    unsigned changes = host_count_changes();

    assert_int_equal(tool_read(DATABASE, &owner_key, &state), SS_VIOLATION);
    require_event(kind);
    assert_int_equal(read_all(&world.second), SS_VIOLATION);
    user_close(&world.second);
    require_event(kind);
    assert_int_equal(host_count_changes(), changes);
}
