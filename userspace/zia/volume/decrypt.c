// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>

#include "common/memory.h"
#include "decrypt.h"
#include "entries.h"

enum health dirkey_open(struct dirkey *key, const struct key_ref *ref)
{
	struct unwrapped *opened = xalloc(sizeof(*opened));

	key->is_open = false;
	key->set = version_is_known(ref->version) ? set_find(ref->tag) : NULL;
	if (!key->set || key->set->version != ref->version)
		return HEALTH_DAMAGED;
	if (!key->set->is_open)
		return HEALTH_LOCKED;
	keys_unwrap(opened, key->set->key, bytes_of(ref->wrapped, sizeof(ref->wrapped)));
	if (!opened->good)
		return HEALTH_DAMAGED;
	memcpy(key->key, opened->key, KEY_SIZE);
	dirkey_siv_key(key->siv, key->key);
	key->is_open = true;
	return HEALTH_SOUND;
}

struct bytes dirkey_mac(const struct dirkey *key, struct bytes context, const char *label)
{
	uint8_t *mac = xalloc(MAC_SIZE);

	siv_encrypt(mac, key->siv, context, label, bytes_of_string(""));
	return bytes_of(mac, MAC_SIZE);
}

static struct bytes decrypt_join(struct bytes first, struct bytes second)
{
	uint8_t *both = xalloc(first.len + second.len);

	memcpy(mempcpy(both, first.data, first.len), second.data, second.len);
	return bytes_of(both, first.len + second.len);
}

enum health envelope_open(struct bytes envelope, const char *label, struct bytes extra,
			  struct dirkey *key, struct bytes *text)
{
	struct bytes head;
	enum health health;
	uint8_t *plain;

	key->set = NULL;
	if (envelope.len < sizeof(struct envelope_head) + MAC_SIZE)
		return HEALTH_DAMAGED;
	head = bytes_take(&envelope, sizeof(struct envelope_head));
	health = dirkey_open(key, (const struct key_ref *)head.data);
	if (health != HEALTH_SOUND)
		return health;
	plain = xalloc(envelope.len - MAC_SIZE);
	*text = bytes_of(plain, envelope.len - MAC_SIZE);
	if (!siv_decrypt(plain, key->siv, decrypt_join(head, extra), label, envelope))
		return HEALTH_DAMAGED;
	return HEALTH_SOUND;
}

enum name_form name_form(const char *lower)
{
	size_t len = b64_decode(lower).len;

	if (!len || len % ZIA_NAME_BLOCK || len > MAC_SIZE + ZIA_SHORT_NAME_MAX)
		return NAME_FOREIGN;
	return len == MAC_SIZE ? NAME_LONG : NAME_SHORT;
}

struct bytes name_ciphertext(int dir, const char *lower)
{
	struct bytes start = b64_decode(lower), rest;

	if (start.len != MAC_SIZE)
		return start;
	rest = b64_decode(entry_read_link(dir, xformat(ZIA_SIDECAR_PREFIX "%s", lower)) ?: "");
	if (rest.len <= ZIA_SHORT_NAME_MAX || rest.len > NAME_MAX + 1 || rest.len % ZIA_NAME_BLOCK)
		return bytes_of(NULL, 0);
	return decrypt_join(start, rest);
}

const char *name_decrypt(const struct dirkey *key, struct bytes ciphertext)
{
	size_t padded = ciphertext.len - MAC_SIZE, len;
	char *name;

	if (!key->is_open || ciphertext.len <= MAC_SIZE)
		return NULL;
	name = xalloc(padded);
	if (!siv_decrypt((uint8_t *)name, key->siv, bytes_of_string(""), ZIA_LABEL_NAME,
			 ciphertext))
		return NULL;
	len = strlen(name);
	if (padded - len >= ZIA_NAME_BLOCK || len > NAME_MAX || strchr(name, '/') ||
	    !strcmp(name, ".") || !strcmp(name, ".."))
		return NULL;
	return bytes_are_zero(bytes_of(name + len, padded - len)) ? name : NULL;
}

const char *grant_name(const struct dirkey *key, const struct set *set, const char *name)
{
	struct bytes context = decrypt_join(bytes_of(set->id, ZIA_SET_ID_SIZE),
					    bytes_of_string(name));

	return xformat(ZIA_GRANT_PREFIX "%s",
		       b64_encode(dirkey_mac(key, context, ZIA_LABEL_GRANT)));
}
