// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * NCR_FIELD_PKCS11, where an object keeps the attributes that nothing else records.
 *
 * The field is empty, or a version byte and then entries: an attribute type and a
 * length, each 32 bits and big-endian, and that many bytes. A CK_ULONG is stored as
 * 64 big-endian bits. Entries of unknown types are carried along untouched.
 */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "record.h"

#define RECORD_VERSION 1

struct header {
	uint32_t type;
	uint32_t len;
};

struct cursor {
	const uint8_t *next;
	size_t left;
	/* The entry last read. */
	CK_ATTRIBUTE_TYPE type;
	const uint8_t *data;
	size_t len;
};

static struct cursor record_first(const struct ncr_object *record)
{
	struct cursor cursor = {};

	cursor.next = ncr_object_get(record, NCR_FIELD_PKCS11, &cursor.left);
	if (cursor.left && *cursor.next == RECORD_VERSION) {
		cursor.next++;
		cursor.left--;
	}
	return cursor;
}

static bool record_advance(struct cursor *cursor)
{
	struct header header;

	if (cursor->left < sizeof(header))
		return false;
	memcpy(&header, cursor->next, sizeof(header));
	if (be32toh(header.len) > cursor->left - sizeof(header))
		return false;
	cursor->type = be32toh(header.type);
	cursor->len = be32toh(header.len);
	cursor->data = cursor->next + sizeof(header);
	cursor->next = cursor->data + cursor->len;
	cursor->left -= sizeof(header) + cursor->len;
	return true;
}

bool record_valid(const struct ncr_object *record)
{
	struct cursor cursor = record_first(record);

	if (cursor.left && *ncr_object_get(record, NCR_FIELD_PKCS11, NULL) != RECORD_VERSION)
		return false;
	while (cursor.left) {
		if (!record_advance(&cursor))
			return false;
	}
	return true;
}

const uint8_t *record_get(const struct ncr_object *record, CK_ATTRIBUTE_TYPE type, size_t *len)
{
	struct cursor cursor = record_first(record);

	while (record_advance(&cursor)) {
		if (cursor.type == type) {
			*len = cursor.len;
			return cursor.data;
		}
	}
	return NULL;
}

static uint8_t *record_append(uint8_t *end, CK_ATTRIBUTE_TYPE type, const void *data, size_t len)
{
	struct header header = { htobe32(type), htobe32(len) };

	end = mempcpy(end, &header, sizeof(header));
	return len ? mempcpy(end, data, len) : end;
}

CK_RV record_set(struct ncr_object *record, CK_ATTRIBUTE_TYPE type, const void *data, size_t len)
{
	struct cursor cursor = record_first(record);
	uint8_t *field, *end;
	int err;

	if (len > NCR_MAX_FIELD)
		return CKR_ATTRIBUTE_VALUE_INVALID;
	field = malloc(1 + cursor.left + sizeof(struct header) + len);
	if (!field)
		return CKR_HOST_MEMORY;

	field[0] = RECORD_VERSION;
	end = record_append(field + 1, type, data, len);
	while (record_advance(&cursor)) {
		if (cursor.type != type)
			end = record_append(end, cursor.type, cursor.data, cursor.len);
	}
	err = ncr_object_set(record, NCR_FIELD_PKCS11, field, end - field);
	free(field);
	return error_code(err, IN_STORE);
}

size_t record_get_numbers(const struct ncr_object *record, CK_ATTRIBUTE_TYPE type,
			  CK_ULONG *numbers, size_t max)
{
	size_t count, len = 0;
	const uint8_t *data = record_get(record, type, &len);

	for (count = 0; count < len / sizeof(uint64_t) && count < max; count++) {
		uint64_t stored;

		memcpy(&stored, data + count * sizeof(stored), sizeof(stored));
		numbers[count] = be64toh(stored);
	}
	return count;
}

CK_ULONG record_get_number(const struct ncr_object *record, CK_ATTRIBUTE_TYPE type)
{
	CK_ULONG number = 0;

	record_get_numbers(record, type, &number, 1);
	return number;
}

CK_RV record_set_numbers(struct ncr_object *record, CK_ATTRIBUTE_TYPE type, const void *numbers,
			 size_t count)
{
	uint64_t *stored = calloc(count + 1, sizeof(*stored));
	CK_RV rv;

	if (!stored)
		return CKR_HOST_MEMORY;
	for (size_t i = 0; i < count; i++) {
		CK_ULONG number;

		/* The caller's array need not be aligned. */
		memcpy(&number, (const uint8_t *)numbers + i * sizeof(number), sizeof(number));
		stored[i] = htobe64(number);
	}
	rv = record_set(record, type, stored, count * sizeof(*stored));
	free(stored);
	return rv;
}
