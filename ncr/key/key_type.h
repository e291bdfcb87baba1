/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_KEY_TYPE_H
#define _NCR_KEY_TYPE_H

#include "base/attrs.h"

struct ncr_key;
struct ncr_request;

/* What the key types that share their mathematics have in common. */
struct ncr_key_family {
	/* The components that an import needs; @public is zero for secret keys. */
	u64 secret;
	u64 public;
	/* The components that generation needs, and those that it may be given. */
	u64 domain;
	u64 options;
	/* The components that are numbers, so that leading zeros do not matter. */
	u64 numbers;
	/* The size that these components imply, zero if they imply none, or an error. */
	int (*bits)(const struct ncr_attrs *attrs);
	/* Allocates each component that a key of this class and size has. */
	int (*layout)(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs);
	int (*generate)(struct ncr_key *key);
	/* Optional: checks an imported key, and computes what follows from its secrets. */
	int (*complete)(struct ncr_key *key);
	/* Optional: makes a key with all its components ready for use. */
	int (*prepare)(struct ncr_key *key);
	/* Optional: undoes @prepare, if that has run. */
	void (*release)(struct ncr_key *key);
};

struct ncr_key_type {
	const char *name;
	const struct ncr_key_family *family;
	u32 operations;			/* the NCR_KEY_* operation flags that it can serve */
	u16 bits;			/* the usual size */
	u16 min_bits, max_bits, step;	/* the others, if there are any */
	u16 max_strength;		/* in bits of work */
	u16 legacy_below;		/* the least size that is not legacy */
	bool legacy;
	/*
	 * Its drivers write only final results to their destination, which may
	 * then be the caller's pages. Camellia's keep round states there.
	 */
	bool direct_output;
	const u8 *prime;		/* of a Diffie-Hellman group */
	const struct ncr_lattice *lattice;
};

extern const struct ncr_key_family ncr_secret_family, ncr_rsa_family, ncr_ec_family,
	ncr_ed25519_family, ncr_x25519_family, ncr_dsa_family, ncr_dh_family, ncr_lattice_family;

const struct ncr_key_type *ncr_key_type_find(struct ncr_request *req,
					     const struct ncr_attrs *attrs);
const struct ncr_key_type *ncr_key_type_get(enum ncr_type id);
enum ncr_type ncr_key_type_id(const struct ncr_key_type *type);
int ncr_key_type_check_bits(struct ncr_request *req, const struct ncr_key_type *type, u32 bits);
unsigned int ncr_key_type_strength(const struct ncr_key_type *type, u32 bits);

static inline bool ncr_key_type_is_pair(const struct ncr_key_type *type)
{
	return type->family->public;
}

#endif /* _NCR_KEY_TYPE_H */
