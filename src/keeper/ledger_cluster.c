/* A call starts with the member that last answered and goes round the others. It goes round again only while
 * waiting could help, as during an election. */
#include "keeper/ledger_cluster.h"

#include <poll.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "keeper/ledger_https.h"
#include "keeper/ledger_members.h"
#include "keeper/ledger_store.h"
#include "link/clock.h"

/* A member without a leader then refuses at once, where it would otherwise hold the request. */
#define REQUIRE_LEADER "Grpc-Metadata-hasleader: true"

enum {
    /* A request that went to a dead leader is never answered. This is etcd's default election timeout. */
    ATTEMPT_MILLISECONDS = 1000,
    CALL_MILLISECONDS = 6000,
    PAUSE_MILLISECONDS = 50,
    HTTP_OK = 200,
    HTTP_SERVER_ERROR = 500,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_MANY_REQUESTS = 429,
};

/* It also holds what a call needs, and is kept for another. */
struct cluster_reply {
    struct cluster *cluster;
    struct cluster_reply *next_idle;
    struct https *https;
    sqlite3 *db;
    sqlite3_stmt *look_up;
    const char *body;
    unsigned sendings;
    bool has_failed;
};

struct cluster {
    struct url_text urls[MEMBERS_MAX];
    size_t count;
    struct https_files files;
    _Atomic size_t favourite;
    _Atomic uint64_t id; /* 0 until a member has answered */
    pthread_mutex_t lock;
    struct cluster_reply *idle; /* under the lock */
};

enum verdict {
    ANSWERED,
    TRY_LATER,
    TRY_OTHERS,
    GIVE_UP, /* no other member may be asked, or each would say the same */
};

/* Why a member gave no answer. */
struct fault {
    char cause[200];
    const char *remedy;
};

static void destroy_reply(struct cluster_reply *reply)
{
    https_close(reply->https);
    sqlite3_finalize(reply->look_up);
    sqlite3_close(reply->db);
    free(reply);
}

static struct cluster_reply *make_reply(struct cluster *cluster, struct ss_error *error)
{
    struct cluster_reply *reply = calloc(1, sizeof *reply);

    if (!reply) {
        ledger_lacks_memory(error);
        return NULL;
    }
    reply->cluster = cluster;
    if (sqlite3_open(":memory:", &reply->db) ||
        sqlite3_prepare_v2(reply->db, "SELECT nullif(?1 ->> ?2, 0)", -1, &reply->look_up, NULL))
        ledger_lacks_memory(error);
    else if (https_open(&cluster->files, REQUIRE_LEADER, &reply->https, error) == SS_OK)
        return reply;
    destroy_reply(reply);
    return NULL;
}

static struct cluster_reply *borrow_reply(struct cluster *cluster, struct ss_error *error)
{
    pthread_mutex_lock(&cluster->lock);
    struct cluster_reply *reply = cluster->idle;
    if (reply)
        cluster->idle = reply->next_idle;
    pthread_mutex_unlock(&cluster->lock);
    return reply ? reply : make_reply(cluster, error);
}

bool cluster_reply_finish(struct cluster_reply *reply)
{
    struct cluster *cluster = reply->cluster;
    bool is_sound = !reply->has_failed;

    sqlite3_reset(reply->look_up);
    https_forget(reply->https);
    reply->sendings = 0;
    pthread_mutex_lock(&cluster->lock);
    reply->next_idle = cluster->idle;
    cluster->idle = reply;
    pthread_mutex_unlock(&cluster->lock);
    return is_sound;
}

const char *cluster_reply_field(struct cluster_reply *reply, const char *path)
{
    sqlite3_reset(reply->look_up);
    if (sqlite3_bind_text(reply->look_up, 1, reply->body, -1, SQLITE_STATIC) ||
        sqlite3_bind_text(reply->look_up, 2, path, -1, SQLITE_STATIC) ||
        sqlite3_step(reply->look_up) != SQLITE_ROW) {
        reply->has_failed = true;
        return NULL;
    }
    bool is_present = sqlite3_column_type(reply->look_up, 0) != SQLITE_NULL;
    const char *text = (const char *)sqlite3_column_text(reply->look_up, 0);

    reply->has_failed |= is_present && !text;
    return text;
}

bool cluster_reply_is_to_repeat(const struct cluster_reply *reply)
{
    return reply->sendings > 1;
}

