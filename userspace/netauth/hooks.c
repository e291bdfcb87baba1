// SPDX-License-Identifier: GPL-2.0-or-later
#include <bpf/libbpf.h>
#include <netauth.h>
#include <stdio.h>

#include "common/platform.h"
#include "common/report.h"
#include "hooks.h"
#include "module.h"

#define NOT_ACTIVE "the hooks are not active, so no policy is loaded"

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"hooks_object: .incbin \"" HOOKS_OBJECT "\"\n"
	"hooks_object_end:\n"
	".popsection\n");

extern const char hooks_object[] __attribute__((visibility("hidden")));
extern const char hooks_object_end[] __attribute__((visibility("hidden")));

__printf(2, 0) static int print_warning(enum libbpf_print_level level, const char *fmt,
					va_list args)
{
	return level == LIBBPF_WARN ? vfprintf(stderr, fmt, args) : 0;
}

static noreturn void hooks_refuse(const char *step)
{
	die(STATUS_NOT_READY, NOT_ACTIVE ": cannot %s them: %s; the kernel needs CONFIG_BPF_LSM, "
	    "and BTF for itself and for netauth.ko", step, strerror(errno));
}

void hooks_activate(void)
{
	static const struct meaning meanings[] = {
		{ EOPNOTSUPP, NO_BPF_LSM },
		{ ENOLINK, "they are not this module's; install netauth and netauth.ko together" },
		{ }
	};
	struct netauth_hooks hooks = { 0 };
	struct bpf_program *program;
	struct bpf_object *object;
	int ret;

	need(device_is_current("load the policy"));
	if (module_status().flags & NETAUTH_STATUS_HOOKS)
		return;

	libbpf_set_print(print_warning);
	object = bpf_object__open_mem(hooks_object, (uintptr_t)hooks_object_end -
				      (uintptr_t)hooks_object, NULL);
	if (!object || bpf_object__load(object))
		hooks_refuse("load");
	bpf_object__for_each_program(program, object) {
		struct bpf_link *link = bpf_program__attach(program);

		if (!link || hooks.count == NETAUTH_MAX_HOOKS)
			hooks_refuse("attach");
		hooks.links[hooks.count++] = bpf_link__fd(link);
	}
	ret = device_call(NETAUTH_IOC_ATTACH, &hooks, "use them", meanings);
	if (ret < 0 && ret != -EEXIST)
		die(STATUS_NOT_READY, NOT_ACTIVE ": %s", netauth_error());
}
