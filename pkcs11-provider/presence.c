// SPDX-License-Identifier: LGPL-2.1-or-later
/* The removable slots follow the user's token, the one that gated keys need. */
#include <ncr/token.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "error.h"
#include "module.h"
#include "presence.h"
#include "slot.h"

struct sighting {
	bool present;
	uint64_t sessions;	/* shows a visit or an absence that began and ended unseen */
};

/* All under the module's lock. */
static struct sighting last;
static unsigned int pending;	/* a mask of the slots with an event to report */
static unsigned int waiters;
static int stop_fd = -1;	/* open while there are waiters */

/* Root with no token of its own goes by everyone's: it loads keys for a server's workers. */
static struct sighting presence_look_again(struct ncr *ncr)
{
	struct sighting own = {}, others = {};
	struct ncr_token_status *tokens;
	ssize_t count = ncr_token_list(ncr, &tokens);
	bool has_own = false;

	for (ssize_t i = 0; i < count; i++) {
		struct sighting *sighting = tokens[i].now.uid == geteuid() ? &own : &others;

		has_own |= sighting == &own;
		sighting->present |= tokens[i].now.leased_count > 0;
		sighting->sessions += tokens[i].sessions;
	}
	ncr_free(tokens);
	return has_own ? own : others;
}

bool presence_check(void)
{
	return presence_look_again(module_ncr()).present;
}

/* The module's own connection is made at its first use, which reports what is wrong. */
void presence_start(void)
{
	struct ncr *ncr;

	last = ncr_open(&ncr) ? (struct sighting){} : presence_look_again(ncr);
	ncr_close(ncr);
	pending = 0;
}

void presence_stop(void)
{
	if (waiters)
		eventfd_write(stop_fd, 1);
	while (waiters)
		module_wait();
}

void presence_inherit(void)
{
	if (waiters)
		close(stop_fd);
	waiters = 0;
}

static CK_RV take_event(CK_SLOT_ID *slot)
{
	struct sighting now = presence_look_again(module_ncr());

	if (now.present != last.present || now.sessions > last.sessions)
		pending = BIT(SLOT_GATED) | BIT(SLOT_GATED_EXTRA);
	last = now;
	if (!pending)
		return CKR_NO_EVENT;
	*slot = __builtin_ctz(pending);
	pending &= ~BIT(*slot);
	return CKR_OK;
}

/* Sleeps without the lock until some token changes, or the module stops. */
static CK_RV sleep_on(int watch)
{
	struct pollfd fds[] = { { watch, POLLIN, 0 }, { stop_fd, POLLIN, 0 } };
	struct ncr_token_event events[16];
	bool failed;

	module_unlock();
	failed = poll(fds, ARRAY_SIZE(fds), -1) < 0 ||
		 (fds[0].revents && read(watch, events, sizeof(events)) < 0);
	failed = failed && errno != EINTR;
	module_lock();
	if (!module_is_running())
		return CKR_CRYPTOKI_NOT_INITIALIZED;
	return failed || (fds[1].revents & POLLNVAL) ? CKR_FUNCTION_FAILED : CKR_OK;
}

static CK_RV wait_on(int watch, CK_SLOT_ID *slot)
{
	CK_RV rv;

	if (!waiters)
		stop_fd = eventfd(0, EFD_CLOEXEC);
	if (stop_fd < 0)
		return CKR_FUNCTION_FAILED;

	waiters++;
	while ((rv = take_event(slot)) == CKR_NO_EVENT && !(rv = sleep_on(watch)))
		;
	if (!--waiters)
		close(stop_fd);
	module_wake();
	return rv;
}

static CK_RV wait_for_event(CK_FLAGS flags, CK_SLOT_ID *slot)
{
	CK_RV rv;
	int watch;

	if (!module_connect())
		return flags & CKF_DONT_BLOCK ? CKR_NO_EVENT : CKR_FUNCTION_FAILED;
	if (flags & CKF_DONT_BLOCK)
		return take_event(slot);

	watch = ncr_token_watch(module_ncr());
	if (watch < 0)
		return error_code(watch, IN_LOAD) == CKR_HOST_MEMORY ? CKR_HOST_MEMORY :
								       CKR_FUNCTION_FAILED;
	rv = wait_on(watch, slot);
	close(watch);
	return rv;
}

CK_RV C_WaitForSlotEvent(CK_FLAGS flags, CK_SLOT_ID *slot, void *reserved)
{
	CK_RV rv = module_enter();

	if (rv)
		return rv;
	rv = slot && !reserved ? wait_for_event(flags, slot) : CKR_ARGUMENTS_BAD;
	module_unlock();
	return rv;
}
