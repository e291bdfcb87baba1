// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/report.h"
#include "etc-files.h"
#include "lookup.h"
#include "netauth/words.h"

#define NSSWITCH	"/etc/nsswitch.conf"
/* How long a source may keep one command waiting in vain. A revocation waits as long. */
#define PATIENCE_MS	10000

struct module {
	const char *name;
	void *library;		/* NULL if it is not installed */
	uint64_t wasted_ms;
};

const char *const database_names[DB_COUNT] = {
	[DB_PASSWD] = "passwd",
	[DB_SHADOW] = "shadow",
	[DB_GROUP] = "group",
	[DB_INITGROUPS] = "initgroups",
};

static struct module *module_named(const char *name)
{
	static LIST(struct module *) modules;
	struct module *module;

	for_each(known, modules)
		if (!strcmp((*known)->name, name))
			return *known;
	module = xalloc(sizeof(*module));
	module->name = name;
	module->library = dlopen(xformat("libnss_%s.so.2", name), RTLD_LAZY);
	list_add(modules, module);
	return module;
}

static void *function_of(const struct module *module, const char *name)
{
	return module->library ? dlsym(module->library, xformat("_nss_%s_%s", module->name, name)) :
				 NULL;
}

/* What the last line for @database says, or NULL. */
static char *sources_configured(enum database database)
{
	char *rest = xformat("%s", access(NSSWITCH, R_OK) ? "" : words_read_file(NSSWITCH));
	char *line, *found = NULL;

	while ((line = strsep(&rest, "\n"))) {
		const char *name;

		line[strcspn(line, "#")] = '\0';
		name = strtok_r(line, ": \t", &line);
		if (name && !strcmp(name, database_names[database]))
			found = line + strspn(line, ": \t");
	}
	return found;
}

/* Such as "NOTFOUND=return !UNAVAIL=continue". What follows an outage is not left to them. */
static void parse_actions(char *text, struct source *source)
{
	const char *status, *action;

	while ((status = strtok_r(text, "= \t", &text)) &&
	       (action = strtok_r(text, "= \t", &text))) {
		bool negated = *status == '!', ends = !strcasecmp(action, "return");

		if (negated == !!strcasecmp(status + negated, "success"))
			source->ends_if_found = ends;
		if (negated == !!strcasecmp(status + negated, "notfound"))
			source->ends_if_absent = ends;
	}
}

static struct sources parse_sources(char *text, enum database database)
{
	struct sources sources = { 0 };

	while (*(text += strspn(text, " \t\r"))) {
		int len = (int)strcspn(text, " \t\r[");
		struct source source = { .ends_if_found = true };

		source.name = xformat("%.*s", len, text);
		text += len + strspn(text + len, " \t");
		if (*text == '[') {
			len = (int)strcspn(text, "]");
			parse_actions(xformat("%.*s", len - 1, text + 1), &source);
			text += len + !!text[len];
		}
		source.module = module_named(source.name);
		source.is_installed = source.module->library;
		if (!source.is_installed ||
		    function_of(source.module, lookup_functions[database]) ||
		    (database == DB_INITGROUPS && function_of(source.module, "getgrent_r")))
			list_add(sources, source);
	}
	return sources;
}

struct sources sources_of(enum database database)
{
	static struct sources all[DB_COUNT];
	char *own, *text;

	if (all[database].count)
		return all[database];
	own = sources_configured(database);
	text = own ?: sources_configured(database == DB_SHADOW ? DB_PASSWD :
					 database == DB_INITGROUPS ? DB_GROUP : database);
	all[database] = parse_sources(text ?: xformat("files"), database);
	/* Unless it has a line of its own, a user's groups are gathered from every source. */
	if (!own && database == DB_INITGROUPS)
		for_each(source, all[database])
			source->ends_if_found = false;
	return all[database];
}

bool source_is_local(const struct source *source)
{
	return !strcmp(source->name, "files");
}

/* If it returns false, @lookup may still be in use. */
static bool run_within(struct lookup *lookup, uint64_t ms)
{
	struct timespec end;
	pthread_t thread;

	clock_gettime(CLOCK_MONOTONIC, &end);
	end.tv_sec += (time_t)((ms + 999) / 1000);
	errno = pthread_create(&thread, NULL, lookup_run, lookup);
	if (errno)
		die_errno("cannot start a thread");
	return !pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &end);
}

const char *source_ask(const struct source *source, enum database database, const char *name)
{
	struct module *module = source->module;
	uint64_t start = now_ms();
	struct lookup *lookup;
	const char *entry;

	if (source_is_local(source))
		return etc_files_ask(database, name);
	if (!module->library || module->wasted_ms >= PATIENCE_MS)
		return NULL;
	lookup = allocated(calloc(1, sizeof(*lookup) + strlen(name) + 1));
	memcpy(lookup->name, name, strlen(name) + 1);
	lookup->database = database;
	lookup->function = function_of(module, lookup_functions[database]);
	if (!lookup->function) {
		lookup->setgrent = function_of(module, "setgrent");
		lookup->getgrent = function_of(module, "getgrent_r");
		lookup->endgrent = function_of(module, "endgrent");
	}

	if (!run_within(lookup, PATIENCE_MS - module->wasted_ms)) {
		module->wasted_ms = PATIENCE_MS;
		return NULL;
	}
	entry = lookup->entry ? xformat("%s", lookup->entry) : NULL;
	if (!entry)
		module->wasted_ms += now_ms() - start;
	free(lookup->entry);
	free(lookup);
	return entry;
}
