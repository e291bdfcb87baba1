/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The key store: sealed keys, public keys and certificates, one to a file.
 *
 * An object has a label and an id, which are any bytes. A name is a label: a
 * private key, its public key and its certificates share one. Finding objects
 * by label or id reads no others. A change is atomic and durable, and safe
 * beside other threads and processes.
 */
#ifndef NCR_STORE_H
#define NCR_STORE_H

#include <ncr/ncr.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NCR_MAX_LABEL	1024
#define NCR_MAX_ID	1024
#define NCR_MAX_FIELD	(1 << 20)

enum ncr_kind {
	NCR_KIND_KEY = 1,		/* a sealed secret or private key */
	NCR_KIND_PUBLIC = 2,
	NCR_KIND_CERT = 3,
	NCR_KIND_DATA = 4,
};

enum ncr_field {
	NCR_FIELD_LABEL = 1,
	NCR_FIELD_ID = 2,
	NCR_FIELD_VALUE = 3,		/* the sealed key, the certificate's DER, or the data */
	NCR_FIELD_PKCS11 = 4,		/* further attributes, in that module's form */
	NCR_FIELD_DATA_KEY = 6,		/* the sealed key of sealed data, whose value is empty */
};

struct ncr_object;

struct ncr_object *ncr_object_new(enum ncr_kind kind);
struct ncr_object *ncr_object_dup(const struct ncr_object *object);
void ncr_object_free(struct ncr_object *object);
enum ncr_kind ncr_object_kind(const struct ncr_object *object);
int ncr_object_set(struct ncr_object *object, enum ncr_field field, const void *data, size_t len);
/* Never NULL: an absent field is empty. A zero byte follows the value. @len may be NULL. */
const uint8_t *ncr_object_get(const struct ncr_object *object, enum ncr_field field, size_t *len);

/*
 * Makes the object stand for @key. An NCR_KIND_KEY object gets the sealed key.
 * An NCR_KIND_PUBLIC object gets the public half, with those flags that a
 * public key can have.
 */
int ncr_object_set_key(struct ncr_object *object, struct ncr *ncr, int key);
/*
 * What ncr_key_info() said of the key; NULL for other kinds. It is kept outside
 * the seal, to be shown and searched: only the kernel's own copy decides anything.
 */
const struct ncr_params *ncr_object_info(const struct ncr_object *object);
/* Unseals the key, or imports the public key, and returns its handle. */
int ncr_object_load(const struct ncr_object *object, struct ncr *ncr);

/*
 * Seals a data object that has CKA_PRIVATE and is in the clear, and returns 1. Returns
 * 0 for any other object. Setting NCR_FIELD_VALUE puts it in the clear again.
 */
int ncr_object_seal(struct ncr_object *object, struct ncr *ncr);
/* A data object's value, sealed or not. Returns the length of the buffer that it allocates. */
ssize_t ncr_object_read_data(const struct ncr_object *object, struct ncr *ncr, uint8_t **data);

/*
 * Sets the id that an object gets when nobody chooses one: a hash of its label
 * and its public key, so that a key and its certificate agree and two names for
 * one key do not. A secret key gets a random one.
 */
int ncr_object_set_default_id(struct ncr_object *object);

/* The file of an object that was found or added; otherwise NULL. */
const char *ncr_object_path(const struct ncr_object *object);
/* When a key was first stored, in seconds since 1970. Zero if that is not known. */
uint64_t ncr_object_created(const struct ncr_object *object);
/* Names a stored object for life, whatever else changes. Never zero, and never used again. */
uint64_t ncr_object_serial(const struct ncr_object *object);

#define NCR_SYSTEM_STORE "/var/lib/ncr/keys"
/* Below a home directory. */
#define NCR_USER_STORE ".local/share/ncr/keys"

struct ncr_store;

/* Touches nothing yet. A store that does not exist is empty until its first write. */
int ncr_store_open(const char *path, struct ncr_store **store);
/* The store in @uid's home directory. -ENOENT if there is no such user or home. */
int ncr_store_open_user(uid_t uid, struct ncr_store **store);
void ncr_store_close(struct ncr_store *store);
const char *ncr_store_path(const struct ncr_store *store);

/* The stores that a process sees. It writes to the first. */
#define NCR_MAX_STORES 2
/*
 * If @override, which is meant to be $NCR_STORE, is not NULL, that store alone.
 * Otherwise the system store for root, and for any other effective uid the
 * user's own, if there can be one, and then the system's. Returns their number.
 */
int ncr_store_open_default(const char *override, struct ncr_store *stores[NCR_MAX_STORES]);

/*
 * Called for each object found, which it now owns. For a file that cannot be
 * read or is damaged, @object is NULL, @error is the negative errno and
 * ncr_error() describes it. Anything but zero stops the search and is its result.
 * No lock is held, so it may change the store.
 */
typedef int (*ncr_store_visit)(void *arg, struct ncr_object *object, const char *path, int error);

/* Visits objects of @kind, or of all if zero, with that label and id unless NULL. */
int ncr_store_find(struct ncr_store *store, enum ncr_kind kind, const void *label, size_t label_len,
		   const void *id, size_t id_len, ncr_store_visit visit, void *arg);

/* Fail with -EEXIST if a key or public key being added has the label of a stored one. */
#define NCR_STORE_EXCLUSIVE (1U << 0)

/* Adds all the objects or none. Nothing is ever overwritten. */
int ncr_store_add(struct ncr_store *store, struct ncr_object *const *objects, size_t count,
		  unsigned int flags);

/*
 * These take an object that was found or added. They give -ENOENT if it is no
 * longer stored. ncr_store_update() writes the object's changes, a new label or
 * id too, and gives -ESTALE if somebody else changed it since it was read.
 * ncr_store_refresh() is cheap: it returns 0 if the file is as it was, and
 * otherwise 1 and the object as it is now.
 */
int ncr_store_update(struct ncr_store *store, struct ncr_object *object);
int ncr_store_refresh(struct ncr_store *store, const struct ncr_object *object,
		      struct ncr_object **current);
int ncr_store_remove(struct ncr_store *store, const struct ncr_object *object);

/* Removes everything with this label, damaged files too, and returns how many. */
int ncr_store_remove_label(struct ncr_store *store, const void *label, size_t label_len);

#ifdef __cplusplus
}
#endif

#endif /* NCR_STORE_H */
