// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "metadata.h"

#define USUAL_SIZE 4096

_Static_assert(sizeof(METADATA_MAGIC) == NETAUTH_ANNEX_START, "the kernel passes over it");

const struct netauth_record *metadata_next(const struct metadata *metadata,
					    const struct netauth_record *record)
{
	size_t at = record ? record->text - metadata->data + METADATA_PADDED(record->size) :
			     sizeof(METADATA_MAGIC);

	return at < metadata->size ? (const void *)(metadata->data + at) : NULL;
}

bool metadata_is_well_formed(const struct metadata *metadata)
{
	if (metadata->size && (metadata->size < sizeof(METADATA_MAGIC) ||
			       memcmp(metadata->data, METADATA_MAGIC, sizeof(METADATA_MAGIC))))
		return false;
	for_each_record(record, metadata) {
		size_t left = metadata->data + metadata->size - (const char *)record;

		if (left < sizeof(*record) || !record->size ||
		    record->size > left - sizeof(*record) || record->text[record->size - 1])
			return false;
	}
	return true;
}

int metadata_read_from(int device, struct metadata *metadata)
{
	struct netauth_table table = { 0 };
	int ret = USUAL_SIZE;

	*metadata = (struct metadata){ 0 };
	while (ret > (int)table.count) {
		free(metadata->data);
		metadata->data = calloc(1, ret);
		if (!metadata->data)
			return failure(ENOMEM, "out of memory");
		table = (struct netauth_table){
			.entries = (uintptr_t)metadata->data, .count = ret
		};
		ret = ioctl(device, NETAUTH_IOC_ANNEX, &table);
		if (ret < 0)
			ret = failure_errno("read the policy", NULL);
	}
	if (ret >= 0) {
		metadata->size = ret;
		if (metadata_is_well_formed(metadata))
			return 0;
		ret = failure(EPROTONOSUPPORT, "the policy in force is in a format that this "
			      "version does not know; run 'netauth load' as root");
	}
	free(metadata->data);
	*metadata = (struct metadata){ 0 };
	return ret;
}

int metadata_read(struct metadata *metadata)
{
	int ret, device = device_open();

	*metadata = (struct metadata){ 0 };
	if (device < 0)
		return device;
	ret = metadata_read_from(device, metadata);
	close(device);
	return ret;
}

const char *metadata_host(const struct metadata *metadata, enum metadata_kind kind,
			  const char *name)
{
	size_t len = strlen(name);

	for_each_record(record, metadata)
		if (record->kind == kind && !strncasecmp(record->text, name, len) &&
		    record->text[len] == ' ')
			return record->text + len + 1;
	return NULL;
}

int metadata_port(const char *service)
{
	struct metadata metadata;
	unsigned long number;
	char *end;
	int ret;

	if (isdigit((unsigned char)*service)) {
		number = strtoul(service, &end, 10);
		if (*end || !number || number > UINT16_MAX)
			return failure(EINVAL, "'%s' is not a port from 1 to 65535", service);
		return (int)number;
	}
	ret = metadata_read(&metadata);
	for_each_record(record, &metadata)
		if (record->kind == METADATA_SERVICE && !strcasecmp(record->text, service))
			ret = (uint16_t)record->number;
	free(metadata.data);
	return ret ?: failure(ENOENT, "this host's policy has no service '%s'; give a port",
			      service);
}
