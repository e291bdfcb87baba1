// SPDX-License-Identifier: GPL-2.0-or-later
#include <arpa/inet.h>

#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "keyfile/ssh-types.h"
#include "ssh.h"
#include "type.h"

/* A number with its top bit set gets a zero byte before it, or it would be negative. */
static void put_string(struct bytes *blob, struct bytes value, bool is_number)
{
	size_t padding = is_number && value.len && value.data[0] & 0x80;
	uint32_t len = htonl(padding + value.len);
	uint8_t *grown = xalloc(blob->len + sizeof(len) + padding + value.len), *out;

	out = mempcpy(grown, blob->data, blob->len);
	out = mempcpy(out, &len, sizeof(len));
	out = mempcpy(out + padding, value.data, value.len);
	*blob = bytes_of(grown, out - grown);
}

const char *ssh_public_line(const struct ncr_params *key, const char *label)
{
	const struct ssh_type *type = ssh_type_by_id(type_of(key)->id);
	struct bytes blob = bytes_of_string("");

	if (!type)
		die(STATUS_REFUSED, "OpenSSH has no keys of type %s; use --format pem",
		    type_describe(key));
	if (attribute(key, NCR_ATTR_RSA_PSS).data)
		die(STATUS_REFUSED, "OpenSSH does not sign with RSA-PSS; use --format pem");
	put_string(&blob, bytes_of_string(type->name), false);
	if (type->curve)
		put_string(&blob, bytes_of_string(type->curve), false);
	for (const enum ncr_attr *attr = type->public; *attr; attr++) {
		struct bytes value = attribute(key, *attr);

		put_string(&blob, type->has_numbers ? magnitude(value) : value, type->has_numbers);
	}
	return xformat("%s %s %s", type->name, as_base64(blob), as_text(bytes_of_string(label)));
}
