// SPDX-License-Identifier: LGPL-2.1-or-later
/* Other users' keys: telling them apart, and saying how to get at one. */
#include <linux/capability.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "access.h"
#include "log.h"
#include "module.h"

#define MAX_WORD 512

static bool is_administrator(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, caps) == 0 &&
	       (caps[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

/* A record's ids are as its writer saw them, and in a user namespace we see others. */
static bool kernel_loads(const struct object *object)
{
	int key = object->store ? ncr_object_load(object->record, module_ncr()) : -EACCES;

	if (key > 0)
		ncr_key_close(module_ncr(), key);
	return key != -EACCES;
}

bool access_allowed(const struct object *object)
{
	const struct ncr_params *info = object->info;
	gid_t group = ncr_params_get_u32(info, NCR_ATTR_GROUP);

	if (ncr_params_get_u32(info, NCR_ATTR_OWNER) == geteuid())
		return true;
	if ((ncr_params_get_u32(info, NCR_ATTR_FLAGS) & NCR_KEY_GROUP) &&
	    (group == getegid() || group_member(group)))
		return true;
	return is_administrator() || kernel_loads(object);
}

static bool is_plain(const uint8_t *text, size_t len)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./@+:";

	for (size_t i = 0; i < len; i++) {
		if (!memchr(plain, text[i], sizeof(plain) - 1))
			return false;
	}
	return len > 0 && len < MAX_WORD;
}

/* Makes one shell word of printable ASCII from any bytes. A very long one is cut short. */
static const char *access_quote(char word[MAX_WORD], const void *data, size_t len)
{
	const uint8_t *text = data;
	int used;

	if (is_plain(text, len)) {
		snprintf(word, MAX_WORD, "%.*s", (int)len, (const char *)text);
		return word;
	}
	used = snprintf(word, MAX_WORD, "$'");
	for (size_t i = 0; i < len && used + sizeof("\\xff'") <= MAX_WORD; i++) {
		if (text[i] < ' ' || text[i] > '~' || text[i] == '\'' || text[i] == '\\')
			used += snprintf(word + used, MAX_WORD - used, "\\x%02x", text[i]);
		else
			word[used++] = (char)text[i];
	}
	snprintf(word + used, MAX_WORD - used, "'");
	return word;
}

static const char *caller_name(char word[MAX_WORD])
{
	struct passwd entry, *found = NULL;
	char strings[4096];

	getpwuid_r(geteuid(), &entry, strings, sizeof(strings), &found);
	if (found)
		return access_quote(word, found->pw_name, strlen(found->pw_name));
	snprintf(word, MAX_WORD, "%u", geteuid());
	return word;
}

void access_explain(const struct ncr_store *store, const uint8_t *label, size_t len)
{
	char name[MAX_WORD], user[MAX_WORD], path[MAX_WORD], setting[2 * MAX_WORD] = "";
	const char *where = store ? ncr_store_path(store) : NULL;

	access_quote(name, label, len);
	caller_name(user);
	if (!where) {
		log_message("user %s may not use the session key %s, which another user made",
			    user, name);
		return;
	}
	if (strcmp(where, NCR_SYSTEM_STORE) != 0)
		snprintf(setting, sizeof(setting), "NCR_STORE=%s ",
			 access_quote(path, where, strlen(where)));
	log_message("user %s may not use the key %s, which is another user's; to hand it over, run as root: %sncrtool chown %s%s %s",
		    user, name, setting, name[0] == '-' ? "-- " : "", name, user);
}
