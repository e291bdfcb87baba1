// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/report.h"
#include "common/stores.h"
#include "inventory.h"
#include "lib/store/registry.h"

struct survey {
	struct holding *first, **end;
	struct ncr_store *parent;
	size_t damaged;
};

static void survey_append(struct survey *survey, struct holding holding)
{
	*survey->end = memcpy(xalloc(sizeof(holding)), &holding, sizeof(holding));
	survey->end = &(*survey->end)->next;
}

static int survey_token(void *arg, struct ncr_store *token)
{
	struct survey *survey = arg;
	struct holding holding = { .store = token, .parent = survey->parent };
	int err = ncr_named_describe(token, &holding.named);

	if (!err) {
		survey_append(survey, holding);
	} else if (err != -EACCES && err != -ENOENT) {
		note("%s", ncr_error());
		survey->damaged++;
	}
	return 0;
}

static const char *real_path(const struct ncr_store *store)
{
	return realpath(ncr_store_path(store), xalloc(PATH_MAX));
}

/* A search of the store itself reports one that cannot be read. */
static void survey_store(struct survey *survey, struct ncr_store *store)
{
	struct holding holding = { .store = store };

	if (!ncr_named_describe(store, &holding.named))
		holding.parent = store;
	survey_append(survey, holding);
	survey->parent = store;
	ncr_named_list(store, survey_token, survey);
}

static void survey_if_new(struct survey *survey, struct ncr_store *store)
{
	const char *path = real_path(store);

	if (!path && errno != ENOENT && errno != ENOTDIR) {
		note("cannot read %s: %s", ncr_store_path(store), strerror(errno));
		survey->damaged++;
	}
	for (const struct holding *known = survey->first; path && known; known = known->next)
		if (!known->parent && !strcmp(real_path(known->store) ?: "", path))
			path = NULL;
	if (path)
		survey_store(survey, store);
}

static void survey_others(struct survey *survey)
{
	const struct passwd *user;
	struct ncr_store *store;
	glob_t links = { 0 };

	if (geteuid())
		die(STATUS_REFUSED, "only root can see every user's keys");
	setpwent();
	while ((user = getpwent())) {
		if (!ncr_store_open(xformat("%s/" NCR_USER_STORE, user->pw_dir), &store))
			survey_if_new(survey, store);
	}
	endpwent();

	glob(NCR_REGISTRY_STORES "/*", 0, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc; i++) {
		char *path = xalloc(PATH_MAX);

		if (readlink(links.gl_pathv[i], path, PATH_MAX) > 0 && !ncr_store_open(path, &store))
			survey_if_new(survey, store);
	}
	globfree(&links);
}

struct holding *inventory(bool everyones, size_t *damaged)
{
	struct survey survey = { .end = &survey.first };

	for (struct ncr_store **store = stores(); *store; store++)
		survey_store(&survey, *store);
	if (everyones)
		survey_others(&survey);
	*damaged = survey.damaged;
	return survey.first;
}
