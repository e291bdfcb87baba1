// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

#include "commands.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/platform.h"
#include "common/report.h"
#include "localkey.h"
#include "mount.h"
#include "mountpoint.h"
#include "pin.h"
#include "zia/volume/layout.h"
#include "zia/volume/mounts.h"

#define MAX_VALUE	255	/* that fsconfig() takes */
#define MAX_LOG_LINE	512
#define ALL_ATTRIBUTES	(MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | \
			 MOUNT_ATTR_NOEXEC | MOUNT_ATTR__ATIME | MOUNT_ATTR_NODIRATIME | \
			 MOUNT_ATTR_NOSYMFOLLOW)

/* mount(8)'s statuses. */
#define HELPER_USAGE	1
#define HELPER_FAILED	32

/* Options that are about the mount, or are only for mount(8). The rest go to the file system. */
#define ATIME_FLAGS	(MS_NOATIME | MS_RELATIME | MS_STRICTATIME)
#define MOUNT_FLAGS	(MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_NODIRATIME | MS_NOSYMFOLLOW | \
			 ATIME_FLAGS | MS_REMOUNT | MS_SILENT)
#define FSTAB_FLAGS	(MNT_MS_NOAUTO | MNT_MS_NOFAIL | MNT_MS_NETDEV | MNT_MS_USER | \
			 MNT_MS_USERS | MNT_MS_COMMENT | MNT_MS_XCOMMENT | MNT_MS_XFSTABCOMM)

static const struct {
	unsigned long flag;
	unsigned int attribute;
} attributes_of_flags[] = {
	{ MS_RDONLY, MOUNT_ATTR_RDONLY },
	{ MS_NOSUID, MOUNT_ATTR_NOSUID },
	{ MS_NODEV, MOUNT_ATTR_NODEV },
	{ MS_NOEXEC, MOUNT_ATTR_NOEXEC },
	{ MS_NOSYMFOLLOW, MOUNT_ATTR_NOSYMFOLLOW },
	{ MS_NODIRATIME, MOUNT_ATTR_NODIRATIME },
	{ MS_NOATIME, MOUNT_ATTR_NOATIME },
	{ MS_STRICTATIME, MOUNT_ATTR_STRICTATIME },
};

static const struct {
	int error;
	enum status status;
	const char *text;	/* or else the kernel's */
} refusals[] = {
	{ EMEDIUMTYPE, STATUS_BAD_INPUT, "it is not a volume; make one with 'zia init'" },
	{ EUCLEAN, STATUS_NOT_AUTHENTIC, "its keyfile or KEK set is damaged; run 'zia fsck'" },
	{ EPROTONOSUPPORT, STATUS_BAD_INPUT, "it needs a newer zia.ko" },
	{ ENOKEY, STATUS_NOT_READY,
	  "it needs its local key; give --key NAME, or key=NAME in fstab" },
	{ EKEYREJECTED, STATUS_REFUSED, NULL },
	{ EBUSY, STATUS_CONFLICT, NULL },
};

/* What the kernel logged for the call that has just failed, or else errno's text. */
static const char *context_error(int context)
{
	const char *text = strerror(errno);
	char line[MAX_LOG_LINE];
	ssize_t len;

	while ((len = read(context, line, sizeof(line))) > 2)
		if (line[0] == 'e')
			text = xformat("%.*s", (int)len - 2 - (line[len - 1] == '\n'), line + 2);
	return after_prefix(text, "zia: ") ?: text;
}

int context_open(const char *type)
{
	int context = fsopen(type, FSOPEN_CLOEXEC);

	if (context < 0 && errno == ENODEV)
		die(STATUS_NOT_READY, "this kernel has no %s: %s", type,
		    platform_why_absent(type, xformat("run 'modprobe %s'", type)));
	if (context < 0 && errno == EPERM)
		die(STATUS_REFUSED, "only root can mount; use sudo, or a line in /etc/fstab");
	if (context < 0)
		die_errno("cannot start a %s mount", type);
	return context;
}

