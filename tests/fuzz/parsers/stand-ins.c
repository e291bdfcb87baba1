// SPDX-License-Identifier: GPL-2.0-or-later
/* What the linker puts in place of calls that would stop, slow or unsettle a fuzzer. */
#include <grp.h>
#include <nettle/ecdsa.h>
#include <pwd.h>
#include <string.h>

int __wrap_crypto_sign_verify_detached(const uint8_t *signature);
int __wrap_nettle_ecdsa_verify(const struct ecc_point *key, size_t len, const uint8_t *digest,
			       const struct dsa_signature *signature);
void __wrap_randombytes_buf(void *buffer, size_t len);
int __wrap_fsync(void);
struct passwd *__wrap_getpwnam(const char *name);
struct group *__wrap_getgrnam(const char *name);

/* An even signature is a good one, so that signed contents can be anything. */
int __wrap_crypto_sign_verify_detached(const uint8_t *signature)
{
	return -(*signature & 1);
}

int __wrap_nettle_ecdsa_verify(const struct ecc_point *key, size_t len, const uint8_t *digest,
			       const struct dsa_signature *signature)
{
	(void)key, (void)len, (void)digest;
	return mpz_even_p(signature->s);
}

/* seeds.py knows this value. */
void __wrap_randombytes_buf(void *buffer, size_t len)
{
	memset(buffer, 'R', len);
}

int __wrap_fsync(void)
{
	return 0;
}

/* Each name of under ten bytes exists, and its length is its number. */
struct passwd *__wrap_getpwnam(const char *name)
{
	static struct passwd user;

	user.pw_uid = strlen(name);
	return user.pw_uid < 10 ? &user : NULL;
}

struct group *__wrap_getgrnam(const char *name)
{
	static struct group group;

	group.gr_gid = strlen(name);
	return group.gr_gid < 10 ? &group : NULL;
}
