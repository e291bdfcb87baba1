// SPDX-License-Identifier: GPL-2.0-only
/* Who is authenticated to this host's services, and for how long. */

#include "core/access.h"
#include "core/audit.h"
#include "policy/limits.h"
#include "queue.h"
#include "session.h"
#include "socket/conn.h"

static struct netauth_login *login_at(const struct rb_node *node)
{
	return rb_entry_safe(node, struct netauth_login, node);
}

static u64 login_id(kuid_t uid, u16 port)
{
	return (u64)__kuid_val(uid) << 16 | port;
}

static int compare_id(const void *key, const struct rb_node *node)
{
	u64 id = *(const u64 *)key, other = login_id(login_at(node)->uid, login_at(node)->port);

	return (id > other) - (id < other);
}

static bool is_before(struct rb_node *a, const struct rb_node *b)
{
	u64 id = login_id(login_at(a)->uid, login_at(a)->port);

	return compare_id(&id, b) < 0;
}

static const struct netauth_account *account_of(struct netauth_ns *ns, const u8 *key)
{
	const struct netauth_ruleset *policy = netauth_ns_policy(ns);

	lockdep_assert_held(&ns->lock);
	return policy ? netauth_policy_account(policy, key) : NULL;
}

/* For a key and a service that the policy has. */
static const struct netauth_account *worker_of(struct netauth_ns *ns, const u8 *key, u16 port)
{
	lockdep_assert_held(&ns->lock);
	return netauth_policy_worker(netauth_ns_policy(ns), key, port);
}

static time64_t seconds_left(struct netauth_ns *ns, const u8 *key, u16 port)
{
	return min(account_of(ns, key)->expires, worker_of(ns, key, port)->expires) -
	       ktime_get_real_seconds();
}

/* Why the policy keeps this key from this service, or NULL if it does not. */
const char *netauth_session_refusal(struct netauth_ns *ns, const struct netauth_route *route,
				    const u8 *key)
{
	const struct netauth_ruleset *policy = netauth_ns_policy(ns);
	const struct netauth_account *account = account_of(ns, key);
	const struct netauth_service *service;
	struct netauth_request request = {
		.right = NETAUTH_RIGHT_LOGIN,
		.place = { route->place[NETAUTH_CLIENT].address, netauth_route_service(route) },
	};

	service = policy ? netauth_policy_service(policy, request.place.port) : NULL;
	if (!service)
		return "no-service";
	if (!netauth_route_holds(route, policy, NETAUTH_SERVER))
		return "unknown-host";
	if (!account)
		return "unknown-user";
	if (account->flags & NETAUTH_USER_WEAK && service->flags & NETAUTH_SERVICE_NO_WEAK_KEYS)
		return "weak-key";
	if (!worker_of(ns, key, service->port))
		return "no-account";
	if (seconds_left(ns, key, service->port) <= 0)
		return "expired";
	request.subject.uid = account->cred->uid;
	request.subject.gid = account->cred->gid;
	request.subject.groups = account->cred->group_info;
	return netauth_enforce(ns, &request) ? "denied" : NULL;
}

static struct netauth_login *login_find(struct netauth_ns *ns, kuid_t uid, u16 port)
{
	u64 id = login_id(uid, port);

	return login_at(rb_find(&id, &ns->logins, compare_id));
}

static struct netauth_login *login_new(struct netauth_ns *ns, const u8 *key, u16 port)
{
	struct netauth_login *login = kzalloc(sizeof(*login), GFP_KERNEL);

	if (!login)
		return NULL;
	refcount_set(&login->ref, 1);
	login->uid = account_of(ns, key)->cred->uid;
	login->account = worker_of(ns, key, port)->cred->uid;
	login->port = port;
	INIT_LIST_HEAD(&login->sessions);
	INIT_LIST_HEAD(&login->queues);
	rb_add(&login->node, &ns->logins, is_before);
	return login;
}

static void login_end(struct netauth_ns *ns, struct netauth_login *login)
{
	struct netauth_queue *queue;

	WRITE_ONCE(login->ended, true);
	rb_erase(&login->node, &ns->logins);
	ns->workers_to_kill |= login->has_workers;
	list_for_each_entry(queue, &login->queues, in_login)
		wake_up_interruptible_all(&queue->wait);
	netauth_login_put(login);
}

/* The present policy's credentials for a login that has not ended. */
const struct cred *netauth_login_cred(struct netauth_ns *ns,
				      const struct netauth_login *login)
{
	const struct netauth_assoc *session;

	session = list_first_entry(&login->sessions, struct netauth_assoc, link);
	return worker_of(ns, session->key, login->port)->cred;
}

static bool same_addresses(const struct netauth_route *a, const struct netauth_route *b)
{
	return ipv6_addr_equal(&a->place[0].address, &b->place[0].address) &&
	       ipv6_addr_equal(&a->place[1].address, &b->place[1].address);
}

