/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The security keys that are paired with this host, and their loans to the kernel. */
#ifndef FIDO2_PAIRED_H
#define FIDO2_PAIRED_H

#include "device.h"

struct paired {
	uid_t uid;
	struct fido2_credential credential;
	struct update update;
	struct paired *next;
};

/* What is damaged or revoked is left out, with a message. */
struct paired *paired_list(void);
/* Whether the kernel has all that its update gives. */
bool paired_is_open(const struct paired *paired);
bool paired_is_held(const struct paired *paired);
/* Has the kernel say that it needs its PIN, until @key is pulled out. */
void paired_await_pin(const struct paired *paired, const struct security_key *key);
/* Lends its KEKs until @key is pulled out. Dies if it cannot. */
void paired_open(const struct paired *paired, const struct security_key *key,
		 const uint8_t secret[KEY_SIZE]);

#endif /* FIDO2_PAIRED_H */
