// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells the kinds of file apart, and gathers what their readers find. */
#include <ncr/der.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>

#include "asn1.h"
#include "common/text.h"
#include "kdf.h"
#include "parser.h"

#define USE_PUTTYGEN	"; convert it with 'puttygen FILE -O private-openssh -o NEW'"
#define USE_KEYTOOL	"; convert it with " \
	"'keytool -importkeystore -srckeystore FILE -destkeystore NEW -deststoretype PKCS12'"

/* Files that hold keys in a format that is not read, and how to convert each. */
static const struct {
	const char *mark;
	bool at_start;
	const char *advice;
} foreign[] = {
	{ "PuTTY-User-Key-File", false, "PuTTY key" USE_PUTTYGEN },
	{ "SSH2 ENCRYPTED PRIVATE KEY", false, "ssh.com key" USE_PUTTYGEN },
	{ "-BEGIN PGP ", false, "PGP key or message; give a key in PEM, DER or PKCS#12" },
	{ "\"kty\"", false, "JSON Web Key; convert it to PEM" },
	{ "<RSAKeyValue>", false, ".NET XML key; convert it to PEM" },
	{ "\xfe\xed\xfe\xed", true, "Java key store" USE_KEYTOOL },
	{ "\xce\xce\xce\xce", true, "Java key store" USE_KEYTOOL },
	{ "PK\x03\x04", true, "ZIP archive; unpack it first" },
	{ "\x1f\x8b", true, "gzip file; unpack it first" },
	{ "{\\rtf", true, "rich text document; save it as plain text" },
};

void parser_explain(struct parser *parser, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(parser->file->error, sizeof(parser->file->error), fmt, args);
	va_end(args);
}

void *parser_alloc(struct parser *parser, size_t size)
{
	return pool_alloc(&parser->file->pool, size);
}

bool same_component(const struct ncr_params *a, const struct ncr_params *b, enum ncr_attr attr)
{
	struct bytes x = { 0 }, y = { 0 };

	x.data = ncr_params_get(a, attr, &x.len);
	y.data = ncr_params_get(b, attr, &y.len);
	x = magnitude(x);
	y = magnitude(y);
	return x.len == y.len && (!x.len || !sodium_memcmp(x.data, y.data, x.len));
}

static bool is_known(const struct keyfile *file, const struct ncr_params *key)
{
	for (size_t i = 0; i < file->key_count; i++)
		if (same_component(file->keys[i].key, key, NCR_ATTR_SECRET) &&
		    same_component(file->keys[i].key, key, NCR_ATTR_RSA_N))
			return true;
	return false;
}

int parser_add_private(struct parser *parser, struct ncr_params *key)
{
	struct keyfile *file = parser->file;
	int err = 0;

	if (is_known(file, key)) {
		ncr_params_free(key);
		return 0;
	}
	if (file->key_count && !parser->in_container)
		err = parser_fail(parser, EBADMSG,
				  "holds several private keys; put each in a file of its own");
	else if (file->key_count == KEYFILE_MAX_KEYS)
		err = parser_fail(parser, E2BIG, "holds more than %d private keys; split it",
				  KEYFILE_MAX_KEYS);
	if (err) {
		ncr_params_free(key);
		return err;
	}
	file->keys[file->key_count++] = (struct keyfile_key){ key, parser->alias };
	file->private_key = file->keys[0].key;
	return 0;
}

int parser_add_public(struct parser *parser, struct ncr_params *key)
{
	if (parser->file->public_count++)
		ncr_params_free(key);
	else
		parser->file->public_key = key;
	return 0;
}

int parser_add_cert(struct parser *parser, struct bytes der)
{
	struct keyfile *file = parser->file;

	for (size_t i = 0; i < file->cert_count; i++)
		if (bytes_equal(file->certs[i], der))
			return 0;
	if (file->cert_count == KEYFILE_MAX_CERTS)
		return parser_fail(parser, E2BIG,
				   "holds more than %d certificates; keep only this key's chain",
				   KEYFILE_MAX_CERTS);
	file->certs[file->cert_count++] = der;
	return 0;
}

