// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <ncr/named.h>

#include "common/account.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/memory.h"
#include "describe.h"
#include "policy.h"
#include "usage.h"

static const char *const origins[] = {
	[NCR_ORIGIN_GENERATED] = "generated",
	[NCR_ORIGIN_IMPORTED] = "imported",
	[NCR_ORIGIN_UNWRAPPED] = "unwrapped",
	[NCR_ORIGIN_DERIVED] = "derived",
};

static const char *const purposes[] = {
	[NCR_PURPOSE_GENERAL] = "general",
	[NCR_PURPOSE_WRAPPING] = "wrapping",
	[NCR_PURPOSE_HOST] = "host",
	[NCR_PURPOSE_DIRECTORY] = "directory",
	[NCR_PURPOSE_NETAUTH] = "netauth",
};

static const char *const gates[] = {
	[NCR_GATE_NONE] = "none",
	[NCR_GATE_TOKEN] = "token",
};

#define word_for(table, info, attr) \
	look_up(table, ARRAY_SIZE(table), ncr_params_get_u32(info, attr))

static const char *look_up(const char *const *words, size_t count, uint32_t value)
{
	return value < count && words[value] ? words[value] : "unknown";
}

static const struct entry *main_entry(const struct name *name)
{
	if (name->key.object)
		return &name->key;
	return name->public.object ? &name->public : &name->cert;
}

const struct ncr_params *describe_info(const struct name *name)
{
	return ncr_object_info(main_entry(name)->object);
}

struct bytes describe_label(const struct name *name)
{
	return object_field(name->cert.object ?: main_entry(name)->object, NCR_FIELD_LABEL);
}

const char *describe_type(const struct name *name)
{
	return describe_info(name) ? type_describe(describe_info(name)) : "certificate";
}

const char *describe_origin(const struct name *name)
{
	return describe_info(name) ? word_for(origins, describe_info(name), NCR_ATTR_ORIGIN) : NULL;
}

/* In the words of RFC 7512. */
static const char *class_of(const struct name *name)
{
	if (name->key.object)
		return type_of(describe_info(name))->is_pair ? "private" : "secret-key";
	if (name->unreadable.error == EACCES)
		return "private";
	return name->public.object ? "public" : "cert";
}

/* The PKCS#11 module keeps apart the pairs that libp11 cannot bear, and the gated keys. */
static const char *fixed_token(const struct name *name)
{
	const struct ncr_params *info = name_info(name);
	const struct key_type *type = info ? type_of(info) : NULL;
	bool gated = info && ncr_params_get_u32(info, NCR_ATTR_GATE) != NCR_GATE_NONE;
	bool extra = type && type->is_pair && type->family != NCR_TYPE_RSA &&
		     type->family != NCR_TYPE_EC_P256;

	return xformat("NCR%s%s", gated ? "-gated" : "", extra ? "-extra" : "");
}

const char *describe_named_token(const struct name *name)
{
	static const struct ncr_store *last;
	static const char *label;
	struct ncr_named named;

	if (main_entry(name)->store != last)
		label = ncr_named_describe(main_entry(name)->store, &named) ? NULL :
									      xformat("%s", named.label);
	last = main_entry(name)->store;
	return label;
}

const char *describe_token(const struct name *name)
{
	return describe_named_token(name) ?: fixed_token(name);
}

const char *describe_store(const struct name *name)
{
	return ncr_store_path(main_entry(name)->store);
}

static const char *uri_part(const char *attribute, struct bytes value, bool is_binary)
{
	return value.len ? xformat(";%s=%s", attribute, as_uri(value, is_binary)) : "";
}

const char *describe_uri(const struct name *name)
{
	const struct entry *entry = main_entry(name);
	const char *class = class_of(name);

	if (option(OPT_PUBLIC) && name->public.object) {
		entry = &name->public;
		class = "public";
	} else if (option(OPT_CERTIFICATE) && name->cert.object) {
		entry = &name->cert;
		class = "cert";
	}
	return xformat("pkcs11:token=%s%s%s;type=%s",
		       as_uri(bytes_of_string(describe_token(name)), false),
		       uri_part("id", name->id, true),
		       uri_part("object", object_field(entry->object, NCR_FIELD_LABEL), false),
		       class);
}

static void json_flags(const char *key, uint32_t flags)
{
	json_open(key, '[');
	for (const char **flag = flag_names(flags); *flag; flag++)
		json_string(NULL, *flag);
	json_close(']');
}

static void json_key(const struct name *name, const struct ncr_params *info)
{
	uint32_t flags = ncr_params_get_u32(info, NCR_ATTR_FLAGS);
	uid_t owner = ncr_params_get_u32(info, NCR_ATTR_OWNER);
	gid_t group = ncr_params_get_u32(info, NCR_ATTR_GROUP);

	json_number("bits", ncr_params_get_u32(info, NCR_ATTR_BITS));
	json_flags("usage", flags & USAGE_FLAGS);
	json_flags("flags", flags & ~USAGE_FLAGS);
	json_string("purpose", word_for(purposes, info, NCR_ATTR_PURPOSE));
	json_string("gate", word_for(gates, info, NCR_ATTR_GATE));
	json_string("origin", describe_origin(name));
	json_string("owner", user_name(owner));
	json_number("uid", owner);
	json_string("group", group_name(group));
	json_number("gid", group);
	limits_json(info);
}

void describe_json(const struct name *name)
{
	struct usage usage = usage_of(name);

	json_open(NULL, '{');
	json_bytes("name", describe_label(name));
	json_string("name_hex", as_hex(describe_label(name)));
	json_string("id", as_hex(name->id));
	json_string("class", class_of(name));
	json_string("type", describe_type(name));
	if (describe_info(name))
		json_key(name, describe_info(name));
	json_bool("certificate", name->cert.object);
	json_string("uri", describe_uri(name));
	usage_json(&usage);
	json_string("token", describe_token(name));
	json_string("store", describe_store(name));
	json_string("file", ncr_object_path(main_entry(name)->object));
	json_close('}');
}

void describe_new(const char *label, enum option id_option)
{
	struct name name;

	if (!option(OPT_JSON))
		return;
	name = name_find(label, id_option);
	describe_json(&name);
}
