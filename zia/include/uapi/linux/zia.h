/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctls of a zia mount. All are made on an open directory. The root of a
 * mount can be opened while the token is away, and by a user who has none.
 *
 * The layout is the same for 32-bit callers. Fields called reserved, and flags
 * that are not named here, must be zero on the way in (EINVAL).
 *
 * Mount options:
 *   key=FD:HANDLE      a local key, as a handle in an open /dev/ncr; may be repeated
 *   plaintext_ttl=N    seconds that an idle page stays plaintext; remount changes it
 *   set=HEX            refuse the volume unless its root has the set with this id
 *   pin=FD             the same, by a file that Documentation/zia-format.md describes;
 *                      the module fills it if it is empty or set= is given, and
 *                      keeps it up to date when the root is rekeyed
 * Errors of mount, which fsopen(2)'s log explains:
 *   EMEDIUMTYPE        the directory is not a volume
 *   EUCLEAN            the root's keyfile or set is damaged
 *   EPROTONOSUPPORT    the volume needs a newer module
 *   ENOKEY             the volume needs a key= that was not given
 *   EKEYREJECTED       the root's set is not the one that set= or pin= names
 *   EBUSY              the tree is being repaired, overlaps a mounted one, or is
 *                      mounted with options that conflict
 */
#ifndef _UAPI_LINUX_ZIA_H
#define _UAPI_LINUX_ZIA_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Grows by one with each release that adds to this file. */
#define ZIA_ABI_VERSION		2
/* The first and the last version of the disk format that the module opens. */
#define ZIA_FORMAT_VERSION	1
#define ZIA_FORMAT_NEWEST	2
/* As statmount(2) gives it. Since version 2, statfs(2) gives ext4's. */
#define ZIA_SUPER_MAGIC		0x5a494131

#define ZIA_SET_ID_SIZE		16
#define ZIA_SET_MAX_SIZE	552
#define ZIA_MAX_LOCAL_KEYS	16

#define ZIA_STATUS_SCREEN_LOCKED	(1U << 0)
#define ZIA_STATUS_INIT_ON_FREE		(1U << 1)	/* the kernel wipes all that it frees */

/**
 * struct zia_status - a whole mount
 * @flags: ZIA_STATUS_* bits
 * @plaintext_ttl: the mount option
 * @sets: KEK sets that the mount has met
 * @open_sets: those of them that someone can use now
 * @plaintext_bytes: file contents that are plaintext in memory
 * @pinned_pages: plaintext pages that had to go, but that someone still holds
 * @cached_keys: directory keys in memory
 * @round_trips: requests for keys that have been sent to tokens
 * @reserved: zero
 */
struct zia_status {
	__u32 flags;
	__u32 plaintext_ttl;
	__u32 sets;
	__u32 open_sets;
	__aligned_u64 plaintext_bytes;
	__aligned_u64 pinned_pages;
	__aligned_u64 cached_keys;
	__aligned_u64 round_trips;
	__aligned_u64 reserved[6];
};

enum zia_access {
	ZIA_ACCESS_GRANTED = 0,
	ZIA_ACCESS_AWAY = 1,		/* the caller's token is away, or its lease has lapsed */
	ZIA_ACCESS_DENIED = 2,		/* the caller has no token with a KEK of the set */
};

#define ZIA_SET_LOCAL		(1U << 0)	/* its KEK is a local key */
#define ZIA_SET_OPEN		(1U << 1)	/* someone can use it now */

/**
 * struct zia_set_info - a KEK set
 * @id: the start of the descriptor's SHA-256
 * @flags: ZIA_SET_* bits
 * @access: enum zia_access, for the caller
 * @size: bytes in @descriptor; zero if there is no such set
 * @reserved: zero
 * @descriptor: see Documentation/kek-sets.md
 */
struct zia_set_info {
	__u8 id[ZIA_SET_ID_SIZE];
	__u32 flags;
	__u32 access;
	__u32 size;
	__u32 reserved;
	__u8 descriptor[ZIA_SET_MAX_SIZE];
};

/**
 * struct zia_directory_info - the sets of one directory
 * @set: the one that it has
 * @next: the one that it is being rekeyed to, if any
 */
struct zia_directory_info {
	struct zia_set_info set;
	struct zia_set_info next;
};

/**
 * struct zia_rekey_begin - the set that a directory is to get
 * @size: bytes in @descriptor
 * @key_fd: for a local set that the mount has not met, an open /dev/ncr
 * @key_handle: and the key's handle in it; otherwise both are zero
 * @reserved: zero
 * @descriptor: from NCRIO_KEK_SET_CREATE, without the wrapped key that follows it.
 *	Its version is the format to move to, unless the directory has a newer one.
 */
struct zia_rekey_begin {
	__u32 size;
	__s32 key_fd;
	__u32 key_handle;
	__u32 reserved;
	__u8 descriptor[ZIA_SET_MAX_SIZE];
};

/**
 * struct zia_rekey_entry - an entry of the directory
 * @name: its name, with a terminator
 */
struct zia_rekey_entry {
	char name[256];
};

#define ZIA_IOC_MAGIC		0xb9

/* Returns ZIA_ABI_VERSION. These three need no token, and never wait for one. */
#define ZIA_IOC_VERSION		_IO(ZIA_IOC_MAGIC, 0xc0)
#define ZIA_IOC_STATUS		_IOR(ZIA_IOC_MAGIC, 0xc1, struct zia_status)
#define ZIA_IOC_DIRECTORY	_IOR(ZIA_IOC_MAGIC, 0xc2, struct zia_directory_info)

/*
 * Points at 1 while the screen is locked, when the mount acts as if it had
 * plaintext_ttl=0, and at 0 afterwards. Needs no token. EPERM: the caller
 * neither owns the mount's root nor has CAP_SYS_ADMIN.
 */
#define ZIA_IOC_SCREEN_LOCK	_IOW(ZIA_IOC_MAGIC, 0xc3, __u32)

/*
 * Rekeying: BEGIN on each directory from the top down, ENTRY on all that is not
 * a directory, and FINISH on each directory from the bottom up. Each call may be
 * repeated. They wait for the caller's token, which needs a KEK of both sets.
 *   EPERM     the caller does not own the directory (BEGIN, unless its parent has
 *             begun with the same set, and that is not local), or could not replace the entry
 *   EALREADY  BEGIN: the directory is on its way to another set
 *   EEXIST    BEGIN: another set has the same tag; make a new one
 *   EDQUOT    BEGIN: the mount has met 512 sets, and the caller lacks CAP_SYS_ADMIN
 *   EBADMSG   BEGIN: the descriptor is damaged
 *   EINVAL    BEGIN: the set is of a newer format than the root has begun.
 *             ENTRY: the directory has not begun
 *   EBUSY     ENTRY: the file is open. FINISH: an entry still has the old set or format
 */
#define ZIA_IOC_REKEY_BEGIN	_IOW(ZIA_IOC_MAGIC, 0xc4, struct zia_rekey_begin)
#define ZIA_IOC_REKEY_ENTRY	_IOW(ZIA_IOC_MAGIC, 0xc5, struct zia_rekey_entry)
#define ZIA_IOC_REKEY_FINISH	_IO(ZIA_IOC_MAGIC, 0xc6)

#endif /* _UAPI_LINUX_ZIA_H */
