// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that takes in existing keys and certificates. */
#include <errno.h>
#include <sys/stat.h>

#include "commands.h"
#include "common/account.h"
#include "common/input.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "describe.h"
#include "load.h"
#include "policy.h"
#include "save.h"

/* Consumes @params, which hold the secret, before it can die. */
static int store_import(struct ncr_params *params, const char *path)
{
	int key = ncr_key_import(kernel(), params);

	ncr_params_free(params);
	if (key == -EDOM)
		must(key, "the key in %s is inconsistent, so get an undamaged copy",
		     input_name(path));
	if (key == -ENOPKG)
		must(key, "the key in %s has an unsupported size or type", input_name(path));
	if (key == -EPERM && !option(OPT_USAGE) && !option(OPT_WRAPPING) &&
	    ncr_params_get_u32(kernel_status(), NCR_ATTR_SEPARATE_USES))
		must(key, "cannot give the key in %s all its uses, so choose one with --usage",
		     input_name(path));
	must(key, "cannot store the key in %s", input_name(path));
	type_expect(kernel_key_info(key), input_name(path));
	return key;
}

/* Everything that may die comes before the components are copied. */
static struct ncr_params *new_policy(const struct key_type *type, uint32_t usage, bool public_only)
{
	struct ncr_params *params = ncr_params_new();

	kernel();
	policy_set_holder(params);
	policy_set_flags(params, type, usage, public_only);
	return params;
}

static int import_components(const struct ncr_params *key, bool public_only, const char *path)
{
	struct ncr_params *params = new_policy(type_of(key), type_file_usage(key), public_only);
	struct ncr_rsa_pss pss;

	ncr_params_set_u32(params, NCR_ATTR_TYPE, ncr_params_get_u32(key, NCR_ATTR_TYPE));
	if (ncr_params_get_pss(key, &pss))
		ncr_params_set(params, NCR_ATTR_RSA_PSS, &pss, sizeof(pss));
	for (enum ncr_attr attr = NCR_ATTR_SECRET; attr <= NCR_ATTR_DOMAIN_G; attr++) {
		struct bytes value = attribute(key, attr);

		if (value.data)
			ncr_params_set(params, attr, value.data, value.len);
	}
	return store_import(params, path);
}

static const char *summary_of(int key)
{
	const struct ncr_params *info = kernel_key_info(key);
	struct ncr_rsa_pss pss;

	return xformat("%s%s, usage %s", type_describe(info),
		       ncr_params_get_pss(info, &pss) ? " for PSS alone" : "",
		       flag_list(ncr_params_get_u32(info, NCR_ATTR_FLAGS) & USAGE_FLAGS));
}

/* The file is spare only if the stored key can take its place. */
static const char *advice_on_file(const struct ncr_params *info, bool has_more)
{
	uint32_t lost = type_file_usage(info) & ~ncr_params_get_u32(info, NCR_ATTR_FLAGS);

	if (has_more)
		return "and also secrets that were not stored";
	if (lost && !option(OPT_WRAPPING))
		return xformat("and only that can %s with it", flag_list(lost));
	if (type_of(info)->id == NCR_TYPE_ED25519)
		return "and Debian 12's OpenSSH and OpenSSL can use Ed25519 only from a file";
	if (type_of(info)->family == NCR_TYPE_ML_DSA_44 || type_of(info)->family == NCR_TYPE_ML_KEM_768)
		return "and OpenSSL can use the stored one only through pkcs11-provider 1.2 or later";
	return "so remove that and its backups when you no longer need them";
}

static void note_imported(const struct name *name, int key, const char *path, bool has_more)
{
	struct stat st;
	bool is_file = !input_is_stdin(path) && !stat(path, &st) && S_ISREG(st.st_mode);

	note("stored '%s' (%s, marked as imported); %s still holds the key, %s", name->label,
	     summary_of(key),
	     is_file ? xformat("the file '%s'", path) : "the file that it came from",
	     advice_on_file(kernel_key_info(key), has_more));
}

static void store_secret(const char *label, const char *path, const struct key_type *type,
			 uint32_t bits)
{
	struct ncr_params *params;
	struct bytes secret;
	struct name name;
	int key;

	options_check("a secret key",
		      OPT(PUBLIC) | OPT(CERTIFICATE) | OPT(REPLACE) | OPT(PASSWORD_FILE), 0);
	name = name_claim(label, OPT_ID);
	secret = load_secret(path, bits);
	params = new_policy(type, type->usage, false);
	ncr_params_set_u32(params, NCR_ATTR_TYPE, type->id);
	ncr_params_set(params, NCR_ATTR_SECRET, secret.data, secret.len);
	key = store_import(params, path);
	save(&name, key, NULL);
	note_imported(&name, key, path, false);
}

static void store_public(const char *label, const char *path)
{
	struct name name;
	int key;

	options_check("--public", OPT(CERTIFICATE) | OPT(REPLACE) | OPT(GROUP) | OPT(EXPORTABLE) |
		      OPT(WRAPPABLE), 0);
	name = name_claim(label, OPT_ID);
	key = import_components(load_public_key(path), true, path);
	save(&name, key, NULL);
	note("stored the public key '%s' (%s)", label, summary_of(key));
}

static void note_left_out(const struct keyfile *file, const struct chain *chain, const char *path)
{
	if (chain->count < file->cert_count)
		note("left out %zu of the certificates in %s, which are not in this key's chain",
		     file->cert_count - chain->count, input_name(path));
}

