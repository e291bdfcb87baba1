// SPDX-License-Identifier: GPL-2.0-or-later
/* No signature is checked: a device that lies cannot give the secret that opens the KEKs. */
#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "device.h"

#define RELYING_PARTY	"zia"
#define MAX_DEVICES	16
#define ANSWER_MS	10000
/* Most keys give up sooner. */
#define TOUCH_MS	40000

#define NO_TOUCH	"the security key was not touched in time; try again, and touch it as it blinks"
#define PIN_BLOCKED	"the security key's PIN is blocked for good; use a spare key, or " \
			"'zia unlock --recovery', and then replace this one"

static const struct {
	int code;
	enum status status;
	const char *text;
} failures[] = {
	{ FIDO_ERR_USER_ACTION_TIMEOUT, STATUS_NOT_READY, NO_TOUCH },
	{ FIDO_ERR_ACTION_TIMEOUT, STATUS_NOT_READY, NO_TOUCH },
	{ FIDO_ERR_OPERATION_DENIED, STATUS_NOT_READY, NO_TOUCH },
	{ FIDO_ERR_RX, STATUS_NOT_READY, "the security key was not touched, or was pulled out" },
	{ FIDO_ERR_TX, STATUS_NOT_READY, "the security key was pulled out" },
	{ FIDO_ERR_PIN_BLOCKED, STATUS_REFUSED, PIN_BLOCKED },
	{ FIDO_ERR_PIN_AUTH_BLOCKED, STATUS_REFUSED,
	  "the security key takes no more PINs until it is pulled out and plugged in again" },
	{ FIDO_ERR_PIN_REQUIRED, STATUS_REFUSED,
	  "the security key wants a PIN that it had not when it was paired; pair it again" },
	{ FIDO_ERR_PIN_NOT_SET, STATUS_REFUSED, "the security key needs a PIN to be set first" },
};

static void expect_ok(struct security_key *key, int code)
{
	if (code == FIDO_OK)
		return;
	if (code == FIDO_ERR_PIN_INVALID)
		die(STATUS_BAD_INPUT, "the PIN is wrong; tries left before the key blocks it: %d",
		    security_key_pin_tries(key));
	for_each_row(row, failures)
		if (row->code == code)
			die(row->status, "%s", row->text);
	die(STATUS_SYSTEM, "the security key failed: %s", fido_strerr(code));
}

/* The node is opened first, so that it cannot be that of a key which was plugged in later. */
static struct security_key *open_one(const char *path, struct security_key *next)
{
	struct security_key *key = xalloc(sizeof(*key));

	key->node = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	key->device = allocated(fido_dev_new());
	key->next = next;
	if (key->node >= 0 && !fido_dev_set_timeout(key->device, ANSWER_MS) &&
	    !fido_dev_open(key->device, path))
		return key;
	fido_dev_free(&key->device);
	if (key->node >= 0)
		close(key->node);
	return next;
}

struct security_key *security_keys_open(void)
{
	fido_dev_info_t *list;
	struct security_key *keys = NULL;
	size_t count = 0;

	fido_init(FIDO_DISABLE_U2F_FALLBACK);
	list = allocated(fido_dev_info_new(MAX_DEVICES));
	fido_dev_info_manifest(list, MAX_DEVICES, &count);
	for (size_t i = 0; i < count; i++)
		keys = open_one(fido_dev_info_path(fido_dev_info_ptr(list, i)), keys);
	fido_dev_info_free(&list, MAX_DEVICES);
	return keys;
}

static struct bytes random_bytes(void)
{
	uint8_t *bytes = xalloc(KEY_SIZE);

	random_fill(bytes, KEY_SIZE);
	return bytes_of(bytes, KEY_SIZE);
}

static fido_assert_t *assertion_new(struct security_key *key,
				    const struct fido2_credential *credential)
{
	fido_assert_t *assertion = allocated(fido_assert_new());

	expect_ok(key, fido_assert_set_rp(assertion, RELYING_PARTY) ?:
		  fido_assert_set_clientdata_hash(assertion, random_bytes().data, KEY_SIZE) ?:
		  fido_assert_allow_cred(assertion, credential->id.data, credential->id.len));
	return assertion;
}

