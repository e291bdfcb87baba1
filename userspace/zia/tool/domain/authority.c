// SPDX-License-Identifier: GPL-2.0-or-later
/* Making, opening and committing the escrow. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "domain.h"
#include "zia/shared/ask.h"
#include "zia/shared/places.h"
#include "zia/tool/options.h"

#define SHORTEST_PASSPHRASE	12
#define BRIEF_PATIENCE_MS	1500

static const char *new_code;

static const char *authority_dir(void)
{
	return domain_folder(option(OPT_DOMAIN));
}

const char *domain_path(const char *name)
{
	return xformat("%s/%s", authority_dir(), name);
}

bool domain_exists(void)
{
	return !access(domain_path(ESCROW_FILE), F_OK) || errno != ENOENT;
}

static void authority_begin(void)
{
	int fd = open(authority_dir(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		die(STATUS_NOT_FOUND,
		    "there is no domain in '%s'; work on the authority, or run 'zia domain init'",
		    authority_dir());
	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		note("waiting for another command to finish with the domain");
	if (fd < 0 || flock(fd, LOCK_EX))
		die_errno("cannot open the domain in '%s'", authority_dir());
	if (sodium_init() < 0)
		die(STATUS_SYSTEM, "cannot start libsodium");
}

static void choose_secret(struct escrow *escrow, enum option file, const char *its_name)
{
	if (option(file) || option(OPT_PASSPHRASE))
		escrow_set_passphrase(escrow, ask_new_secret("passphrase", SHORTEST_PASSPHRASE,
							     option(file), its_name));
	else
		new_code = escrow_set_code(escrow);
}

struct escrow *domain_create(void)
{
	struct escrow *escrow = xalloc(sizeof(*escrow));

	folder_make(authority_dir(), 0700);
	authority_begin();
	if (domain_exists())
		die(STATUS_CONFLICT, "'%s' has a domain already; see 'zia domain list'",
		    authority_dir());
	escrow->path = domain_path(ESCROW_FILE);
	randombytes_buf(escrow->authority_seed, SEED_SIZE);
	authority_public_key(escrow->roster.authority, escrow->authority_seed);
	choose_secret(escrow, OPT_PASSWORD_FILE, "--password-file");
	return escrow;
}

struct escrow *domain_open(void)
{
	struct escrow *escrow;

	authority_begin();
	escrow = escrow_read(domain_path(ESCROW_FILE));
	escrow_unlock(escrow, option(OPT_PASSWORD_FILE));
	updates_expect_none_newer(escrow);
	return escrow;
}

/* It must have been shown before anything depends on it. */
static void show_code(const struct escrow *escrow)
{
	printf("Recovery code: %s\n"
	       "Write it down, and keep it away from this computer: it is not shown again.\n"
	       "With it and '%s', which you should back up, a lost token loses no file.\n",
	       new_code, escrow->path);
	output_finish();
	new_code = NULL;
}

void domain_commit(struct escrow *escrow, const struct device *joining)
{
	struct timespec now;

	/* By the clock, so that devices take updates from an escrow that was restored. */
	clock_gettime(CLOCK_REALTIME, &now);
	escrow->roster.serial = MAX(escrow->roster.serial + 1,
				    now.tv_sec * 1000000ULL + now.tv_nsec / 1000);
	updates_check(escrow);
	if (new_code)
		show_code(escrow);
	/* First, so that no KEK is ever in use and not in escrow. */
	escrow_write(escrow);
	updates_write(escrow, joining);
}

void domain_publish(struct escrow *escrow)
{
	domain_commit(escrow, NULL);
	deliver_all(escrow, BRIEF_PATIENCE_MS);
}

void cmd_domain_init(void)
{
	struct escrow *escrow = domain_create();

	domain_commit(escrow, NULL);
	printf("The domain is %s.\n", fingerprint(escrow->roster.authority));
}

void cmd_domain_change_secret(void)
{
	struct escrow *escrow = domain_open();

	choose_secret(escrow, OPT_NEW_PASSWORD_FILE, "--new-password-file");
	domain_commit(escrow, NULL);
	printf("Older copies of the escrow still open with the old secret; replace them.\n");
}
