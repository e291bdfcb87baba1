// SPDX-License-Identifier: GPL-2.0-or-later
/* Key files and X.509 certificates, as ncrtool reads them. */
#include <ncr/der.h>
#include <sys/param.h>

#include "common/memory.h"
#include "ncrtool/chain.h"
#include "ncrtool/keyfile/parser.h"
#include "ncrtool/x509.h"
#include "target.h"

/* The product lets a file ask for ten seconds of hashing. The second is one round of bcrypt. */
#define DER_WORK	8192
#define PEM_WORK	16384

int __real_der_read(struct parser *parser, struct bytes der, const char *what);
int __wrap_der_read(struct parser *parser, struct bytes der, const char *what);
int __real_pem_read(struct parser *parser, char *text);
int __wrap_pem_read(struct parser *parser, char *text);

int __wrap_der_read(struct parser *parser, struct bytes der, const char *what)
{
	parser->work_left = MIN(parser->work_left, DER_WORK);
	return __real_der_read(parser, der, what);
}

int __wrap_pem_read(struct parser *parser, char *text)
{
	parser->work_left = MIN(parser->work_left, PEM_WORK);
	return __real_pem_read(parser, text);
}

/* What the library writes of a key, it reads again. */
static void check_encoding(const struct ncr_params *key,
			   ssize_t (*encode)(const struct ncr_params *, uint8_t **),
			   int (*decode)(const void *, size_t, struct ncr_params **))
{
	struct ncr_params *again;
	uint8_t *der;
	ssize_t len = key ? encode(key, &der) : -1;
	int err;

	if (len < 0)
		return;
	err = decode(der, len, &again);
	assert(err >= 0);
	assert(same_component(key, again, NCR_ATTR_SECRET));
	assert(same_component(key, again, NCR_ATTR_RSA_N));
	ncr_params_free(again);
	ncr_free(der);
}

/* The input is a password, a zero byte and the file. */
bool fuzz_keyfile(const uint8_t *data, size_t len)
{
	struct bytes rest = bytes_of(data, len);
	const uint8_t *zero = memchr(data, 0, len);
	const char *password = zero ? (const char *)bytes_take(&rest, zero + 1 - data).data : "";
	struct keyfile file = {};
	int err = keyfile_parse(&file, rest, password);

	if (err) {
		assert(err == -EKEYREJECTED || err == -EBADMSG || err == -ENOPKG || err == -E2BIG);
		assert(*file.error);
	} else {
		assert(file.private_key || file.public_key || file.cert_count);
		check_encoding(file.private_key, ncr_der_encode_private, ncr_der_decode_private);
		check_encoding(file.public_key, ncr_der_encode_public, ncr_der_decode_public);
	}
	keyfile_wipe(&file);
	return !err;
}

/* These take bytes that a PKCS#11 caller gives. */
static void decode_pieces(struct bytes der)
{
	uint8_t signature[2 * 66], *point;

	ncr_der_decode_curve(der.data, der.len);
	ncr_der_decode_signature(der.data, der.len, signature, sizeof(signature));
	for (enum ncr_type type = NCR_TYPE_EC_P256; type <= NCR_TYPE_EC_P521; type++)
		if (ncr_der_decode_point(type, der.data, der.len, &point) >= 0)
			ncr_free(point);
}

bool fuzz_certificate(const uint8_t *data, size_t len)
{
	static struct keyfile file;
	const uint8_t *field;
	struct chain chain;

	decode_pieces(bytes_of(data, len));
	for (enum ncr_cert_field which = NCR_CERT_SERIAL; which <= NCR_CERT_PUBLIC_KEY; which++) {
		ssize_t size = ncr_der_cert_field(data, len, which, &field);

		assert(size < 0 || (field >= data && field + size <= data + len));
	}

	keyfile_wipe(&file);
	if (keyfile_parse(&file, bytes_of(data, len), ""))
		return false;
	chain = chain_build(&file, bytes_of(NULL, 0), "the input");
	forbid_exit();
	for (size_t i = 0; i < chain.count; i++)
		x509_summary(chain.certs[i]);
	return chain.count;
}
