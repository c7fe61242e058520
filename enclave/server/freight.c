#include "server/freight.h"

bool freight_holds_up(const struct freight *freight)
{
    enum parcel_state state = freight->visit->parcel.state;

    return freight->under_way || state == PARCEL_AWAITED || state == PARCEL_OUTGOING;
}

void freight_drop_parcel(struct freight *freight)
{
    struct visit *visit = freight->visit;

    if (freight->under_way)
        return;
    kv_release(visit->served->database->kv, visit->parcel.entry);
    visit->parcel = (struct parcel){ 0 };
}

void freight_check(struct freight *freight)
{
    struct parcel *parcel = &freight->visit->parcel;

    if (!freight->under_way || freight->untrusted_haul->is_ordered)
        return;
    if (freight->under_way == FREIGHT_COMING)
        tls_pass_payload(freight->tls);
    else
        tls_take_back_replies(freight->tls, RECORD_HEADER_BYTES + parcel->entry->size);
    freight->under_way = FREIGHT_NONE;
    if (parcel->state == PARCEL_AWAITED)
        parcel->state = PARCEL_ARRIVED;
    else
        freight_drop_parcel(freight);
}

static void order(struct freight *freight, bool goes_out, size_t size)
{
    const struct visit *visit = freight->visit;
    struct haul *untrusted_haul = freight->untrusted_haul;

    haul_describe(
        untrusted_haul, goes_out, (goes_out ? freight->tls->replies : freight->tls->requests).position,
        visit->parcel.entry ? kv_untrusted_payload(visit->served->database->kv, visit->parcel.entry) : NULL,
        size);
    freight->under_way = goes_out ? FREIGHT_GOING : FREIGHT_COMING;
}

void freight_receive(struct freight *freight)
{
    const struct parcel *parcel = &freight->visit->parcel;
    size_t size = tls_payload_ahead(freight->tls);

    if (!size || freight->under_way || (parcel->entry && parcel->state != PARCEL_AWAITED))
        return;
    if (parcel->entry ? size != parcel->entry->size : size > KV_VALUE_BYTES_MAX)
        freight->tls->failed = true;
    else
        order(freight, false, size);
}

void freight_send(struct freight *freight)
{
    const struct parcel *parcel = &freight->visit->parcel;

    if (parcel->state != PARCEL_OUTGOING || freight->under_way || freight->tls->failed)
        return;
    freight->tls->has_lent_replies = true;
    order(freight, true, parcel->entry->size);
}

void freight_withdraw(struct freight *freight)
{
    freight->untrusted_haul->size = 0;
    freight->tls->failed = true;
}
