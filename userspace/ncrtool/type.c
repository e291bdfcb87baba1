// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>

#include "common/memory.h"
#include "common/report.h"
#include "options.h"
#include "type.h"

#define SIGNS	(NCR_KEY_SIGN | NCR_KEY_VERIFY)
#define CRYPTS	(NCR_KEY_ENCRYPT | NCR_KEY_DECRYPT)
#define DERIVES	NCR_KEY_DERIVE
#define KEM	(NCR_KEY_ENCAPSULATE | NCR_KEY_DECAPSULATE)

#define SECRET(name, aliases, id, usage, bits) \
	{ name, aliases, NCR_TYPE_##id, NCR_TYPE_##id, usage, false, bits }
#define PAIR(name, aliases, id, family, usage, bits) \
	{ name, aliases, NCR_TYPE_##id, NCR_TYPE_##family, usage, true, bits }

static const struct key_type types[] = {
	PAIR("rsa", "", RSA, RSA, SIGNS, 3072),
	PAIR("ec:p256", " 256 p256 nistp256 secp256r1 prime256v1 ", EC_P256, EC_P256, SIGNS, 0),
	PAIR("ec:p384", " 384 p384 nistp384 secp384r1 ", EC_P384, EC_P256, SIGNS, 0),
	PAIR("ec:p521", " 521 p521 nistp521 secp521r1 ", EC_P521, EC_P256, SIGNS, 0),
	PAIR("ed25519", "", ED25519, ED25519, SIGNS, 0),
	PAIR("x25519", "", X25519, X25519, DERIVES, 0),
	PAIR("ml-dsa:44", "", ML_DSA_44, ML_DSA_44, SIGNS, 0),
	PAIR("ml-dsa:65", " mldsa ", ML_DSA_65, ML_DSA_44, SIGNS, 0),
	PAIR("ml-dsa:87", "", ML_DSA_87, ML_DSA_44, SIGNS, 0),
	PAIR("ml-kem:768", " mlkem ", ML_KEM_768, ML_KEM_768, KEM, 0),
	PAIR("ml-kem:1024", "", ML_KEM_1024, ML_KEM_768, KEM, 0),
	PAIR("dsa", "", DSA, DSA, SIGNS, 2048),
	PAIR("dh:ffdhe2048", " dh2048 ffdhe2048 ", DH_FFDHE2048, DH, DERIVES, 0),
	PAIR("dh:ffdhe3072", " dh dh3072 ffdhe3072 ", DH_FFDHE3072, DH, DERIVES, 0),
	PAIR("dh:ffdhe4096", " dh4096 ffdhe4096 ", DH_FFDHE4096, DH, DERIVES, 0),
	PAIR("dh:modp2048", " modp2048 ", DH_MODP2048, DH, DERIVES, 0),
	PAIR("dh:modp3072", " modp3072 ", DH_MODP3072, DH, DERIVES, 0),
	PAIR("dh:modp4096", " modp4096 ", DH_MODP4096, DH, DERIVES, 0),
	PAIR("dh", "", DH, DH, DERIVES, 0),
	SECRET("aes", "", AES, CRYPTS, 256),
	SECRET("chacha20", " chacha20256 chacha20poly1305 ", CHACHA20, CRYPTS, 0),
	SECRET("generic", "", GENERIC, SIGNS, 256),
	SECRET("hmac", "", GENERIC, SIGNS, 256),
	SECRET("des3", " 3des des3192 ", DES3, CRYPTS, 0),
	SECRET("camellia", "", CAMELLIA, CRYPTS, 256),
	SECRET("rc4", "", RC4, CRYPTS, 128),
};

static char *plain_name(const char *name)
{
	char *plain = xalloc(strlen(name)), *out = plain;

	for (; *name; name++)
		if (!strchr(":-_ ", *name))
			*out++ = (char)tolower((unsigned char)*name);
	return plain;
}

bool same_name(const char *a, const char *b)
{
	return !strcmp(plain_name(a), plain_name(b));
}

/* A curve's names may follow "ec" or "ecdsa", and those alone mean P-256. */
static const char *curve_name(const char *plain)
{
	const char *curve = plain + strlen(strncmp(plain, "ecdsa", 5) ? "ec" : "ecdsa");

	return *curve ? curve : "p256";
}

static bool type_matches(const struct key_type *type, const char *plain, uint32_t *bits)
{
	size_t len = strlen(type->name);

	if (type->usual_bits && !strncmp(plain, type->name, len))
		return !plain[len] || (parse_number(plain + len, bits) && *bits);
	if (same_name(plain, type->name))
		return true;
	if (type->family == NCR_TYPE_EC_P256 && !strncmp(plain, "ec", 2))
		plain = curve_name(plain);
	else if (isdigit((unsigned char)*plain) && type->is_pair)
		return false;
	return strstr(type->aliases, xformat(" %s ", plain));
}

const struct key_type *type_parse(const char *text, uint32_t *bits)
{
	const char *plain = plain_name(text);

	for_each_row(type, types) {
		*bits = 0;
		if (type_matches(type, plain, bits))
			return type;
	}
	die(STATUS_USAGE,
	    "the key type '%s' is not supported; 'ncrtool generate --help' lists them", text);
}

const struct key_type *type_of(const struct ncr_params *key)
{
	static const struct key_type newer = { .name = "unknown" };

	for_each_row(type, types)
		if (type->id == ncr_params_get_u32(key, NCR_ATTR_TYPE))
			return type;
	return &newer;
}

uint32_t type_bare_usage(const struct key_type *type)
{
	if (type->family == NCR_TYPE_RSA)
		return SIGNS | CRYPTS;
	return type->family == NCR_TYPE_EC_P256 ? SIGNS | DERIVES : type->usage;
}

uint32_t type_file_usage(const struct ncr_params *key)
{
	struct ncr_rsa_pss pss;

	return ncr_params_get_pss(key, &pss) ? type_of(key)->usage : type_bare_usage(type_of(key));
}

const char *type_describe(const struct ncr_params *key)
{
	const struct key_type *type = type_of(key);
	uint32_t bits = ncr_params_get_u32(key, NCR_ATTR_BITS);

	return type->usual_bits && bits ? xformat("%s:%u", type->name, bits) : type->name;
}

void type_expect(const struct ncr_params *key, const char *source)
{
	uint32_t bits;

	if (option(OPT_TYPE) && (type_parse(option(OPT_TYPE), &bits)->id != type_of(key)->id ||
				 (bits && bits != ncr_params_get_u32(key, NCR_ATTR_BITS))))
		die(STATUS_BAD_INPUT, "the key in %s is of type %s, not %s; check the file", source,
		    type_describe(key), option(OPT_TYPE));
}