bool security_key_has(struct security_key *key, const struct fido2_credential *credential)
{
	fido_assert_t *assertion = assertion_new(key, credential);
	int code = FIDO_ERR_NO_CREDENTIALS;

	if (fido_dev_is_fido2(key->device))
		code = fido_assert_set_up(assertion, FIDO_OPT_FALSE) ?:
		       fido_dev_get_assert(key->device, assertion, NULL);
	fido_assert_free(&assertion);
	/* Some keys will not tell without a touch or the PIN. */
	return code == FIDO_OK || code == FIDO_ERR_UP_REQUIRED || code == FIDO_ERR_PIN_REQUIRED ||
	       code == FIDO_ERR_UNSUPPORTED_OPTION;
}

void security_key_expect_extension(struct security_key *key)
{
	fido_cbor_info_t *info = allocated(fido_cbor_info_new());
	bool has_it = false;

	if (fido_dev_is_fido2(key->device))
		expect_ok(key, fido_dev_get_cbor_info(key->device, info));
	for (size_t i = 0; i < fido_cbor_info_extensions_len(info); i++)
		has_it |= !strcmp(fido_cbor_info_extensions_ptr(info)[i], "hmac-secret");
	fido_cbor_info_free(&info);
	if (!has_it)
		die(STATUS_REFUSED, "this security key lacks FIDO2's hmac-secret extension, so it "
		    "can keep no secret for zia; use another");
}

int security_key_pin_tries(struct security_key *key)
{
	int tries = 0, code = fido_dev_get_retry_count(key->device, &tries);

	if (code != FIDO_OK)
		die(STATUS_SYSTEM, "the security key failed: %s", fido_strerr(code));
	if (!tries)
		die(STATUS_REFUSED, PIN_BLOCKED);
	return tries;
}

static void ask_for_touch(struct security_key *key)
{
	if (isatty(STDERR_FILENO))
		note("touch the security key");
	fido_dev_set_timeout(key->device, TOUCH_MS);
}

/* It is not resident, and so takes none of the key's few slots. */
struct bytes security_key_make_credential(struct security_key *key, const char *pin)
{
	fido_cred_t *made = allocated(fido_cred_new());
	struct bytes id;

	ask_for_touch(key);
	expect_ok(key, fido_cred_set_type(made, COSE_ES256) ?:
		  fido_cred_set_rp(made, RELYING_PARTY, NULL) ?:
		  fido_cred_set_clientdata_hash(made, random_bytes().data, KEY_SIZE) ?:
		  fido_cred_set_user(made, random_bytes().data, KEY_SIZE, RELYING_PARTY, NULL, NULL) ?:
		  fido_cred_set_extensions(made, FIDO_EXT_HMAC_SECRET) ?:
		  fido_dev_make_cred(key->device, made, pin));
	id.len = fido_cred_id_len(made);
	if (!id.len || id.len > CREDENTIAL_MAX_ID)
		die(STATUS_SYSTEM, "the security key gave a credential of %zu bytes", id.len);
	id.data = memcpy(xalloc(id.len), fido_cred_id_ptr(made), id.len);
	fido_cred_free(&made);
	return id;
}

const uint8_t *security_key_secret(struct security_key *key,
				   const struct fido2_credential *credential, const char *pin)
{
	fido_assert_t *assertion = assertion_new(key, credential);
	uint8_t *secret = xalloc(KEY_SIZE);

	ask_for_touch(key);
	expect_ok(key, fido_assert_set_extensions(assertion, FIDO_EXT_HMAC_SECRET) ?:
		  fido_assert_set_hmac_salt(assertion, credential->salt, KEY_SIZE) ?:
		  fido_dev_get_assert(key->device, assertion, pin));
	if (fido_assert_hmac_secret_len(assertion, 0) != KEY_SIZE)
		die(STATUS_SYSTEM, "the security key gave no secret");
	memcpy(secret, fido_assert_hmac_secret_ptr(assertion, 0), KEY_SIZE);
	fido_assert_free(&assertion);
	return secret;
}
