// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The commands init and rotate-master.
 *
 * Whenever either is killed, the file holds every master key that a stored key needs: a new key
 * reaches the disk before the kernel, and an old one leaves it only after the last resealing.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "master.h"
#include "masterfile.h"
#include "options.h"
#include "sealed.h"

/* One for the machine, like the kernel's list, and where only root can take it. */
#define LOCK_FILE	"/run/ncr-master.lock"
#define CREDENTIAL	"ncr-master"

/* Held until the process ends. */
static void lock(void)
{
	int fd;

	if (geteuid())
		die(STATUS_REFUSED, "only root manages the master key; run this with sudo");
	kernel();
	fd = open(LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
		return;
	if (errno == EWOULDBLOCK)
		note("waiting for another ncrtool to finish with the master key");
	if (fd < 0 || flock(fd, LOCK_EX))
		die_errno("cannot lock " LOCK_FILE);
}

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

static void load(const struct masters *masters, const char *path)
{
	int err = ncr_master_keys_set(kernel(), (const uint8_t *)masters->keys, masters->count);

	if (err == -EEXIST)
		die(STATUS_CONFLICT, "the kernel has a master key that is not in '%s'; "
		    "use the file that it came from, or reload the module to change keys", path);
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
		    "restore it from its backup, or give those keys up with --force", path, store);
}

static void prepend_new_key(struct masters *masters)
{
	if (masters->count == NCR_MAX_MASTER_KEYS)
		die(STATUS_REFUSED, "there are %d master keys already; "
		    "drop the old ones with 'ncrtool rotate-master --retire'", NCR_MAX_MASTER_KEYS);
	memmove(masters->keys + 1, masters->keys, masters->count++ * NCR_MASTER_KEY_SIZE);
	random_fill(masters->keys[0], NCR_MASTER_KEY_SIZE);
}

static void cmd_init(void)
{
	const char *credential = credential_path(), *path = credential ?: file_path();
	struct masters *masters;

	lock();
	masters = masterfile_read(path, credential);
	if (!masters) {
		check_nothing_is_lost(path);
		masters = xalloc(sizeof(*masters));
		prepend_new_key(masters);
		masterfile_create(path, masters);
		note("made the master key '%s'; back it up, as no stored key opens without it",
		     path);
	}
	load(masters, path);
	if (masters->rotating)
		note("a rotation was interrupted; finish it with 'ncrtool rotate-master'");
}

static void report(const struct tally *tally, const char *rerun)
{
	if (tally->failed)
		die(STATUS_SYSTEM,
		    "resealed %zu keys, but not those above, so the old master keys stay; "
		    "mend that and run %s", tally->done, rerun);
	if (tally->beyond_help)
		note("left alone %zu of the files, which no master key here opens",
		     tally->beyond_help);
}

static void rotate(struct masters *masters, const char *path)
{
	struct tally tally;

	if (masters->rotating) {
		note("finishing the rotation that was interrupted");
	} else {
		prepend_new_key(masters);
		masters->rotating = true;
		masterfile_replace(path, masters);
		load(masters, path);
	}
	tally = sealed_reseal_all();
	/* Even after a failure, or one user's broken store would hold up every later rotation. */
	masters->rotating = false;
	masterfile_replace(path, masters);
	report(&tally, "it again");
	note("resealed %zu keys under a new master key; back up '%s' now", tally.done, path);
}

static void retire(struct masters *masters, const char *path)
{
	struct tally tally = sealed_reseal_all();
	size_t old = masters->count - 1;

	report(&tally, "'ncrtool rotate-master --retire' again");
	masters->count = 1;
	masters->rotating = false;
	masterfile_replace(path, masters);
	load(masters, path);
	note("resealed %zu keys, and dropped %zu old master keys", tally.done, old);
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

	for (size_t i = 0; operand(i); i++)
		check_directory(operand(i));
	check_directory(option(OPT_STORE));
	lock();
	masters = credential_path() ? NULL : masterfile_read(path, false);
	if (!masters)
		die(STATUS_NOT_READY, "there is no master key file '%s' to rotate; "
		    "run 'ncrtool init', or name a copy of the credential with --master-file",
		    path);
	load(masters, path);
	if (option(OPT_RETIRE))
		retire(masters, path);
	else
		rotate(masters, path);
}

const struct command master_commands[] = {
	{
		"init", "", cmd_init,
		"load the master key, making it first if there is none",
		"For root, once after each boot. It never overwrites a master key. The\n"
		"systemd credential 'ncr-master' is used in place of the file if it is there.\n",
		"  ncrtool init\n",
		.options = OPT(MASTER_FILE) | OPT(FORCE),
	}, {
		"rotate-master", "[DIR...]", cmd_rotate_master,
		"make a new master key and seal every stored key under it",
		"For root. It reseals the system's store, every user's, and each DIR. If it is\n"
		"interrupted, every key still works: run it again. Old master keys go on\n"
		"opening backups until --retire.\n",
		"  ncrtool rotate-master\n"
		"  ncrtool rotate-master --retire\n",
		.options = OPT(MASTER_FILE) | OPT(RETIRE),
	},
	{ }
};
