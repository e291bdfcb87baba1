// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "clock.h"
#include "progress.h"
#include "report.h"

#define TERMINAL_PERIOD_MS	250
#define LOG_PERIOD_MS		10000

static struct {
	const char *verb;
	uint64_t total, objects, bytes;
	uint64_t due_ms;
	bool on_terminal, is_shown;
} job;

static void progress_schedule(void)
{
	job.due_ms = now_ms() + (job.on_terminal ? TERMINAL_PERIOD_MS : LOG_PERIOD_MS);
}

void progress_start(const char *verb, uint64_t total)
{
	progress_clear();
	job = (typeof(job)){ .verb = verb, .total = total, .on_terminal = isatty(STDERR_FILENO) };
	progress_schedule();
}

void progress_add(uint64_t objects, uint64_t bytes)
{
	char of_total[32] = "";

	job.objects += objects;
	job.bytes += bytes;
	if (!job.verb || now_ms() < job.due_ms)
		return;
	if (job.total >= job.objects && job.total)
		snprintf(of_total, sizeof(of_total), " of %" PRIu64, job.total);
	progress_clear();
	fprintf(stderr, "%s: %s %" PRIu64 "%s objects, %" PRIu64 " MiB%s", program_name, job.verb,
		job.objects, of_total, job.bytes >> 20, job.on_terminal ? "" : "\n");
	job.is_shown = job.on_terminal;
	progress_schedule();
}

void progress_clear(void)
{
	if (job.is_shown)
		fputs("\r\033[K", stderr);
	job.is_shown = false;
}
