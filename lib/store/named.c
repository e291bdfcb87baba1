// SPDX-License-Identifier: LGPL-2.1-or-later
/* Named tokens. Each is a directory below its store's TOKENS_DIR, named by its serial. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "named-file.h"
#include "secret.h"

#define TOKENS_DIR	".tokens"
#define SERIAL_DIGITS	16

static bool is_serial(const char *name)
{
	return strlen(name) == SERIAL_DIGITS && strspn(name, "0123456789abcdef") == SERIAL_DIGITS;
}

static const char *named_directory(const struct ncr_store *token)
{
	return strrchr(token->path, '/') + 1;
}

static int named_open(const struct ncr_store *store, const char *serial, struct ncr_store **token)
{
	*token = malloc(sizeof(**token));
	if (!*token)
		return fail_memory();
	**token = *store;
	(*token)->parent_len = strlen(store->path);
	(*token)->path = text_new("%s/" TOKENS_DIR "/%s", store->path, serial);
	if ((*token)->path)
		return 0;
	free(*token);
	*token = NULL;
	return fail_memory();
}

int ncr_named_list(struct ncr_store *store, ncr_named_visit visit, void *arg)
{
	struct listing names = { };
	struct ncr_store *token;
	struct view view;
	int ret = view_open(&view, store, VIEW_READ);

	if (ret)
		return ret;
	if (view.top >= 0 && !store->parent_len && dir_list_at(view.top, TOKENS_DIR, &names))
		ret = fail_reading(&view);
	view_close(&view);

	for (int i = 0; !ret && i < names.count; i++) {
		if (is_serial(listing_name(&names, i)))
			ret = named_open(store, listing_name(&names, i), &token) ?: visit(arg, token);
	}
	listing_free(&names);
	return ret;
}

static int named_read(const struct ncr_store *token, struct named_file *file, struct stat *st)
{
	struct view view;
	int ret = view_open(&view, token, VIEW_READ);

	if (ret)
		return ret;
	ret = named_file_read(&view, file);
	if (!ret && fstat(view.top, st))
		ret = fail_reading(&view);
	view_close(&view);
	return ret;
}

int ncr_named_describe(struct ncr_store *token, struct ncr_named *named)
{
	struct named_file file;
	struct stat st;
	int ret = named_read(token, &file, &st);

	if (ret)
		return ret;
	*named = (struct ncr_named){
		.serial = strtoull(named_directory(token), NULL, 16),
		.owner = st.st_uid,
		.group = st.st_gid,
		.has_pin = { !!file.pins[NCR_PIN_SO].rounds, !!file.pins[NCR_PIN_USER].rounds },
	};
	memcpy(named->label, file.label, sizeof(file.label));
	return 0;
}

/* Root makes a token for a user, who then needs no right to the store around it. */
static int give_away(int dir, const struct ncr_named *wanted)
{
	if (wanted->owner == geteuid())
		return 0;
	return fchownat(dir, NAMED_FILE, wanted->owner, wanted->group, AT_SYMLINK_NOFOLLOW) ?:
	       fchown(dir, wanted->owner, wanted->group);
}

/* Its directory is finished elsewhere, and then renamed into place. */
static int named_publish(const struct view *view, const struct ncr_named *wanted,
			 struct named_file *file, const char *serial)
{
	int tokens = dir_ensure(view->top, TOKENS_DIR, view_dir_mode(view), view->scratch);
	char temporary[TEMP_NAME_SIZE];
	int dir = tokens < 0 ? -1 : dir_make_temporary(view->scratch, temporary, 0700);
	int ret = dir < 0 ? fail_writing(view) : named_file_write(view, dir, file);

	if (!ret && ((!view->foreign && give_away(dir, wanted)) || fsync(dir) ||
		     renameat(view->scratch, temporary, tokens, serial) || fsync(tokens)))
		ret = errno == ENOTEMPTY ? fail(EEXIST, "there is a token with the serial %s", serial) :
					   fail_writing(view);
	close_quietly(dir);
	close_quietly(tokens);
	return ret;
}

