// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that takes in existing keys and certificates. */
#include <errno.h>
#include <sys/stat.h>

#include "commands.h"
#include "common/input.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "describe.h"
#include "load.h"
#include "policy.h"
#include "save.h"

/* Consumes @params, which hold the secret, before it can die. */
static int import(struct ncr_params *params, const char *path)
{
	int key = ncr_key_import(kernel(), params);

	ncr_params_free(params);
	if (key == -EDOM)
		must(key, "the key in %s is inconsistent, so get an undamaged copy",
		     input_name(path));
	if (key == -ENOPKG)
		must(key, "the key in %s has an unsupported size or type", input_name(path));
	must(key, "cannot store the key in %s", input_name(path));
	type_expect(kernel_key_info(key), input_name(path));
	return key;
}

/* Everything that may die comes before the components are copied. */
static struct ncr_params *new_policy(const struct key_type *type, bool public_only)
{
	struct ncr_params *params = ncr_params_new();

	kernel();
	policy_set_holder(params);
	policy_set_flags(params, type, public_only);
	return params;
}

static int import_components(const struct ncr_params *key, bool public_only, const char *path)
{
	struct ncr_params *params = new_policy(type_of(key), public_only);

	ncr_params_set_u32(params, NCR_ATTR_TYPE, ncr_params_get_u32(key, NCR_ATTR_TYPE));
	for (enum ncr_attr attr = NCR_ATTR_SECRET; attr <= NCR_ATTR_DOMAIN_G; attr++) {
		struct bytes value = attribute(key, attr);

		if (value.data)
			ncr_params_set(params, attr, value.data, value.len);
	}
	return import(params, path);
}

static void note_imported(const struct name *name, int key, const char *path)
{
	const char *type = type_describe(kernel_key_info(key));
	struct stat st;
	bool is_file = !input_is_stdin(path) && !stat(path, &st) && S_ISREG(st.st_mode);

	note("stored '%s' (%s, marked as imported); "
	     "%s still holds the key, so remove that and its backups when you no longer need them",
	     name->label, type,
	     is_file ? xformat("the file '%s'", path) : "the file that it came from");
}

static void store_secret(const char *label, const char *path, const struct key_type *type,
			 uint32_t bits)
{
	struct name name = name_claim(label);
	struct bytes secret = load_secret(path, bits);
	struct ncr_params *params = new_policy(type, false);
	int key;

	options_check("a secret key", OPT(PUBLIC) | OPT(CERTIFICATE), 0);
	ncr_params_set_u32(params, NCR_ATTR_TYPE, type->id);
	ncr_params_set(params, NCR_ATTR_SECRET, secret.data, secret.len);
	key = import(params, path);
	save(&name, key, NULL);
	note_imported(&name, key, path);
}

static void store_public(const char *label, const char *path)
{
	struct name name = name_claim(label);

	options_check("--public", OPT(CERTIFICATE), 0);
	save(&name, import_components(load_public_key(path), true, path), NULL);
}

static void note_left_out(const struct keyfile *file, const struct chain *chain, const char *path)
{
	if (chain->count < file->cert_count)
		note("left out %zu of the certificates in %s, which are not in this key's chain",
		     file->cert_count - chain->count, input_name(path));
}

static void store_private(const char *label, const char *path, const struct keyfile *file)
{
	struct name name = name_claim(label);
	int key = import_components(file->private_key, false, path);
	struct chain chain = chain_build(file, public_der(kernel_key_info(key)), input_name(path));

	if (file->cert_count && !chain.count)
		die(STATUS_BAD_INPUT, "the key in %s does not match any certificate there; "
		    "put the right certificate beside it, or none", input_name(path));
	save(&name, key, chain.count ? &chain : NULL);
	note_left_out(file, &chain, path);
	note_imported(&name, key, path);
}

static struct bytes known_public_der(const struct name *name)
{
	if (name->key.object || name->public.object)
		return public_der(name_public_info(name));
	if (name->cert.object)
		return cert_public_der(object_field(name->cert.object, NCR_FIELD_VALUE));
	if (name->unreadable.error || option(OPT_ID))
		name_find(name->label, OPT_ID);
	return bytes_of(NULL, 0);
}

static void store_certs(const char *label, const char *path, const struct keyfile *file)
{
	struct name name;
	struct chain chain;

	name_check_new(label);
	name = name_search(label, OPT_ID);
	/* A certificate is public, so a script may name the same owner for it as for its key. */
	options_check("a certificate", POLICY_OPTIONS & ~(OPT(OWNER) | OPT(GROUP)), 0);
	chain = chain_build(file, known_public_der(&name), input_name(path));
	if (!chain.count && !name.id.data)
		die(STATUS_BAD_INPUT,
		    "the certificates in %s only issue each other; add the one for the key",
		    input_name(path));
	if (!chain.count)
		die(STATUS_CONFLICT, "the certificate in %s does not match the key of '%s'; "
		    "check the file, or choose another name", input_name(path), label);
	save(&name, 0, &chain);
	note_left_out(file, &chain, path);
}

static void store_keyfile(const char *label, const char *path)
{
	const struct keyfile *file = load_keyfile(path);

	if (option(OPT_CERTIFICATE) && !file->cert_count)
		die(STATUS_BAD_INPUT, "%s holds no certificate; check the path", input_name(path));
	if (file->private_key && !option(OPT_CERTIFICATE))
		store_private(label, path, file);
	else if (file->cert_count)
		store_certs(label, path, file);
	else
		die(STATUS_BAD_INPUT,
		    "%s holds only a public key; give the private key's file, or add --public",
		    input_name(path));
}

void cmd_store(void)
{
	const char *label = operand(0), *path = operand(1);
	uint32_t bits = 0;
	const struct key_type *type = option(OPT_TYPE) ? type_parse(option(OPT_TYPE), &bits) : NULL;

	if (option(OPT_FORMAT) && (!type || type->is_pair))
		die(STATUS_USAGE, "--format goes with a secret key's --type; "
		    "leave it out for other keys, whose format is recognised");
	if (type && !type->is_pair)
		store_secret(label, path, type, bits);
	else if (option(OPT_PUBLIC))
		store_public(label, path);
	else
		store_keyfile(label, path);
	describe_new(label);
}
