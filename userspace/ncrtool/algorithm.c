// SPDX-License-Identifier: GPL-2.0-or-later
#include "algorithm.h"
#include "common/memory.h"
#include "common/report.h"

#define ROW(is_default, name, job, id, family, options, required) \
	{ name, JOB_##job, NCR_ALG_##id, NCR_TYPE_##family, is_default, (options) | (required), \
	  required }
#define USUAL(...)	ROW(true, __VA_ARGS__)
#define OTHER(...)	ROW(false, __VA_ARGS__)

#define DIGESTS		(OPT(HASH) | OPT(PREHASHED))

static const struct algorithm algorithms[] = {
	USUAL("rsa-pkcs1", SIGN, RSA_PKCS1, RSA, DIGESTS, 0),
	OTHER("rsa-pss", SIGN, RSA_PSS, RSA, DIGESTS | OPT(SALT_LENGTH), 0),
	USUAL("ecdsa", SIGN, ECDSA, EC_P256, DIGESTS | OPT(FORMAT), 0),
	USUAL("ed25519", SIGN, ED25519, ED25519, 0, 0),
	USUAL("ml-dsa", SIGN, ML_DSA, ML_DSA_44, OPT(CONTEXT) | OPT(PREHASHED), 0),
	USUAL("dsa", SIGN, DSA, DSA, DIGESTS | OPT(FORMAT), 0),
	USUAL("hmac", SIGN, HMAC, GENERIC, OPT(HASH), 0),
	USUAL("aes-cmac", SIGN, AES_CMAC, AES, 0, 0),

	USUAL("aes-gcm", CRYPT, AES_GCM, AES, OPT(AAD), OPT(IV)),
	USUAL("chacha20-poly1305", CRYPT, CHACHA20_POLY1305, CHACHA20, OPT(AAD), OPT(IV)),
	USUAL("rsa-oaep", CRYPT, RSA_OAEP, RSA, OPT(HASH) | OPT(LABEL), 0),
	OTHER("rsa-pkcs1", CRYPT, RSA_PKCS1_CRYPT, RSA, 0, 0),
	OTHER("aes-ecb", CRYPT, AES_ECB, AES, 0, 0),
	OTHER("aes-cbc", CRYPT, AES_CBC, AES, 0, OPT(IV)),
	OTHER("aes-cbc-pad", CRYPT, AES_CBC_PAD, AES, 0, OPT(IV)),
	OTHER("aes-ctr", CRYPT, AES_CTR, AES, 0, OPT(IV)),
	OTHER("des3-ecb", CRYPT, DES3_ECB, DES3, 0, 0),
	OTHER("des3-cbc", CRYPT, DES3_CBC, DES3, 0, OPT(IV)),
	OTHER("des3-cbc-pad", CRYPT, DES3_CBC_PAD, DES3, 0, OPT(IV)),
	OTHER("des3-ctr", CRYPT, DES3_CTR, DES3, 0, OPT(IV)),
	OTHER("camellia-ecb", CRYPT, CAMELLIA_ECB, CAMELLIA, 0, 0),
	OTHER("camellia-cbc", CRYPT, CAMELLIA_CBC, CAMELLIA, 0, OPT(IV)),
	OTHER("camellia-cbc-pad", CRYPT, CAMELLIA_CBC_PAD, CAMELLIA, 0, OPT(IV)),
	OTHER("camellia-ctr", CRYPT, CAMELLIA_CTR, CAMELLIA, 0, OPT(IV)),
	OTHER("rc4", CRYPT, RC4, RC4, 0, 0),

	USUAL("ecdh", DERIVE, ECDH, EC_P256, 0, OPT(PEER)),
	USUAL("x25519", DERIVE, X25519, X25519, 0, OPT(PEER)),
	USUAL("dh", DERIVE, DH, DH, 0, OPT(PEER)),
	USUAL("hkdf", DERIVE, HKDF, GENERIC, OPT(HASH) | OPT(SALT) | OPT(INFO), 0),
	OTHER("hkdf-extract", DERIVE, HKDF_EXTRACT, GENERIC, OPT(HASH) | OPT(SALT), 0),
	OTHER("hkdf-expand", DERIVE, HKDF_EXPAND, GENERIC, OPT(HASH) | OPT(INFO), 0),

	USUAL("rfc5649", WRAP, AES_KWP, AES, 0, 0),
	OTHER("rfc3394", WRAP, AES_KW, AES, 0, 0),
	USUAL("rsa-oaep", WRAP, RSA_OAEP, RSA, OPT(HASH) | OPT(LABEL), 0),

	USUAL("ml-kem", ENCAPSULATE, ML_KEM_ENCAPSULATE, ML_KEM_768, 0, 0),
	USUAL("ml-kem", DECAPSULATE, ML_KEM_DECAPSULATE, ML_KEM_768, 0, 0),
};

