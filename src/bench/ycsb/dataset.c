#include "bench/ycsb/dataset.h"

#include <stdlib.h>
#include <string.h>

#include "bench/workload/dice.h"

enum {
    NOISE_STARTS = 4093
};

struct label {
    uint32_t number, version;
};

/* Each step can be undone, so no two numbers share a key. */
static uint64_t scatter(uint64_t number)
{
    for (int round = 0; round < 2; round++) {
        number = (number + 1) * 6364136223846793005 & INT64_MAX;
        number ^= number >> 31;
    }
    return number;
}

struct dataset_key dataset_key(const struct dataset *dataset, unsigned index)
{
    struct dataset_key key = { "user" };
    char *next = key.text + strlen("user");

    for (uint64_t rest = scatter(dataset->first + index); rest; rest /= 10)
        *next++ = (char)('0' + rest % 10);
    return key;
}

static const uint8_t *body_of(const struct dataset *dataset, struct label label)
{
    return dataset->noise + scatter((uint64_t)label.version << 32 | label.number) % NOISE_STARTS;
}

ss_status dataset_update(struct dataset *dataset, struct shelf *shelf, unsigned index, uint8_t *buffer,
                         double *seconds, struct ss_error *error)
{
    struct dataset_key key = dataset_key(dataset, index);
    struct label label = { dataset->first + index, dataset->versions[index] + 1 };

    memcpy(buffer, &label, sizeof label);
    memcpy(buffer + sizeof label, body_of(dataset, label), dataset->size - sizeof label);

    double start = seconds_now();
    ss_status status = shelf->put(shelf, key.text, buffer, dataset->size, error);

    *seconds = seconds_now() - start;
    if (!status)
        dataset->versions[index] = label.version;
    return status;
}

/* NULL if it has none. An update may have been stored and not yet acknowledged. */
static const char *fault_of(const struct dataset *dataset, unsigned index, uint32_t oldest,
                            struct kv_value value)
{
    struct label label;

    if (!value.bytes)
        return "missing";
    if (value.size != dataset->size)
        return "wrong";
    memcpy(&label, value.bytes, sizeof label);
    if (label.number != dataset->first + index || label.version > dataset->versions[index] + 1 ||
        memcmp(value.bytes + sizeof label, body_of(dataset, label), value.size - sizeof label) != 0)
        return "wrong";
    return label.version < oldest ? "stale" : NULL;
}

ss_status dataset_read(const struct dataset *dataset, struct shelf *shelf, unsigned index, double *seconds,
                       struct ss_error *error)
{
    struct dataset_key key = dataset_key(dataset, index);
    struct kv_value value = { 0 };
    uint32_t oldest = dataset->versions[index];
    double start = seconds_now();

    if (shelf->get(shelf, key.text, &value, error))
        return error->status;
    *seconds = seconds_now() - start;

    const char *fault = fault_of(dataset, index, oldest, value);

    return fault ? ss_fail(error, SS_SQL, "the value of %s is %s", key.text, fault) : SS_OK;
}

static ss_status put_all(struct dataset *dataset, struct shelf *shelf, uint8_t *buffer,
                         struct ss_error *error)
{
    struct dice dice = { 1 };
    double seconds = 0;

    for (size_t i = 0; i < dataset->size + NOISE_STARTS; i++)
        dataset->noise[i] = (uint8_t)roll(&dice, 0, UINT8_MAX);
    if (shelf->begin_load && shelf->begin_load(shelf, dataset->size, error))
        return error->status;
    for (unsigned index = 0; index < dataset->count; index++)
        if (dataset_update(dataset, shelf, index, buffer, &seconds, error))
            return error->status;
    return shelf->end_load ? shelf->end_load(shelf, error) : SS_OK;
}

ss_status dataset_load(struct dataset *dataset, struct shelf *shelf, struct ss_error *error)
{
    uint8_t *buffer = malloc(dataset->size);

    dataset->noise = malloc(dataset->size + NOISE_STARTS);
    dataset->versions = calloc(dataset->count, sizeof *dataset->versions);

    ss_status status = buffer && dataset->noise && dataset->versions
                           ? put_all(dataset, shelf, buffer, error)
                           : ss_fail(error, SS_NOMEM, "out of memory");

    free(buffer);
    return status;
}

void dataset_free(struct dataset *dataset)
{
    free(dataset->noise);
    free((void *)dataset->versions);
    *dataset = (struct dataset){ 0 };
}
