// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <ncr/token.h>

#include "common/account.h"
#include "common/file.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "links.h"
#include "relay.h"
#include "zia/shared/fido2.h"
#include "zia/shared/host-key.h"
#include "zia/shared/host.h"
#include "zia/shared/terms.h"

#define MAX_LINKS 256

struct links {
	struct ncr_cert cert;		/* the host's */
	size_t count;
	struct link {
		uid_t uid;
		struct whereabouts token;
		struct relay *relay;	/* NULL if it has none */
	} list[MAX_LINKS];
};

static struct links running;

static struct link *links_find(struct links *links, uid_t uid, const uint8_t *key)
{
	for (struct link *link = links->list; link < links->list + links->count; link++)
		if (link->uid == uid && !memcmp(link->token.key, key, PUBLIC_KEY_SIZE))
			return link;
	return NULL;
}

bool links_have(uid_t uid)
{
	for (const struct link *link = running.list; link < running.list + running.count; link++)
		if (link->uid == uid)
			return true;
	return false;
}

static bool is_security_key(const struct link *link)
{
	return link->token.addresses[0].kind == ADDRESS_FIDO2;
}

bool links_have_security_key(void)
{
	for (const struct link *link = running.list; link < running.list + running.count; link++)
		if (is_security_key(link))
			return true;
	return false;
}

static const char *links_add(struct links *links, const struct config *line,
			     const struct update *host)
{
	struct enrolment enrolment;
	const char *fault = enrolment_parse(&enrolment, line);
	struct link *link;

	if (fault)
		return fault;
	if (update_revokes(host, enrolment.key))
		return "the domain has revoked that token";
	link = links_find(links, enrolment.uid, enrolment.key);
	if (!link && links->count == MAX_LINKS)
		return "there are too many tokens";
	if (link && link->token.count == MAX_ADDRESSES)
		return "that token has too many addresses";
	link = link ?: &links->list[links->count++];
	link->uid = enrolment.uid;
	memcpy(link->token.key, enrolment.key, PUBLIC_KEY_SIZE);
	link->token.addresses[link->token.count++] = enrolment.address;
	return NULL;
}

static void read_wanted(struct links *wanted, struct update *host)
{
	const char *path = host_path(HOST_TOKENS), *fault;
	int err = host_update_read(host);
	struct config file;

	if (err == -ENOENT) {
		note("this host is in no domain yet; waiting for 'zia pair'");
		return;
	}
	if (err) {
		note("cannot use '%s': %s", host_path(HOST_UPDATE), update_error(err));
		return;
	}
	wanted->cert = host->cert;
	if (update_revokes(host, host->cert.key)) {
		note("the domain has revoked this host");
		return;
	}
	err = config_open(&file, path);
	if (err && err != -ENOENT)
		note("cannot read '%s': %s", path, strerror(-err));
	while (config_next(&file))
		if (file.word_count && (fault = links_add(wanted, &file, host)))
			note("'%s', line %u is left out: %s", path, file.number, fault);
}

/* Moves to @wanted the relays that can go on as they are, and stops the others. */
static void hand_over(struct links *wanted)
{
	bool same_host = !memcmp(&wanted->cert, &running.cert, sizeof(running.cert));

	for (struct link *old = running.list; old < running.list + running.count; old++) {
		struct link *new = links_find(wanted, old->uid, old->token.key);

		if (!old->relay)
			continue;
		if (new && same_host && !relay_has_ended(old->relay) &&
		    whereabouts_equal(&new->token, &old->token))
			new->relay = old->relay;
		else
			relay_stop(old->relay);
	}
}

/* Enrolments outlast their relays, so some may be from an earlier run. */
static void remove_unwanted(struct links *wanted)
{
	struct ncr_token_status *tokens;
	ssize_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");

	for (const struct ncr_token_status *token = tokens; token < tokens + count; token++) {
		bool ours = token_is_security_key(&token->now) ||
			    !memcmp(token->host_key, wanted->cert.key, PUBLIC_KEY_SIZE);

		if (token_is_recovery(&token->now))
			continue;
		if (ours ? links_find(wanted, token->now.uid, token->key) != NULL :
		    memcmp(token->host_key, running.cert.key, PUBLIC_KEY_SIZE) != 0)
			continue;
		if (ncr_token_remove(kernel(), token->now.token))
			note("cannot remove a token of %s: %s", user_name(token->now.uid),
			     ncr_error());
	}
	ncr_free(tokens);
}

static void links_attach(struct link *link, const struct update *host, int host_key)
{
	struct ncr_enrolment request = {
		.uid = link->uid, .host_key = host_key, .host_cert = host->cert,
	};
	int fd;

	memcpy(request.domain_key, host->authority, PUBLIC_KEY_SIZE);
	memcpy(request.token_key, link->token.key, PUBLIC_KEY_SIZE);
	fd = ncr_token_attach(kernel(), &request);
	if (fd < 0)
		note("cannot enrol a token of %s: %s", user_name(request.uid), ncr_error());
	else
		link->relay = relay_start(fd, &link->token);
}

/* With no KEK yet. From now on its user's programs wait for it. */
static void enrol_security_key(const struct link *link)
{
	struct ncr_loan_request *loan = xalloc(sizeof(*loan));
	struct update *update = xalloc(sizeof(*update));
	struct bytes data;

	*loan = (struct ncr_loan_request){ .seconds = 1, .flags = NCR_LOAN_STAYS };
	memcpy(loan->key, link->token.key, PUBLIC_KEY_SIZE);
	if (!file_read(fido2_update_path(loan->key), UPDATE_MAX_SIZE, &data) &&
	    !update_parse(update, data)) {
		memcpy(loan->name, update->cert.name, sizeof(loan->name));
		loan->expires = cert_expiry(&update->cert);
	}
	if (ncr_token_lend(kernel(), link->uid, loan) < 0)
		note("cannot enrol a security key of %s: %s", user_name(link->uid), ncr_error());
}

static void attach_all(const struct update *host)
{
	int key = host_key_load();

	if (key < 0) {
		note("cannot load the key '%s': %s", HOST_KEY_LABEL, key == -ENOENT ?
		     "it is gone; start again from 'zia domain request'" : ncr_error());
		return;
	}
	for (struct link *link = running.list; link < running.list + running.count; link++)
		if (is_security_key(link))
			enrol_security_key(link);
		else if (!link->relay)
			links_attach(link, host, key);
	ncr_key_close(kernel(), key);
}

void links_reload(void)
{
	const void *mark = memory_mark();
	struct links *wanted = xalloc(sizeof(*wanted));
	struct update *host = xalloc(sizeof(*host));

	read_wanted(wanted, host);
	hand_over(wanted);
	remove_unwanted(wanted);
	running = *wanted;
	if (running.count)
		attach_all(host);
	memory_release(mark);
}
