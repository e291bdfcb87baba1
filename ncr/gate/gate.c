// SPDX-License-Identifier: GPL-2.0-only
/* Opening gated keys when they are used, and wiping them when their token leaves. */

#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "backend/backend.h"
#include "base/request.h"
#include "base/wipe.h"
#include "directory/descriptor.h"
#include "gate.h"
#include "gated_secret.h"
#include "key/key.h"

struct token_gate {
	struct ncr_gate_state common;
	refcount_t ref;			/* one for its key, and one while it is being wiped */
	kuid_t owner;
	struct list_head node;		/* under exposed_lock */

	/*
	 * Users of @whole take no lock, and add up to the sum of @inside. A percpu_rw_semaphore
	 * would make each opening and each departure wait for an RCU grace period.
	 */
	unsigned int __percpu *inside;
	struct mutex lock;		/* held to make @whole and to wipe it */
	struct ncr_key *whole;

	u8 secret[] __aligned(__alignof__(struct ncr_descriptor));
};

/* The gates that may have a whole key. A key's last reference may go in a softirq. */
static LIST_HEAD(exposed);
static DEFINE_SPINLOCK(exposed_lock);

/* NULL if the key has no gate. */
static struct token_gate *gate_of(const struct ncr_key *key)
{
	return key->gate ? container_of(key->gate, struct token_gate, common) : NULL;
}

/* Here EACCES already means another user's key, and EAGAIN would invite a busy loop. */
static int gate_error(int err)
{
	return err == -EAGAIN ? -ENOMEDIUM : err == -EACCES ? -ENXIO : err;
}

int ncr_gate_explain(struct ncr_request *req, int err)
{
	switch (err) {
	case -ENOMEDIUM:
		return ncr_fail(req, err, "the key needs its token, which is away or locked");
	case -ENXIO:
		return ncr_fail(req, err, "the key's owner has no token here with the right KEK");
	default:
		return err;
	}
}

static int gate_check(const struct token_gate *gate)
{
	const struct ncr_descriptor *set = (const void *)gate->secret;

	return gate_error(ncr_token_access(gate->owner, set->keks, set->count));
}

int ncr_gate_check(const struct ncr_key *key)
{
	return key->gate ? gate_check(gate_of(key)) : 0;
}

/* The gate is listed before the check, so a departure either fails that or finds the gate. */
static noinline int open_gate(const struct ncr_key *key)
{
	struct token_gate *gate = gate_of(key);
	struct ncr_key *whole;
	int err;

	scoped_guard(spinlock_bh, &exposed_lock) {
		if (list_empty(&gate->node))
			list_add(&gate->node, &exposed);
	}
	err = gate_check(gate);
	if (err || gate->whole)
		return err;

	whole = ncr_gated_secret_open(key, gate->common.secret);
	if (IS_ERR(whole))
		return gate_error(PTR_ERR(whole));
	smp_store_release(&gate->whole, whole);	/* Pairs with step_in(). */
	return 0;
}

static void step_out(struct token_gate *gate)
{
	smp_mb();	/* Every use of the whole key comes before the count falls. */
	this_cpu_dec(*gate->inside);
	smp_mb();	/* Either gate_withdraw() sees the count, or this sees that it waits. */
	if (!READ_ONCE(gate->whole))
		wake_up_var(gate);
}

/* A failure counts up and down on one processor, so that no sum sees the fall alone. */
static const struct ncr_key *step_in(struct token_gate *gate)
{
	const struct ncr_key *whole;

	guard(preempt)();
	this_cpu_inc(*gate->inside);
	smp_mb();	/* Either gate_withdraw() sees the count, or this sees no key. */
	whole = smp_load_acquire(&gate->whole);	/* Pairs with open_gate(). */
	if (whole && !gate_check(gate))
		return whole;
	step_out(gate);
	return NULL;
}

const struct ncr_key *ncr_gate_enter(const struct ncr_key *key)
{
	struct token_gate *gate = gate_of(key);
	const struct ncr_key *whole = gate ? step_in(gate) : key;
	int err;

	if (whole)
		return whole;
	if (mutex_lock_killable(&gate->lock))
		return ERR_PTR(-EINTR);
	err = ncr_wipe_stack(open_gate(key));
	if (!err)
		this_cpu_inc(*gate->inside);
	whole = gate->whole;
	mutex_unlock(&gate->lock);
	return err ? ERR_PTR(err) : whole;
}

