// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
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

#define MAX_VALUE	255	/* that fsconfig() takes */
#define MAX_LOG_LINE	512
#define ALL_ATTRIBUTES	(MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | \
			 MOUNT_ATTR_NOEXEC | MOUNT_ATTR__ATIME | MOUNT_ATTR_NODIRATIME | \
			 MOUNT_ATTR_NOSYMFOLLOW)

/* mount(8)'s statuses. */
#define HELPER_USAGE	1
#define HELPER_FAILED	32

/* Options that belong to the mount and not to the file system, or only to mount(8). */
static const struct {
	const char *name;
	unsigned int clear, set;
} generic_options[] = {
	{ "suid", MOUNT_ATTR_NOSUID, 0 }, { "nosuid", 0, MOUNT_ATTR_NOSUID },
	{ "dev", MOUNT_ATTR_NODEV, 0 }, { "nodev", 0, MOUNT_ATTR_NODEV },
	{ "exec", MOUNT_ATTR_NOEXEC, 0 }, { "noexec", 0, MOUNT_ATTR_NOEXEC },
	{ "diratime", MOUNT_ATTR_NODIRATIME, 0 }, { "nodiratime", 0, MOUNT_ATTR_NODIRATIME },
	{ "symfollow", MOUNT_ATTR_NOSYMFOLLOW, 0 }, { "nosymfollow", 0, MOUNT_ATTR_NOSYMFOLLOW },
	{ "atime", MOUNT_ATTR__ATIME, 0 }, { "relatime", MOUNT_ATTR__ATIME, 0 },
	{ "noatime", MOUNT_ATTR__ATIME, MOUNT_ATTR_NOATIME },
	{ "strictatime", MOUNT_ATTR__ATIME, MOUNT_ATTR_STRICTATIME },
	{ "defaults", 0, 0 }, { "auto", 0, 0 }, { "noauto", 0, 0 }, { "nofail", 0, 0 },
	{ "_netdev", 0, 0 }, { "nouser", 0, 0 }, { "comment", 0, 0 }, { "remount", 0, 0 },
	{ "silent", 0, 0 }, { "loud", 0, 0 }, { "user", 0, 0 }, { "users", 0, 0 },
	{ "norelatime", 0, 0 }, { "nostrictatime", 0, 0 },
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

static bool take_generic(const char *name, unsigned int *attributes)
{
	for_each_row(row, generic_options) {
		if (!strcmp(row->name, name)) {
			*attributes = (*attributes & ~row->clear) | row->set;
			return true;
		}
	}
	return !strncasecmp(name, "x-", 2);
}

/* Takes the next option off @rest. An SELinux context has commas, between quotes. */
static char *take_option(char **rest)
{
	char *start = *rest + strspn(*rest, ", \t"), *in = start, *out = start;
	bool quoted = false;

	for (; *in && (quoted || *in != ','); in++) {
		if (*in == '"')
			quoted = !quoted;
		else
			*out++ = *in;
	}
	*rest = in + !!*in;
	*out = '\0';
	return *start ? start : NULL;
}

static bool has_option(const char *list, const char *name)
{
	return strstr(xformat(",%s,", list), xformat(",%s,", name));
}

static bool is_remount(const char *list)
{
	return has_option(list, "remount");
}

unsigned int context_set_list(int context, const char *list)
{
	char *rest = xformat("%s", list), *value;
	unsigned int attributes = 0;

	while ((value = take_option(&rest))) {
		const char *name = strsep(&value, "=");

		if (!strcmp(name, "ro"))
			attributes |= MOUNT_ATTR_RDONLY;
		if (!strcmp(name, "rw"))
			attributes &= ~MOUNT_ATTR_RDONLY;
		if (take_generic(name, &attributes))
			continue;
		/* mount(8) repeats what fstab says, but these count only the first time. */
		if (is_remount(list) && (!strcmp(name, "key") || !strcmp(name, "set")))
			continue;
		if (!strcmp(name, "key") && value && !strchr(value, ':'))
			context_set_key(context, localkey_load(value));
		else
			context_set(context, name, value);
	}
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

static void remount(const char *path, const char *list)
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

static void mount_volume(const char *lower, const char *path, const char *list)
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
		remount(argv[optind + 1], list);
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
