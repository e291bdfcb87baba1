// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "memory.h"
#include "platform.h"

#define SUPPORTED_SERIES	"6.12"

/* Linux 6.8's, and so not in Debian 12's headers. The call needs no securityfs. */
#define NR_LSM_LIST_MODULES	461
#define BPF_LSM_ID		109

static const char *platform_release(void)
{
	static struct utsname name;

	uname(&name);
	return name.release;
}

static bool file_mentions(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, text);
	free(line);
	fclose(file);
	return found;
}

const char *platform_check_kernel(void)
{
	if (bytes_start_with(bytes_of_string(platform_release()),
			     bytes_of_string(SUPPORTED_SERIES ".")))
		return NULL;
	return xformat("Linux %s is not supported; install and boot Linux " SUPPORTED_SERIES
		       ", which is linux-image-" SUPPORTED_SERIES "-amd64 in Debian 12 and "
		       "linux-image-amd64 in Debian 13", platform_release());
}

const char *platform_check_headers(void)
{
	if (!access(xformat("/lib/modules/%s/build/Makefile", platform_release()), F_OK))
		return NULL;
	return xformat("the modules cannot be built without this kernel's headers; "
		       "run 'apt install linux-headers-%s' as root", platform_release());
}

bool platform_has_loaded(const char *module)
{
	return !access(xformat("/sys/module/%s/initstate", module), F_OK);
}

const char *platform_check_installed(const char *module)
{
	if (platform_has_loaded(module) ||
	    file_mentions(xformat("/lib/modules/%s/modules.dep", platform_release()),
			  xformat("/%s.ko", module)))
		return NULL;
	return xformat("%s.ko is not installed for Linux %s; %s", module, platform_release(),
		       platform_check_headers() ?:
		       "install ncr-dkms, or run 'dkms autoinstall' as root");
}

const char *platform_check_signature(const char *module)
{
	const char *lockdown = "/sys/kernel/security/lockdown";

	if (platform_has_loaded(module) ||
	    !(file_mentions("/sys/module/module/parameters/sig_enforce", "Y") ||
	      file_mentions(lockdown, "[integrity]") || file_mentions(lockdown, "[confid")))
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
	return platform_check_kernel() ?: platform_check_installed(module) ?:
	       platform_check_signature(module) ?: otherwise;
}
