// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The commands init, rotate-master, seal-master and restore-master.
 *
 * Whenever one is killed, the file holds every master key that a stored key needs: a new key
 * reaches the disk before the kernel, and an old one leaves it only after the last resealing.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "data.h"
#include "master.h"
#include "masterfile.h"
#include "masterlock.h"
#include "mastertpm.h"
#include "options.h"
#include "registry.h"
#include "retired.h"
#include "sealed.h"

#define CREDENTIAL "ncr-master"

/* NULL if there is none, or if --master-file overrides it. */
static const char *credential_path(void)
{
	const char *directory = secure_getenv("CREDENTIALS_DIRECTORY"), *path;

	if (!directory || option(OPT_MASTER_FILE))
		return NULL;
	path = xformat("%s/" CREDENTIAL, directory);
	return access(path, F_OK) && errno == ENOENT ? NULL : path;
}

static const char *file_path(void)
{
	const char *path = option(OPT_MASTER_FILE) ?: MASTER_FILE;

	if (!*path || !strcmp(path, "-"))
		die(STATUS_USAGE, "--master-file needs a path; standard input is /dev/stdin");
	return path;
}

static void master_load(const struct masters *masters, const char *path)
{
	int err = ncr_master_keys_set(kernel(), (const uint8_t *)masters->keys, masters->count);

	if (err == -EEXIST)
		die(STATUS_CONFLICT, "the kernel has a master key that is not in '%s'; "
		    "put back the file that it came from, and add this one's keys with "
		    "'ncrtool restore-master'", path);
	must(err, "cannot load the master key");
}

static void check_nothing_is_lost(const char *path)
{
	const char *store;

	if (attribute(kernel_status(), NCR_ATTR_MASTER_IDS).len)
		die(STATUS_CONFLICT, "the kernel already has a master key, but '%s' is missing; "
		    "restore it, or name the right one with --master-file", path);
	store = option(OPT_FORCE) ? NULL : sealed_find_any();
	if (store)
		die(STATUS_NOT_READY, "'%s' is missing, and the keys in %s need it; "
		    "restore it from its backup with 'ncrtool restore-master', or give those keys "
		    "up with --force", path, store);
}

static void prepend_new_key(struct masters *masters)
{
	if (masters->count == NCR_MAX_MASTER_KEYS)
		die(STATUS_REFUSED, "there are %d master keys already; "
		    "drop the old ones with 'ncrtool rotate-master --retire'", NCR_MAX_MASTER_KEYS);
	memmove(masters->keys + 1, masters->keys, masters->count++ * NCR_MASTER_KEY_SIZE);
	random_fill(masters->keys[0], NCR_MASTER_KEY_SIZE);
	registry_add_master(master_id(masters->keys[0]));
}

/* The file is where a rotation happens, so it is ahead until it has been encrypted again. */
static struct masters *add_file_to_credential(struct masters *credential)
{
	const uint8_t *current = credential->keys[0];
	size_t before = credential->count;
	struct masters *file, *all;

	/* So that a damaged file keeps no key from opening. */
	if (!attribute(kernel_status(), NCR_ATTR_MASTER_IDS).len)
		master_load(credential, CREDENTIAL);
	file = masterfile_read(MASTER_FILE, false);
	if (!file)
		return credential;
	all = masters_have(file, current) || retired_has(master_id(current)) ? file : credential;
	if (!masters_merge(all, all == file ? credential : file))
		note("the credential and " MASTER_FILE " have more than %d master keys, so some "
		     "are left out", NCR_MAX_MASTER_KEYS);
	if (all->count > before)
		note(MASTER_FILE " has master keys that the credential lacks; keep it until you "
		     "have encrypted it as the credential");
	return all;
}

static void keep_renewed_seal(const struct masters *masters, const char *path)
{
	if (!masters->seal || !masters->seal->is_renewed)
		return;
	masterfile_replace(path, masters);
	note("sealed '%s' to the TPM again, with the same recovery code", path);
}

