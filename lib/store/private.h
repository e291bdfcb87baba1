/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the store's files share. Documentation/key-store.md describes what is on the disk. */
#ifndef LIB_STORE_PRIVATE_H
#define LIB_STORE_PRIVATE_H

#include <fcntl.h>
#include <limits.h>
#include <ncr/store.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"
#include "text.h"

#define LOCK_FILE	".lock"
#define SCRATCH_DIR	".tmp"
#define PENDING_DIR	".pending"
#define INDEX_DIR	".index"

#define DIR_NAME_SIZE	200
#define FILE_NAME_SIZE	40
#define HASH_SIZE	32
#define HASH_TEXT_SIZE	33
#define TEMP_NAME_SIZE	24
#define MAX_FILE_SIZE	(4 * (size_t)NCR_MAX_FIELD)

/* The other fields are in enum ncr_field. */
#define FIELD_INFO		5	/* NCRIO_KEY_INFO's reply */
#define FIELD_CIPHERTEXT	7	/* of sealed data */
#define FIELD_CREATED		8

#define SAFE_OPEN	(O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)

struct bytes {
	const void *data;
	size_t len;
};

/* Where an object's file is. */
struct place {
	char dir[NAME_MAX + 1];
	char file[FILE_NAME_SIZE];
};

/* An object's file as it was when last read or written. */
struct stored {
	struct place place;
	char *path;
	uint64_t serial;
	uint64_t revision;
	uint32_t checksum;
	struct stat st;
};

struct ncr_object {
	enum ncr_kind kind;
	struct ncr_params *fields;	/* unknown ones too */
	struct ncr_params *info;	/* FIELD_INFO, parsed */
	struct stored stored;		/* zero until it is found or added */
};

/* Never changes, so threads can share it. */
struct ncr_store {
	char *path;
	bool personal;			/* in the home of @uid */
	uid_t uid;
	gid_t gid;
	size_t parent_len;		/* for a named token: how much of @path is its store's */
};

/* One call's hold on a store. */
struct view {
	const struct ncr_store *store;
	int top;			/* -1 if the store does not exist */
	bool shared;			/* root's, and for all to read */
	bool foreign;			/* root is working with the rights of @uid and @gid */
	uid_t uid, own_uid;
	gid_t gid, own_gid;

	/* Between writer_begin() and writer_end(). */
	int lock;
	int scratch;
	int cancel_state;
	bool indexed;			/* every object has its hints */
};

#define fail_reading(view) fail_errno("cannot read the key store %s", (view)->store->path)
#define fail_writing(view) fail_errno("cannot write to the key store %s", (view)->store->path)

/* object.c */
struct bytes object_field(const struct ncr_object *object, enum ncr_field field);
bool bytes_equal(struct bytes a, struct bytes b);
bool object_is_private(const struct ncr_object *object);
/* Records the present time, unless it has one. */
int object_set_created(struct ncr_object *object);
int object_set_info(struct ncr_object *object, const void *info, size_t len);

static inline bool kind_is_key(enum ncr_kind kind)
{
	return kind == NCR_KIND_KEY || kind == NCR_KIND_PUBLIC;
}

static inline bool object_is_sealed_data(const struct ncr_object *object)
{
	return object->kind == NCR_KIND_DATA && object_field(object, NCR_FIELD_DATA_KEY).len;
}

/* object-key.c */
int object_set_sealed(struct ncr_object *object, enum ncr_field field, struct ncr *ncr, int key);

/* name.c */
struct file_name {
	unsigned long order;
	uint64_t serial;
	enum ncr_kind kind;
};

void hash_pair(struct bytes first, struct bytes second, uint8_t hash[HASH_SIZE]);
void name_hash(const char *domain, struct bytes value, char text[HASH_TEXT_SIZE]);
void name_label(struct bytes label, char dir[DIR_NAME_SIZE]);
bool name_is_label(const char *dir);
void name_file(const struct file_name *parts, char file[FILE_NAME_SIZE]);
bool name_parse(const char *file, struct file_name *parts);
int name_temporary(char name[TEMP_NAME_SIZE]);
/* False if the names cannot be those of an object's file. */
bool place_set(struct place *place, const char *dir, const char *file);
/* NULL if memory is short. */
char *place_path(const struct ncr_store *store, const struct place *place);