static const char *const job_verbs[] = {
	[JOB_SIGN] = "sign or verify",
	[JOB_CRYPT] = "encrypt or decrypt",
	[JOB_DERIVE] = "derive keys",
	[JOB_WRAP] = "wrap or unwrap keys",
	[JOB_ENCAPSULATE] = "encapsulate",
	[JOB_DECAPSULATE] = "decapsulate",
};

static const struct {
	const char *name;
	enum ncr_hash id;
} hashes[] = {
	{ "md5", NCR_HASH_MD5 }, { "sha1", NCR_HASH_SHA1 },
	{ "sha224", NCR_HASH_SHA224 }, { "sha256", NCR_HASH_SHA256 },
	{ "sha384", NCR_HASH_SHA384 }, { "sha512", NCR_HASH_SHA512 },
	{ "sha3-224", NCR_HASH_SHA3_224 }, { "sha3-256", NCR_HASH_SHA3_256 },
	{ "sha3-384", NCR_HASH_SHA3_384 }, { "sha3-512", NCR_HASH_SHA3_512 },
};

static const struct {
	enum option option;
	enum ncr_attr attr;
} byte_options[] = {
	{ OPT_IV, NCR_ATTR_IV }, { OPT_AAD, NCR_ATTR_AAD }, { OPT_LABEL, NCR_ATTR_LABEL },
	{ OPT_SALT, NCR_ATTR_SALT }, { OPT_INFO, NCR_ATTR_INFO }, { OPT_CONTEXT, NCR_ATTR_LABEL },
};

const char *algorithm_names(enum job job, enum ncr_type family)
{
	const char *names = NULL;

	for_each_row(row, algorithms)
		if (row->job == job && (!family || row->family == family))
			names = names ? xformat("%s, %s", names, row->name) : row->name;
	return names;
}

uint64_t algorithm_options(enum job job)
{
	uint64_t options = 0;

	for_each_row(row, algorithms)
		if (row->job == job)
			options |= OPT(ALGORITHM) | row->options;
	return options;
}

const struct algorithm *algorithm_choose(enum job job, const struct ncr_params *info,
					 const char *label)
{
	const char *wanted = option(OPT_ALGORITHM), *type = type_describe(info), *choices;
	enum ncr_type family = type_of(info)->family;
	struct ncr_rsa_pss pss;

	if (!wanted && job == JOB_SIGN && ncr_params_get_pss(info, &pss))
		wanted = "rsa-pss";
	for_each_row(row, algorithms)
		if (row->job == job && row->family == family &&
		    (wanted ? same_name(wanted, row->name) : row->is_default))
			return row;

	choices = family ? algorithm_names(job, family) : NULL;
	if (!choices && family == NCR_TYPE_ML_KEM_768)
		die(STATUS_REFUSED, "'%s' is of type %s, which cannot %s; it shares a secret key, "
		    "by 'ncrtool encapsulate' and 'decapsulate'", label, type, job_verbs[job]);
	if (!choices)
		die(STATUS_REFUSED, "'%s' is of type %s, which cannot %s; use another key", label,
		    type, job_verbs[job]);
	if (wanted)
		die(STATUS_USAGE, "'%s' is no algorithm for '%s', of type %s; choose from %s",
		    wanted, label, type, choices);
	die(STATUS_USAGE, "%s has no safe default; choose an --algorithm from %s", type, choices);
}

static enum ncr_hash parse_hash(const char *name)
{
	for_each_row(hash, hashes)
		if (same_name(name, hash->name))
			return hash->id;
	die(STATUS_USAGE, "the hash '%s' is not supported; "
	    "use sha224, sha256, sha384, sha512 or sha3-224 to sha3-512", name);
}

static enum ncr_hash choose_hash(const struct ncr_params *info)
{
	struct ncr_rsa_pss pss;

	if (option(OPT_HASH))
		return parse_hash(option(OPT_HASH));
	ncr_params_get_pss(info, &pss);
	return pss.hash ?: NCR_HASH_SHA256;
}

struct ncr_params *algorithm_params(const struct algorithm *algorithm,
				    const struct ncr_params *info)
{
	uint64_t unwanted = algorithm_options(algorithm->job) & ~algorithm->options;
	struct ncr_params *params = ncr_params_new();

	options_check(algorithm->name, unwanted & ~OPT(ALGORITHM), algorithm->required);
	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, algorithm->id);
	if (algorithm->options & OPT(HASH))
		ncr_params_set_u32(params, NCR_ATTR_HASH, choose_hash(info));
	if (option(OPT_PREHASHED))
		ncr_params_set_u32(params, NCR_ATTR_PREHASHED, 1);
	if (option(OPT_SALT_LENGTH))
		ncr_params_set_u32(params, NCR_ATTR_SALT_LEN,
				   option_number(OPT_SALT_LENGTH, 0, NCR_MAX_VALUE, 0));
	for_each_row(row, byte_options) {
		struct bytes value = option_bytes(row->option);

		if (value.data)
			ncr_params_set(params, row->attr, value.data, value.len);
	}
	return params;
}