static bool found_nothing(const struct keyfile *file)
{
	return !file->private_key && !file->public_key && !file->cert_count;
}

/* Text may begin with '0' too, but a key's first byte or two of length are not text. */
static bool looks_like_der(struct bytes data)
{
	return data.len > 2 && data.data[0] == ASN1_SEQUENCE &&
	       ((data.data[1] >= 0x80 && data.data[1] <= 0x84) || data.data[2] == ASN1_INTEGER ||
		data.data[2] == ASN1_OID ||
		(data.data[2] == ASN1_SEQUENCE && data.len > 4 && data.data[4] == ASN1_OID));
}

/* One structure or several, and perhaps the newline or padding that a tool left after them. */
static int read_binary(struct parser *parser, struct bytes data)
{
	while (data.len) {
		struct asn1_item item;
		int err;

		if (!looks_like_der(data) || !asn1_next(&data, &item))
			return parser_damaged(parser, "DER structure");
		err = der_read(parser, item.whole, "DER structure");
		if (err)
			return err;
		while (data.len && strchr(" \t\r\n\x1a", *data.data))
			bytes_take(&data, 1);
	}
	return 0;
}

static int check_foreign(struct parser *parser, const char *text)
{
	for_each_row(row, foreign) {
		const char *mark = strstr(text, row->mark);

		if (mark && (mark == text || !row->at_start))
			return parser_fail(parser, ENOPKG, "is a %s", row->advice);
	}
	return 0;
}

/* Sets @inner instead if all of @data is base64, as in a Kubernetes secret. */
static int read_layer(struct parser *parser, struct bytes data, struct bytes *inner)
{
	char *text;
	int err;

	if (looks_like_der(data))
		return read_binary(parser, data);
	text = text_decode(&parser->file->pool, data);
	if (!text)
		return -ENOMEM;
	err = check_foreign(parser, text);
	if (err)
		return err;
	pem_clean(text);
	if (pem_is_present(text))
		return pem_read(parser, text);
	err = pem_decode_base64(parser, text, inner);
	return err == -EBADMSG ? openssh_read_public_lines(parser, text) : err;
}

static int read_file(struct parser *parser, struct bytes data)
{
	struct bytes inner = { 0 }, ignored;
	int err;

	if (!data.len)
		return parser_fail(parser, EBADMSG, "is empty; check the path");
	if (data.len > KEYFILE_MAX_SIZE)
		return parser_fail(parser, E2BIG, "is larger than 1 MiB; check the path");
	err = read_layer(parser, data, &inner);
	if (!err && inner.len)
		err = read_layer(parser, inner, &ignored);
	if (err || !found_nothing(parser->file))
		return err;
	if (parser->bystander)
		return parser_fail(parser, EBADMSG,
				   "holds %s, but no key or certificate; give the key's own file",
				   parser->bystander);
	return parser_fail(parser, EBADMSG,
			   "holds no key or certificate in PEM, DER, PKCS#12 or OpenSSH's "
			   "format; for a bare secret key, add --type");
}

int keyfile_parse(struct keyfile *file, struct bytes data, const char *password)
{
	struct parser parser = { file, bytes_of_string(password), .work_left = KDF_MAX_WORK };
	int err = read_file(&parser, data);

	if (err == -EKEYREJECTED && parser.encoding_matters) {
		keyfile_wipe(file);
		parser.other_encoding = true;
		parser.work_left = KDF_MAX_WORK;
		err = read_file(&parser, data);
	}
	if (err == -EKEYREJECTED)
		parser_explain(&parser, "needs another password");
	if (err == -ENOMEM)
		parser_explain(&parser, "needs more memory than there is");
	return err;
}

void keyfile_wipe(struct keyfile *file)
{
	for (size_t i = 0; i < file->key_count; i++)
		ncr_params_free(file->keys[i].key);
	ncr_params_free(file->public_key);
	pool_wipe(&file->pool);
	memset(file, 0, sizeof(*file));
}
