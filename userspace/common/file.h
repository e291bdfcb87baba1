/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program's own files. They are written whole or not at all, and outlast a crash. */
#ifndef COMMON_FILE_H
#define COMMON_FILE_H

#include <sys/types.h>

#include "bytes.h"

/* Both go through PATH.new, so the caller keeps other writers out. This one never overwrites. */
void file_create(const char *path, struct bytes data, mode_t mode);
void file_replace(const char *path, struct bytes data, mode_t mode);
/* For a daemon: returns a negative errno where file_replace() dies. */
int file_try_replace(const char *path, struct bytes data, mode_t mode);

/* Allocates all of a regular file of at most @limit bytes, or returns a negative errno. */
int file_read(const char *path, size_t limit, struct bytes *data);

/* Makes it with @mode, and its parents, if they are missing. Dies if it cannot. */
void folder_make(const char *path, mode_t mode);
const char *directory_of(const char *path);
void sync_directory_of(const char *path);

#endif /* COMMON_FILE_H */
