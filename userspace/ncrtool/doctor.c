// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that finds what keeps NCR from working on this machine. It changes nothing. */
#include <stdio.h>
#include <unistd.h>

#include "boot.h"
#include "commands.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/platform.h"
#include "common/report.h"
#include "masterfile.h"
#include "options.h"

/* The kernel that is asked about. */
static const char *release;

static const char *check_kernel(void)
{
	return platform_check_kernel(release);
}

static const char *check_headers(void)
{
	return platform_check_headers(release);
}

static const char *missing_module(const char *kernel)
{
	return platform_check_installed("ncr", kernel) ?: platform_check_installed("zia", kernel) ?:
	       platform_check_installed("netauth", kernel);
}

static const char *check_installed(void)
{
	return missing_module(release);
}

static const char *fault_of(const char *kernel)
{
	return platform_check_kernel(kernel) ?: missing_module(kernel);
}

static const char *check_next_boot(void)
{
	const char *next = boot_next_kernel(), *fault = next ? fault_of(next) : NULL;

	return fault ? xformat("Linux %s will boot next, but %s", next, fault) : NULL;
}

static const char *describe_next_boot(void)
{
	const char *next = boot_next_kernel();

	return next ? xformat("Linux %s will boot next, and has the modules", next) :
		      "/boot has no kernel to check";
}

static const char *check_other_kernels(void)
{
	const char *next = boot_next_kernel(), *faults = NULL, *fault;

	for (const char **kernel = boot_kernels(); *kernel; kernel++) {
		fault = strcmp(*kernel, next) ? fault_of(*kernel) : NULL;
		if (fault)
			faults = faults ? xformat("%s. %s", faults, fault) : fault;
	}
	return faults;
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

enum { WARNS = 1 << 0, ANY_KERNEL = 1 << 1 };

static const struct {
	const char *name;
	const char *(*run)(void);
	const char *passed;
	unsigned int flags;
	const char *(*describe)(void);	/* in place of @passed */
} checks[] = {
	{ "kernel", check_kernel, "this kernel is recent enough", ANY_KERNEL, NULL },
	{ "headers", check_headers, "its headers are installed", ANY_KERNEL | WARNS, NULL },
	{ "modules", check_installed, "ncr.ko, zia.ko and netauth.ko are installed",
	  ANY_KERNEL, NULL },
	{ "pages", platform_check_pages, "zia can work with the size of its pages", WARNS, NULL },
	{ "secure-boot", check_signature, "no demand for signatures keeps the modules out", 0, NULL },
	{ "device", check_device, "/dev/ncr opens", 0, NULL },
	{ "master-key", check_master_key, "a master key is loaded", 0, NULL },
	{ "at-rest", NULL, NULL, 0, masterfile_describe },
	{ "bpf-lsm", platform_check_bpf_lsm, "the kernel runs BPF security hooks", 0, NULL },
	{ "next-boot", check_next_boot, NULL, 0, describe_next_boot },
	{ "others", check_other_kernels, "no other installed kernel lacks the modules",
	  WARNS, NULL },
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
	release = operand(0) ?: platform_release();
	if (operand(0) && (strchr(release, '/') || access(xformat("/lib/modules/%s", release), F_OK)))
		die(STATUS_NOT_FOUND, "Linux %s is not installed; /lib/modules lists those that are",
		    release);
	if (option(OPT_JSON))
		json_open(NULL, '{');
	for_each_row(check, checks) {
		const char *fault, *result = "ok";

		if (operand(0) && !(check->flags & ANY_KERNEL))
			continue;
		fault = check->run ? check->run() : NULL;
		if (fault)
			result = check->flags & WARNS ? "warning" : "failed";
		if (fault && !(check->flags & WARNS) && !first)
			first = check->name;
		print_check(check->name, result, fault ?: check->passed ?: check->describe());
	}
	if (option(OPT_JSON))
		json_close('}');
	output_finish();
	if (first)
		die(STATUS_NOT_READY, "the check '%s' failed; mend that first", first);
}
