// SPDX-License-Identifier: GPL-2.0-or-later
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/input.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/report.h"
#include "source.h"
#include "userspace/ncrtool/options.h"

#define TOKEN_FILE	"token.object"
#define SETTING		"directories.tokendir"
#define MAX_FILE	(4 << 20)
#define BLANKS		" \t\r"

static char *trimmed(char *text)
{
	size_t len;

	text += strspn(text, BLANKS);
	for (len = strlen(text); len && strchr(BLANKS, text[len - 1]); len--)
		text[len - 1] = '\0';
	return text;
}

static const char *configured_folder(void)
{
	const char *own = xformat("%s/.config/softhsm2/softhsm2.conf", getenv("HOME") ?: "");
	const char *path = getenv("SOFTHSM2_CONF") ?:
			   access(own, R_OK) ? "/etc/softhsm/softhsm2.conf" : own;
	char *rest = xtext(input_slurp(path, "SoftHSM's configuration")), *line;

	while ((line = strsep(&rest, "\n"))) {
		char *value = strsep(&line, "#"), *key = strsep(&value, "=");

		if (value && !strcmp(trimmed(key), SETTING))
			return trimmed(value);
	}
	die(STATUS_BAD_INPUT, "'%s' sets no " SETTING "; name the token's directory", path);
}

static const char *read_object(const char *path, struct hsm_object *object)
{
	struct bytes data;
	int err = file_read(path, MAX_FILE, &data);

	return err ? strerror(-err) : hsm_parse(data, object) ? NULL : "it is damaged";
}

/* Returns why it cannot be read, or NULL. */
static const char *source_open(struct source *source, const char *folder)
{
	struct hsm_object *token = xalloc(sizeof(*token));
	const char *fault = read_object(xformat("%s/" TOKEN_FILE, folder), token);
	struct stat st;

	if (!access(xformat("%s/sqlite3.db", folder), F_OK))
		return "it is in SoftHSM's database, and only its files are understood";
	if (fault || stat(folder, &st))
		return fault ?: "it has gone";
	*source = (struct source){
		.folder = folder,
		.label = trimmed(xtext(hsm_bytes(token, HSM_LABEL))),
		.serial = strtoull(xtext(hsm_bytes(token, HSM_SERIAL)), NULL, 16),
		.owner = st.st_uid,
		.locked_key = hsm_bytes(token, HSM_USER_PIN),
	};
	return NULL;
}

/* The paths in @folder whose names fit @pattern, and then NULL. */
static const char **paths_in(const char *folder, const char *pattern, size_t *count)
{
	struct dirent **entries;
	int found = scandir(folder, &entries, NULL, alphasort);
	const char **paths;

	if (found < 0)
		die_errno("cannot read '%s'", folder);
	paths = xalloc((found + 1) * sizeof(*paths));
	*count = 0;
	for (int i = 0; i < found; i++) {
		if (!fnmatch(pattern, entries[i]->d_name, FNM_PERIOD | FNM_EXTMATCH))
			paths[(*count)++] = xformat("%s/%s", folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return paths;
}

static struct source source_with_label(const char *label)
{
	const char *top = configured_folder(), *fault;
	struct source found = { 0 }, source;
	size_t count;

	for (const char **folder = paths_in(top, "*", &count); *folder; folder++) {
		fault = source_open(&source, *folder);
		if (fault)
			note("passing over '%s': %s", *folder, fault);
		if (fault || strcmp(source.label, label) != 0)
			continue;
		if (found.folder)
			die(STATUS_CONFLICT, "both '%s' and '%s' have that label; name one of them",
			    found.folder, source.folder);
		found = source;
	}
	if (!found.folder)
		die(STATUS_NOT_FOUND, "SoftHSM has no token called '%s' in '%s'", label, top);
	return found;
}

struct source source_find(const char *name)
{
	struct source source;
	const char *fault;

	if (access(xformat("%s/" TOKEN_FILE, name), F_OK) && !strchr(name, '/'))
		return source_with_label(name);
	fault = source_open(&source, name);
	if (fault)
		die(STATUS_BAD_INPUT, "cannot read a SoftHSM token in '%s': %s", name, fault);
	return source;
}

static const uint8_t *source_unlock(struct source *source)
{
	const char *typed[2] = { NULL }, **guess = typed;
	uint8_t *key = xalloc(HSM_KEY_SIZE);

	if (!source->locked_key.len)
		die(STATUS_BAD_INPUT, "'%s' has no user's PIN, and so holds no key", source->label);
	if (option(OPT_PIN_FILE))
		guess = password_from_file(option(OPT_PIN_FILE));
	else
		typed[0] = password_ask("The token's PIN: ");
	if (!*guess)
		die(STATUS_USAGE, "type the token's PIN on a terminal, or give --pin-file");
	while (*guess && !hsm_unlock(source->locked_key, *guess, key))
		guess++;
	if (!*guess)
		die(STATUS_BAD_INPUT, "that is not the user's PIN of '%s'", source->label);
	source->pin = *guess;
	return key;
}

void source_read(struct source *source)
{
	const uint8_t *key = source_unlock(source);
	const char **paths = paths_in(source->folder, "!(token).object", &source->count);

	source->files = xalloc(source->count * sizeof(*source->files));
	for (struct source_file *file = source->files; *paths; file++, paths++) {
		file->path = *paths;
		file->fault = read_object(file->path, &file->object);
		if (!file->fault && !hsm_decrypt(&file->object, key))
			file->fault = "it does not decrypt";
	}
}
