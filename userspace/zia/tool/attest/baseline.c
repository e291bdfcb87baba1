// SPDX-License-Identifier: GPL-2.0-or-later
/* Criteria from a running host, or from files. */
#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/options.h"
#include "common/progress.h"
#include "common/report.h"
#include "files.h"
#include "measure.h"
#include "subcommands.h"
#include "unpacked.h"
#include "zia/attest/ima-reader.h"
#include "zia/attest/tpm.h"

#define OPEN_FOLDERS 32

/* nftw() passes no context. */
static struct criteria baseline;

static bool may_be_code(struct bytes start, const char *path, mode_t mode)
{
	return mode & 0111 || bytes_start_with(start, bytes_of(ELFMAG, SELFMAG)) ||
	       !fnmatch("*.ko.*", basename(path), 0) || !strcmp(basename(path), "ima-policy");
}

uint64_t measure_stream(struct criteria *criteria, struct input input, uint64_t size,
			const char *path, mode_t mode)
{
	static uint8_t buffer[INPUT_CHUNK];
	struct bytes piece = input_read(input, buffer, MIN(size, (uint64_t)SELFMAG));
	uint8_t digest[DIGEST_SIZE];
	struct unpacked *module = NULL;
	struct sha256_ctx hash;
	uint64_t done = 0;

	if (!may_be_code(piece, path, mode))
		return piece.len;
	if (!fnmatch("*.ko.xz", basename(path), 0))
		module = unpacked_new();
	sha256_init(&hash);
	while (piece.len) {
		sha256_update(&hash, piece.len, piece.data);
		if (module)
			unpacked_feed(module, piece);
		done += piece.len;
		piece = input_read(input, buffer, MIN(size - done, sizeof(buffer)));
	}
	sha256_digest(&hash, sizeof(digest), digest);
	criteria_add_measured(criteria, digest, bytes_of_string(path));
	/* The kernel measures whichever form it is given, and that depends on kmod's version. */
	if (module && unpacked_finish(module, digest))
		criteria_add(criteria, RULE_FILE, digest,
			     bytes_of(path, strlen(path) - strlen(".xz")));
	progress_add(1, done);
	return done;
}

static void measure_file(const char *path, const struct stat *file, mode_t mode)
{
	const void *mark = memory_mark();
	struct input input = input_open(path);

	measure_stream(&baseline, input, file->st_size, path, mode);
	close(input.fd);
	memory_release(mark);
}

static int baseline_visit(const char *path, const struct stat *file, int type, struct FTW *place)
{
	(void)place;
	if (type == FTW_DNR || type == FTW_NS)
		die(STATUS_REFUSED, "cannot read '%s'; run this as root", path);
	if (S_ISREG(file->st_mode))
		measure_file(path, file, file->st_mode);
	return 0;
}

static void measure_path(const char *given)
{
	char *path = realpath(given, NULL);
	struct stat file;

	if (!path || stat(path, &file))
		die_errno("cannot find '%s'", given);
	if (S_ISDIR(file.st_mode)) {
		if (nftw(path, baseline_visit, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT))
			die_errno("cannot search '%s'", given);
	} else if (!S_ISREG(file.st_mode)) {
		die(STATUS_BAD_INPUT, "'%s' is neither a file nor a folder", given);
	} else if (!fnmatch("*.deb", given, FNM_CASEFOLD)) {
		measure_package(&baseline, path);
	} else {
		measure_file(path, &file, S_IXUSR);
	}
	free(path);
}

static void measure_boot(void)
{
	struct boot_pcrs boot;
	struct tpm tpm;

	if (!tpm_open(&tpm, TPM_DEVICE) || !tpm_read_boot_pcrs(&tpm, &boot))
		die(STATUS_NOT_READY, "%s%s", tpm.error, geteuid() ? "; run this as root" : "");
	tpm_close(&tpm);
	for (unsigned int i = 0; i < BOOT_PCRS; i++)
		criteria_add(&baseline, RULE_PCR + i, boot.value[i], bytes_of_string(""));
}

static void measure_entries(struct bytes batch, uint32_t *index)
{
	for (struct reader in = READER(batch); in.rest.len; ++*index) {
		struct ima_entry entry;
		struct ima_file file;

		get_ima_entry(&in, &entry);
		if (entry.pcr != IMA_PCR)
			continue;
		if (!ima_entry_file(&entry, &file))
			die(STATUS_BAD_INPUT, "boot with 'ima_template=ima-ng ima_hash=sha256'");
		if (ima_is_unsure(file.digest))
			note("'%.*s' was writable while it was measured, which tokens refuse",
			     (int)file.path.len, file.path.data);
		else if (*index || !ima_is_boot_aggregate(&file))
			criteria_add_measured(&baseline, file.digest, file.path);
	}
}

static void measure_log(void)
{
	struct ima_reader *log = xalloc(sizeof(*log));
	int err = ima_reader_open(log, IMA_LOG_PATH);
	struct bytes batch;
	uint32_t index = 0;

	while (!err && !(err = ima_reader_batch(log, index, &batch)) && batch.len)
		measure_entries(batch, &index);
	ima_reader_close(log);
	errno = -err;
	if (err)
		die_errno("cannot read " IMA_LOG_PATH);
	if (index < 2)
		die(STATUS_NOT_READY,
		    "IMA measures nothing here; copy " IMA_POLICY " to /etc/ima and reboot");
}

void attest_baseline(void)
{
	if (!operand(0)) {
		measure_boot();
		measure_log();
	}
	progress_start("measured", 0);
	for (size_t i = 0; operand(i); i++)
		measure_path(operand(i));
	progress_clear();
	settle(&baseline);
	print_criteria(&baseline);
	criteria_free(&baseline);
}
