// SPDX-License-Identifier: LGPL-2.1-or-later
/* The bytes of an object's file. */
#include <endian.h>
#include <tomcrypt.h>

#include "params.h"
#include "private.h"
#include "secret.h"

#define MAGIC		"NCRSTORE"
#define VERSION		2
#define MAX_TAG		255

/* Every number is little-endian. A checksum follows the last field. */
struct file_head {
	char magic[8];
	uint32_t version;
	uint32_t kind;
	uint64_t serial;
	uint64_t revision;
};

struct field_head {
	uint32_t tag;
	uint32_t len;
};

uint32_t format_checksum(const uint8_t *data, size_t len)
{
	crc32_state state;
	uint32_t sum;

	crc32_init(&state);
	crc32_update(&state, data, len);
	crc32_finish(&state, &sum, sizeof(sum));
	return be32toh(sum);
}

/* Only sealed data needs version 2: a reader of version 1 would take it to be empty. */
static uint32_t version_for(const struct ncr_object *object)
{
	return object_is_sealed_data(object) ? 2 : 1;
}

ssize_t format_encode(const struct ncr_object *object, struct stored *stored, uint8_t **out)
{
	struct file_head head = {
		MAGIC, htole32(version_for(object)), htole32(object->kind), htole64(stored->serial),
		htole64(stored->revision),
	};
	size_t len = sizeof(head);
	uint32_t sum;
	uint8_t *at;

	*out = NULL;
	params_for_each(field, object->fields)
		len += sizeof(struct field_head) + field->len;
	if (len + sizeof(sum) > MAX_FILE_SIZE)
		return fail(E2BIG, "the object is too large to store");
	*out = malloc(len + sizeof(sum));
	if (!*out)
		return fail_memory();

	at = mempcpy(*out, &head, sizeof(head));
	params_for_each(field, object->fields) {
		struct field_head tag = { htole32(field->type), htole32(field->len) };

		at = mempcpy(at, &tag, sizeof(tag));
		secret_copy(at, field->data, field->len);
		at += field->len;
	}
	stored->checksum = format_checksum(*out, len);
	sum = htole32(stored->checksum);
	memcpy(at, &sum, sizeof(sum));
	return (ssize_t)(len + sizeof(sum));
}

static int format_damaged(const struct ncr_object *object, const char *why)
{
	return fail(EBADMSG, "%s is damaged (%s); restore it from a backup, or delete it",
		    object->stored.path, why);
}

static int decode_fields(const uint8_t *data, size_t len, struct ncr_object *object)
{
	uint32_t previous = 0;
	int ret = 0;

	while (!ret && len) {
		struct field_head head;
		uint32_t tag, size;

		if (len < sizeof(head))
			return -EBADMSG;
		memcpy(&head, data, sizeof(head));
		data += sizeof(head);
		len -= sizeof(head);
		tag = le32toh(head.tag);
		size = le32toh(head.len);
		if (tag <= previous || tag > MAX_TAG || size > len)
			return -EBADMSG;
		if (tag < FIELD_INFO)
			ret = ncr_object_set(object, tag, data, size);
		else
			ret = params_put(object->fields, tag, data, size);
		previous = tag;
		data += size;
		len -= size;
	}
	return ret;
}

static int decode_info(struct ncr_object *object)
{
	struct bytes info = object_field(object, FIELD_INFO);

	if (!kind_is_key(object->kind))
		return 0;
	if (!info.len || info.len > NCR_MAX_CALL)
		return -EBADMSG;
	return params_parse(info.data, info.len, &object->info);
}

/* The object comes with the kind, serial and path that its file's name gives. */
int format_decode(const uint8_t *data, size_t len, struct ncr_object *object)
{
	struct file_head head;
	uint32_t sum;
	int ret;

	if (len < sizeof(head) + sizeof(sum))
		return format_damaged(object, "cut short");
	len -= sizeof(sum);
	memcpy(&head, data, sizeof(head));
	memcpy(&sum, data + len, sizeof(sum));
	if (memcmp(head.magic, MAGIC, sizeof(head.magic)) != 0 || !head.version)
		return format_damaged(object, "not a key store's file");
	if (le32toh(sum) != format_checksum(data, len))
		return format_damaged(object, "wrong checksum");
	if (le32toh(head.version) > VERSION)
		return fail(EPROTONOSUPPORT, "%s is in a newer format (version %u); upgrade NCR",
			    object->stored.path, le32toh(head.version));
	if (le32toh(head.kind) != object->kind || le64toh(head.serial) != object->stored.serial)
		return format_damaged(object, "it does not match its name");

	object->stored.revision = le64toh(head.revision);
	object->stored.checksum = le32toh(sum);
	ret = decode_fields(data + sizeof(head), len - sizeof(head), object) ?: decode_info(object);
	if (!ret && le32toh(head.version) != version_for(object))
		ret = -EBADMSG;
	return ret && ret != -ENOMEM ? format_damaged(object, "a field is malformed") : ret;
}
