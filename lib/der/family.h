/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_DER_FAMILY_H
#define LIB_DER_FAMILY_H

#include "asn1.h"
#include "error.h"

/*
 * How one family of keys fills the three slots of SubjectPublicKeyInfo and
 * PKCS#8. A reader gets the slot's whole content, and NCR_ATTR_TYPE is set.
 */
struct family {
	int (*read_parameters)(struct asn1 in, struct ncr_params *key);
	int (*read_public)(struct asn1 in, struct ncr_params *key);
	int (*read_private)(struct asn1 in, struct ncr_params *key);
	void (*write_parameters)(struct asn1_out *out, const struct ncr_params *key);
	void (*write_public)(struct asn1_out *out, const struct ncr_params *key);
	void (*write_private)(struct asn1_out *out, const struct ncr_params *key);
};

extern const struct family rsa_family, rsa_pss_family, ec_family, curve25519_family;
extern const struct family dsa_family, dh_family, x942_family, lattice_family;

int pss_read_parameters(struct asn1 in, struct ncr_params *key);
void pss_write_parameters(struct asn1_out *out, const struct ncr_params *key);

/* OpenSSL's traditional form, which is not a PKCS#8 slot. */
int dsa_read_traditional(struct asn1 in, struct ncr_params *key);

#define malformed(what) fail(EBADMSG, "the " what " is damaged, cut short or not DER")

#endif /* LIB_DER_FAMILY_H */