void context_set(int context, const char *name, const char *value)
{
	enum status status;
	const char *cause;

	if (!fsconfig(context, value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, name, value, 0))
		return;
	status = status_of(errno);
	cause = context_error(context);
	die(status, "the mount option '%s%s%s' is refused: %s", name, value ? "=" : "", value ?: "",
	    cause);
}

void context_set_key(int context, int key)
{
	uint32_t handle;
	int fd = (int)must(ncr_key_locate(kernel(), key, &handle), "cannot pass the key on");

	context_set(context, "key", xformat("%d:%u", fd, handle));
}

static bool has_option(const char *list, const char *name)
{
	return !mnt_optstr_get_option(list, name, NULL, NULL);
}

bool is_remount(const char *list)
{
	return has_option(list, "remount");
}

/* Applies @option to @flags, and returns the flags of libmount's @map that it sets or clears. */
static unsigned long apply_flags(const char *option, int map, unsigned long *flags)
{
	unsigned long set = 0, kept = ~0UL;

	mnt_optstr_get_flags(option, &set, mnt_get_builtin_optmap(map));
	mnt_optstr_get_flags(option, &kept, mnt_get_builtin_optmap(map));
	/* The last word on access times counts. */
	*flags = (*flags & kept & ~(set & ATIME_FLAGS ? ATIME_FLAGS : 0UL)) | set;
	return set | ~kept;
}

/* Returns whether the file system has no use for it. */
static bool take_generic(const char *name, const char *value, unsigned long *flags)
{
	const char *option = value ? xformat("%s=\"%s\"", name, value) : name;
	unsigned long unused = 0;

	return apply_flags(option, MNT_USERSPACE_MAP, &unused) & FSTAB_FLAGS ||
	       apply_flags(option, MNT_LINUX_MAP, flags) & MOUNT_FLAGS ||
	       !strcmp(name, "defaults") || !strcmp(name, "comment");
}

/* An SELinux context has commas, between quotes. */
static const char *mount_unquoted(const char *value, size_t len)
{
	size_t quote = len > 1 && value[0] == '"' && value[len - 1] == '"';

	return xformat("%.*s", (int)(len - 2 * quote), value + quote);
}

static void set_option(int context, const char *name, const char *value, bool remounting)
{
	/* mount(8) repeats what fstab says, but these count only the first time. */
	if (remounting && (!strcmp(name, "key") || !strcmp(name, "set")))
		return;
	if (!strcmp(name, "key") && value && !strchr(value, ':'))
		context_set_key(context, localkey_load(value));
	else
		context_set(context, name, value);
}

unsigned int context_set_list(int context, const char *list)
{
	char *rest = xformat("%s", list), *raw_name, *raw_value;
	bool remounting = is_remount(list);
	unsigned int attributes = 0;
	size_t name_len, value_len;
	unsigned long flags = 0;
	int end;

	while (!(end = mnt_optstr_next_option(&rest, &raw_name, &name_len, &raw_value,
					      &value_len))) {
		const char *name = xformat("%.*s", (int)name_len, raw_name);
		const char *value = raw_value ? mount_unquoted(raw_value, value_len) : NULL;

		name += strspn(name, " \t");
		if (*name && !take_generic(name, value, &flags))
			set_option(context, name, value, remounting);
	}
	if (end < 0 || *rest)
		die(STATUS_USAGE, "cannot read the mount options '%s'; check their quotes", rest);
	for_each_row(row, attributes_of_flags)
		attributes |= flags & row->flag ? row->attribute : 0;
	return attributes;
}

static noreturn void die_refused(int context, const char *verb, const char *path)
{
	enum status status = status_of(errno);

	for_each_row(row, refusals)
		if (row->error == errno)
			die(row->status, "cannot %s '%s': %s", verb, path,
			    row->text ?: context_error(context));
	die(status, "cannot %s '%s': %s", verb, path, context_error(context));
}

int context_mount(int context, const char *lower, unsigned int attributes)
{
	int mount;

	if (fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		die_refused(context, "mount", lower);
	mount = fsmount(context, FSMOUNT_CLOEXEC, attributes);
	if (mount < 0)
		die_refused(context, "mount", lower);
	close(context);
	return mount;
}

int mountpoint_open(const char *path)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		die_errno("cannot mount on '%s'", path);
	return fd;
}

