// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "describe.h"
#include "save.h"
#include "type.h"
#include "x509.h"

struct batch {
	const struct name *name;
	struct bytes id;	/* of the key and its certificate, once known */
	struct ncr_object *added[2 + KEYFILE_MAX_CERTS];
	size_t added_count;
	struct entry changed[KEYFILE_MAX_CERTS];
	size_t changed_count;
};

static struct bytes value_of(const struct entry *entry)
{
	return object_field(entry->object, NCR_FIELD_VALUE);
}

static void set_default_id(struct ncr_object *object)
{
	must(ncr_object_set_default_id(object), "cannot choose an id");
}

static void add_member(struct batch *batch, struct ncr_object *object)
{
	if (batch->id.data)
		object_set(object, NCR_FIELD_ID, batch->id);
	else
		set_default_id(object);
	batch->id = object_field(object, NCR_FIELD_ID);
	batch->added[batch->added_count++] = object;
}

static void add_key_object(struct batch *batch, enum ncr_kind kind, int key)
{
	struct ncr_object *object = object_new(kind, batch->name->label);

	must(ncr_object_set_key(object, kernel(), key), "cannot store '%s'", batch->name->label);
	add_member(batch, object);
}

static void add_key(struct batch *batch, int key)
{
	const struct ncr_params *info = kernel_key_info(key);
	uint32_t class = ncr_params_get_u32(info, NCR_ATTR_CLASS);
	const struct entry *cert = &batch->name->cert;

	if (cert->object && (class == NCR_CLASS_SECRET ||
			     !bytes_equal(bare_public_der(info), cert_public_der(value_of(cert)))))
		die(STATUS_CONFLICT,
		    "'%s' already exists, as a certificate that does not match this key; "
		    "choose another name, or delete it first", batch->name->label);
	if (class != NCR_CLASS_PUBLIC)
		add_key_object(batch, NCR_KIND_KEY, key);
	if (class != NCR_CLASS_SECRET)
		add_key_object(batch, NCR_KIND_PUBLIC, key);
}

static void change_cert(struct batch *batch, struct entry old, struct bytes cert)
{
	object_set(old.object, NCR_FIELD_VALUE, cert);
	object_set(old.object, NCR_FIELD_PKCS11, bytes_of_string(""));
	batch->changed[batch->changed_count++] = old;
}

/* A self-signed certificate can be made again. One from a CA gives way only to its renewal. */
static void check_replacement(const struct name *name, struct bytes old, struct bytes cert)
{
	if (option(OPT_REPLACE) || cert_issued_by(old, old))
		return;
	if (cert_issued_by(cert, cert) || x509_expiry(cert) < x509_expiry(old))
		die(STATUS_CONFLICT, "'%s' has a certificate from a CA (%s), and the new one %s; "
		    "add --replace to replace it all the same", name->label, x509_summary(old),
		    cert_issued_by(cert, cert) ? "is self-signed" : "ends sooner");
}

/* Returns what to tell the user once it is done, or NULL. */
static const char *put_leaf(struct batch *batch, struct bytes cert)
{
	const struct name *name = batch->name;
	struct ncr_object *object;
	const char *summary;

	if (!name->cert.object) {
		object = object_new(NCR_KIND_CERT, name->label);
		object_set(object, NCR_FIELD_VALUE, cert);
		add_member(batch, object);
		return xformat("stored a certificate for '%s' (%s)", name->label,
			       x509_summary(cert));
	}
	if (bytes_equal(value_of(&name->cert), cert))
		return xformat("'%s' already has this certificate", name->label);

	check_replacement(name, value_of(&name->cert), cert);
	summary = x509_summary(value_of(&name->cert));
	change_cert(batch, name->cert, cert);
	return xformat("replaced the certificate of '%s' (%s) with a new one (%s)", name->label,
		       summary, x509_summary(cert));
}

struct entry saved_issuer(const struct name *name, size_t depth)
{
	const struct ncr_store *store = name->cert.store ?: stores()[0];
	const char *label = issuer_label(name->label, depth);
	struct entries found;

