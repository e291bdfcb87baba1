/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Mounting. These functions die when they fail, with what the kernel has to say. */
#ifndef ZIA_MOUNT_H
#define ZIA_MOUNT_H

#include <stdbool.h>

bool is_remount(const char *list);

/* Starts a new file system of @type. */
int context_open(const char *type);
/* Gives it @name with @value, or alone if that is NULL. */
void context_set(int context, const char *name, const char *value);
/* Gives it the local key whose handle in kernel() is @key. */
void context_set_key(int context, int key);
/* Gives it mount options, and returns those that are MOUNT_ATTR_* bits. */
unsigned int context_set_list(int context, const char *list);
/* Returns a mount that is attached nowhere. Messages call the source @lower. */
int context_mount(int context, const char *lower, unsigned int attributes);

/* Dies unless the caller can mount on @path. */
int mountpoint_open(const char *path);
void mount_attach(int mount, int mountpoint, const char *path);

/* Mounts that are made between these are seen by nobody else, and then go. Leaving enters /. */
int namespace_enter(void);
void namespace_leave(int before);

/* With the options @list, and its pin. */
void mount_volume(const char *lower, const char *path, const char *list);

/* All of main(), for mount.zia. */
int mount_helper(int argc, char **argv);

#endif /* ZIA_MOUNT_H */