void mount_attach(int mount, int mountpoint, const char *path)
{
	if (move_mount(mount, "", mountpoint, "",
		       MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH))
		die_errno("cannot mount on '%s'", path);
}

int namespace_enter(void)
{
	int before = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);

	if (before < 0 || unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		die_errno("cannot make a private mount name space");
	return before;
}

void namespace_leave(int before)
{
	if (setns(before, CLONE_NEWNS))
		die_errno("cannot leave the private mount name space");
	close(before);
}

static void mount_remount(const char *path, const char *list)
{
	struct mount_attr attr = { .attr_clr = ALL_ATTRIBUTES };
	int context = fspick(AT_FDCWD, path, FSPICK_CLOEXEC);

	if (context < 0)
		die_errno("cannot remount '%s'", path);
	attr.attr_set = context_set_list(context, list);
	if (fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) ||
	    mount_setattr(AT_FDCWD, path, 0, &attr, sizeof(attr)))
		die_refused(context, "remount", path);
}

void mount_volume(const char *lower, const char *path, const char *list)
{
	char *source = xalloc(PATH_MAX), *target = xalloc(PATH_MAX);
	int error = realpath(lower, source) ? 0 : errno, context, mountpoint, pin;

	if (!realpath(path, target))
		die_errno("cannot mount on '%s'", path);
	/* First, since this matters most when the mount fails. A volume may cover its own tree. */
	if (!geteuid() && strcmp(source, target) != 0 &&
	    (has_option(list, "nofail") || mountpoint_is_in_fstab(target)))
		mountpoint_seal(target);
	context = context_open("zia");
	mountpoint = mountpoint_open(path);
	errno = error;
	if (errno)
		die_errno("cannot mount '%s'", lower);
	if (strlen(source) > MAX_VALUE)
		die(STATUS_BAD_INPUT, "the whole path of '%s' is longer than %d bytes; "
		    "bind it to a shorter one", lower, MAX_VALUE);
	context_set(context, "source", source);
	pin = pin_open(source, target);
	if (pin >= 0)
		context_set(context, "pin", xformat("%d", pin));
	if (option(OPT_KEY))
		context_set_key(context, localkey_load(option(OPT_KEY)));
	mount_attach(context_mount(context, lower, context_set_list(context, list)), mountpoint,
		     path);
}

static void cmd_mount(void)
{
	const char *list = option(OPT_OPTIONS) ?: "";

	if (is_remount(list))
		die(STATUS_USAGE, "to change a mount, run 'mount -o remount,OPTION MOUNTPOINT'");
	mount_volume(operand(0), operand(1), xformat("nosuid,nodev,%s", list));
}

int mount_helper(int argc, char **argv)
{
	const char *list = "";
	bool fake = false;
	int letter;

	program_start("mount.zia");
	report_fix_status(HELPER_USAGE);
	opterr = 0;
	while ((letter = getopt(argc, argv, "sfnvo:t:")) > 0 && letter != '?') {
		fake |= letter == 'f';
		if (letter == 'o')
			list = xformat("%s,%s", list, optarg);
	}
	if (letter == '?' || argc - optind != 2)
		die(STATUS_USAGE, "write 'mount -t zia LOWER MOUNTPOINT [-o OPTIONS]'");
	report_fix_status(HELPER_FAILED);
	if (fake)
		return 0;
	if (is_remount(list))
		mount_remount(argv[optind + 1], list);
	else
		mount_volume(argv[optind], argv[optind + 1], list);
	return 0;
}

const struct command mount_commands[] = {
	{
		"mount", "LOWER MOUNTPOINT", cmd_mount,
		"mount a volume",
		"For root, who needs no token for it. The options are mount(8)'s, starting from\n"
		"nosuid,nodev, and plaintext_ttl=SECONDS, key=NAME and set=ID. 'mount -t zia'\n"
		"and /etc/fstab take the same. 'umount' undoes it.\n",
		"  zia mount /home/.alice /home/alice\n"
		"  zia mount /srv/.data /srv/data --key data --options plaintext_ttl=10\n",
		.options = OPT(KEY) | OPT(OPTIONS) | OPT(STORE),
	},
	{ }
};
