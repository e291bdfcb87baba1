// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "commands.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/input.h"
#include "common/kernel.h"
#include "common/keytext.h"
#include "common/memory.h"
#include "common/report.h"
#include "common/stores.h"
#include "keyset.h"
#include "localkey.h"

#define KEK_ID_OFFSET	8	/* in a descriptor */

_Static_assert(LOCAL_KEY_SIZE == KEYTEXT_KEY_SIZE, "a line holds one key");

static const struct keytext_format backup_format = { "zia-local-key", "", NULL, 1 };

static int take_first(void *found, struct ncr_object *object, const char *path, int error)
{
	(void)path;
	*(struct ncr_object **)found = object;
	return error ?: 1;
}

/* Positive if it found one. */
static int localkey_find(const char *name, const uint8_t *id, struct ncr_object **found)
{
	int ret = 0;

	for (struct ncr_store **store = stores(); *store && !ret; store++)
		ret = ncr_store_find(*store, NCR_KIND_KEY, name, name ? strlen(name) : 0, id,
				     id ? NCR_KEK_ID_SIZE : 0, take_first, found);
	return ret;
}

int localkey_load(const char *name)
{
	struct ncr_object *object;
	int key;

	if (!must(localkey_find(name, NULL, &object), "cannot read the key '%s'", name))
		die(STATUS_NOT_FOUND,
		    "there is no key '%s'; see 'ncrtool list' and 'zia key --help'", name);
	key = (int)must(ncr_object_load(object, kernel()), "cannot load the key '%s'", name);
	if (ncr_params_get_u32(kernel_key_info(key), NCR_ATTR_PURPOSE) != NCR_PURPOSE_DIRECTORY)
		die(STATUS_REFUSED, "'%s' is not a key for volumes; make one with 'zia key create'",
		    name);
	return key;
}

const char *localkey_name(const uint8_t *kek_id)
{
	struct ncr_object *object;

	if (localkey_find(NULL, kek_id, &object) <= 0)
		return NULL;
	return (const char *)ncr_object_get(object, NCR_FIELD_LABEL, NULL);
}

/* Imports @secret, or generates one if that is NULL. */
static int make_key(const uint8_t *secret)
{
	struct ncr_params *params = ncr_params_new();
	int key;

	ncr_params_set_u32(params, NCR_ATTR_TYPE, NCR_TYPE_AES);
	ncr_params_set_u32(params, NCR_ATTR_PURPOSE, NCR_PURPOSE_DIRECTORY);
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, 0);
	if (secret)
		ncr_params_set(params, NCR_ATTR_SECRET, secret, LOCAL_KEY_SIZE);
	else
		ncr_params_set_u32(params, NCR_ATTR_BITS, 8 * LOCAL_KEY_SIZE);
	key = secret ? ncr_key_import(kernel(), params) : ncr_key_generate(kernel(), params);
	ncr_params_free(params);
	return (int)must(key, "cannot make the key");
}

int localkey_generate(void)
{
	return make_key(NULL);
}

const uint8_t *localkey_read_backup(const char *path)
{
	static const char *const faults[] = {
		[KEYTEXT_FOREIGN] = "not a file from 'zia key create --backup'",
		[KEYTEXT_TOO_NEW] = "in a newer format; use a newer zia",
		[KEYTEXT_DAMAGED] = "damaged; use another copy of it",
	};
	char *text = xtext(input_slurp(path, "a key's backup"));
	struct keytext parsed;
	enum keytext_fault fault = keytext_parse(&parsed, &backup_format, text);

	if (fault)
		die(STATUS_BAD_INPUT, "%s is %s", input_name(path), faults[fault]);
	return parsed.keys;
}

static void write_backup(const char *path, const uint8_t *secret)
{
	file_create(path, keytext_print(&backup_format, bytes_of(secret, LOCAL_KEY_SIZE), false),
		    0600);
}

/* All that can go wrong before anything is written. */
static struct ncr_object *localkey_prepare(const char *name, int key)
{
	const uint8_t *id = keyset_for_key(key).descriptor.data + KEK_ID_OFFSET;
	struct ncr_object *object = allocated(ncr_object_new(NCR_KIND_KEY)), *taken;

	if (!*name || strchr(name, ',') || strchr(name, ':') ||
	    strcmp(name, as_text(bytes_of_string(name))) != 0)
		die(STATUS_USAGE, "a key's name is printable text without ',' or ':'");
	if (must(localkey_find(name, NULL, &taken), "cannot search the key store"))
		die(STATUS_CONFLICT, "there is a key '%s' already; choose another name", name);
	must(ncr_object_set(object, NCR_FIELD_LABEL, name, strlen(name)) ?:
	     ncr_object_set(object, NCR_FIELD_ID, id, NCR_KEK_ID_SIZE) ?:
	     ncr_object_set_key(object, kernel(), key), "cannot store '%s'", name);
	return object;
}

static void localkey_store(struct ncr_object *object)
{
	must(ncr_store_add(stores()[0], &object, 1, NCR_STORE_EXCLUSIVE), "cannot store '%s'",
	     operand(0));
}

static void cmd_create(void)
{
	uint8_t *secret = option(OPT_BACKUP) ? xalloc(LOCAL_KEY_SIZE) : NULL;
	struct ncr_object *object;

	if (secret)
		random_fill(secret, LOCAL_KEY_SIZE);
	object = localkey_prepare(operand(0), make_key(secret));
	if (!option(OPT_BACKUP) == !option(OPT_NO_BACKUP))
		die(STATUS_USAGE, "the key can be backed up only now, and 'zia recover' needs that "
		    "file; give either --backup FILE or --no-backup");
	if (secret)
		write_backup(option(OPT_BACKUP), secret);
	localkey_store(object);
}

static void cmd_restore(void)
{
	localkey_store(localkey_prepare(operand(0), make_key(localkey_read_backup(operand(1)))));
}

const struct command key_commands[] = {
	{
		"key create", "NAME", cmd_create,
		"make a local key, for volumes without a token",
		"It goes into the key store, under the master key, and can never be exported.\n"
		"So it needs --backup, which writes it in the clear for 'zia recover' and other\n"
		"hosts, or else --no-backup. Keep that file away from this host. 'ncrtool' lists\n"
		"and deletes the key.\n",
		"  zia key create data --backup /media/safe/data.key\n",
		.options = OPT(BACKUP) | OPT(NO_BACKUP) | OPT(STORE),
	}, {
		"key restore", "NAME FILE", cmd_restore,
		"store a local key from its backup file",
		"'-' is standard input.\n",
		"  zia key restore data /media/safe/data.key\n",
		.options = OPT(STORE),
	},
	{ }
};
