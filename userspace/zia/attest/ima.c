// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/digest.h"
#include "ima.h"

#include <sodium.h>

#include "common/digest.h"

#define TEMPLATE_DIGEST_SIZE 20

static struct bytes get_field(struct reader *in)
{
	return get_view(in, get_u32(in));
}

void get_ima_entry(struct reader *in, struct ima_entry *entry)
{
	uint8_t sha1[TEMPLATE_DIGEST_SIZE];

	entry->pcr = get_u32(in);
	get_bytes(in, sha1, sizeof(sha1));
	entry->violation = sodium_is_zero(sha1, sizeof(sha1));
	get_field(in);	/* the template's name, which no PCR covers */
	entry->data = get_field(in);
}

static const uint8_t *sha256_in(struct bytes field)
{
	static const char *const prefixes[] = { "sha256:", "ima:sha256:" };

	for_each_row(prefix, prefixes) {
		size_t len = strlen(*prefix) + 1;

		if (field.len == len + DIGEST_SIZE && !memcmp(field.data, *prefix, len))
			return field.data + len;
	}
	return NULL;
}

/*
 * A module that was loaded from memory has no file. Its digest is the third field, of which the
 * first is the digest in turn. Returns that if @digest is so, and otherwise @digest.
 */
static const uint8_t *module_digest(const uint8_t *digest, struct bytes buffer)
{
	uint8_t expected[DIGEST_SIZE];

	if (buffer.len != DIGEST_SIZE || ima_is_unsure(buffer.data))
		return digest;
	DIGEST(expected, buffer);
	return memcmp(expected, digest, DIGEST_SIZE) ? digest : buffer.data;
}

bool ima_entry_file(const struct ima_entry *entry, struct ima_file *file)
{
	static const uint8_t unknown[DIGEST_SIZE];
	struct reader in = READER(entry->data);
	struct bytes digest = get_field(&in), name = get_field(&in);

	if (in.failed || !name.len)
		return false;
	file->digest = entry->violation ? unknown : sha256_in(digest);
	file->path = bytes_of(name.data, strnlen((const char *)name.data, name.len));
	if (file->digest && bytes_equal(file->path, LITERAL("init_module")))
		file->digest = module_digest(file->digest, get_field(&in));
	return file->digest;
}

bool ima_is_unsure(const uint8_t digest[DIGEST_SIZE])
{
	return sodium_is_zero(digest, DIGEST_SIZE);
}

bool ima_is_boot_aggregate(const struct ima_file *file)
{
	return bytes_equal(file->path, LITERAL("boot_aggregate"));
}

void ima_extend(uint8_t pcr[DIGEST_SIZE], const struct ima_entry *entry)
{
	uint8_t digest[DIGEST_SIZE];

	if (entry->violation)
		memset(digest, 0xff, sizeof(digest));
	else
		DIGEST(digest, entry->data);
	DIGEST(pcr, bytes_of(pcr, DIGEST_SIZE), bytes_of(digest, sizeof(digest)));
}
