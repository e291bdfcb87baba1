// SPDX-License-Identifier: LGPL-2.1-or-later
#include <netauth.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "failure.h"

static const struct meaning of_every_call[] = {
	{ ENOLINK, "netAuth's hooks are not active, so no policy is enforced; run 'netauth load' "
		   "as root, on a kernel that has bpf in its lsm= list" },
	{ ENOPKG, "this network namespace has no policy; run 'netauth load' as root" },
	{ EKEYEXPIRED, "the key's token is away; bring it near, or see 'zia status'" },
	{ ENOTTY, "the descriptor is not of the kind that this call takes" },
	{ }
};

static __thread char message[1024];

const char *netauth_error(void)
{
	return message;
}

void failure_set(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
}

static const char *look_up(const struct meaning *row, int error)
{
	while (row && row->error && row->error != error)
		row++;
	return row ? row->text : NULL;
}

int failure_explain(int error, const char *action, const struct meaning *meanings)
{
	const char *text = look_up(meanings, error) ?: look_up(of_every_call, error);

	return failure(error, "cannot %s: %s", action,
		       text ?: strerrordesc_np(error) ?: "unknown error");
}
