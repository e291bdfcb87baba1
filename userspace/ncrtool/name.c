// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "chain.h"
#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "name.h"
#include "type.h"

/* What a name means above all comes first. */
static const enum ncr_kind kinds[] = { NCR_KIND_KEY, NCR_KIND_PUBLIC, NCR_KIND_CERT };

static bool is_kind(const struct entry *entry, enum ncr_kind kind)
{
	return entry->object && ncr_object_kind(entry->object) == kind;
}

static struct bytes id_of(const struct entry *entry)
{
	return object_field(entry->object, NCR_FIELD_ID);
}

/* The id of the one object of @kind in the first store that knows the name. */
static struct bytes sole_id(const struct name *name, enum ncr_kind kind, enum option id_option)
{
	const struct entry *sole = NULL;

	for_each_entry(entry, name->all) {
		if (entry->store != name->all.at->store || !is_kind(entry, kind))
			continue;
		if (sole && !bytes_equal(id_of(sole), id_of(entry)))
			die(STATUS_CONFLICT,
			    "'%s' is ambiguous: it names id '%s' and id '%s'; choose one with --%s",
			    name->label, as_hex(id_of(sole)), as_hex(id_of(entry)),
			    id_option == OPT_WITH_ID ? "with-id" : "id");
		if (sole && kind == NCR_KIND_KEY)
			die(STATUS_CONFLICT,
			    "'%s' is ambiguous, and so is its id; remove either %s or %s",
			    name->label, ncr_object_path(sole->object),
			    ncr_object_path(entry->object));
		sole = entry;
	}
	return sole ? id_of(sole) : bytes_of(NULL, 0);
}

static struct entry name_member(const struct name *name, enum ncr_kind kind)
{
	for_each_entry(entry, name->all)
		if (is_kind(entry, kind) && bytes_equal(id_of(entry), name->id))
			return *entry;
	return (struct entry){ 0 };
}

static struct entries find_label(const char *label, struct bytes id)
{
	if (strlen(label) > NCR_MAX_LABEL)
		die(STATUS_USAGE, "the name is too long; use at most %d bytes", NCR_MAX_LABEL);
	return stores_find(0, label, id);
}

void name_add_unlabelled(struct name *name)
{
	struct bytes certified;
	struct entries found;

	if (!name->cert.object || name->key.object || name->public.object)
		return;
	certified = cert_public_der(object_field(name->cert.object, NCR_FIELD_VALUE));
	found = stores_find(0, "", name->id);
	for_each_entry(entry, found) {
		const struct ncr_object *object = entry->object;
		const struct ncr_params *info = object ? ncr_object_info(object) : NULL;

		if (entry->error == EACCES && !name->unreadable.error)
			name->unreadable = *entry;
		if (info && entry->store == name->cert.store && type_of(info)->is_pair &&
		    bytes_equal(bare_public_der(info), certified))
			*(is_kind(entry, NCR_KIND_KEY) ? &name->key : &name->public) = *entry;
	}
}

struct name name_search(const char *label, enum option id_option)
{
	struct name name = { .label = label };

	name.all = find_label(label, option_bytes(id_option));
	for_each_entry(entry, name.all)
		if (entry->error && !name.unreadable.error)
			name.unreadable = *entry;
	for_each_row(kind, kinds)
		if (!name.id.data)
			name.id = sole_id(&name, *kind, id_option);
	if (name.id.data) {
		name.key = name_member(&name, NCR_KIND_KEY);
		name.public = name_member(&name, NCR_KIND_PUBLIC);
		name.cert = name_member(&name, NCR_KIND_CERT);
	}
	name_add_unlabelled(&name);
	return name;
}

static void die_if_unreadable(const struct name *name)
{
	if (name->unreadable.error == EACCES)
		die(STATUS_REFUSED,
		    "'%s' is another user's key; root can hand it over with 'ncrtool chown'",
		    name->label);
	if (name->unreadable.error)
		die(status_of(name->unreadable.error), "cannot read '%s': %s", name->label,
		    name->unreadable.problem);
}

struct name name_find(const char *label, enum option id_option)
{
	struct name name = name_search(label, id_option);

	if (name.id.data)
		return name;
	die_if_unreadable(&name);
	die(STATUS_NOT_FOUND, "there is no key named '%s'%s; 'ncrtool list' shows the names", label,
	    option(id_option) ? " with that id" : "");
}

void name_check_new(const char *label)
{
	if (!*label)
		die(STATUS_USAGE, "the name is empty; give the key a name");
	if (is_issuer_label(label))
		die(STATUS_USAGE, "names like '%s' are kept for certificate chains; choose another",
		    label);
}

void name_die_taken(const char *label)
{
	die(STATUS_CONFLICT, "'%s' already exists; choose another name, or delete it first", label);
}

struct name name_claim(const char *label, enum option id_option)
{
	struct bytes id = option_bytes(id_option);
	bool has_cert = false;
	struct entries all;
	struct name name;

	name_check_new(label);
	all = find_label(label, bytes_of(NULL, 0));
	for_each_entry(entry, all) {
		if (entry->store != stores()[0] || is_kind(entry, NCR_KIND_DATA))
			continue;
		if (!is_kind(entry, NCR_KIND_CERT))
			name_die_taken(label);
		has_cert = true;
	}
	if (!has_cert)
		return (struct name){ .label = label, .id = id };
	name = name_search(label, id_option);
	if (name.key.store == stores()[0])
		name_die_taken(label);
	if (name.cert.store != stores()[0])
		die(STATUS_CONFLICT, "'%s' already exists, as a certificate with another id; "
		    "leave out --id, or delete it first", label);
	return name;
}

void name_expect_cert(const struct name *name)
{
	if (!name->cert.object)
		die(STATUS_NOT_FOUND, "'%s' has no certificate; "
		    "store one, or make one with 'ncrtool cert NAME --subject CN=...'",
		    name->label);
}

static int load_name(const struct name *name, const struct entry *entry)
{
	return (int)must(ncr_object_load(entry->object, kernel()), "cannot open '%s'", name->label);
}

int name_load(const struct name *name)
{
	if (name->key.object)
		return load_name(name, &name->key);
	die_if_unreadable(name);
	die(STATUS_NOT_FOUND, "'%s' is only a %s; this needs its private key", name->label,
	    name->public.object ? "public key" : "certificate");
}

int name_load_public(const struct name *name)
{
	return name->public.object ? load_name(name, &name->public) : name_load(name);
}

const struct ncr_params *name_info(const struct name *name)
{
	if (name->key.object || name->public.object)
		return ncr_object_info(name->key.object ?: name->public.object);
	return cert_public_key(object_field(name->cert.object, NCR_FIELD_VALUE));
}

const struct ncr_params *name_public_info(const struct name *name)
{
	const struct ncr_params *info = name_info(name);

	if (!info)
		die(STATUS_BAD_INPUT, "cannot read the key in '%s': %s", name->label, ncr_error());
	if (!type_of(info)->is_pair)
		die(STATUS_REFUSED, "'%s' is a secret key of type %s, and has no public half",
		    name->label, type_describe(info));
	return info;
}
