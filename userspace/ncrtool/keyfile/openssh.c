// SPDX-License-Identifier: GPL-2.0-or-later
/* OpenSSH's private key format, "openssh-key-v1", and its public keys. */
#include <endian.h>
#include <stdio.h>

#include "cipher.h"
#include "kdf.h"
#include "ssh-types.h"

#define MAGIC		"openssh-key-v1"
#define WHAT		"OpenSSH key"
#define ED25519_SIZE	32UL

struct envelope {
	struct bytes cipher, kdf, kdf_options, public, private;
	struct bytes tag;	/* whatever follows @private */
};

static bool take_u32(struct bytes *in, uint32_t *value)
{
	if (in->len < sizeof(*value))
		return false;
	memcpy(value, bytes_take(in, sizeof(*value)).data, sizeof(*value));
	*value = be32toh(*value);
	return true;
}

static bool take_string(struct bytes *in, struct bytes *string)
{
	uint32_t len;

	if (!take_u32(in, &len) || len > in->len)
		return false;
	*string = bytes_take(in, len);
	return true;
}

static bool openssh_name_is(struct bytes string, const char *text)
{
	return bytes_equal(string, bytes_of_string(text));
}

static int take_type(struct parser *parser, struct bytes *in, const struct ssh_type **type)
{
	struct bytes name, curve;

	if (!take_string(in, &name))
		return parser_damaged(parser, WHAT);
	if (bytes_start_with(name, bytes_of_string("sk-")))
		return parser_fail(parser, ENOPKG,
				   "belongs to a FIDO security key, which keeps the private key "
				   "itself; use another key");
	*type = ssh_type_by_name(name);
	if (!*type)
		return parser_fail(parser, ENOPKG, "holds a key of the unsupported type %.*s",
				   (int)(name.len < 64 ? name.len : 64), name.data);
	if ((*type)->curve && (!take_string(in, &curve) || !openssh_name_is(curve, (*type)->curve)))
		return parser_damaged(parser, WHAT);
	return 0;
}

static bool take_component(struct bytes *in, const struct ssh_type *type, enum ncr_attr attr,
			   struct ncr_params *key)
{
	struct bytes value;

	if (!take_string(in, &value) || !value.len || value.len > NCR_MAX_CALL)
		return false;
	/* Its secret is the seed, and then the public key once more. */
	if (type->id == NCR_TYPE_ED25519 && attr == NCR_ATTR_SECRET) {
		if (value.len != 2 * ED25519_SIZE)
			return false;
		value.len = ED25519_SIZE;
	} else if (type->id != NCR_TYPE_ED25519) {
		value = magnitude(value);
	}
	ncr_params_set(key, attr, value.data, value.len);
	return true;
}

static int take_key(struct parser *parser, struct bytes *in, bool is_private,
		    struct ncr_params **key)
{
	const struct ssh_type *type;
	int err = take_type(parser, in, &type);

	if (err)
		return err;
	*key = ncr_params_new();
	if (!*key)
		return -ENOMEM;
	ncr_params_set_u32(*key, NCR_ATTR_TYPE, type->id);
	for (const enum ncr_attr *attr = is_private ? type->private : type->public; *attr; attr++) {
		if (!take_component(in, type, *attr, *key)) {
			ncr_params_free(*key);
			return parser_damaged(parser, WHAT);
		}
	}
	return 0;
}

int openssh_read_public(struct parser *parser, struct bytes blob)
{
	struct ncr_params *key;

	return take_key(parser, &blob, false, &key) ?: parser_add_public(parser, key);
}

/* Every public key's base64 starts with the three zero bytes of a short length. */
int openssh_read_public_lines(struct parser *parser, char *text)
{
	const char *previous = "", *word;
	struct bytes blob;
	int err = 0;

	for (; !err && (word = strtok_r(text, " \t\r\n", &text)); previous = word) {
		if (strncmp(word, "AAAA", strlen("AAAA")) != 0 ||
		    (!strstr(previous, "ssh-") && !strstr(previous, "ecdsa-")))
			continue;
		if (pem_decode_base64(parser, word, &blob))
			return parser_damaged(parser, WHAT);
		err = openssh_read_public(parser, blob);
	}
	return err;
}

