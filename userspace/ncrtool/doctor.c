// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that finds what keeps NCR from working on this machine. It changes nothing. */
#include <stdio.h>

#include "commands.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/platform.h"
#include "common/report.h"
#include "options.h"

static const char *check_installed(void)
{
	return platform_check_installed("ncr") ?: platform_check_installed("zia") ?:
	       platform_check_installed("netauth");
}

/* One key signs all three modules, and the other two are loaded only when they are needed. */
static const char *check_signature(void)
{
	return platform_check_signature("ncr");
}

static const char *check_device(void)
{
	struct ncr *ncr;

	if (!platform_has_loaded("ncr"))
		return "ncr.ko is not loaded; run 'systemctl restart ncr' as root";
	if (ncr_open(&ncr) < 0)
		return xformat("%s", ncr_error());
	ncr_close(ncr);
	return NULL;
}

static const char *check_master_key(void)
{
	if (!check_device() && attribute(kernel_status(), NCR_ATTR_MASTER_IDS).len)
		return NULL;
	return "no master key is loaded; run 'systemctl restart ncr' or 'ncrtool init' as root";
}

static const struct {
	const char *name;
	const char *(*run)(void);
	const char *passed;
	bool only_warns;
} checks[] = {
	{ "kernel", platform_check_kernel, "this kernel is supported", false },
	{ "headers", platform_check_headers, "its headers are installed", true },
	{ "modules", check_installed, "ncr.ko, zia.ko and netauth.ko are installed", false },
	{ "secure-boot", check_signature, "no demand for signatures keeps them out", false },
	{ "device", check_device, "/dev/ncr opens", false },
	{ "master-key", check_master_key, "a master key is loaded", false },
	{ "bpf-lsm", platform_check_bpf_lsm, "the kernel runs BPF security hooks", false },
};

static void print_check(const char *name, const char *result, const char *text)
{
	if (!option(OPT_JSON)) {
		printf("%-8s %-12s %s\n", result, name, as_text(bytes_of_string(text)));
		return;
	}
	json_open(name, '{');
	json_string("result", result);
	json_string("text", text);
	json_close('}');
}

void cmd_doctor(void)
{
	const char *first = NULL;

	options_check("doctor", OPT(STORE), 0);
	if (option(OPT_JSON))
		json_open(NULL, '{');
	for_each_row(check, checks) {
		const char *fault = check->run(), *result = "ok";

		if (fault)
			result = check->only_warns ? "warning" : "failed";
		if (fault && !check->only_warns && !first)
			first = check->name;
		print_check(check->name, result, fault ?: check->passed);
	}
	if (option(OPT_JSON))
		json_close('}');
	output_finish();
	if (first)
		die(STATUS_NOT_READY, "the check '%s' failed; mend that first", first);
}
