// SPDX-License-Identifier: LGPL-2.1-or-later
/* Objects in memory. */
#include <endian.h>
#include <stdlib.h>
#include <time.h>

#include "params.h"
#include "private.h"

/* Of NCR_FIELD_PKCS11, which Documentation/pkcs11.md describes. */
#define PKCS11_VERSION	1
#define CKA_PRIVATE	2

struct ncr_object *ncr_object_new(enum ncr_kind kind)
{
	struct ncr_object *object;

	if (kind < NCR_KIND_KEY || kind > NCR_KIND_DATA) {
		error_set("objects of kind %d are unknown", kind);
		return NULL;
	}
	object = calloc(1, sizeof(*object));
	if (object) {
		object->kind = kind;
		object->fields = ncr_params_new();
	}
	if (object && object->fields)
		return object;
	free(object);
	error_set("out of memory");
	return NULL;
}

struct ncr_object *ncr_object_dup(const struct ncr_object *object)
{
	struct ncr_object *copy = object ? malloc(sizeof(*copy)) : NULL;
	const char *path = ncr_object_path(object);

	if (copy) {
		*copy = *object;
		copy->fields = ncr_params_dup(object->fields);
		copy->info = ncr_params_dup(object->info);
		copy->stored.path = path ? text_new("%s", path) : NULL;
		if (!params_check(copy->fields) && (!object->info || !params_check(copy->info)) &&
		    (!path || copy->stored.path))
			return copy;
	}
	ncr_object_free(copy);
	error_set("out of memory");
	return NULL;
}

void ncr_object_free(struct ncr_object *object)
{
	if (!object)
		return;
	ncr_params_free(object->fields);
	ncr_params_free(object->info);
	free(object->stored.path);
	free(object);
}

enum ncr_kind ncr_object_kind(const struct ncr_object *object)
{
	return object->kind;
}

int ncr_object_set(struct ncr_object *object, enum ncr_field field, const void *data, size_t len)
{
	static const struct {
		const char *name;
		size_t limit;
	} fields[] = {
		[NCR_FIELD_LABEL] = { "a label", NCR_MAX_LABEL },
		[NCR_FIELD_ID] = { "an id", NCR_MAX_ID },
		[NCR_FIELD_VALUE] = { "a value", NCR_MAX_FIELD },
		[NCR_FIELD_PKCS11] = { "an object's attributes", NCR_MAX_FIELD },
		[NCR_FIELD_DATA_KEY] = { "a sealed key", NCR_MAX_CALL },
	};
	int ret;

	if (!object)
		return fail_memory();
	if (field >= ARRAY_SIZE(fields) || !fields[field].name)
		return fail(EINVAL, "field %d is unknown", field);
	if (len > fields[field].limit)
		return fail(E2BIG, "%s can have at most %zu bytes", fields[field].name,
			    fields[field].limit);
	ret = params_put(object->fields, field, data, len);
	if (!ret && field == NCR_FIELD_VALUE && object_is_sealed_data(object)) {
		ncr_params_unset(object->fields, (enum ncr_attr)NCR_FIELD_DATA_KEY);
		ncr_params_unset(object->fields, FIELD_CIPHERTEXT);
	}
	return ret;
}

const uint8_t *ncr_object_get(const struct ncr_object *object, enum ncr_field field, size_t *len)
{
	return ncr_params_get(object->fields, (enum ncr_attr)field, len) ?: (const uint8_t *)"";
}

struct bytes object_field(const struct ncr_object *object, enum ncr_field field)
{
	struct bytes value;

	value.data = ncr_object_get(object, field, &value.len);
	return value;
}

bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.len == b.len && !memcmp(a.data, b.data, a.len);
}

bool object_is_private(const struct ncr_object *object)
{
	size_t len, at = 1;
	const uint8_t *attrs = ncr_object_get(object, NCR_FIELD_PKCS11, &len);
	struct {
		uint32_t type, len;
	} head;

	while (attrs[0] == PKCS11_VERSION && len - at > sizeof(head)) {
		memcpy(&head, attrs + at, sizeof(head));
		at += sizeof(head);
		if (be32toh(head.len) > len - at)
			break;
		if (be32toh(head.type) == CKA_PRIVATE)
			return head.len && attrs[at];
		at += be32toh(head.len);
	}
	return false;
}

int object_set_info(struct ncr_object *object, const void *info, size_t len)
{
	struct ncr_params *parsed;
	int ret;

	ret = params_parse(info, len, &parsed) ?: params_put(object->fields, FIELD_INFO, info, len);
	if (ret) {
		ncr_params_free(parsed);
		return ret;
	}
	ncr_params_free(object->info);
	object->info = parsed;
	return 0;
}

int object_set_created(struct ncr_object *object)
{
	uint64_t now = htole64(time(NULL));

	return ncr_object_created(object) ? 0 :
					    params_put(object->fields, FIELD_CREATED, &now, sizeof(now));
}

uint64_t ncr_object_created(const struct ncr_object *object)
{
	struct bytes field = object_field(object, FIELD_CREATED);
	uint64_t created = 0;

	if (field.len == sizeof(created))
		memcpy(&created, field.data, sizeof(created));
	return le64toh(created);
}

const struct ncr_params *ncr_object_info(const struct ncr_object *object)
{
	return object->info;
}

const char *ncr_object_path(const struct ncr_object *object)
{
	return object ? object->stored.path : NULL;
}

uint64_t ncr_object_serial(const struct ncr_object *object)
{
	return object->stored.serial;
}
