// SPDX-License-Identifier: LGPL-2.1-or-later
/* The table that leads from a handle to the current version of its object. */
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "handle.h"
#include "module.h"
#include "table.h"

#define SWEEP_STEP 2

TAILQ_HEAD(object_list, object);

/* All under the module's lock. A handle is not used again, even after C_Finalize(). */
static struct object_list stored = TAILQ_HEAD_INITIALIZER(stored);
static struct object_list transient = TAILQ_HEAD_INITIALIZER(transient);
static struct table table;
static void *by_serial;		/* stored objects only */

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int serial_compare(const void *left, const void *right)
{
	const struct object *a = left, *b = right;
	uint64_t a_serial = ncr_object_serial(a->record), b_serial = ncr_object_serial(b->record);

	return COMPARE(a_serial, b_serial) ?: COMPARE((uintptr_t)a->store, (uintptr_t)b->store);
}

static struct object_list *list_of(const struct object *object)
{
	return object->store ? &stored : &transient;
}

static struct object *handle_insert(struct object *object)
{
	struct object **node;

	if (object->store) {
		node = tsearch(object, &by_serial, serial_compare);
		if (!node || *node != object)
			return node ? *node : NULL;
	}
	object->handle = table_reserve(&table);
	if (!object->handle) {
		if (object->store)
			tdelete(object, &by_serial, serial_compare);
		return NULL;
	}
	TAILQ_INSERT_TAIL(list_of(object), object, link);
	table_set(&table, object->handle, object_get(object));
	return object;
}

static void handle_drop(struct object *object)
{
	table_remove(&table, object->handle);
	if (object->store)
		tdelete(object, &by_serial, serial_compare);
	TAILQ_REMOVE(list_of(object), object, link);
	object_put(object);
}

static void handle_substitute(struct object *old, struct object *new)
{
	table_set(&table, old->handle, object_get(new));
	if (old->store)
		*(struct object **)tfind(old, &by_serial, serial_compare) = new;
	TAILQ_INSERT_BEFORE(old, new, link);
	TAILQ_REMOVE(list_of(old), old, link);
	object_put(old);
}

static bool handle_claim(void *object)
{
	return object_get(object);
}

/* A reference, for which the lock is needed only while the handle's object is being changed. */
static struct object *handle_follow(CK_OBJECT_HANDLE handle)
{
	struct object *object = table_claim(&table, handle, handle_claim);

	if (object)
		return object;
	module_lock();
	object = table_get(&table, handle);
	if (object)
		object_get(object);
	module_unlock();
	return object;
}

CK_RV handle_add(struct object *object, CK_OBJECT_HANDLE *handle)
{
	const struct object *listed;

	module_lock();
	listed = handle_insert(object);
	if (listed)
		*handle = listed->handle;
	module_unlock();
	return listed ? CKR_OK : CKR_HOST_MEMORY;
}

bool handle_replace(struct object *old, struct object *new)
{
	bool current;

	new->handle = old->handle;
	new->store = old->store;
	new->session = old->session;
	new->slot = old->slot;

	module_lock();
	current = table_get(&table, old->handle) == old;
	if (current)
		handle_substitute(old, new);
	module_unlock();
	return current;
}

void handle_remove(CK_OBJECT_HANDLE handle)
{
	struct object *object;

	module_lock();
	object = table_get(&table, handle);
	if (object)
		handle_drop(object);
	module_unlock();
}

/* Sets *@new if @old is no longer what its handle should lead to. */
static CK_RV find_newer(struct object *old, struct object **new)
{
	struct ncr_object *record;
	int changed = old->store ? ncr_store_refresh(old->store, old->record, &record) : 0;

	if (changed == -ENOENT)
		return CKR_OBJECT_HANDLE_INVALID;
	if (changed < 0)
		return object_error(old, changed, IN_LOAD);
	if (changed)
		return object_from_store(old->slot, old->store, record, new);

	/* A public key is everybody's, but the kernel's copy is its loader's. */
	if (old->class == CKO_PUBLIC_KEY && old->key && old->loader != geteuid())
		return object_new(ncr_object_dup(old->record), 0, new);
	return CKR_OK;
}

CK_RV handle_get(const struct slot *slot, CK_OBJECT_HANDLE handle, struct object **object)
{
	struct object *old scoped_object = handle_follow(handle);
	struct object *new = NULL;
	CK_RV rv;

	if (!old || !object_is_visible(old, slot))
		return CKR_OBJECT_HANDLE_INVALID;

	rv = find_newer(old, &new);
	if (new)
		handle_replace(old, new);
	if (rv == CKR_OBJECT_HANDLE_INVALID)
		handle_remove(handle);
	if (!rv)
		*object = new ?: object_get(old);
	/* A file that the caller may no longer read keeps its handle, for a caller who may. */
	return rv == CKR_KEY_FUNCTION_NOT_PERMITTED ? CKR_OBJECT_HANDLE_INVALID : rv;
}

CK_RV handle_get_key(const struct slot *slot, CK_OBJECT_HANDLE handle, CK_RV invalid,
		     struct object **object)
{
	CK_RV rv = handle_get(slot, handle, object);

	if (!rv && !(*object)->info) {
		object_put(*object);
		*object = NULL;
		return invalid;
	}
	return rv == CKR_OBJECT_HANDLE_INVALID ? invalid : rv;
}

ssize_t handle_session_objects(const struct slot *slot, struct object ***objects)
{
	struct object *object;
	ssize_t count = 0;

	module_lock();
	TAILQ_FOREACH(object, &transient, link)
		count++;
	*objects = calloc(count + 1, sizeof(struct object *));
	count = *objects ? 0 : -ENOMEM;
	TAILQ_FOREACH(object, &transient, link) {
		if (*objects && object->slot == slot)
			(*objects)[count++] = object_get(object);
	}
	module_unlock();
	return count;
}

/* The stored object that was checked longest ago, which moves to the back of the queue. */
static struct object *handle_rotate(void)
{
	struct object *object;

	module_lock();
	object = TAILQ_FIRST(&stored);
	if (object) {
		TAILQ_REMOVE(&stored, object, link);
		TAILQ_INSERT_TAIL(&stored, object, link);
		object_get(object);
	}
	module_unlock();
	return object;
}

void handle_sweep(void)
{
	for (int i = 0; i < SWEEP_STEP; i++) {
		struct object *object scoped_object = handle_rotate();
		struct ncr_object *record = NULL;

		if (object && ncr_store_refresh(object->store, object->record, &record) == -ENOENT)
			handle_remove(object->handle);
		ncr_object_free(record);
	}
}

bool handle_unload_idle(void)
{
	struct object *object;
	bool any = false;

	module_lock();
	TAILQ_FOREACH(object, &stored, link) {
		/* The one reference is the table's, and while it is hidden nobody gets another. */
		table_set(&table, object->handle, NULL);
		if (object->refs == 1 && object->key) {
			object_unload(object);
			any = true;
		}
		table_set(&table, object->handle, object);
	}
	module_unlock();
	return any;
}

void handle_drop_session(CK_SESSION_HANDLE session)
{
	struct object *object, *next;

	for (object = TAILQ_FIRST(&transient); object; object = next) {
		next = TAILQ_NEXT(object, link);
		if (object->session == session)
			handle_drop(object);
	}
}

void handle_drop_all(void)
{
	while (!TAILQ_EMPTY(&stored))
		handle_drop(TAILQ_FIRST(&stored));
}

void handle_inherit(void)
{
	table_inherit(&table);
}
