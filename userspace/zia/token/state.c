// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "state.h"

#define MAGIC		"ZIAT"
#define SECRET_ROOM	sizeof(struct state)

static const char *state_path(const char *folder)
{
	return xformat("%s/" STATE_FILE, folder);
}

static int state_parse(const char *folder, struct sealed_file *file)
{
	struct bytes data;

	return file_read(state_path(folder), SEALED_OVERHEAD + UPDATE_MAX_SIZE + SECRET_ROOM,
			 &data) ?: sealed_parse(file, MAGIC, data);
}

struct sealed_file state_inspect(const char *folder)
{
	struct sealed_file file = {};
	int err = state_parse(folder, &file);

	if (err == -ENOENT)
		die(STATUS_NOT_FOUND, "there is no token in '%s'; 'zia-token setup' makes one",
		    folder);
	if (err == -EPROTONOSUPPORT)
		die(STATUS_BAD_INPUT, "'%s' is of an unknown version; use a newer zia-token",
		    state_path(folder));
	if (err == -EBADMSG || err == -EFBIG)
		die(STATUS_BAD_INPUT, "'%s' is damaged; have the authority replace this token",
		    state_path(folder));
	if (err)
		die(status_of(-err), "cannot read '%s': %s", state_path(folder), strerror(-err));
	return file;
}

static bool state_decode(struct bytes plain, struct state *state)
{
	struct bindings *bindings = &state->bindings;
	struct reader in = READER(plain);

	get_bytes(&in, state->session_secret, KEY_SIZE);
	get_bytes(&in, state->box_secret, KEY_SIZE);
	get_bytes(&in, state->authority, PUBLIC_KEY_SIZE);
	bindings->count = get_count(&in, MAX_BINDINGS);
	for (size_t i = 0; i < bindings->count; i++) {
		get_bytes(&in, bindings->list[i].key, PUBLIC_KEY_SIZE);
		bindings->list[i].expires = get_u64(&in);
		get_string(&in, bindings->list[i].name, NAME_SIZE);
	}
	return reader_done(&in);
}

int state_read(const char *folder, const uint8_t key[KEY_SIZE], struct state *state,
	       struct bytes *update)
{
	uint8_t buffer[SECRET_ROOM];
	struct writer plain = WRITER(buffer, sizeof(buffer));
	struct sealed_file file;
	int err = state_parse(folder, &file);

	if (err)
		return err;
	if (!sealed_open(&file, key, &plain))
		return -EKEYREJECTED;
	err = state_decode(written(&plain), state) ? 0 : -EBADMSG;
	sodium_memzero(buffer, sizeof(buffer));
	state->file_key.how = file.how;
	memcpy(state->file_key.key, key, KEY_SIZE);
	*update = file.clear;
	return err;
}

int state_write(const char *folder, const struct state *state, struct bytes update)
{
	const struct bindings *bindings = &state->bindings;
	size_t room = SEALED_OVERHEAD + update.len + SECRET_ROOM;
	uint8_t buffer[SECRET_ROOM];
	struct writer plain = WRITER(buffer, sizeof(buffer)), file = WRITER(xalloc(room), room);

	put_bytes(&plain, state->session_secret, KEY_SIZE);
	put_bytes(&plain, state->box_secret, KEY_SIZE);
	put_bytes(&plain, state->authority, PUBLIC_KEY_SIZE);
	put_u16(&plain, bindings->count);
	for (size_t i = 0; i < bindings->count; i++) {
		put_bytes(&plain, bindings->list[i].key, PUBLIC_KEY_SIZE);
		put_u64(&plain, bindings->list[i].expires);
		put_string(&plain, bindings->list[i].name);
	}
	put_sealed(&file, MAGIC, &state->file_key, update, written(&plain));
	sodium_memzero(buffer, sizeof(buffer));
	if (plain.failed || file.failed)
		return -EOVERFLOW;
	return file_try_replace(state_path(folder), written(&file), 0600);
}
