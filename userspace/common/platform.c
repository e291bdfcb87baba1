// SPDX-License-Identifier: GPL-2.0-or-later
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "memory.h"
#include "platform.h"

#define OLDEST_SERIES		"6.12"
#define ZIA_PAGE_SIZE		4096

/* Linux 6.8's, and so not in Debian 12's headers. The call needs no securityfs. */
#define NR_LSM_LIST_MODULES	461
#define BPF_LSM_ID		109

const char *platform_release(void)
{
	static struct utsname name;

	uname(&name);
	return name.release;
}

bool platform_file_has_line(const char *path, const char *pattern)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = !fnmatch(pattern, line, 0);
	free(line);
	fclose(file);
	return found;
}

static bool file_mentions(const char *path, const char *text)
{
	return platform_file_has_line(path, xformat("*%s*", text));
}

const char *platform_check_kernel(const char *release)
{
	if (strverscmp(release, OLDEST_SERIES) >= 0)
		return NULL;
	return xformat("Linux %s is too old; install and boot Linux " OLDEST_SERIES " or later, "
		       "which Debian 12 has as linux-image-" OLDEST_SERIES "-ARCHITECTURE", release);
}

const char *platform_check_headers(const char *release)
{
	if (!access(xformat("/lib/modules/%s/build/Makefile", release), F_OK))
		return NULL;
	return xformat("the modules cannot be built without this kernel's headers; "
		       "run 'apt install linux-headers-%s' as root", release);
}

bool platform_has_loaded(const char *module)
{
	return !access(xformat("/sys/module/%s/initstate", module), F_OK);
}

const char *platform_check_installed(const char *module, const char *release)
{
	const char *folder = xformat("/lib/modules/%s", release);

	if (!strcmp(release, platform_release()) && platform_has_loaded(module))
		return NULL;
	if (file_mentions(xformat("%s/modules.alias", folder), xformat(" ncr-unbuilt-%s ", module)))
		return xformat("%s.ko could not be built for Linux %s; boot another kernel, or "
			       "install a newer NCR; make.log in /var/lib/dkms/ncr has the cause",
			       module, release);
	if (file_mentions(xformat("%s/modules.dep", folder), xformat("/%s.ko", module)))
		return NULL;
	return xformat("%s.ko is not installed for Linux %s; %s", module, release,
		       platform_check_headers(release) ?:
		       xformat("install ncr-dkms, or run 'dkms autoinstall -k %s' as root", release));
}

const char *platform_check_pages(void)
{
	if (getpagesize() == ZIA_PAGE_SIZE)
		return NULL;
	return xformat("zia needs pages of 4 KiB, and this kernel's have %d; keys and netAuth work, "
		       "and for volumes boot a kernel such as linux-image-arm64", getpagesize() >> 10);
}

const char *platform_check_signature(const char *module)
{
	const char *lockdown = "/sys/kernel/security/lockdown";

	if (platform_has_loaded(module) ||
	    !(file_mentions("/sys/module/module/parameters/sig_enforce", "Y") ||
	      file_mentions(lockdown, "\\[integrity") || file_mentions(lockdown, "\\[confid")))
		return NULL;
	return xformat("%s.ko is not loaded, and under Secure Boot or lockdown the kernel takes only "
		       "modules signed with a key that it trusts; if 'modprobe %s' is refused, run "
		       "'mokutil --import /var/lib/dkms/mok.pub' as root, restart, and choose "
		       "'Enroll MOK'", module, module);
}

const char *platform_check_bpf_lsm(void)
{
	uint64_t ids[64];
	uint32_t size = sizeof(ids);
	long count = syscall(NR_LSM_LIST_MODULES, ids, &size, 0);

	/* An old kernel or a sandbox refuses the call. */
	if (count < 0)
		return file_mentions("/sys/kernel/security/lsm", "bpf") ? NULL : NO_BPF_LSM;
	for (long i = 0; i < count; i++)
		if (ids[i] == BPF_LSM_ID)
			return NULL;
	return NO_BPF_LSM;
}

const char *platform_why_absent(const char *module, const char *otherwise)
{
	if (platform_has_loaded(module))
		return otherwise;
	return platform_check_kernel(platform_release()) ?:
	       (strcmp(module, "zia") ? NULL : platform_check_pages()) ?:
	       platform_check_installed(module, platform_release()) ?:
	       platform_check_signature(module) ?: otherwise;
}
