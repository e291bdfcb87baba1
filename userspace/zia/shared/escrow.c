// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>
#include <sys/stat.h>

#include "ask.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/recovery-code.h"
#include "common/report.h"
#include "escrow.h"
#include "places.h"

#define MAGIC		"ZIAE"
#define MAX_FILE_SIZE	(1 << 20)
#define PASSPHRASE_MIB	256
#define CODE_MIB	1

struct escrow *escrow_read(const char *path)
{
	struct escrow *escrow = xalloc(sizeof(*escrow));
	struct reader in;
	struct bytes data;
	struct stat st;
	int err;

	if (!path || (!stat(path, &st) && S_ISDIR(st.st_mode)))
		path = xformat("%s/" ESCROW_FILE, domain_folder(path));
	escrow->path = path;
	err = file_read(path, MAX_FILE_SIZE, &data) ?: sealed_parse(&escrow->file, MAGIC, data);
	if (!err) {
		in = READER(escrow->file.clear);
		get_roster(&in, &escrow->roster);
		err = reader_done(&in) ? 0 : -EBADMSG;
	}

	errno = -err;
	if (errno == ENOENT)
		die(STATUS_NOT_FOUND,
		    "there is no escrow at '%s'; work on the domain's authority, or name a copy",
		    path);
	if (errno == EPROTONOSUPPORT)
		die(STATUS_BAD_INPUT, "the escrow '%s' is of an unknown version; use a newer %s",
		    path, program_name);
	if (errno == EBADMSG || errno == EFBIG)
		die(STATUS_BAD_INPUT, "'%s' is not an escrow, or is damaged; use a backup", path);
	if (errno)
		die_errno("cannot read the escrow '%s'", path);
	return escrow;
}

static void escrow_derive(struct escrow *escrow, struct stretching how, const char *secret)
{
	if (how.kind == ESCROW_RECOVERY_CODE)
		secret = recovery_code_clean(secret);
	if (!file_key_derive(&escrow->key, &how, secret))
		die(STATUS_SYSTEM, "the escrow's passphrase needs %u MiB of free memory", how.mib);
}

static bool try_secret(struct escrow *escrow, const char *secret)
{
	struct writer plain = WRITER(xalloc(escrow->file.sealed.len), escrow->file.sealed.len);
	struct reader in;

	escrow_derive(escrow, escrow->file.how, secret);
	if (!sealed_open(&escrow->file, escrow->key.key, &plain))
		return false;

	in = READER(written(&plain));
	get_bytes(&in, escrow->authority_seed, SEED_SIZE);
	escrow->key_count = get_count(&in, ESCROW_MAX_KEYS);
	for (size_t i = 0; i < escrow->key_count; i++) {
		escrow->keys[i].ref = get_kek_ref(&in);
		get_bytes(&in, escrow->keys[i].key, KEY_SIZE);
	}
	return reader_done(&in);
}

void escrow_unlock(struct escrow *escrow, const char *secret_file)
{
	bool is_code = escrow->file.how.kind == ESCROW_RECOVERY_CODE;
	const char *what = is_code ? "recovery code" : "passphrase";
	const char *typed[2] = {}, **guess = typed;

	if (secret_file)
		guess = password_from_file(secret_file);
	else if (!(typed[0] = password_ask(xformat("The domain's %s: ", what))))
		die(STATUS_BAD_INPUT, "the domain's %s is needed; give it with --password-file",
		    what);
	for (; *guess; guess++)
		for (const char **spelling = secret_spellings(*guess); *spelling; spelling++)
			if (try_secret(escrow, *spelling))
				return;
	die(STATUS_BAD_INPUT, "the %s is wrong, or '%s' was changed", what, escrow->path);
}

const struct kek *escrow_find(const struct escrow *escrow, const struct kek_ref *ref)
{
	for (size_t i = 0; i < escrow->key_count; i++)
		if (kek_ref_equal(&escrow->keys[i].ref, ref))
			return &escrow->keys[i];
	return NULL;
}

bool escrow_open_set(const struct escrow *escrow, const struct kekset *set,
		     uint8_t set_key[KEY_SIZE])
{
	for (size_t i = 0; i < set->count; i++) {
		const struct kek *kek = escrow_find(escrow, &set->refs[i]);

		if (kek && kekset_open(set, kek, set_key))
			return true;
	}
	return false;
}

const char *escrow_set_code(struct escrow *escrow)
{
	const char *code = recovery_code_new();

	escrow_derive(escrow, stretching_new(ESCROW_RECOVERY_CODE, CODE_MIB), code);
	return code;
}

void escrow_set_passphrase(struct escrow *escrow, const char *passphrase)
{
	escrow_derive(escrow, stretching_new(ESCROW_PASSPHRASE, PASSPHRASE_MIB), passphrase);
}

void escrow_write(const struct escrow *escrow)
{
	const struct roster *roster = &escrow->roster;
	/* No record is longer in the file than in memory. */
	size_t clear_room = offsetof(struct roster, devices) +
			    roster->device_count * sizeof(struct device) +
			    roster->kek_count * sizeof(struct kek_entry) +
			    roster->member_count * sizeof(struct member);
	size_t secret_room = SEED_SIZE + (escrow->key_count + 1) * sizeof(struct kek);
	size_t room = SEALED_OVERHEAD + clear_room + secret_room;
	struct writer clear = WRITER(xalloc(clear_room), clear_room);
	struct writer secret = WRITER(xalloc(secret_room), secret_room);
	struct writer file = WRITER(xalloc(room), room);

	put_roster(&clear, roster);
	put_bytes(&secret, escrow->authority_seed, SEED_SIZE);
	put_u16(&secret, escrow->key_count);
	for (size_t i = 0; i < escrow->key_count; i++) {
		put_kek_ref(&secret, &escrow->keys[i].ref);
		put_bytes(&secret, escrow->keys[i].key, KEY_SIZE);
	}
	put_sealed(&file, MAGIC, &escrow->key, written(&clear), written(&secret));
	if (clear.failed || secret.failed || file.failed || file.len > MAX_FILE_SIZE)
		die(STATUS_SYSTEM, "the escrow has grown too large, and is unchanged");
	file_replace(escrow->path, written(&file), 0600);
}