static int open_envelope(struct parser *parser, struct bytes blob, struct envelope *envelope)
{
	uint32_t count;

	if (!bytes_start_with(blob, bytes_of(MAGIC, sizeof(MAGIC))))
		return parser_damaged(parser, WHAT);
	bytes_take(&blob, sizeof(MAGIC));
	if (!take_string(&blob, &envelope->cipher) || !take_string(&blob, &envelope->kdf) ||
	    !take_string(&blob, &envelope->kdf_options) || !take_u32(&blob, &count) || !count)
		return parser_damaged(parser, WHAT);
	if (count > 1)
		return parser_fail(parser, EBADMSG,
				   "holds several private keys; put each in a file of its own");
	if (!take_string(&blob, &envelope->public) || !take_string(&blob, &envelope->private))
		return parser_damaged(parser, WHAT);
	envelope->tag = blob;
	return 0;
}

static int openssh_decrypt(struct parser *parser, struct envelope *envelope)
{
	const struct cipher *cipher = cipher_find(envelope->cipher);
	struct bytes options = envelope->kdf_options, *private = &envelope->private;
	uint8_t *key = parser_alloc(parser, CIPHER_MAX_KEY + CIPHER_MAX_IV);
	uint8_t *plain = parser_alloc(parser, private->len + envelope->tag.len);
	struct kdf kdf = { 0 };
	uint32_t rounds;
	int err;

	if (!key || !plain)
		return -ENOMEM;
	if (!cipher || !openssh_name_is(envelope->kdf, "bcrypt"))
		return parser_fail(parser, ENOPKG, "uses an unsupported cipher; "
				   "save it again with 'ssh-keygen -p -Z aes256-ctr -f FILE'");
	if (!take_string(&options, &kdf.salt) || !take_u32(&options, &rounds) ||
	    envelope->tag.len != cipher->mode->tag_len ||
	    (cipher->mode->whole_blocks && private->len % cipher->iv_len))
		return parser_damaged(parser, WHAT);
	kdf.iterations = rounds;
	err = kdf_bcrypt(parser, &kdf, key, cipher->key_len + cipher->iv_len);
	if (err)
		return err;
	private->data = memcpy(plain, private->data, private->len + envelope->tag.len);
	return cipher->mode->decrypt(cipher, key, key + cipher->key_len, plain, private->len) ?
	       0 : -EKEYREJECTED;
}

/* ssh shows and offers the public key from outside the encryption, so it must be this key's. */
static int check_public(struct parser *parser, struct bytes blob, const struct ncr_params *key)
{
	struct ncr_params *public;
	int err = take_key(parser, &blob, false, &public);
	bool same;

	if (err)
		return err;
	same = same_component(key, public, NCR_ATTR_PUBLIC) &&
	       same_component(key, public, NCR_ATTR_RSA_N);
	ncr_params_free(public);
	return same ? 0 : parser_fail(parser, EBADMSG,
				      "holds an inconsistent key: its public and private parts "
				      "differ; get a fresh copy");
}

int openssh_read_private(struct parser *parser, struct bytes blob)
{
	struct envelope envelope;
	struct ncr_params *key;
	uint32_t check, again;
	bool encrypted;
	int err = open_envelope(parser, blob, &envelope);

	if (err)
		return err;
	encrypted = !openssh_name_is(envelope.cipher, "none");
	err = encrypted ? openssh_decrypt(parser, &envelope) : 0;
	if (err)
		return err;
	if (!take_u32(&envelope.private, &check) || !take_u32(&envelope.private, &again))
		return parser_damaged(parser, WHAT);
	if (check != again)
		return encrypted ? -EKEYREJECTED : parser_damaged(parser, WHAT);
	err = take_key(parser, &envelope.private, true, &key);
	if (err)
		return err;
	err = check_public(parser, envelope.public, key);
	if (err)
		ncr_params_free(key);
	return err ?: parser_add_private(parser, key);
}