static void store_private(const char *label, const char *path, const struct keyfile *file)
{
	struct name name = name_claim(label, OPT_ID);
	int key = import_components(file->private_key, false, path);
	struct bytes spki = bare_public_der(kernel_key_info(key));
	struct chain chain = chain_build(file, spki, input_name(path));

	if (file->cert_count && !chain.count)
		die(STATUS_BAD_INPUT, "the key in %s does not match any certificate there; "
		    "put the right certificate beside it, or none", input_name(path));
	save(&name, key, chain.count ? &chain : NULL);
	note_left_out(file, &chain, path);
	note_imported(&name, key, path, file->has_more);
}

static const char *label_among(const char *prefix, const struct keyfile *file, size_t index)
{
	const char *alias = file->keys[index].alias;

	for (size_t i = 0; alias && i < file->key_count; i++)
		if (i != index && !strcmp(alias, file->keys[i].alias ?: ""))
			alias = NULL;
	return alias && *alias ? xformat("%s-%s", prefix, alias) : xformat("%s-%zu", prefix, index + 1);
}

/* Nothing is stored until every name is free, and the kernel has taken every key. */
static void store_several(const char *prefix, const char *path, const struct keyfile *file)
{
	struct name *names = xalloc(file->key_count * sizeof(*names));
	int *keys = xalloc(file->key_count * sizeof(*keys));

	options_check("a file of several keys", OPT(ID), 0);
	for (size_t i = 0; i < file->key_count; i++) {
		names[i] = name_claim(label_among(prefix, file, i), OPT_NONE);
		keys[i] = import_components(file->keys[i].key, false, path);
	}
	if (option(OPT_JSON))
		json_open(NULL, '[');
	for (size_t i = 0; i < file->key_count; i++) {
		struct chain chain = chain_build(file, bare_public_der(kernel_key_info(keys[i])),
						 input_name(path));

		save(&names[i], keys[i], chain.count ? &chain : NULL);
		note_imported(&names[i], keys[i], path, file->has_more);
		describe_new(names[i].label, OPT_NONE);
	}
	if (option(OPT_JSON))
		json_close(']');
}

static struct bytes known_public_der(const struct name *name)
{
	if (name->key.object || name->public.object)
		return bare_public_der(name_public_info(name));
	if (name->cert.object)
		return cert_public_der(object_field(name->cert.object, NCR_FIELD_VALUE));
	/* An id chooses among the things that have the name, unless the name is new. */
	if (name->unreadable.error ||
	    (option(OPT_ID) && stores_find(0, name->label, bytes_of(NULL, 0)).count))
		name_find(name->label, OPT_ID);
	return bytes_of(NULL, 0);
}

/* A certificate is public, but a script may name the same holders for it as for its key. */
static void check_holders(const struct name *name)
{
	const struct ncr_params *key = name->key.object ? ncr_object_info(name->key.object) : NULL;
	const char *owner = option(OPT_OWNER), *group = option(OPT_GROUP);

	if (!key && (owner || group))
		note("a certificate is for all to read; give --owner and --group with its key");
	if (key && ((owner && user_parse(owner) != ncr_params_get_u32(key, NCR_ATTR_OWNER)) ||
		    (group && (group_parse(group) != ncr_params_get_u32(key, NCR_ATTR_GROUP) ||
			       !(ncr_params_get_u32(key, NCR_ATTR_FLAGS) & NCR_KEY_GROUP)))))
		die(STATUS_CONFLICT, "the key of '%s' has another owner or group, and a "
		    "certificate changes neither; use 'ncrtool chown'", name->label);
}

static void store_certs(const char *label, const char *path, const struct keyfile *file)
{
	struct name name;
	struct chain chain;

	name_check_new(label);
	name = name_search(label, OPT_ID);
	options_check("a certificate",
		      OPT(TYPE) | (POLICY_OPTIONS & ~(OPT(OWNER) | OPT(GROUP))), 0);
	chain = chain_build(file, known_public_der(&name), input_name(path));
	if (!chain.count && !name.id.data)
		die(STATUS_BAD_INPUT,
		    "the certificates in %s only issue each other; add the one for the key",
		    input_name(path));
	if (!chain.count)
		die(STATUS_CONFLICT, "the certificate in %s does not match the key of '%s'; "
		    "check the file, or choose another name", input_name(path), label);
	check_holders(&name);
	if (!name.id.data)
		name.id = option_bytes(OPT_ID);
	save(&name, 0, &chain);
	note_left_out(file, &chain, path);
}

/* Returns false if what it stored has other names than @label. */
static bool store_keyfile(const char *label, const char *path)
{
	const struct keyfile *file = load_keyfile(path);

	if (option(OPT_CERTIFICATE) && !file->cert_count)
		die(STATUS_BAD_INPUT, "%s holds no certificate; check the path", input_name(path));
	if (file->key_count > 1 && !option(OPT_CERTIFICATE)) {
		store_several(label, path, file);
		return false;
	}
	if (file->private_key && !option(OPT_CERTIFICATE))
		store_private(label, path, file);
	else if (file->cert_count)
		store_certs(label, path, file);
	else
		die(STATUS_BAD_INPUT,
		    "%s holds only a public key; give the private key's file, or add --public",
		    input_name(path));
	return true;
}

void cmd_store(void)
{
	const char *label = operand(0), *path = operand(1);
	bool is_one = true;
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
		is_one = store_keyfile(label, path);
	if (option(OPT_PASSWORD_FILE) && !load_used_password())
		note("%s has no password, so --password-file was not read", input_name(path));
	if (is_one)
		describe_new(label, OPT_ID);
}