static int refuse_namesake(void *label, struct ncr_store *token)
{
	struct ncr_named named;
	bool is_same = !ncr_named_describe(token, &named) && !strcmp(named.label, label);

	ncr_store_close(token);
	return is_same ? fail(EEXIST, "there is a token called %s already", (char *)label) : 0;
}

int ncr_named_create(struct ncr_store *store, const struct ncr_named *wanted, const void *so_pin,
		     size_t len, struct ncr_store **token)
{
	char name[SERIAL_DIGITS + 1];
	uint64_t serial = wanted->serial;
	struct named_file file = { };
	struct view view;
	int ret;

	*token = NULL;
	if (store->parent_len)
		return fail(EINVAL, "a token cannot hold another");
	ret = named_label_set(&file, wanted->label) ?:
	      named_pin_set(&file.pins[NCR_PIN_SO], so_pin, len) ?:
	      (serial ? 0 : secret_random(&serial, sizeof(serial))) ?:
	      writer_begin(&view, store, VIEW_CREATE);
	if (ret)
		return ret;
	(void)snprintf(name, sizeof(name), "%016" PRIx64, serial);
	ret = ncr_named_list(store, refuse_namesake, (void *)wanted->label) ?:
	      named_publish(&view, wanted, &file, name);
	writer_end(&view);
	return ret ?: named_open(store, name, token);
}

int ncr_named_remove(struct ncr_store *store, struct ncr_store *token)
{
	struct view view;
	int tokens, ret;

	if (!token->parent_len)
		return fail(ENOENT, "there is no token at %s", token->path);
	ret = writer_begin(&view, store, VIEW_CHANGE);
	if (ret)
		return ret;
	/* Ending the write empties the scratch directory. */
	tokens = dir_open(view.top, TOKENS_DIR);
	if (tokens < 0 || renameat(tokens, named_directory(token), view.scratch, "removed") ||
	    fsync(tokens))
		ret = fail_writing(&view);
	close_quietly(tokens);
	writer_end(&view);
	return ret;
}

/* Writes @len bytes of @changed, from @offset, over those in the token's file. */
static int named_change(struct ncr_store *token, const struct named_file *changed, size_t offset,
			size_t len)
{
	struct named_file file;
	struct view view;
	int ret = writer_begin(&view, token, VIEW_CHANGE);

	if (ret)
		return ret;
	ret = named_file_read(&view, &file);
	if (!ret) {
		memcpy((char *)&file + offset, (const char *)changed + offset, len);
		ret = named_file_write(&view, view.scratch, &file);
	}
	if (!ret && (renameat(view.scratch, NAMED_FILE, view.top, NAMED_FILE) || fsync(view.top)))
		ret = fail_writing(&view);
	writer_end(&view);
	return ret;
}

int ncr_named_rename(struct ncr_store *token, const char *label)
{
	struct named_file file;

	return named_label_set(&file, label) ?:
	       named_change(token, &file, offsetof(struct named_file, label), sizeof(file.label));
}

static int check_which(enum ncr_pin which)
{
	return which == NCR_PIN_SO || which == NCR_PIN_USER ? 0 :
							      fail(EINVAL, "PIN %d is unknown", which);
}

int ncr_named_set_pin(struct ncr_store *token, enum ncr_pin which, const void *pin, size_t len)
{
	struct named_file file;

	return check_which(which) ?: named_pin_set(&file.pins[which], pin, len) ?:
	       named_change(token, &file, offsetof(struct named_file, pins) + which * sizeof(*file.pins),
			    sizeof(*file.pins));
}

int ncr_named_check_pin(struct ncr_store *token, enum ncr_pin which, const void *pin, size_t len)
{
	struct named_file file;
	struct stat st;

	return check_which(which) ?: named_read(token, &file, &st) ?:
	       named_pin_check(&file.pins[which], pin, len);
}