/* format.c */
uint32_t format_checksum(const uint8_t *data, size_t len);
/* Takes the serial and revision from @stored, and sets its checksum. */
ssize_t format_encode(const struct ncr_object *object, struct stored *stored, uint8_t **out);
int format_decode(const uint8_t *data, size_t len, struct ncr_object *object);

/* dir.c: these set errno and return -1, as system calls do. */
int dir_open(int parent, const char *name);
/* Opens it, or makes it under another name in @scratch and moves it in when it is ready. */
int dir_ensure(int parent, const char *name, mode_t mode, int scratch);
int dir_make_temporary(int parent, char name[TEMP_NAME_SIZE], mode_t mode);
/* Does nothing if @fd is negative, and keeps errno. */
void close_quietly(int fd);
/* Removes what it can of a file or a tree. */
void dir_destroy(int parent, const char *name);
void dir_empty(int dir);

struct listing {
	char **entries;	/* numbers in names are in numeric order */
	int count;
};

int dir_list(int dir, struct listing *listing);
/* An absent directory is empty. */
int dir_list_at(int parent, const char *name, struct listing *listing);
const char *listing_name(const struct listing *listing, int i);
void listing_free(struct listing *listing);

/* view.c */
enum view_mode { VIEW_READ, VIEW_CHANGE, VIEW_CREATE };

int view_open(struct view *view, const struct ncr_store *store, enum view_mode mode);
void view_close(struct view *view);
/* Between the two, this thread has the store's owner's rights in the file system. */
int view_enter(struct view *view);
void view_leave(struct view *view);

static inline mode_t view_dir_mode(const struct view *view)
{
	return view->shared ? 0755 : 0700;
}

/* writer.c */
int writer_begin(struct view *view, const struct ncr_store *store, enum view_mode mode);
void writer_end(struct view *view);
/* Comes before each rename that could hide an object from a reader who is under way. */
int writer_announce(struct view *view);
/* Changes with each announcement, and is odd until that writer has finished. */
off_t writer_sequence(const struct view *view);

/* file.c */
/* -ENOENT if it is gone. */
int file_read(const struct view *view, const struct place *place, struct ncr_object **object);
int file_write_all(int fd, const uint8_t *data, size_t len);
int file_stat(const struct view *view, const struct place *place, struct stat *st);
/* Makes the file @name in @dir, complete and on the disk, and fills in @stored. */
int file_write(const struct view *view, int dir, const char *name, const struct ncr_object *object,
	       struct stored *stored);
/* Writes the file and moves it to its place, over whatever is there. */
int file_publish(const struct view *view, const struct ncr_object *object, struct stored *stored);
/* Removes the directory too if that leaves it empty. It is no error if the file is gone. */
int file_remove(const struct view *view, const struct place *place);

/* access.c */
int access_apply(const struct view *view, int fd, const struct ncr_object *object);

/* pending.c */
int pending_add(const struct view *view, const struct place *place);
bool pending_has(const struct view *view, const char *file);
int pending_commit(const struct view *view);
int pending_undo(const struct view *view);

/* index.c */
enum index_key { BY_ID, BY_LABEL, BY_SERIAL, INDEX_KEYS };

int index_list(const struct view *view, enum index_key key, struct bytes value,
	       struct listing *hints);
bool index_parse(const char *hint, struct place *place);
/* The hints that @object needs at @place. @moved is for one that was elsewhere before. */
int index_add(const struct view *view, const struct ncr_object *object, const struct place *place,
	      bool moved);
/* Drops its hints at @place, but for those that @successor, unless NULL, needs there. */
void index_remove(const struct view *view, const struct ncr_object *object,
		  const struct place *place, const struct ncr_object *successor);
/* False if somebody has added or removed a directory by hand. */
bool index_is_trusted(const struct view *view);
void index_begin(struct view *view);
void index_end(const struct view *view);

/* update.c */
/* Reads the object as it is now, wherever a new label has taken it. */
int object_locate(struct view *view, const struct ncr_object *object, struct ncr_object **current);

/* search.c */
struct search {
	struct view *view;
	/* Zero or NULL matches anything. */
	enum ncr_kind kind;
	struct bytes label, id;
	uint64_t serial;
	/* As ncr_store_visit. The place's file is empty if a whole directory cannot be read. */
	int (*visit)(struct search *search, struct ncr_object *object, const struct place *place,
		     int error);
	void *arg;

	/* The search's own. */
	void *seen;
	bool quiet;
};

int search_run(struct search *search);

#endif /* LIB_STORE_PRIVATE_H */
