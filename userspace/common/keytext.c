// SPDX-License-Identifier: GPL-2.0-or-later
#include "digest.h"
#include "escape.h"
#include "keytext.h"
#include "memory.h"
#include "text.h"

#define FORMAT_VERSION	"1"
#define CHECK_SIZE	8

/* Against a slip of the hand or the disk. Whoever can change the file can change this too. */
static const char *keytext_checksum(const struct keytext_format *format, struct bytes keys)
{
	uint8_t digest[SHA256_DIGEST_SIZE];

	DIGEST(digest, bytes_of_string(format->salt), keys);
	return as_hex(bytes_of(digest, CHECK_SIZE));
}

static const char *take_word(char **text)
{
	return strtok_r(*text, " \t\r\n", text) ?: "";
}

static bool add_key(struct keytext *parsed, const char *hex)
{
	size_t len;

	return strlen(hex) == 2UL * KEYTEXT_KEY_SIZE &&
	       text_from_hex(hex, parsed->keys + KEYTEXT_KEY_SIZE * parsed->count++, &len) &&
	       len == KEYTEXT_KEY_SIZE;
}

enum keytext_fault keytext_parse(struct keytext *parsed, const struct keytext_format *format,
				 char *text)
{
	const char *word, *check;

	*parsed = (struct keytext){ .keys = xalloc(format->max_keys * KEYTEXT_KEY_SIZE) };
	if (strcmp(take_word(&text), format->magic) != 0)
		return KEYTEXT_FOREIGN;
	if (strcmp(take_word(&text), FORMAT_VERSION) != 0)
		return KEYTEXT_TOO_NEW;
	do
		word = take_word(&text);
	while (!strcmp(word, "key") && parsed->count < format->max_keys &&
	       add_key(parsed, take_word(&text)));
	parsed->has_flag = format->flag && !strcmp(word, format->flag);
	if (parsed->has_flag)
		word = take_word(&text);
	check = keytext_checksum(format, bytes_of(parsed->keys, parsed->count * KEYTEXT_KEY_SIZE));
	if (!parsed->count || strcmp(word, "check") != 0 ||
	    strcasecmp(take_word(&text), check) != 0 || *take_word(&text))
		return KEYTEXT_DAMAGED;
	return KEYTEXT_GOOD;
}

struct bytes keytext_print(const struct keytext_format *format, struct bytes keys, bool has_flag)
{
	const char *text = xformat("%s " FORMAT_VERSION "\n", format->magic);

	for (struct bytes rest = keys; rest.len;)
		text = xformat("%skey %s\n", text, as_hex(bytes_take(&rest, KEYTEXT_KEY_SIZE)));
	if (has_flag)
		text = xformat("%s%s\n", text, format->flag);
	return bytes_of_string(xformat("%scheck %s\n", text, keytext_checksum(format, keys)));
}
