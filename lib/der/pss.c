// SPDX-License-Identifier: LGPL-2.1-or-later
/* The limits of an RSA-PSS key: RFC 4055, section 3.1. */
#include <string.h>

#include "family.h"

#define OID_MGF1	"1.2.840.113549.1.1.8"
#define NIST_HASH	"2.16.840.1.101.3.4.2."
#define TRAILER_BC	1

static const struct ncr_rsa_pss defaults = { NCR_HASH_SHA1, NCR_HASH_SHA1, 20 };

static const char *const hash_oids[] = {
	[NCR_HASH_SHA1] = "1.3.14.3.2.26",
	[NCR_HASH_SHA224] = NIST_HASH "4",
	[NCR_HASH_SHA256] = NIST_HASH "1",
	[NCR_HASH_SHA384] = NIST_HASH "2",
	[NCR_HASH_SHA512] = NIST_HASH "3",
	[NCR_HASH_SHA3_224] = NIST_HASH "7",
	[NCR_HASH_SHA3_256] = NIST_HASH "8",
	[NCR_HASH_SHA3_384] = NIST_HASH "9",
	[NCR_HASH_SHA3_512] = NIST_HASH "10",
};

static int bad_limits(void)
{
	return malformed("RSA-PSS key's algorithm");
}

static int read_hash(struct asn1 in, uint32_t *hash)
{
	char oid[OID_TEXT_SIZE];

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_oid(&in, oid) ||
	    (in.len && !asn1_read_last(in, ASN1_NULL, NULL)))
		return bad_limits();
	for (*hash = NCR_HASH_SHA1; *hash < ARRAY_SIZE(hash_oids); ++*hash) {
		if (!strcmp(oid, hash_oids[*hash]))
			return 0;
	}
	return fail(ENOPKG, "RSA-PSS with the hash %s is not supported", oid);
}

static int read_mask(struct asn1 in, uint32_t *hash)
{
	char oid[OID_TEXT_SIZE];

	if (!asn1_read_last(in, ASN1_SEQUENCE, &in) || !asn1_read_oid(&in, oid))
		return bad_limits();
	if (strcmp(oid, OID_MGF1) != 0)
		return fail(ENOPKG, "RSA-PSS with the mask function %s is not supported", oid);
	return read_hash(in, hash);
}

/* Leaves @value alone if the field is absent. */
static bool read_optional_number(struct asn1 *in, enum asn1_tag tag, unsigned long *value)
{
	struct asn1 field;

	return !asn1_read(in, tag, &field) || (asn1_read_small(&field, value) && !field.len);
}

static int read_limits(struct asn1 in, struct ncr_rsa_pss *pss)
{
	unsigned long salt_len = defaults.salt_len, trailer = TRAILER_BC;
	struct asn1 field;
	int ret = 0;

	*pss = defaults;
	if (!asn1_read_last(in, ASN1_SEQUENCE, &in))
		return bad_limits();
	if (asn1_read(&in, ASN1_CONTEXT_0, &field))
		ret = read_hash(field, &pss->hash);
	if (!ret && asn1_read(&in, ASN1_CONTEXT_1, &field))
		ret = read_mask(field, &pss->mgf_hash);
	if (ret)
		return ret;
	if (!read_optional_number(&in, ASN1_CONTEXT_2, &salt_len) ||
	    !read_optional_number(&in, ASN1_CONTEXT_3, &trailer) || trailer != TRAILER_BC || in.len)
		return bad_limits();
	pss->salt_len = salt_len;
	return 0;
}

int pss_read_parameters(struct asn1 in, struct ncr_params *key)
{
	struct ncr_rsa_pss pss = { };
	int ret = in.len && !asn1_read_last(in, ASN1_NULL, NULL) ? read_limits(in, &pss) : 0;

	ncr_params_set(key, NCR_ATTR_RSA_PSS, &pss, sizeof(pss));
	return ret;
}

static void write_hash(struct asn1_out *out, uint32_t hash)
{
	size_t start = out->len;

	if (hash < NCR_HASH_SHA1 || hash >= ARRAY_SIZE(hash_oids)) {
		out->error = fail(ENOPKG, "RSA-PSS with hash %u has no DER form", hash);
		return;
	}
	asn1_write_oid(out, hash_oids[hash]);
	asn1_wrap(out, ASN1_NULL, out->len);
	asn1_wrap(out, ASN1_SEQUENCE, start);
}

/* DER leaves out a field that has its default value. */
static void write_limits(struct asn1_out *out, const struct ncr_rsa_pss *pss)
{
	size_t start = out->len, field;

	if (pss->hash != defaults.hash) {
		write_hash(out, pss->hash);
		asn1_wrap(out, ASN1_CONTEXT_0, start);
	}
	if (pss->mgf_hash != defaults.mgf_hash) {
		field = out->len;
		asn1_write_oid(out, OID_MGF1);
		write_hash(out, pss->mgf_hash);
		asn1_wrap(out, ASN1_SEQUENCE, field);
		asn1_wrap(out, ASN1_CONTEXT_1, field);
	}
	if (pss->salt_len != defaults.salt_len) {
		field = out->len;
		asn1_write_small(out, pss->salt_len);
		asn1_wrap(out, ASN1_CONTEXT_2, field);
	}
	asn1_wrap(out, ASN1_SEQUENCE, start);
}

void pss_write_parameters(struct asn1_out *out, const struct ncr_params *key)
{
	struct ncr_rsa_pss pss;

	if (!ncr_params_get_pss(key, &pss))
		out->error = fail(EINVAL, "the RSA-PSS key's limits have the wrong length");
	else if (pss.hash)
		write_limits(out, &pss);
}