void ncr_gate_leave(const struct ncr_key *key)
{
	if (!key->gate)
		return;
	ncr_wipe_stack(0);
	step_out(gate_of(key));
}

static bool is_empty(const struct token_gate *gate)
{
	unsigned int cpu, sum = 0;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(*per_cpu_ptr(gate->inside, cpu));
	return !sum;
}

/* Takes the whole key away from the gate, and returns it once nobody is inside. */
static struct ncr_key *gate_withdraw(struct token_gate *gate)
{
	struct ncr_key *whole = gate->whole;

	lockdep_assert_held(&gate->lock);
	WRITE_ONCE(gate->whole, NULL);
	smp_mb();	/* Pairs with step_in(), and with the second in step_out(). */
	wait_var_event(gate, is_empty(gate));
	smp_mb();	/* Pairs with the first in step_out(). */
	return whole;
}

static void gate_wipe(struct token_gate *gate, struct ncr_key *whole)
{
	scoped_guard(spinlock_bh, &exposed_lock)
		list_del_init(&gate->node);
	ncr_key_put(whole);
}

static void gate_put(struct ncr_gate_state *common)
{
	struct token_gate *gate = container_of(common, struct token_gate, common);

	if (!refcount_dec_and_test(&gate->ref))
		return;
	gate_wipe(gate, gate->whole);
	free_percpu(gate->inside);
	kfree(gate);
}

static int wipe_abandoned(struct notifier_block *block, unsigned long action, void *data)
{
	/* A second departure must not be called secured while the first has its gates in hand. */
	static DEFINE_MUTEX(one_at_a_time);
	struct token_gate *gate, *next;
	LIST_HEAD(abandoned);

	guard(mutex)(&one_at_a_time);
	scoped_guard(spinlock_bh, &exposed_lock) {
		list_for_each_entry_safe(gate, next, &exposed, node) {
			if (gate_check(gate) && refcount_inc_not_zero(&gate->ref))
				list_move(&gate->node, &abandoned);
		}
	}
	list_for_each_entry_safe(gate, next, &abandoned, node) {
		scoped_guard(mutex, &gate->lock)
			gate_wipe(gate, gate_withdraw(gate));
		gate_put(&gate->common);
	}
	return NOTIFY_OK;
}

/* Ahead of the file systems, which may be slow. */
static struct notifier_block on_loss = { .notifier_call = wipe_abandoned, .priority = 1 };

static int check_for_request(struct ncr_request *req, const struct ncr_key *key)
{
	return ncr_gate_explain(req, ncr_gate_check(key));
}

static const struct ncr_gate_ops gate_ops = {
	.check = check_for_request,
	.attach = ncr_gate_attach,
	.put = gate_put,
};

int ncr_gate_attach(struct ncr_request *req, struct ncr_key *key, struct ncr_bytes secret)
{
	struct token_gate *gate;
	int err = ncr_gated_secret_check(secret);

	if (err)
		return ncr_fail(req, err, "the gated part of the key is damaged, or too new");
	gate = kzalloc(struct_size(gate, secret, secret.len), GFP_KERNEL_ACCOUNT);
	if (!gate)
		return -ENOMEM;
	gate->inside = alloc_percpu_gfp(unsigned int, GFP_KERNEL_ACCOUNT);
	if (!gate->inside) {
		kfree(gate);
		return -ENOMEM;
	}
	refcount_set(&gate->ref, 1);
	gate->owner = key->policy.owner;
	INIT_LIST_HEAD(&gate->node);
	mutex_init(&gate->lock);
	gate->common.ops = &gate_ops;
	gate->common.secret = (struct ncr_bytes){ gate->secret, secret.len };
	memcpy(gate->secret, secret.data, secret.len);
	key->gate = &gate->common;
	return 0;
}

int ncr_gate_close(struct ncr_request *req, struct ncr_key *key)
{
	struct ncr_stream *secret __free(wipe) = NULL;
	int err;

	if (key->policy.gate == NCR_GATE_NONE)
		return 0;
	secret = ncr_stream_new();
	err = secret ? ncr_gated_secret_make(key, secret) : -ENOMEM;
	if (err)
		return ncr_gate_explain(req, gate_error(err));
	return ncr_gate_attach(req, key, (struct ncr_bytes){ secret->data, secret->len }) ?:
	       ncr_key_drop_secrets(key);
}

void ncr_gate_init(void)
{
	blocking_notifier_chain_register(&ncr_token_losses, &on_loss);
}
