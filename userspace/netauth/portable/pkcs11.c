// SPDX-License-Identifier: GPL-2.0-or-later
/* A key that a URI of RFC 7512 names, in the module of its module-path or in any of p11-kit's. */
#define P11_KIT_FUTURE_UNSTABLE_API
#include <p11-kit/iter.h>
#include <p11-kit/p11-kit.h>
#include <p11-kit/uri.h>

#include "common/password.h"
#include "netauth/options.h"
#include "signer.h"

/* An OCTET STRING's two bytes, which some modules leave out. */
#define POINT_HEAD 2

static P11KitUri *uri;
static const char *pin;
static CK_FUNCTION_LIST *lone_module[2], **modules;

/* While it is open. */
static P11KitIter *search;
static CK_FUNCTION_LIST *token;
static CK_SESSION_HANDLE session;
static CK_OBJECT_HANDLE private_key;
static struct key public_key;

static void token_close(void)
{
	p11_kit_iter_free(search);
	search = NULL;
	private_key = CK_INVALID_HANDLE;
	if (modules == lone_module) {
		p11_kit_module_finalize(*modules);
		p11_kit_module_release(*modules);
	} else if (modules) {
		p11_kit_modules_finalize_and_release(modules);
	}
	modules = NULL;
}

static int load_modules(struct refusal *refusal)
{
	const char *path = p11_kit_uri_get_module_path(uri);

	if (!path) {
		modules = p11_kit_modules_load_and_initialize(0);
	} else {
		*lone_module = p11_kit_module_load(path, 0);
		if (*lone_module && p11_kit_module_initialize(*lone_module) == CKR_OK)
			modules = lone_module;
	}
	return modules ? 0 : refuse(refusal, STATUS_NOT_READY, "cannot load %s: %s",
				    path ?: "the PKCS#11 modules",
				    p11_kit_message() ?: "it does not start");
}

static P11KitIter *search_public_keys(void)
{
	CK_OBJECT_CLASS class = CKO_PUBLIC_KEY;
	CK_KEY_TYPE type = CKK_EC_EDWARDS;
	CK_ATTRIBUTE wanted[] = {
		{ CKA_CLASS, &class, sizeof(class) }, { CKA_KEY_TYPE, &type, sizeof(type) },
	};
	P11KitIter *found = p11_kit_iter_new(uri, P11_KIT_ITER_BUSY_SESSIONS);

	p11_kit_iter_add_filter(found, wanted, ARRAY_SIZE(wanted));
	p11_kit_iter_begin(found, modules);
	return found;
}

static bool next_public_key(P11KitIter *found, struct key *key)
{
	uint8_t point[POINT_HEAD + sizeof(*key)];

	while (p11_kit_iter_next(found) == CKR_OK) {
		CK_ATTRIBUTE value = { CKA_EC_POINT, point, sizeof(point) };

		if (p11_kit_iter_get_attributes(found, &value, 1) != CKR_OK ||
		    (value.ulValueLen != sizeof(*key) && value.ulValueLen != sizeof(point)))
			continue;
		memcpy(key, point + value.ulValueLen - sizeof(*key), sizeof(*key));
		return true;
	}
	return false;
}

static bool wants_pin(P11KitIter *found)
{
	CK_FLAGS flags = p11_kit_iter_get_token(found)->flags;

	return flags & CKF_LOGIN_REQUIRED && !(flags & CKF_PROTECTED_AUTHENTICATION_PATH);
}

/* The one that has the public key's id, or its label if it has no id. */
static CK_RV find_private_key(void)
{
	CK_OBJECT_CLASS class = CKO_PRIVATE_KEY;
	uint8_t name[256];
	CK_ATTRIBUTE wanted[] = {
		{ CKA_ID, name, sizeof(name) }, { CKA_CLASS, &class, sizeof(class) },
	};
	CK_RV rv = p11_kit_iter_get_attributes(search, wanted, 1);
	CK_ULONG count = 0;

	if (rv == CKR_OK && !wanted->ulValueLen) {
		*wanted = (CK_ATTRIBUTE){ CKA_LABEL, name, sizeof(name) };
		rv = p11_kit_iter_get_attributes(search, wanted, 1);
	}
	rv = rv ?: token->C_FindObjectsInit(session, wanted, ARRAY_SIZE(wanted)) ?:
	     token->C_FindObjects(session, &private_key, 1, &count) ?:
	     token->C_FindObjectsFinal(session);
	return rv ?: count ? CKR_OK : CKR_KEY_HANDLE_INVALID;
}