static void cmd_init(void)
{
	const char *credential = credential_path(), *path = credential ?: file_path();
	struct masters *masters;

	masterlock_take();
	masters = masterfile_read(path, credential);
	if (!masters) {
		check_nothing_is_lost(path);
		masters = xalloc(sizeof(*masters));
		prepend_new_key(masters);
		masterfile_create(path, masters);
		note("made the master key '%s'; back it up, as no stored key opens without it",
		     path);
	}
	if (credential)
		masters = add_file_to_credential(masters);
	master_load(masters, path);
	if (!credential)
		keep_renewed_seal(masters, path);
	masterlock_set_sources(path, credential ? MASTER_FILE : NULL);
	registry_prepare();
	seal_stored_data();
	if (masters->rotating)
		note("a rotation was interrupted; finish it with 'ncrtool rotate-master'");
}

/* NULL if there is none. A change to any other file than init reads would end with this boot. */
static struct masters *read_to_change(const char *path)
{
	struct masters *masters = masterfile_read(path, false);

	if (masters && !masterlock_is_source(path))
		die(STATUS_CONFLICT, "the master keys were not loaded from '%s', so the next boot "
		    "would lose a change to it; use the file that 'ncrtool init' reads, which "
		    "beside a credential is " MASTER_FILE, path);
	return masters;
}

static struct tally master_reseal(void)
{
	struct tally tally = sealed_reseal_all();

	tally.failed += sealed_reseal(RETIRED_STORE).failed;
	if (tally.beyond_help)
		note("left alone %zu of the files, which no master key here opens",
		     tally.beyond_help);
	return tally;
}

static void expect_no_failure(const struct tally *tally, const char *rerun)
{
	if (tally->failed)
		die(STATUS_SYSTEM,
		    "resealed %zu keys, but not those above, so the old master keys stay; "
		    "mend that and run %s", tally->done, rerun);
}

static void master_rotate(struct masters *masters, const char *path)
{
	struct tally tally;

	if (masters->rotating) {
		note("finishing the rotation that was interrupted");
	} else {
		prepend_new_key(masters);
		masters->rotating = true;
		masterfile_replace(path, masters);
		master_load(masters, path);
	}
	tally = master_reseal();
	/* Even after a failure, or one user's broken store would hold up every later rotation. */
	masters->rotating = false;
	masterfile_replace(path, masters);
	note("resealed %zu keys under a new master key; back up '%s' now", tally.done, path);
	expect_no_failure(&tally, "it again");
}

static void master_retire(struct masters *masters, const char *path)
{
	struct tally tally = master_reseal();
	size_t old = masters->count - 1;

	if (!option(OPT_FORCE))
		expect_no_failure(&tally, "'ncrtool rotate-master --retire' again");
	if (old && !registry_allows_retiring(masters, option(OPT_FORCE)))
		die(STATUS_REFUSED, "keys may still need the old master keys, so those stay; "
		    "do as it says above, or go on with --force");
	for (size_t i = 1; i <= old; i++)
		retired_keep(masters->keys[i]);
	masters->count = 1;
	masters->rotating = false;
	masterfile_replace(path, masters);
	master_load(masters, path);
	note("resealed %zu keys, and dropped %zu old master keys%s", tally.done, old,
	     old ? "; they rest in " RETIRED_STORE ", for 'ncrtool restore-master'" : "");
}

/* A mistyped directory must not pass for an empty store, least of all before --retire. */
static void check_directory(const char *path)
{
	if (path && access(xformat("%s/.", path), F_OK))
		die_errno("cannot open the key store '%s'", path);
}

static void cmd_rotate_master(void)
{
	const char *path = file_path();
	struct masters *masters;

	if (option(OPT_FORCE) && !option(OPT_RETIRE))
		die(STATUS_USAGE, "--force goes with --retire; rotating alone gives up no key");
	for (size_t i = 0; operand(i); i++)
		check_directory(operand(i));
	check_directory(option(OPT_STORE));
	masterlock_take();
	masters = read_to_change(path);
	if (!masters)
		die(STATUS_NOT_READY, "there is no master key file '%s' to rotate; run 'ncrtool "
		    "init', name it with --master-file, or decrypt the credential to " MASTER_FILE,
		    path);
	master_load(masters, path);
	if (option(OPT_RETIRE))
		master_retire(masters, path);
	else
		master_rotate(masters, path);
}