static enum verdict blame(struct fault *fault, enum verdict verdict, const char *cause, const char *remedy)
{
    snprintf(fault->cause, sizeof fault->cause, "%.*s", (int)strcspn(cause, "\r\n"), cause);
    for (char *next = fault->cause; *next; next++)
        if (*next < ' ' || *next > '~')
            *next = '?';
    fault->remedy = remedy;
    return verdict;
}

#define CHECK_QUORUM "check that most of the members run and can reach one another"
#define NO_LOGIN "the keeper cannot log in to etcd; use a cluster without `etcdctl auth enable`"
#define CHECK_GATEWAY "check that this is the client URL of etcd 3.4 or later, with its gRPC gateway on"

static enum verdict judge_silence(struct https_reply answer, struct fault *fault)
{
    static const struct {
        enum verdict verdict;
        const char *remedy;
    } outcomes[] = {
        [HTTPS_UNANSWERED] = { TRY_LATER, CHECK_QUORUM ", and the URL's scheme" },
        [HTTPS_UNREACHABLE] = { TRY_OTHERS, "check the URLs, and that etcd runs" },
        [HTTPS_UNTRUSTED] = { TRY_OTHERS, "check that --etcd-ca signed the member's certificate, and that it "
                                          "is current and names the URL's host" },
        [HTTPS_REJECTED] = { TRY_OTHERS,
                             "check that the member speaks TLS, and trusts the signer of --etcd-cert" },
        [HTTPS_BAD_FILES] = { GIVE_UP,
                              "--etcd-ca, --etcd-cert and --etcd-key must be PEM files, and the key must "
                              "be the certificate's and have no passphrase" },
    };

    return blame(fault, outcomes[answer.outcome].verdict, answer.text, outcomes[answer.outcome].remedy);
}

static enum verdict judge_refusal(struct cluster_reply *reply, long code, struct fault *fault)
{
    static const struct {
        const char *words;
        enum verdict verdict;
        const char *remedy;
    } known[] = {
        { "space exceeded", GIVE_UP,
          "etcd is full (NOSPACE): compact and defragment it, run `etcdctl alarm disarm`, and start it with "
          "--auto-compaction-retention" },
        { "CommonName", GIVE_UP, NO_LOGIN },
        { "user name", GIVE_UP, NO_LOGIN },
        { "connection ", TRY_LATER,
          "etcd's gateway cannot reach its own member: check that the member's certificate allows "
          "clientAuth" },
    };
    const char *message = cluster_reply_field(reply, "$.message");
    const char *cause = message ? message : *reply->body ? reply->body : "an empty reply";

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strstr(cause, known[i].words))
            return blame(fault, known[i].verdict, cause, known[i].remedy);
    if (code >= HTTP_SERVER_ERROR || code == HTTP_REQUEST_TIMEOUT || code == HTTP_TOO_MANY_REQUESTS)
        return blame(fault, TRY_LATER, cause, CHECK_QUORUM);
    return blame(fault, TRY_OTHERS, cause, CHECK_GATEWAY);
}

/* Failing over to another cluster would fork the ledger. */
static enum verdict judge_answer(struct cluster_reply *reply, struct fault *fault)
{
    const char *text = cluster_reply_field(reply, "$.header.cluster_id");
    uint64_t id = text ? strtoull(text, NULL, 10) : 0, known = 0;

    if (!id)
        return blame(fault, TRY_OTHERS, "the reply is not etcd's", CHECK_GATEWAY);
    if (!atomic_compare_exchange_strong(&reply->cluster->id, &known, id) && known != id)
        return blame(fault, GIVE_UP, "it is of another cluster than the first to answer",
                     "give the URLs of one cluster only");
    return ANSWERED;
}

static enum verdict ask(struct cluster_reply *reply, size_t member, const char *method, const char *request,
                        int milliseconds, struct fault *fault)
{
    char url[2 * URL_BYTES];

    snprintf(url, sizeof url, "%s/v3/%s", reply->cluster->urls[member].text, method);
    sqlite3_reset(reply->look_up); /* it may still point into the last body */

    struct https_reply answer = https_post(reply->https, url, request, milliseconds);
    reply->sendings += answer.sendings;
    reply->body = answer.text;
    reply->has_failed = false;
    if (answer.outcome != HTTPS_ANSWERED)
        return judge_silence(answer, fault);
    return answer.code == HTTP_OK ? judge_answer(reply, fault) : judge_refusal(reply, answer.code, fault);
}

