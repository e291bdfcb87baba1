// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <sys/random.h>

#include "session.h"

/* The kernel seeds its own generator. */
static CK_RV seed_random(struct p11_session *session __attribute__((unused)), const CK_BYTE *seed,
			 CK_ULONG len)
{
	return !seed && len ? CKR_ARGUMENTS_BAD : CKR_RANDOM_SEED_NOT_SUPPORTED;
}

static CK_RV generate_random(struct p11_session *session __attribute__((unused)), CK_BYTE *out,
			     CK_ULONG len)
{
	while (len) {
		ssize_t got = out ? getrandom(out, len, 0) : 0;

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			return !out || errno == EFAULT ? CKR_ARGUMENTS_BAD : CKR_DEVICE_ERROR;
		out += got;
		len -= got;
	}
	return CKR_OK;
}

CK_RV C_SeedRandom(CK_SESSION_HANDLE handle, CK_BYTE *seed, CK_ULONG len)
{
	return session_call(handle, seed_random, seed, len);
}

CK_RV C_GenerateRandom(CK_SESSION_HANDLE handle, CK_BYTE *out, CK_ULONG len)
{
	return session_call(handle, generate_random, out, len);
}
