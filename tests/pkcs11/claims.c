// SPDX-License-Identifier: GPL-2.0-or-later
/* Stops inside table_claim(), where the module's own claims are too brief for a test to meet. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "table.h"

#define require(condition) ((condition) ? (void)0 : errx(1, "false: %s", #condition))

static struct table table;
static CK_ULONG handle;
static atomic_bool removed;
static pthread_t remover;

static void *remove_item(void *unused)
{
	table_remove(&table, handle);
	removed = true;
	return unused;
}

static bool take(void *item __attribute__((unused)))
{
	return true;
}

static bool take_during_removal(void *item)
{
	require(!pthread_create(&remover, NULL, remove_item, NULL));
	while (table_get(&table, handle))
		sched_yield();
	require(!table_claim(&table, handle, take));
	/* Time for a remover that does not wait to show it. One that waits passes at any speed. */
	usleep(50000);
	require(!removed);
	return take(item);
}

/* To the child, this is a claim by a thread that it does not have. */
static bool take_during_fork(void *item)
{
	pid_t child = fork();
	int status;

	if (!child) {
		table_inherit(&table);
		table_remove(&table, handle);
		_exit(0);
	}
	require(child > 0 && waitpid(child, &status, 0) == child && !status);
	return take(item);
}

int main(void)
{
	static char old, new;
	CK_ULONG next;

	alarm(300);
	handle = table_reserve(&table);
	table_set(&table, handle, &old);
	require(table_claim(&table, handle, take_during_fork) == &old);
	require(table_claim(&table, handle, take_during_removal) == &old);
	require(!pthread_join(remover, NULL) && removed);

	next = table_reserve(&table);
	table_set(&table, next, &new);
	require(table_claim(&table, next, take) == &new);
	require(!table_claim(&table, handle, take));
	return 0;
}
