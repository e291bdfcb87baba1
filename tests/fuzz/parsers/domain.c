// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What carries a domain's certificates and KEKs: updates, rosters, requests and descriptors. And
 * what leads to a token: a security key's credential, and a Bluetooth advertisement.
 */
#include "common/memory.h"
#include "target.h"
#include "zia/shared/bluetooth.h"
#include "zia/shared/fido2.h"
#include "zia/shared/update.h"

static bool read_update(struct bytes data)
{
	static struct update_secrets secrets;
	static const uint8_t key[KEY_SIZE];
	static struct update update;

	if (update_parse(&update, data))
		return false;
	assert(bytes_equal(update_content(&update), update.content));
	cert_is_authentic(&update.cert, update.cert.role, update.authority);
	cert_is_current(&update.cert);
	update_revokes(&update, key);
	update_open(&update, key, &secrets);
	return true;
}

static bool read_roster(struct bytes data)
{
	struct writer out = WRITER(xalloc(data.len), data.len);
	struct reader in = READER(data);
	static struct roster roster;

	get_roster(&in, &roster);
	if (!reader_done(&in))
		return false;
	put_roster(&out, &roster);
	assert(!out.failed && out.len == data.len);
	return true;
}

static bool read_descriptor(struct bytes data)
{
	struct kekset set;

	return !kekset_parse(&set, data);
}

static bool read_credential(struct bytes data)
{
	struct fido2_credential credential;

	if (fido2_credential_parse(&credential, data))
		return false;
	assert(bytes_equal(fido2_credential_format(&credential), data));
	return true;
}

static bool read_advert(struct bytes data)
{
	struct bt_address sender;
	struct beacon beacon;

	return advert_parse(READER(data), &sender, &beacon);
}

bool fuzz_domain(const uint8_t *data, size_t len)
{
	struct bytes all = bytes_of(data, len);
	struct cert_request request, again;

	if (read_update(all) || read_roster(all) || read_descriptor(all) || read_credential(all) ||
	    read_advert(all))
		return true;
	request = cert_request_parse(memcpy(xalloc(len), data, len));
	forbid_exit();
	again = cert_request_parse(cert_request_format(&request));
	assert(!memcmp(&request, &again, sizeof(request)));
	return true;
}
