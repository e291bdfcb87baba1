// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names of directories and files in a store. */
#include <inttypes.h>
#include <stdio.h>
#include <tomcrypt.h>

#include "private.h"
#include "secret.h"

/* A label whose escaped form is longer is cut here, and its hash is added. */
#define READABLE_MAX	160
#define ORDER_MAX	4000000000UL

static const char *const suffixes[] = {
	[NCR_KIND_KEY] = "key",
	[NCR_KIND_PUBLIC] = "public",
	[NCR_KIND_CERT] = "cert",
	[NCR_KIND_DATA] = "data",
};

void hash_pair(struct bytes first, struct bytes second, uint8_t hash[HASH_SIZE])
{
	hash_state state;

	sha256_init(&state);
	sha256_process(&state, first.data, first.len);
	sha256_process(&state, second.data, second.len);
	sha256_done(&state, hash);
}

static char *put_hex(char *text, uint8_t byte)
{
	static const char digits[] = "0123456789abcdef";

	*text++ = digits[byte >> 4];
	*text++ = digits[byte & 0xf];
	return text;
}

void name_hash(const char *domain, struct bytes value, char text[HASH_TEXT_SIZE])
{
	uint8_t hash[HASH_SIZE];

	hash_pair((struct bytes){ domain, strlen(domain) + 1 }, value, hash);
	for (int i = 0; i < HASH_TEXT_SIZE / 2; i++)
		text = put_hex(text, hash[i]);
	*text = '\0';
}

/* The length of the well-formed UTF-8 character at @s if it is safe to show, or zero. */
static size_t visible_character(const uint8_t *s, size_t left)
{
	static const uint32_t lowest[] = { [2] = 0xa1, [3] = 0x800, [4] = 0x10000 };
	size_t len = s[0] >= 0xf0 ? 4 : s[0] >= 0xe0 ? 3 : 2;
	uint32_t c = s[0] & (0xff >> len);

	if (s[0] < 0xc0 || len > left)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (s[i] & 0x3f);
	}
	if (c < lowest[len] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
		return 0;
	/* Spaces, invisible characters and those that turn text around. */
	return (c >= 0x2000 && c <= 0x206f) || c == 0xfeff ? 0 : len;
}

/* How many bytes at @s stand for themselves. */
static size_t plain_length(const uint8_t *s, size_t left, bool first)
{
	int letter = *s | ('a' - 'A');

	if (*s >= 0x80)
		return visible_character(s, left);
	if (*s == '.' || *s == '-')
		return !first;
	return (letter >= 'a' && letter <= 'z') || (*s >= '0' && *s <= '9') || *s == '_';
}

void name_label(struct bytes label, char dir[DIR_NAME_SIZE])
{
	const uint8_t *s = label.data, *end = s + label.len;
	char *at = dir;

	if (!label.len)
		*at++ = '%';
	while (s < end && at - dir < READABLE_MAX) {
		size_t len = plain_length(s, end - s, at == dir);

		if (len) {
			at = mempcpy(at, s, len);
			s += len;
		} else {
			*at++ = '%';
			at = put_hex(at, *s++);
		}
	}
	*at = '\0';
	if (s < end) {
		*at++ = '~';
		name_hash("label", label, at);
	}
}

/* Any such directory may hold objects: one may have been renamed by hand. */
bool name_is_label(const char *dir)
{
	if (!*dir || *dir == '.' || strlen(dir) > NAME_MAX || !strcmp(dir, "lost+found"))
		return false;
	for (; *dir; dir++) {
		if (*dir == '/' || (uint8_t)*dir < ' ')
			return false;
	}
	return true;
}

void name_file(const struct file_name *parts, char file[FILE_NAME_SIZE])
{
	unsigned long order = parts->order < ORDER_MAX ? parts->order : ORDER_MAX;

	(void)snprintf(file, FILE_NAME_SIZE, "%lu-%016" PRIx64 ".%s", order, parts->serial,
		       suffixes[parts->kind]);
}

bool name_parse(const char *file, struct file_name *parts)
{
	char again[FILE_NAME_SIZE], *end;

	parts->order = strtoul(file, &end, 10);
	if (*end != '-')
		return false;
	parts->serial = strtoull(end + 1, &end, 16);
	if (*end != '.' || !parts->serial)
		return false;
	for (parts->kind = NCR_KIND_KEY; parts->kind < ARRAY_SIZE(suffixes); parts->kind++) {
		if (!strcmp(end + 1, suffixes[parts->kind])) {
			name_file(parts, again);
			return !strcmp(file, again);
		}
	}
	return false;
}

int name_temporary(char name[TEMP_NAME_SIZE])
{
	uint64_t random;

	if (secret_random(&random, sizeof(random)))
		return -1;
	(void)snprintf(name, TEMP_NAME_SIZE, ".new-%016" PRIx64, random);
	return 0;
}

bool place_set(struct place *place, const char *dir, const char *file)
{
	struct file_name parts;

	if (!name_is_label(dir) || !name_parse(file, &parts))
		return false;
	memcpy(place->dir, dir, strlen(dir) + 1);
	memcpy(place->file, file, strlen(file) + 1);
	return true;
}

char *place_path(const struct ncr_store *store, const struct place *place)
{
	return text_new("%s/%s%s%s", store->path, place->dir, *place->file ? "/" : "", place->file);
}
