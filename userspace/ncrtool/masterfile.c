// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <tomcrypt.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/file.h"
#include "common/input.h"
#include "common/memory.h"
#include "common/report.h"
#include "common/text.h"
#include "masterfile.h"

#define MAGIC		"ncr-master-keys"
#define FORMAT_VERSION	"1"
#define BLANKS		" \t\r\n"
#define CHECK_SIZE	8
#define ID_LABEL	"NCR master id 1"

const char *master_id(const uint8_t key[NCR_MASTER_KEY_SIZE])
{
	uint8_t id[NCR_MASTER_ID_SIZE];
	hash_state hash;

	blake2s_init(&hash, sizeof(id), key, NCR_MASTER_KEY_SIZE);
	blake2s_process(&hash, (const uint8_t *)ID_LABEL, strlen(ID_LABEL));
	blake2s_done(&hash, id);
	explicit_bzero(&hash, sizeof(hash));
	return as_hex(bytes_of(id, sizeof(id)));
}

bool masters_have(const struct masters *masters, const uint8_t key[NCR_MASTER_KEY_SIZE])
{
	for (size_t i = 0; i < masters->count; i++)
		if (!sodium_memcmp(masters->keys[i], key, NCR_MASTER_KEY_SIZE))
			return true;
	return false;
}

bool masters_merge(struct masters *masters, const struct masters *more)
{
	for (size_t i = 0; i < more->count; i++) {
		if (masters_have(masters, more->keys[i]))
			continue;
		if (masters->count == NCR_MAX_MASTER_KEYS)
			return false;
		memcpy(masters->keys[masters->count++], more->keys[i], NCR_MASTER_KEY_SIZE);
	}
	return true;
}

/* Against a slip of the hand or the disk. Whoever can change the file can change this too. */
static const char *checksum(const struct masters *masters)
{
	uint8_t digest[crypto_hash_sha256_BYTES];
	crypto_hash_sha256_state hash;

	crypto_hash_sha256_init(&hash);
	crypto_hash_sha256_update(&hash, (const uint8_t *)MAGIC, strlen(MAGIC));
	for (size_t i = 0; i < masters->count; i++)
		crypto_hash_sha256_update(&hash, masters->keys[i], NCR_MASTER_KEY_SIZE);
	crypto_hash_sha256_final(&hash, digest);
	return as_hex(bytes_of(digest, CHECK_SIZE));
}

static const char *take_word(char **text)
{
	return strtok_r(*text, BLANKS, text) ?: "";
}

static bool add_key(struct masters *masters, const char *hex)
{
	size_t len;

	return masters->count < NCR_MAX_MASTER_KEYS && strlen(hex) == 2UL * NCR_MASTER_KEY_SIZE &&
	       text_from_hex(hex, masters->keys[masters->count++], &len) &&
	       len == NCR_MASTER_KEY_SIZE;
}

static struct masters *parse(char *text, const char *path)
{
	struct masters *masters = xalloc(sizeof(*masters));
	const char *word;

	if (strcmp(take_word(&text), MAGIC) != 0)
		die(STATUS_BAD_INPUT, "'%s' is not a master key file; restore it from its backup",
		    path);
	if (strcmp(take_word(&text), FORMAT_VERSION) != 0)
		die(STATUS_BAD_INPUT, "'%s' is in a newer format; use a newer ncrtool", path);
	do
		word = take_word(&text);
	while (!strcmp(word, "key") && add_key(masters, take_word(&text)));
	masters->rotating = !strcmp(word, "rotating");
	if (masters->rotating)
		word = take_word(&text);
	if (!masters->count || strcmp(word, "check") != 0 ||
	    strcasecmp(take_word(&text), checksum(masters)) != 0 || *take_word(&text))
		die(STATUS_BAD_INPUT, "'%s' is damaged; restore it from its backup", path);
	return masters;
}

struct masters *masterfile_read(const char *path, bool trusted)
{
	struct stat st;

	if (stat(path, &st)) {
		if (errno != ENOENT || !lstat(path, &st))
			die_errno("cannot read the master key file '%s'", path);
		return NULL;
	}
	if (!trusted && S_ISREG(st.st_mode) && (st.st_uid || st.st_mode & (S_IRWXG | S_IRWXO)))
		die(STATUS_REFUSED, "others than root can reach '%s'; "
		    "give it to root with mode 600, and rotate the master key if anyone may have "
		    "read it", path);
	return parse(xtext(input_slurp(path, "a master key file")), path);
}

static struct bytes encode(const struct masters *masters)
{
	const char *text = MAGIC " " FORMAT_VERSION "\n";

	for (size_t i = 0; i < masters->count; i++)
		text = xformat("%skey %s\n", text,
			       as_hex(bytes_of(masters->keys[i], NCR_MASTER_KEY_SIZE)));
	if (masters->rotating)
		text = xformat("%srotating\n", text);
	return bytes_of_string(xformat("%scheck %s\n", text, checksum(masters)));
}

void masterfile_create(const char *path, const struct masters *masters)
{
	const char *directory = directory_of(path);

	/* Whatever the umask: by default the system's key store is in here too. */
	if (!mkdir(directory, 0755) && !chmod(directory, 0755))
		sync_directory_of(directory);
	file_create(path, encode(masters), 0600);
}

void masterfile_replace(const char *path, const struct masters *masters)
{
	char *target = xalloc(PATH_MAX);

	if (!realpath(path, target))
		die_errno("cannot write '%s', which is unchanged", path);
	file_replace(target, encode(masters), 0600);
}
