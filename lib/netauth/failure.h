/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sentence that describes a thread's last failure. */
#ifndef NETAUTH_FAILURE_H
#define NETAUTH_FAILURE_H

#include <errno.h>

/* What an errno means for one call. A table of them ends in a zeroed row. */
struct meaning {
	int error;
	const char *text;
};

void failure_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Sets "cannot ACTION: MEANING". @meanings may be NULL. Returns @error's negative. */
int failure_explain(int error, const char *action, const struct meaning *meanings);

#define failure(error, ...)	(failure_set(__VA_ARGS__), -(error))

static inline int failure_errno(const char *action, const struct meaning *meanings)
{
	int ret = failure_explain(errno, action, meanings);

	return ret < 0 ? ret : -EIO;
}

#endif /* NETAUTH_FAILURE_H */
