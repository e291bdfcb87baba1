// SPDX-License-Identifier: GPL-2.0-or-later
/* A status file is the session's handshake hash, and then a reply as the token sends it. */
#include "status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "verifier.h"

#define LOCK_PATH	ATTEST_RUN_FOLDER "/lock"

static const char *path_of(uint32_t token)
{
	return xformat(ATTEST_RUN_FOLDER "/%u", token);
}

/* The agent's lock is a write lock, which a reader can see and cannot take. */
static bool agent_runs(void)
{
	int fd = open(LOCK_PATH, O_RDONLY | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	bool locked = fd >= 0 && !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;

	if (fd >= 0)
		close(fd);
	return locked;
}

void attest_status_read(uint32_t token, const uint8_t handshake[DIGEST_SIZE],
			struct attest_status *status)
{
	struct attest_reply reply;
	struct bytes file;

	*status = (struct attest_status){ .verdict = VERDICT_NO_AGENT };
	if (!agent_runs())
		return;
	status->verdict = VERDICT_CONTINUE;
	if (!file_read(path_of(token), DIGEST_SIZE + ATTEST_REPLY_MAX, &file) &&
	    file.len > DIGEST_SIZE &&
	    !memcmp(bytes_take(&file, DIGEST_SIZE).data, handshake, DIGEST_SIZE) &&
	    attest_reply_parse(&reply, file))
		attest_status_from_reply(status, &reply);
}

void attest_status_from_reply(struct attest_status *status, const struct attest_reply *reply)
{
	*status = (struct attest_status){
		.verdict = reply->verdict, .period = reply->period, .entries = reply->entries,
		.unapproved = reply->unapproved,
	};
	memcpy(status->detail, reply->body.data, reply->body.len);
}

const char *attest_status_sentence(char out[ATTEST_SENTENCE_SIZE],
				   const struct attest_status *status)
{
	const char *remedy = verdict_remedy(status->verdict);
	char more[sizeof(" (and 4294967295 more)")] = "";

	if (status->verdict == VERDICT_UNAPPROVED && status->unapproved > 1)
		snprintf(more, sizeof(more), " (and %u more)", status->unapproved - 1);
	snprintf(out, ATTEST_SENTENCE_SIZE, "%s%s%s%s%s%s", verdict_meaning(status->verdict),
		 *status->detail ? ": " : "", status->detail, more, *remedy ? "; " : "", remedy);
	return out;
}

/* The file is new, and unreadable until it is locked, so no user can get in the way. */
int attest_status_claim(void)
{
	int fd, err;

	folder_make(ATTEST_RUN_FOLDER, 0755);
	if (agent_runs())
		return -EAGAIN;
	unlink(LOCK_PATH);
	fd = open(LOCK_PATH, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -errno;
	if (!fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) && !fchmod(fd, 0644))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

int attest_status_write(uint32_t token, uid_t owner, const uint8_t handshake[DIGEST_SIZE],
			const struct attest_status *status)
{
	uint8_t file[DIGEST_SIZE + ATTEST_REPLY_MAX];
	struct writer out = WRITER(file, sizeof(file));
	const char *path = path_of(token);

	put_bytes(&out, handshake, DIGEST_SIZE);
	put_attest_reply(&out, &(struct attest_reply){
		status->verdict, status->period, status->entries, status->unapproved,
		bytes_of_string(status->detail),
	});
	return file_try_replace(path, written(&out), 0400) ?: (chown(path, owner, -1) ? -errno : 0);
}

void attest_status_remove(uint32_t token)
{
	unlink(path_of(token));
}
