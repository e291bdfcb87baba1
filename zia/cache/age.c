// SPDX-License-Identifier: GPL-2.0-only

#include "age.h"
#include "base/compat.h"
#include "base/inode.h"
#include "cache.h"
#include "cipher.h"
#include "sweep.h"
#include "wipe.h"

/* Rounds in one lifetime. So a page goes within 4/3 of a lifetime after its last use. */
#define ROUNDS		3
/* Without a delay, reads and writes drop their own pages. Mappings and keys get this. */
#define SHORTEST_LIFE	HZ

static unsigned long plaintext_lifetime(const struct super_block *sb)
{
	if (zia_is_undelayed(sb))
		return SHORTEST_LIFE;
	return max_t(unsigned long, READ_ONCE(zia_mount(sb)->cache.ttl) * HZ, SHORTEST_LIFE);
}

static void queue_round(struct zia_set *set, unsigned long life)
{
	queue_delayed_work(system_dfl_wq, &set->cache.age, life / ROUNDS);
}

void zia_age_start(struct zia_set *set)
{
	atomic_set(&set->cache.used, true);
	queue_round(set, plaintext_lifetime(set->sb));
}

void zia_age_soon(struct zia_set *set)
{
	mod_delayed_work(system_dfl_wq, &set->cache.age, SHORTEST_LIFE / ROUNDS);
}

static unsigned long age_file(struct inode *inode, void *context)
{
	unsigned long idle = *(unsigned long *)context, held;

	held = zia_sweep_file(inode, zia_may_have_plaintext(&zia_inode(inode)->cache) ? idle : 0);
	zia_cipher_expire(inode, idle);
	return held;
}

/* Returns how many pages had to go, but are held. */
static unsigned long age_files(struct zia_set *set, unsigned long idle)
{
	if (!zia_visit_files(set, age_file, &idle))
		return 0;
	zia_drain_all_cpus();
	return zia_visit_files(set, age_file, &idle);
}

/* Every other round, since a key goes at the second call after its use. Says if any may stay. */
static bool age_keys(struct zia_set *set, unsigned long life)
{
	if (time_before(jiffies, set->cache.keys_aged + life / 2))
		return true;
	set->cache.keys_aged = jiffies;
	return ncr_set_age(set->ncr, false);
}

static void age_round(struct work_struct *work)
{
	struct zia_set *set = container_of(to_delayed_work(work), struct zia_set, cache.age);
	bool used = atomic_xchg(&set->cache.used, false);
	unsigned long life = plaintext_lifetime(set->sb);
	unsigned long held = age_files(set, life);
	bool keys = age_keys(set, life);

	/* With nothing left, the clock stops until the gate starts it again. */
	if (held)
		zia_age_soon(set);
	else if (used || keys || !list_empty_careful(&set->cache.active))
		queue_round(set, plaintext_lifetime(set->sb));
}

void zia_cache_init_set(struct zia_set *set)
{
	INIT_LIST_HEAD(&set->cache.active);
	atomic_set(&set->cache.used, false);
	INIT_DELAYED_WORK(&set->cache.age, age_round);
	set->cache.keys_aged = jiffies;
	set->cache.fail_images_until = jiffies;
}

static void apply_delay(struct super_block *sb)
{
	struct zia_set *set;

	zia_for_each_set(set, sb) {
		if (zia_is_undelayed(sb)) {
			age_files(set, 0);
			ncr_set_age(set->ncr, true);
		}
		zia_age_soon(set);
	}
	zia_wipe_catch_up();
}

void zia_cache_set_ttl(struct super_block *sb, unsigned int ttl)
{
	WRITE_ONCE(zia_mount(sb)->cache.ttl, ttl);
	apply_delay(sb);
}

void zia_cache_lock_screen(struct super_block *sb, bool locked)
{
	WRITE_ONCE(zia_mount(sb)->cache.screen_locked, locked);
	apply_delay(sb);
}