	if (!label)
		return (struct entry){ 0 };
	found = stores_find(NCR_KIND_CERT, label, bytes_of(NULL, 0));
	for_each_entry(entry, found)
		if (entry->store == store && entry->object)
			return *entry;
	return (struct entry){ 0 };
}

static void put_issuer(struct batch *batch, size_t depth, struct bytes cert)
{
	const char *label = issuer_label(batch->name->label, depth);
	struct entry old = saved_issuer(batch->name, depth);
	struct ncr_object *object;

	if (!label)
		die(STATUS_USAGE, "the name is too long to have a chain; choose a shorter one");
	object = old.object ?: object_new(NCR_KIND_CERT, label);
	if (old.object) {
		change_cert(batch, old, cert);
	} else {
		object_set(object, NCR_FIELD_VALUE, cert);
		batch->added[batch->added_count++] = object;
	}
	set_default_id(object);
}

void remove_issuers(const struct name *name, size_t depth)
{
	struct ncr_store *store = name->cert.store ?: stores()[0];

	for (; depth < KEYFILE_MAX_CERTS; depth++) {
		const char *label = issuer_label(name->label, depth);
		struct entries found;

		if (!label)
			return;
		found = stores_find(NCR_KIND_CERT, label, bytes_of(NULL, 0));
		if (!found.count || found.at->store != store)
			return;
		must(ncr_store_remove_label(store, label, strlen(label)), "cannot delete '%s'",
		     label);
	}
}

/* A renewal that comes without its chain keeps the old one, as far as that still fits. */
static void trim_issuers(const struct name *name, const struct chain *chain)
{
	struct bytes last = chain->certs[chain->count - 1];
	struct entry next = saved_issuer(name, chain->count);

	if (next.object && (cert_issued_by(last, last) || !cert_issued_by(last, value_of(&next))))
		remove_issuers(name, chain->count);
}

/* Two runs at once can each add a certificate. The next one must leave no stale twin behind. */
static void remove_twins(const struct name *name, struct bytes cert)
{
	for_each_entry(entry, name->all) {
		if (!entry->object || entry->object == name->cert.object ||
		    entry->store != name->cert.store ||
		    ncr_object_kind(entry->object) != NCR_KIND_CERT ||
		    !bytes_equal(object_field(entry->object, NCR_FIELD_ID), name->id) ||
		    !bytes_equal(cert_public_der(value_of(entry)), cert_public_der(cert)))
			continue;
		check_replacement(name, value_of(entry), cert);
		must(ncr_store_remove(entry->store, entry->object),
		     "cannot replace the certificate of '%s'", name->label);
		note("removed a second certificate of '%s' (%s)", name->label,
		     x509_summary(value_of(entry)));
	}
}

static void save_commit(struct batch *batch)
{
	const char *label = batch->name->label;
	int err = 0;

	if (batch->added_count)
		err = ncr_store_add(stores()[0], batch->added, batch->added_count,
				    NCR_STORE_EXCLUSIVE);
	if (err == -EEXIST)
		name_die_taken(label);
	must(err, "cannot store '%s'", label);
	for (size_t i = 0; i < batch->changed_count; i++)
		must(ncr_store_update(batch->changed[i].store, batch->changed[i].object),
		     "cannot replace the certificate of '%s'", label);
}

void save(const struct name *name, int key, const struct chain *chain)
{
	struct batch batch = { .name = name, .id = name->id };
	const char *news = NULL;

	if (key)
		add_key(&batch, key);
	if (chain)
		news = put_leaf(&batch, chain->certs[0]);
	for (size_t depth = 1; chain && depth < chain->count; depth++)
		put_issuer(&batch, depth, chain->certs[depth]);
	if (chain)
		remove_twins(name, chain->certs[0]);
	save_commit(&batch);
	if (chain) {
		trim_issuers(name, chain);
		note("%s", news);
	}
}
