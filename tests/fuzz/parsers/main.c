// SPDX-License-Identifier: GPL-2.0-or-later
/* libFuzzer's way into the target that FUZZ_TARGET names. */
#include <fcntl.h>
#include <setjmp.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "target.h"

static const struct target {
	const char *name;
	bool (*run)(const uint8_t *data, size_t len);
	bool is_command;	/* it may call die(), and leaves its memory for exit() to free */
} targets[] = {
	{ "answers", fuzz_answers, true },
	{ "attest", fuzz_attest, false },
	{ "certificate", fuzz_certificate, true },
	{ "client", fuzz_client, true },
	{ "criteria", fuzz_criteria, false },
	{ "domain", fuzz_domain, true },
	{ "enrolled", fuzz_enrolled, true },
	{ "keyfile", fuzz_keyfile, false },
	{ "log", fuzz_log, true },
	{ "policy", fuzz_policy, true },
	{ "roster", fuzz_roster, true },
	{ "saved-policy", fuzz_saved_policy, true },
	{ "softhsm", fuzz_softhsm, true },
	{ "store", fuzz_store, false },
	{ "token", fuzz_token, false },
};

static const struct target *target;
static unsigned long accepted;
static bool is_running, may_exit;
static jmp_buf exited;
static int report_fd;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);
void __lsan_disable(void);
noreturn void __real_exit(int status);
noreturn void __wrap_exit(int status);

void __wrap_exit(int status)
{
	if (!is_running)
		__real_exit(status);
	assert(may_exit && status != STATUS_OK && status != STATUS_SYSTEM);
	longjmp(exited, 1);
}

void forbid_exit(void)
{
	may_exit = false;
}

const char *scratch_file(const char *name, const void *data, size_t len)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	assert(fd >= 0);
	if (!write_all(fd, bytes_of(data, len)) || close(fd))
		abort();
	return name;
}

static void report_accepted(void)
{
	dprintf(report_fd, "stat::accepted: %lu\n", accepted);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("FUZZ_TARGET") ?: "";

	program_name = **argv;
	for_each_row(row, targets)
		if (!strcmp(row->name, name))
			target = row;
	if (!target)
		die(STATUS_USAGE, "FUZZ_TARGET names no target; see tests/fuzz/parsers/main.c");
	report_fd = dup(STDERR_FILENO);
	if (sodium_init() < 0 || atexit(report_accepted))
		abort();
	if (target->is_command) {
		*argv = memcpy(xalloc((*argc + 2) * sizeof(**argv)), *argv, *argc * sizeof(**argv));
		(*argv)[(*argc)++] = "-detect_leaks=0";
		__lsan_disable();
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const void *mark = memory_mark();

	is_running = true;
	may_exit = target->is_command;
	if (!setjmp(exited))
		accepted += target->run(data, len);
	is_running = false;
	memory_release(mark);
	return 0;
}
