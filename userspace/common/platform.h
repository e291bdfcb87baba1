/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the modules need of this machine. Each check gives NULL, or the fault and what to do. */
#ifndef COMMON_PLATFORM_H
#define COMMON_PLATFORM_H

#include <stdbool.h>

#define NO_BPF_LSM "this kernel does not run BPF security hooks, which netAuth needs; add bpf to " \
		   "the lsm= list on its command line, and restart"

/* The running kernel's. */
const char *platform_release(void);
/* @pattern is as in the shell. A file that cannot be read has no line. */
bool platform_file_has_line(const char *path, const char *pattern);

const char *platform_check_kernel(const char *release);
const char *platform_check_headers(const char *release);
/* Passes if @module is there for modprobe. */
const char *platform_check_installed(const char *module, const char *release);
const char *platform_check_pages(void);
/* Fails if @module is not loaded, and the kernel insists on signatures. */
const char *platform_check_signature(const char *module);
const char *platform_check_bpf_lsm(void);

bool platform_has_loaded(const char *module);
/* The first of those faults that keeps @module out of the kernel, or else @otherwise. */
const char *platform_why_absent(const char *module, const char *otherwise);

#endif /* COMMON_PLATFORM_H */
