// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "options.h"
#include "pair-fido2.h"
#include "zia/shared/daemon.h"
#include "zia/shared/host.h"
#include "zia/shared/places.h"

static struct fido2_credential credential;
static pid_t helper;
static int channel;

/* It has said why it failed. */
static void await_helper(void)
{
	int status = child_wait(helper, 0);

	if (status)
		exit(WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SYSTEM);
}

const struct fido2_credential *fido2_enrol_begin(uid_t uid)
{
	const char *const argv[] = {
		program_beside("zia-fido2"), "enrol", xformat("%u", uid),
		option(OPT_PIN_FILE) ? xformat("--pin-file=%s", option(OPT_PIN_FILE)) : NULL, NULL
	};
	uint8_t *made = xalloc(CREDENTIAL_MAX_SIZE);
	ssize_t len;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ||
	    (helper = spawn(argv, (struct spawn_options){ .output = ends[1] })) < 0)
		die_errno("cannot run zia-fido2");
	close(ends[1]);
	channel = ends[0];
	len = TEMP_FAILURE_RETRY(recv(channel, made, CREDENTIAL_MAX_SIZE, 0));
	if (len <= 0)
		await_helper();
	if (len <= 0 || fido2_credential_parse(&credential, bytes_of(made, len)))
		die(STATUS_SYSTEM, "zia-fido2 is of another version");
	return &credential;
}

void fido2_enrol_save(void)
{
	folder_make(host_folder(), 0755);
	folder_make(host_path(FIDO2_FOLDER), 0700);
	file_replace(fido2_credential_path(credential.key), fido2_credential_format(&credential),
		     0600);
}

void fido2_enrol_finish(void)
{
	send(channel, "", 1, MSG_NOSIGNAL);
	await_helper();
}

void fido2_forget(const uint8_t key[PUBLIC_KEY_SIZE])
{
	unlink(fido2_update_path(key));
	if (!unlink(fido2_credential_path(key)))
		sync_directory_of(fido2_credential_path(key));
}
