// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>

#include "common/digest.h"
#include "common/escape.h"
#include "common/memory.h"
#include "layout.h"

#define B64 sodium_base64_VARIANT_URLSAFE_NO_PADDING

char *b64_encode(struct bytes raw)
{
	size_t size = sodium_base64_encoded_len(raw.len, B64);
	char *text = sodium_bin2base64(xalloc(size), size, raw.data, raw.len, B64);

	if (strlen(text) <= ZIA_BASE64_HEAD)
		return text;
	return xformat("%.*s/%s", ZIA_BASE64_HEAD, text, text + ZIA_BASE64_HEAD);
}

struct bytes b64_decode(const char *text)
{
	size_t len = strlen(text);
	uint8_t *raw = xalloc(len);

	/* Some versions of libsodium take bytes above 127 for digits. */
	if (sodium_base642bin(raw, len, text, len, "/", &len, NULL, B64) ||
	    strcmp(b64_encode(bytes_of(raw, len)), text) != 0)
		return bytes_of(NULL, 0);
	return bytes_of(raw, len);
}

const char *after_prefix(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) ? NULL : name + strlen(prefix);
}

const char *descriptor_name(const uint8_t tag[ZIA_TAG_SIZE], bool copy)
{
	return xformat(ZIA_SET_PREFIX "%s%s", as_hex(bytes_of(tag, ZIA_TAG_SIZE)),
		       copy ? ZIA_COPY_SUFFIX : "");
}

struct bytes descriptor_in_version(struct bytes descriptor, uint8_t version)
{
	uint8_t *copy = memcpy(xalloc(descriptor.len), descriptor.data, descriptor.len);

	if (version_is_known(descriptor_version(descriptor)))
		copy[ZIA_SET_VERSION_OFFSET] = version;
	return bytes_of(copy, descriptor.len);
}

int descriptor_parse(struct kekset *set, struct bytes descriptor)
{
	return kekset_parse(set, descriptor_in_version(descriptor, ZIA_FORMAT_VERSION));
}

const uint8_t *descriptor_id(struct bytes descriptor)
{
	uint8_t *digest = xalloc(SHA256_DIGEST_SIZE);

	DIGEST(digest, descriptor);
	return digest;
}
