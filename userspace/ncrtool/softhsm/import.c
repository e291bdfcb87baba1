// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Copying a SoftHSM token. The copy has another label until it is whole, so that no application
 * starts with half of its keys, and the next run knows what a killed one has left.
 */
#include <inttypes.h>
#include <ncr/der.h>
#include <stdio.h>
#include <unistd.h>

#include "common/account.h"
#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "common/stores.h"
#include "import.h"
#include "source.h"
#include "target.h"
#include "userspace/ncrtool/inventory.h"
#include "userspace/ncrtool/token.h"

/* From PKCS#11 3.0. */
#define KEY_TYPE_MONTGOMERY 0x41UL

/* What the module works out for itself. */
static const CK_ATTRIBUTE_TYPE computed[] = {
	CKA_LOCAL, CKA_KEY_GEN_MECHANISM, CKA_ALWAYS_SENSITIVE, CKA_NEVER_EXTRACTABLE,
	CKA_CHECK_VALUE, CKA_VALUE_LEN, CKA_VALUE_BITS, CKA_MODULUS_BITS, CKA_PUBLIC_KEY_INFO,
};

static const char *object_name(struct source_file *file)
{
	static const char *const classes[] = {
		"data", "certificate", "public key", "private key", "secret key",
	};
	CK_OBJECT_CLASS class = hsm_number(&file->object, CKA_CLASS);

	if (file->fault)
		return xformat("'%s'", file->path);
	return xformat("the %s '%s' with id '%s'",
		       class < ARRAY_SIZE(classes) ? classes[class] : "object",
		       xtext(hsm_bytes(&file->object, CKA_LABEL)),
		       as_hex(hsm_bytes(&file->object, CKA_ID)));
}

/* Returns whether it said anything: was true, or not empty. */
static bool drop_attribute(struct hsm_object *object, CK_ATTRIBUTE_TYPE type)
{
	bool was_set = !bytes_are_zero(hsm_bytes(object, type));
	CK_ATTRIBUTE *attr = hsm_find(object, type);

	if (attr)
		*attr = object->attrs[--object->count];
	return was_set;
}

static bool has_use_beside_wrapping(struct hsm_object *object)
{
	static const CK_ATTRIBUTE_TYPE uses[] = {
		CKA_ENCRYPT, CKA_DECRYPT, CKA_SIGN, CKA_VERIFY, CKA_DERIVE,
	};

	for_each_row(use, uses)
		if (hsm_bool(object, *use))
			return true;
	return false;
}

/* SoftHSM lets every key wrap unless it is told otherwise, so only AES and RSA are worth a word. */
static void adapt_uses(struct source_file *file)
{
	struct hsm_object *object = &file->object;
	CK_KEY_TYPE type = hsm_number(object, CKA_KEY_TYPE);
	bool templates = drop_attribute(object, CKA_WRAP_TEMPLATE);

	if (drop_attribute(object, CKA_UNWRAP_TEMPLATE) || templates)
		note("%s loses its template for wrapping or unwrapping", object_name(file));
	if (drop_attribute(object, CKA_ALWAYS_AUTHENTICATE))
		note("%s no longer asks for the PIN at each use", object_name(file));
	if (!has_use_beside_wrapping(object))
		return;
	drop_attribute(object, CKA_WRAP);
	if (drop_attribute(object, CKA_UNWRAP) && (type == CKK_AES || type == CKK_RSA))
		note("%s has other uses, and so no longer wraps or unwraps", object_name(file));
}

static void adapt_object(struct source_file *file)
{
	struct hsm_object *object = &file->object;
	struct bytes curve = hsm_bytes(object, CKA_EC_PARAMS);
	CK_ATTRIBUTE *type = hsm_find(object, CKA_KEY_TYPE);
	static CK_KEY_TYPE montgomery = KEY_TYPE_MONTGOMERY;

	if (type && ncr_der_decode_curve(curve.data, curve.len) == NCR_TYPE_X25519)
		*type = (CK_ATTRIBUTE){ CKA_KEY_TYPE, &montgomery, sizeof(montgomery) };
	adapt_uses(file);
	for_each_row(id, computed)
		drop_attribute(object, *id);
	for (size_t i = object->count; i--;)
		if (!object->attrs[i].ulValueLen)
			object->attrs[i] = object->attrs[--object->count];
}

/* Private keys come last, to be tried against their public halves. Returns how many failed. */
static size_t copy_objects(struct source *source, bool private_keys)
{
	size_t failed = 0;

	for (struct source_file *file = source->files; file < source->files + source->count; file++) {
		const char *fault = file->fault;

		if ((hsm_number(&file->object, CKA_CLASS) == CKO_PRIVATE_KEY) != private_keys)
			continue;
		if (!fault) {
			adapt_object(file);
			fault = target_take(&file->object);
		}
		if (fault)
			note("cannot take %s: %s", object_name(file), fault);
		failed += !!fault;
	}
	return failed;
}

static struct ncr_store *begin_token(struct ncr_named named)
{
	struct ncr_store *token;
	size_t damaged;

	snprintf(named.label, sizeof(named.label), "unfinished %016" PRIx64, named.serial);
	for (const struct holding *old = inventory(false, &damaged); old; old = old->next)
		if (old->parent && !strcmp(old->named.label, named.label))
			must(ncr_named_remove(old->parent, old->store), "cannot start again");
	must(ncr_named_create(stores()[0], &named, NULL, 0, &token), "cannot make the token");
	return token;
}

void cmd_token_import(void)
{
	struct source source = source_find(operand(0));
	struct ncr_named named = token_plan(source.label, geteuid() ?: source.owner);
	struct ncr_store *token;
	size_t failed;

	kernel();
	source_read(&source);
	named.serial = source.serial;
	if (!named.serial)
		random_fill(&named.serial, sizeof(named.serial));
	token = begin_token(named);
	/* What is sealed belongs to whoever seals it. */
	if (named.owner != geteuid() && (setegid(named.group) || seteuid(named.owner)))
		die_errno("cannot act as %s", user_name(named.owner));

	target_open(ncr_store_path(stores()[0]), named.serial);
	failed = copy_objects(&source, false);
	failed += copy_objects(&source, true);
	must(ncr_named_set_pin(token, NCR_PIN_USER, source.pin, strlen(source.pin)) ?:
	     ncr_named_rename(token, named.label), "cannot finish the token");
	note("copied %zu objects to the token '%s' of %s; '%s' still holds its keys, so remove that "
	     "and its backups when you no longer need them", source.count - failed, named.label,
	     user_name(named.owner), source.folder);
	if (failed)
		die(STATUS_BAD_INPUT, "%zu objects are only in SoftHSM, so keep that token", failed);
}