/* The plain file's blocks may stay on the disk, so what it held stops sealing keys. */
static void cmd_seal_master(void)
{
	const char *path = file_path(), *code;
	struct masters *masters;

	masterlock_take();
	masters = read_to_change(path);
	if (!masters)
		die(STATUS_NOT_READY, "there is no master key file '%s' to seal; run 'ncrtool init'",
		    path);
	master_load(masters, path);
	if (option(OPT_UNDO)) {
		masters->seal = NULL;
		masterfile_replace(path, masters);
		return;
	}
	masters->seal = tpm_seal_new(&code);
	printf("Recovery code: %s\n"
	       "Write it down, and keep it off this machine. Without it, a change of firmware or\n"
	       "of mainboard loses every key.\n", code);
	output_finish();
	masters->rotating = false;
	master_rotate(masters, path);
}

/* Without their file, the kernel's keys can stay only if the backup has them all. */
static void check_none_is_displaced(const struct masters *backup, const char *path)
{
	struct bytes ids = attribute(kernel_status(), NCR_ATTR_MASTER_IDS);

	while (ids.len >= NCR_MASTER_ID_SIZE) {
		const char *id = as_hex(bytes_take(&ids, NCR_MASTER_ID_SIZE));
		size_t i = 0;

		while (i < backup->count && strcmp(master_id(backup->keys[i]), id) != 0)
			i++;
		if (i == backup->count)
			die(STATUS_CONFLICT, "the kernel's master key %s is not in that backup, "
			    "and '%s' is missing; put that file back, or decrypt the credential "
			    "to it", id, path);
	}
}

static void cmd_restore_master(void)
{
	const char *path = file_path(), *source = operand(0);
	struct masters *masters, *backup;
	size_t before = 0;

	options_check("restore-master", OPT(STORE), 0);
	masterlock_take();
	masters = read_to_change(path);
	if (masters)
		master_load(masters, path);
	/* It may be on a medium that has no owners or modes. */
	backup = retired_has(source) ? retired_take(source) : masterfile_read(source, true);
	if (!backup)
		die(STATUS_NOT_FOUND, "'%s' is neither a file nor the id of a retired master key",
		    source);
	if (masters) {
		before = masters->count;
		if (!masters_merge(masters, backup))
			die(STATUS_REFUSED, "that would make more than %d master keys; drop the "
			    "old ones with 'ncrtool rotate-master --retire'", NCR_MAX_MASTER_KEYS);
		masterfile_replace(path, masters);
	} else {
		check_none_is_displaced(backup, path);
		masters = backup;
		masterfile_create(path, masters);
	}
	master_load(masters, path);
	registry_prepare();
	note("added %zu master keys to '%s'; back it up now", masters->count - before, path);
}

const struct command master_commands[] = {
	{
		"init", "", cmd_init,
		"load the master key, making it first if there is none",
		"For root, once after each boot. It never overwrites a master key. It also takes\n"
		"the systemd credential 'ncr-master', and then needs no file.\n",
		"  ncrtool init\n",
		.options = OPT(MASTER_FILE) | OPT(FORCE) | OPT(PASSWORD_FILE),
	}, {
		"rotate-master", "[DIR...]", cmd_rotate_master,
		"make a new master key and seal every stored key under it",
		"For root. It reseals the system's store, every user's, and each DIR. If it is\n"
		"interrupted, every key still works: run it again. Old master keys go on\n"
		"opening backups until --retire, which refuses while a store may need them.\n",
		"  ncrtool rotate-master\n"
		"  ncrtool rotate-master --retire /var/lib/app/keys\n",
		.options = OPT(MASTER_FILE) | OPT(RETIRE) | OPT(FORCE) | OPT(PASSWORD_FILE),
	}, {
		"seal-master", "", cmd_seal_master,
		"seal the master key to the TPM, with a recovery code",
		"For root. It also rotates the master key, and later rotations keep the seal. If\n"
		"the TPM ever refuses, 'ncrtool init' asks for the code, and seals the file anew.\n",
		"  ncrtool seal-master\n",
		.options = OPT(MASTER_FILE) | OPT(UNDO) | OPT(PASSWORD_FILE),
	}, {
		"restore-master", "FILE", cmd_restore_master,
		"add the master keys of a backup to this host's",
		"For root. Those that the host has stay, so every key that opened still does. In\n"
		"place of FILE, the id of a master key that was retired here brings that back.\n",
		"  ncrtool restore-master /media/safe/master.key.backup\n"
		"  ncrtool restore-master 5f1c9a07c2e841d3b2d4056c18e2f977\n",
		.options = OPT(MASTER_FILE) | OPT(PASSWORD_FILE),
	},
	{ }
};
