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
#include "common/keytext.h"
#include "common/memory.h"
#include "common/report.h"
#include "masterfile.h"
#include "mastertpm.h"

#define MAGIC		"ncr-master-keys"
#define ID_LABEL	"NCR master id 1"

_Static_assert(NCR_MASTER_KEY_SIZE == KEYTEXT_KEY_SIZE, "a line holds one key");

static const struct keytext_format format = { MAGIC, MAGIC, "rotating", NCR_MAX_MASTER_KEYS };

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

static struct masters *masterfile_parse(char *text, const char *path)
{
	static const char *const faults[] = {
		[KEYTEXT_FOREIGN] = "not a master key file; restore it from its backup",
		[KEYTEXT_TOO_NEW] = "in a newer format; use a newer ncrtool",
		[KEYTEXT_DAMAGED] = "damaged; restore it from its backup",
	};
	struct masters *masters = xalloc(sizeof(*masters));
	struct keytext parsed;
	enum keytext_fault fault;

	if (tpm_is_sealed(text))
		masters->seal = tpm_open(&text, path);
	fault = keytext_parse(&parsed, &format, text);
	if (fault)
		die(STATUS_BAD_INPUT, "'%s' is %s", path, faults[fault]);
	memcpy(masters->keys, parsed.keys, sizeof(masters->keys));
	masters->count = parsed.count;
	masters->rotating = parsed.has_flag;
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
	return masterfile_parse(xtext(input_slurp(path, "a master key file")), path);
}

const char *masterfile_describe(void)
{
	struct bytes text;
	int err = file_read(MASTER_FILE, INPUT_MAX_SIZE, &text);

	if (err == -ENOENT)
		return "the master key is not in " MASTER_FILE ", as with a systemd credential";
	if (err)
		return "only root can see how the master key rests";
	if (tpm_is_sealed(xtext(text)))
		return "the master key is sealed to the TPM, and has a recovery code";
	return "the master key is in a plain file; 'ncrtool seal-master' seals it to a TPM";
}

static struct bytes masterfile_encode(const struct masters *masters)
{
	struct bytes keys = bytes_of(masters->keys, masters->count * KEYTEXT_KEY_SIZE);
	struct bytes text = keytext_print(&format, keys, masters->rotating);

	return masters->seal ? tpm_close(masters->seal, text) : text;
}

void masterfile_create(const char *path, const struct masters *masters)
{
	const char *directory = directory_of(path);

	/* Whatever the umask: by default the system's key store is in here too. */
	if (!mkdir(directory, 0755) && !chmod(directory, 0755))
		sync_directory_of(directory);
	file_create(path, masterfile_encode(masters), 0600);
}

void masterfile_replace(const char *path, const struct masters *masters)
{
	char *target = xalloc(PATH_MAX);

	if (!realpath(path, target))
		die_errno("cannot write '%s', which is unchanged", path);
	file_replace(target, masterfile_encode(masters), 0600);
}
