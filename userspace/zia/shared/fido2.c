// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "common/escape.h"
#include "common/memory.h"
#include "fido2.h"
#include "host.h"

#define MAGIC		"ZIAF"
#define FORMAT_VERSION	1

int fido2_credential_parse(struct fido2_credential *credential, struct bytes data)
{
	struct reader in = READER(data);
	uint8_t has_pin;

	if (!bytes_equal(get_view(&in, strlen(MAGIC)), bytes_of_string(MAGIC)))
		return -EBADMSG;
	if (get_u8(&in) != FORMAT_VERSION && !in.failed)
		return -EPROTONOSUPPORT;
	has_pin = get_u8(&in);
	credential->has_pin = has_pin;
	get_bytes(&in, credential->key, sizeof(credential->key));
	get_bytes(&in, credential->box_key, sizeof(credential->box_key));
	get_bytes(&in, credential->salt, sizeof(credential->salt));
	credential->id = get_view(&in, get_count(&in, CREDENTIAL_MAX_ID));
	return reader_done(&in) && has_pin <= 1 && credential->id.len ? 0 : -EBADMSG;
}

struct bytes fido2_credential_format(const struct fido2_credential *credential)
{
	struct writer out = WRITER(xalloc(CREDENTIAL_MAX_SIZE), CREDENTIAL_MAX_SIZE);

	put_bytes(&out, MAGIC, strlen(MAGIC));
	put_u8(&out, FORMAT_VERSION);
	put_u8(&out, credential->has_pin);
	put_bytes(&out, credential->key, sizeof(credential->key));
	put_bytes(&out, credential->box_key, sizeof(credential->box_key));
	put_bytes(&out, credential->salt, sizeof(credential->salt));
	put_u16(&out, credential->id.len);
	put_bytes(&out, credential->id.data, credential->id.len);
	return written(&out);
}

const char *fido2_credential_path(const uint8_t key[PUBLIC_KEY_SIZE])
{
	return host_path(xformat(FIDO2_FOLDER "/%s", as_hex(bytes_of(key, PUBLIC_KEY_SIZE))));
}

const char *fido2_update_path(const uint8_t key[PUBLIC_KEY_SIZE])
{
	return xformat("%s.zia", fido2_credential_path(key));
}
