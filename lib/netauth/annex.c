// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "annex.h"
#include "device.h"

#define USUAL_SIZE 4096

const struct annex_record *annex_next(const struct annex *annex, const struct annex_record *record)
{
	size_t at = record ? record->text - annex->data + ANNEX_PADDED(record->size) :
			     sizeof(ANNEX_MAGIC);

	return at < annex->size ? (const void *)(annex->data + at) : NULL;
}

bool annex_is_well_formed(const struct annex *annex)
{
	if (annex->size && (annex->size < sizeof(ANNEX_MAGIC) ||
			    memcmp(annex->data, ANNEX_MAGIC, sizeof(ANNEX_MAGIC))))
		return false;
	for_each_record(record, annex) {
		size_t left = annex->data + annex->size - (const char *)record;

		if (left < sizeof(*record) || !record->size ||
		    record->size > left - sizeof(*record) || record->text[record->size - 1])
			return false;
	}
	return true;
}

int annex_read(struct annex *annex)
{
	struct netauth_table table = { 0 };
	int ret = USUAL_SIZE;

	*annex = (struct annex){ 0 };
	while (ret > (int)table.count) {
		free(annex->data);
		annex->data = calloc(1, ret);
		if (!annex->data)
			return failure(ENOMEM, "out of memory");
		table = (struct netauth_table){ .entries = (uintptr_t)annex->data, .count = ret };
		ret = device_call(NETAUTH_IOC_ANNEX, &table, "read the policy", NULL);
	}
	if (ret >= 0) {
		annex->size = ret;
		if (annex_is_well_formed(annex))
			return 0;
		ret = failure(EPROTONOSUPPORT, "the policy in force is in a format that this "
			      "version does not know; run 'netauth load' as root");
	}
	free(annex->data);
	*annex = (struct annex){ 0 };
	return ret;
}

bool annex_user(const struct annex *annex, uid_t uid, struct passwd *user, char *text, size_t size)
{
	const struct passwd *local;

	for_each_record(record, annex) {
		if (record->kind != ANNEX_REMOTE_USER || record->number != uid ||
		    record->size > size)
			continue;
		memcpy(text, record->text, record->size);
		user->pw_name = strsep(&text, ":");
		user->pw_dir = strsep(&text, ":");
		user->pw_shell = text;
		return text;
	}
	local = getpwuid(uid);
	if (local)
		*user = *local;
	return local;
}

int annex_port(const char *service)
{
	struct annex annex;
	unsigned long number;
	char *end;
	int ret;

	if (isdigit((unsigned char)*service)) {
		number = strtoul(service, &end, 10);
		if (*end || !number || number > UINT16_MAX)
			return failure(EINVAL, "'%s' is not a port from 1 to 65535", service);
		return (int)number;
	}
	ret = annex_read(&annex);
	for_each_record(record, &annex)
		if (record->kind == ANNEX_SERVICE && !strcasecmp(record->text, service))
			ret = (uint16_t)record->number;
	free(annex.data);
	return ret ?: failure(ENOENT, "this host's policy has no service '%s'; give a port",
			      service);
}
