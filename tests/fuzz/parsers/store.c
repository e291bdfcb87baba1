// SPDX-License-Identifier: GPL-2.0-or-later
/* A file of the key store: an object's, or a named token's. */
#include <endian.h>
#include <stdlib.h>
#include <tomcrypt.h>

#include "store/named-file.h"
#include "target.h"

#define KIND_OFFSET	12
#define SERIAL		7	/* seeds.py knows it */

/* The input lacks the checksum. A file that is read is written again as it was. */
bool fuzz_store(const uint8_t *data, size_t len)
{
	struct ncr_object *object = len > KIND_OFFSET ?
		ncr_object_new(data[KIND_OFFSET]) ?: ncr_object_new(NCR_KIND_DATA) : NULL;
	uint8_t *file, *again;
	crc32_state state;
	uint32_t sum;
	ssize_t size;
	int err;

	if (!object)
		return false;
	crc32_init(&state);
	crc32_update(&state, data, len);
	crc32_finish(&state, &sum, sizeof(sum));
	sum = htole32(be32toh(sum));
	file = malloc(len + sizeof(sum));
	assert(file);
	memcpy(mempcpy(file, data, len), &sum, sizeof(sum));

	object->stored.serial = SERIAL;
	named_file_decode(&(struct named_file){ }, (struct bytes){ file, len + sizeof(sum) }, "input");
	object->stored.path = strdup("input");
	err = format_decode(file, len + sizeof(sum), object);
	assert(!err || err == -EBADMSG || err == -EPROTONOSUPPORT);
	if (!err) {
		assert(!object_is_private(object) || object_field(object, NCR_FIELD_PKCS11).len);
		size = format_encode(object, &object->stored, &again);
		assert(size == (ssize_t)(len + sizeof(sum)) && !memcmp(file, again, size));
		free(again);
	}
	free(file);
	ncr_object_free(object);
	return !err;
}