struct netauth_assoc *netauth_session_find(struct netauth_ns *ns,
					   const struct netauth_route *route, const u8 *key)
{
	const struct netauth_account *account = account_of(ns, key);
	struct netauth_assoc *session;
	struct netauth_login *login;

	if (!account)
		return NULL;
	login = login_find(ns, account->cred->uid, netauth_route_service(route));
	if (!login)
		return NULL;
	list_for_each_entry(session, &login->sessions, link)
		if (!memcmp(session->key, key, NETAUTH_KEY_SIZE) &&
		    same_addresses(&session->route, route))
			return session;
	return NULL;
}

/* For a key that the policy admits. The next sweep ends it unless extended. NULL if no room. */
struct netauth_assoc *netauth_session_new(struct netauth_ns *ns,
					  const struct netauth_route *route, const u8 *key)
{
	struct netauth_assoc *session __free(kfree) = kzalloc(sizeof(*session), GFP_KERNEL);
	kuid_t uid = account_of(ns, key)->cred->uid;
	u16 port = netauth_route_service(route);
	struct netauth_login *login;

	if (!session)
		return NULL;
	login = login_find(ns, uid, port) ?: login_new(ns, key, port);
	if (!login || list_count_nodes(&login->sessions) >= NETAUTH_LOGIN_SESSIONS)
		return NULL;
	session->login = login;
	memcpy(session->key, key, sizeof(session->key));
	session->route = *route;
	INIT_LIST_HEAD(&session->conns);
	list_add(&session->link, &login->sessions);
	session->lapse_at = jiffies;
	netauth_count(ns, NETAUTH_COUNT_SESSIONS, 1);
	return no_free_ptr(session);
}

/* A session does not outlast its account. */
static void schedule_lapse(struct netauth_ns *ns, struct netauth_assoc *session)
{
	time64_t left = seconds_left(ns, session->key, session->login->port);
	unsigned long expiry = jiffies + clamp_t(time64_t, left, 0, S32_MAX) * HZ;

	if (time_before(expiry, session->lapse_at))
		session->lapse_at = expiry;
	netauth_ns_sweep_by(ns, session->lapse_at);
}

void netauth_session_extend(struct netauth_ns *ns, struct netauth_assoc *session)
{
	const struct netauth_policy *head = &netauth_ns_policy(ns)->head;

	session->lapse_at = jiffies + msecs_to_jiffies(head->reauth_ms + head->grace_ms);
	schedule_lapse(ns, session);
}

static void session_end(struct netauth_ns *ns, struct netauth_assoc *session,
			const char *reason)
{
	const struct netauth_login *login = session->login;
	struct netauth_conn *conn, *next;

	if (!list_empty(&session->conns) || login->has_workers)
		netauth_audit_cut(login->uid, &session->route.place[NETAUTH_CLIENT].address,
				  login->port, reason);
	list_for_each_entry_safe(conn, next, &session->conns, member) {
		netauth_conn_cut(conn);
		if (conn->queue)
			netauth_queue_discard(conn);
	}
	list_del(&session->link);
	ncr_psk_free(session->psk);
	kfree(session);
	netauth_count(ns, NETAUTH_COUNT_SESSIONS, -1);
}

/* Ends each session for which @judge gives a reason, and the logins that this empties. */
static void walk_sessions(struct netauth_ns *ns,
			  const char *(*judge)(struct netauth_ns *ns,
					       struct netauth_assoc *session))
{
	struct netauth_login *login, *next_login;
	struct netauth_assoc *session, *next;

	lockdep_assert_held(&ns->lock);
	for (login = login_at(rb_first(&ns->logins)); login; login = next_login) {
		next_login = login_at(rb_next(&login->node));
		list_for_each_entry_safe(session, next, &login->sessions, link) {
			const char *reason = judge(ns, session);

			if (reason)
				session_end(ns, session, reason);
		}
		if (list_empty(&login->sessions))
			login_end(ns, login);
		cond_resched();
	}
}

static const char *judge_by_time(struct netauth_ns *ns, struct netauth_assoc *session)
{
	if (time_after_eq(jiffies, session->lapse_at))
		return "lapsed";
	netauth_ns_sweep_by(ns, session->lapse_at);
	return NULL;
}

void netauth_sessions_sweep(struct netauth_ns *ns)
{
	walk_sessions(ns, judge_by_time);
}

static const char *judge_by_policy(struct netauth_ns *ns, struct netauth_assoc *session)
{
	const char *reason = netauth_session_refusal(ns, &session->route, session->key);
	const struct netauth_login *login = session->login;

	if (reason)
		return reason;
	if (!uid_eq(account_of(ns, session->key)->cred->uid, login->uid))
		return "unknown-user";
	if (!uid_eq(worker_of(ns, session->key, login->port)->cred->uid, login->account))
		return "no-account";
	schedule_lapse(ns, session);
	return NULL;
}

/* Follows each change of policy, so that every session's key always has its account. */
void netauth_sessions_review(struct netauth_ns *ns)
{
	walk_sessions(ns, judge_by_policy);
}