static ss_status report(const struct cluster *cluster, size_t member, const struct fault *fault,
                        struct ss_error *error)
{
    return ss_fail(error, SS_HOST, "cannot use etcd at %s%s: %s; %s", cluster->urls[member].text,
                   cluster->count > 1 ? " (one of several URLs)" : "", fault->cause, fault->remedy);
}

/* Later attempts get longer, so that a cluster that is merely slow is still of use. */
static int patience_until(uint64_t deadline)
{
    int left = milliseconds_until(deadline), half_spent = (CALL_MILLISECONDS - left) / 2;
    int wanted = half_spent > ATTEMPT_MILLISECONDS ? half_spent : ATTEMPT_MILLISECONDS;

    return wanted < left ? wanted : left;
}

/* Asks each member once at most. The error is of the member that got furthest. */
static enum verdict go_round(struct cluster_reply *reply, const char *method, const char *request,
                             uint64_t deadline, struct ss_error *error)
{
    struct cluster *cluster = reply->cluster;
    size_t first = cluster->favourite;
    enum verdict overall = TRY_OTHERS;

    for (size_t i = 0; i < cluster->count && (i == 0 || clock_now() < deadline); i++) {
        size_t member = (first + i) % cluster->count;
        struct fault fault;
        enum verdict verdict = ask(reply, member, method, request, patience_until(deadline), &fault);

        if (verdict == ANSWERED) {
            if (member != first)
                cluster->favourite = member;
            return ANSWERED;
        }
        if (verdict == GIVE_UP || overall == TRY_OTHERS) {
            report(cluster, member, &fault, error);
            overall = verdict;
        }
        if (verdict == GIVE_UP)
            break;
    }
    return overall;
}

struct cluster_reply *cluster_call(struct cluster *cluster, const char *method, const char *request,
                                   struct ss_error *error)
{
    uint64_t deadline = deadline_after(CALL_MILLISECONDS);
    struct cluster_reply *reply = borrow_reply(cluster, error);

    if (!reply)
        return NULL;
    enum verdict verdict = go_round(reply, method, request, deadline, error);
    while (verdict == TRY_LATER && milliseconds_until(deadline) > 2 * PAUSE_MILLISECONDS) {
        poll(NULL, 0, PAUSE_MILLISECONDS);
        verdict = go_round(reply, method, request, deadline, error);
    }
    if (verdict == ANSWERED)
        return reply;
    cluster_reply_finish(reply);
    return NULL;
}

/* A member that is down is no reason not to start. */
static ss_status call_roll(struct cluster *cluster, struct ss_error *error)
{
    struct cluster_reply *reply = borrow_reply(cluster, error);
    ss_status status = SS_OK;

    if (!reply)
        return SS_HOST;
    for (size_t member = cluster->count; member-- > 0 && status == SS_OK;) {
        struct fault fault;
        enum verdict verdict = ask(reply, member, "maintenance/status", "{}", ATTEMPT_MILLISECONDS, &fault);

        if (verdict == ANSWERED)
            cluster->favourite = member;
        else if (verdict == GIVE_UP)
            status = report(cluster, member, &fault, error);
    }
    cluster_reply_finish(reply);
    return status;
}

static bool copy_path(const char *path, char **copy)
{
    return !path || (*copy = strdup(path));
}

ss_status cluster_open(const struct ledger_settings *settings, struct cluster **cluster,
                       struct ss_error *error)
{
    struct cluster *made = *cluster = calloc(1, sizeof *made);

    if (!made)
        return ledger_lacks_memory(error);
    pthread_mutex_init(&made->lock, NULL);
    made->count = settings->etcd_url_count;
    if (!copy_path(settings->etcd_ca, &made->files.ca) ||
        !copy_path(settings->etcd_certificate, &made->files.certificate) ||
        !copy_path(settings->etcd_key, &made->files.key))
        return ledger_lacks_memory(error);

    ss_status status = members_check(settings, made->urls, error);
    return status == SS_OK ? call_roll(made, error) : status;
}

void cluster_close(struct cluster *cluster)
{
    if (!cluster)
        return;
    while (cluster->idle) {
        struct cluster_reply *reply = cluster->idle;

        cluster->idle = reply->next_idle;
        destroy_reply(reply);
    }
    free(cluster->files.ca);
    free(cluster->files.certificate);
    free(cluster->files.key);
    pthread_mutex_destroy(&cluster->lock);
    free(cluster);
}