static CK_RV token_log_in(void)
{
	const char *given = wants_pin(search) ? pin : NULL;
	CK_RV rv;

	if (!(p11_kit_iter_get_token(search)->flags & CKF_LOGIN_REQUIRED))
		return CKR_OK;
	if (wants_pin(search) && !pin)
		return CKR_PIN_INCORRECT;
	rv = token->C_Login(session, CKU_USER, (CK_UTF8CHAR *)given, given ? strlen(given) : 0);
	/* Each further try would bring the token closer to locking. */
	if (rv == CKR_PIN_INCORRECT)
		pin = NULL;
	return rv == CKR_USER_ALREADY_LOGGED_IN ? CKR_OK : rv;
}

static int token_open(struct refusal *refusal)
{
	struct key key = { 0 };
	CK_RV rv;

	if (!modules && load_modules(refusal))
		return -1;
	search = search_public_keys();
	while (!key_equal(&key, &public_key))
		if (!next_public_key(search, &key))
			return refuse(refusal, STATUS_NOT_READY, "the key's token has gone");
	token = p11_kit_iter_get_module(search);
	rv = token->C_OpenSession(p11_kit_iter_get_slot(search), CKF_SERIAL_SESSION, NULL, NULL,
				  &session) ?: token_log_in() ?: find_private_key();
	if (rv)
		return refuse(refusal, rv == CKR_PIN_INCORRECT ? STATUS_REFUSED : STATUS_NOT_READY,
			      "cannot use the token's private key: %s", p11_kit_strerror(rv));
	return 0;
}

/* After a failure it starts afresh, so that a token may be pulled out and put back. */
static int token_sign(struct bytes message, uint8_t *signature, struct refusal *refusal)
{
	CK_MECHANISM mechanism = { CKM_EDDSA, NULL, 0 };
	CK_ULONG len = SIGNATURE_SIZE;
	CK_RV rv;

	if (!private_key && token_open(refusal)) {
		token_close();
		return -1;
	}
	rv = token->C_SignInit(session, &mechanism, private_key) ?:
	     token->C_Sign(session, (CK_BYTE *)message.data, message.len, signature, &len);
	if (!rv)
		return 0;
	token_close();
	return refuse(refusal, STATUS_NOT_READY, "the token will not sign: %s",
		      p11_kit_strerror(rv));
}

static const char *provide_pin(void)
{
	const char *source = option(OPT_PIN_FILE) ?: p11_kit_uri_get_pin_source(uri), *typed;

	if (source == p11_kit_uri_get_pin_source(uri) && source && !strncmp(source, "file:", 5))
		source += strlen("file:");
	if (source || p11_kit_uri_get_pin_value(uri))
		return source ? *password_from_file(source) : p11_kit_uri_get_pin_value(uri);
	typed = password_ask("PIN of the token: ");
	if (!typed)
		die(STATUS_USAGE, "no terminal gives the token's PIN; add --pin-file");
	return typed;
}

struct signer pkcs11_signer(const char *text)
{
	struct refusal refusal;
	P11KitIter *found;
	struct key other;

	uri = allocated(p11_kit_uri_new());
	if (p11_kit_uri_parse(text, P11_KIT_URI_FOR_ANY, uri) || p11_kit_uri_any_unrecognized(uri))
		die(STATUS_USAGE, "--identity is not a PKCS#11 URI, such as pkcs11:object=NAME");
	p11_kit_uri_clear_attribute(uri, CKA_CLASS);
	p11_kit_be_quiet();
	if (load_modules(&refusal))
		die(refusal.status, "%s", refusal.text);
	found = search_public_keys();
	if (!next_public_key(found, &public_key))
		die(STATUS_NOT_FOUND, "no token has an Ed25519 public key that fits the URI");
	if (wants_pin(found))
		pin = provide_pin();
	while (next_public_key(found, &other))
		if (!key_equal(&other, &public_key))
			die(STATUS_USAGE, "several keys fit the URI; add token= or object= to it");
	p11_kit_iter_free(found);
	if (token_open(&refusal))
		die(refusal.status, "%s", refusal.text);
	return (struct signer){ public_key, token_sign, token_close };
}
