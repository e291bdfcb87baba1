/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the client's sources take from Linux, for the systems that lack it. */
#ifndef __linux__

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <time.h>

#ifdef __APPLE__
#include <sys/random.h>
#endif

#define explicit_bzero sodium_memzero

#ifndef __FreeBSD__
#define mempcpy(to, from, len) ((void *)((char *)memcpy(to, from, len) + (len)))
#endif

#ifndef CLOCK_BOOTTIME
#define CLOCK_BOOTTIME CLOCK_MONOTONIC
#endif

#ifndef O_PATH
#define O_PATH O_RDONLY
#endif

#endif
