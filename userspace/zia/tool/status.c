// SPDX-License-Identifier: GPL-2.0-or-later
/* Shows the tokens and the mounted volumes. Nothing here waits for a token that is away. */
#include <endian.h>
#include <inttypes.h>
#include <linux/zia.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.h"
#include "common/account.h"
#include "common/clock.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "keyset.h"
#include "localkey.h"
#include "zia/attest/status.h"
#include "zia/shared/kekset.h"
#include "zia/shared/terms.h"
#include "zia/volume/layout.h"
#include "zia/volume/mounts.h"

#define SHORT_ID 4

struct token {
	const struct ncr_token_status *status;
	const char *name;
	struct ncr_kek_info *keks;	/* only a token that is present tells their names */
	ssize_t kek_count;
	struct terms terms;
	struct attest_status attestation;
	bool is_attested;		/* it has a trusted KEK */
};

struct volume {
	const struct mounted *mounted;
	const char *error;		/* if the rest could not be had */
	struct zia_status status;
	struct zia_directory_info root;
	struct kekset set;
};

static const char *const access_names[] = {
	[ZIA_ACCESS_GRANTED] = "open",
	[ZIA_ACCESS_AWAY] = "locked",
	[ZIA_ACCESS_DENIED] = "denied",
};

static const struct {
	const char *label, *key;
} term_names[TERMS] = {
	[TERM_UNLOCK] = { "unlock", "unlock" },
	[TERM_BINDING] = { "binding", "binding" },
	[TERM_CERTIFICATE] = { "certificate", "certificate" },
	[TERM_HOST_CERTIFICATE] = { "host cert.", "host_certificate" },
};

static struct token *tokens;
static size_t token_count;
static struct volume *volumes;
static size_t volume_count;

static void gather_token(struct token *token, const struct ncr_token_status *status)
{
	token->status = status;
	token->name = *status->name ? xformat("%.*s", NCR_WIRE_NAME_SIZE, status->name) : NULL;
	token->terms = terms_of(kernel(), status);
	if (status->now.state != NCR_TOKEN_PRESENT)
		return;
	token->kek_count = ncr_token_list_keks(kernel(), status->now.token, &token->keks);
	if (status->now.flags & NCR_TOKEN_LENT)
		return;
	for (ssize_t i = 0; i < token->kek_count; i++)
		token->is_attested |= !!(token->keks[i].flags & NCR_KEK_TRUSTED);
	attest_status_read(status->now.token, status->handshake_hash, &token->attestation);
	token->is_attested |= token->attestation.verdict != VERDICT_NO_AGENT;
}

static void gather_volume(struct volume *volume, const struct mounted *mounted)
{
	int root = mounted_open(mounted);

	volume->mounted = mounted;
	if (root < 0 || ioctl(root, ZIA_IOC_STATUS, &volume->status) ||
	    ioctl(root, ZIA_IOC_DIRECTORY, &volume->root))
		volume->error = mounted_error();
	else if (volume->root.set.access >= ARRAY_SIZE(access_names) ||
		 descriptor_parse(&volume->set,
				  bytes_of(volume->root.set.descriptor, ZIA_SET_MAX_SIZE)))
		volume->error = "the module is newer than this zia";
	if (root >= 0)
		close(root);
}

static void status_gather(void)
{
	const struct mounted *all = mounts_list();
	struct ncr_token_status *statuses;

	token_count = must(ncr_token_list(kernel(), &statuses), "cannot list the tokens");
	tokens = xalloc(token_count * sizeof(*tokens));
	for (size_t i = 0; i < token_count; i++)
		gather_token(&tokens[i], &statuses[i]);

	for (const struct mounted *mounted = all; mounted; mounted = mounted->next)
		volume_count++;
	volumes = xalloc(volume_count * sizeof(*volumes));
	for (size_t i = 0; all; all = all->next)
		gather_volume(&volumes[i++], all);
}

/* NULL if no token that is present knows it. */
static const struct ncr_kek_info *kek_info(const uint8_t *id)
{
	for (const struct token *token = tokens; token < tokens + token_count; token++)
		for (ssize_t i = 0; i < token->kek_count; i++)
			if (!memcmp(token->keks[i].kek.id, id, NCR_KEK_ID_SIZE))
				return &token->keks[i];
	return NULL;
}

static const char *name_of_kek(const uint8_t *id, bool local)
{
	if (local)
		return localkey_name(id);
	return kek_info(id) ? kek_name(kek_info(id)) : NULL;
}

static bool is_trusted(const uint8_t *id)
{
	return kek_info(id) && kek_info(id)->flags & NCR_KEK_TRUSTED;
}

static const char *status_sentence(const struct token *token)
{
	return attest_status_sentence(xalloc(ATTEST_SENTENCE_SIZE), &token->attestation);
}

static bool is_scratch(const struct volume *volume)
{
	return !strcmp(volume->mounted->lower, SCRATCH_SOURCE);
}

/* Only a mount tells. */
static const struct volume *any_volume(void)
{
	for (size_t i = 0; i < volume_count; i++)
		if (!volumes[i].error)
			return &volumes[i];
	return NULL;
}

static const char *status_shown(const char *text)
{
	return as_text(bytes_of_string(text));
}

static const char *shown_kek(const uint8_t *id, uint32_t epoch, bool local)
{
	const char *name = status_shown(name_of_kek(id, local) ?: as_hex(bytes_of(id, SHORT_ID)));

	if (local)
		return xformat("local key %s", name);
	return xformat("%s (epoch %u%s)", name, epoch, is_trusted(id) ? ", trusted" : "");
}

static void print_terms(const struct terms *terms)
{
	char warning[TERM_WARNING_SIZE];

	for (enum term term = 0; term < TERMS; term++)
		if (terms->left[term] != TERM_UNKNOWN)
			printf("  %-12s %s\n", term_names[term].label, terms->left[term] ?
			       xformat("%s left", duration_text(terms->left[term])) : "expired");
	for (enum term term = 0; term < TERMS; term++)
		if (term_warning(warning, terms, term))
			printf("  warning      %s\n", warning);
}

static void print_token(const struct token *token)
{
	const struct ncr_token_event *now = &token->status->now;

	printf("Token %u%s%s, of %s\n", now->token, token->name ? ", " : "",
	       status_shown(token->name ?: ""), status_shown(user_name(now->uid)));
	printf("  state        %s for %" PRIu64 " s%s%s\n", ncr_token_state_name(now->state),
	       (uint64_t)token->status->state_ms / 1000,
	       now->flags & NCR_TOKEN_UNREACHABLE ? ", and unreachable" : "",
	       now->flags & NCR_TOKEN_SECURING ? "; still securing" : "");
	if (now->state != NCR_TOKEN_PRESENT)
		printf("  why          %s\n", token_state_text(now));
	print_terms(&token->terms);
	for (size_t i = 0; i < now->kek_count; i++) {
		const struct ncr_wire_lease *lease = &token->status->keks[i];

		printf("  KEK          %s: %s\n",
		       shown_kek(lease->kek.id, le32toh(lease->kek.epoch), false),
		       lease->milliseconds ? "leased" : "not leased");
	}
	if (token->is_attested)
		printf("  attestation  %s\n", status_shown(status_sentence(token)));
}

static unsigned int format_of(const struct zia_set_info *set)
{
	return descriptor_version(bytes_of(set->descriptor, set->size));
}

static bool is_upgrading(const struct volume *volume)
{
	return format_of(&volume->root.next) > format_of(&volume->root.set);
}

static void print_volume(const struct volume *volume)
{
	const struct zia_status *status = &volume->status;

	printf("Volume %s, %s\n", status_shown(volume->mounted->path),
	       is_scratch(volume) ? "scratch" : xformat("from %s",
							status_shown(volume->mounted->lower)));
	if (volume->error) {
		printf("  state        unknown: %s\n", status_shown(volume->error));
		return;
	}
	printf("  state        %s%s%s\n", access_names[volume->root.set.access],
	       volume->root.set.access && status->open_sets ? " to you; others have it open" : "",
	       volume->root.next.size && !is_upgrading(volume) ? "; its rekey is unfinished" : "");
	if (format_of(&volume->root.set) < ZIA_FORMAT_NEWEST)
		printf("  format       %u, which does not notice damage; run 'zia upgrade'%s\n",
		       format_of(&volume->root.set), is_upgrading(volume) ? " again" : "");
	printf("  set          %s\n", as_hex(bytes_of(volume->root.set.id, ZIA_SET_ID_SIZE)));
	for (const struct kek_ref *ref = volume->set.refs;
	     ref < volume->set.refs + volume->set.count && !is_scratch(volume); ref++)
		printf("  KEK          %s\n", shown_kek(ref->id, ref->epoch, volume->set.local));
	printf("  plaintext    %" PRIu64 " KiB now; idle pages stay %s\n",
	       (uint64_t)status->plaintext_bytes / 1024, status->flags & ZIA_STATUS_SCREEN_LOCKED ?
	       "0 s, while the screen is locked" : xformat("%u s", status->plaintext_ttl));
	printf("  keys         %" PRIu64 " in memory\n", (uint64_t)status->cached_keys);
	if (status->pinned_pages)
		printf("  pinned       %" PRIu64 " pages are held, and not wiped yet\n",
		       (uint64_t)status->pinned_pages);
}

static void print_text(void)
{
	if (!token_count)
		puts("No token is enrolled; 'zia pair' adds one.");
	for (size_t i = 0; i < token_count; i++)
		print_token(&tokens[i]);
	if (!volume_count)
		puts("No volume is mounted.");
	for (size_t i = 0; i < volume_count; i++)
		print_volume(&volumes[i]);
	if (any_volume())
		puts(any_volume()->status.flags & ZIA_STATUS_INIT_ON_FREE ?
		     "init_on_free is on: the kernel wipes the memory that it frees." :
		     "init_on_free is off: what programs free may stay in memory. Boot with "
		     "init_on_free=1.");
}

static void json_kek(const uint8_t *id, uint32_t epoch, bool local)
{
	json_string("name", name_of_kek(id, local));
	json_string("id", as_hex(bytes_of(id, NCR_KEK_ID_SIZE)));
	json_number("epoch", epoch);
	json_bool("trusted", is_trusted(id));
}

static void json_attestation(const struct token *token)
{
	const struct attest_status *status = &token->attestation;

	if (!token->is_attested) {
		json_string("attestation", NULL);
		return;
	}
	json_open("attestation", '{');
	json_string("verdict", verdict_name(status->verdict));
	json_string("detail", *status->detail ? status->detail : NULL);
	json_string("text", status_sentence(token));
	json_number("period", status->period);
	json_number("entries", status->entries);
	json_number("unapproved", status->unapproved);
	json_close('}');
}

static void json_terms(const struct terms *terms)
{
	json_open("seconds_left", '{');
	for (enum term term = 0; term < TERMS; term++)
		if (terms->left[term] == TERM_UNKNOWN)
			json_string(term_names[term].key, NULL);
		else
			json_number(term_names[term].key, terms->left[term]);
	json_close('}');
}

static void json_token(const struct token *token)
{
	const struct ncr_token_event *now = &token->status->now;

	json_open(NULL, '{');
	json_number("token", now->token);
	json_string("name", token->name);
	json_string("user", user_name(now->uid));
	json_number("uid", now->uid);
	json_string("state", ncr_token_state_name(now->state));
	json_string("why", token_state_text(now));
	json_number("state_ms", token->status->state_ms);
	json_bool("securing", now->flags & NCR_TOKEN_SECURING);
	json_bool("unreachable", now->flags & NCR_TOKEN_UNREACHABLE);
	json_terms(&token->terms);
	json_open("keks", '[');
	for (size_t i = 0; i < now->kek_count; i++) {
		const struct ncr_wire_lease *lease = &token->status->keks[i];

		json_open(NULL, '{');
		json_kek(lease->kek.id, le32toh(lease->kek.epoch), false);
		json_number("lease_ms", le32toh(lease->milliseconds));
		json_close('}');
	}
	json_close(']');
	json_attestation(token);
	json_close('}');
}

static void json_volume(const struct volume *volume)
{
	const struct zia_status *status = &volume->status;

	json_string("path", volume->mounted->path);
	json_string("lower", is_scratch(volume) ? NULL : volume->mounted->lower);
	json_string("state", volume->error ? "unknown" : access_names[volume->root.set.access]);
	if (volume->error) {
		json_string("why", volume->error);
		return;
	}
	json_string("set", as_hex(bytes_of(volume->root.set.id, ZIA_SET_ID_SIZE)));
	json_number("format", format_of(&volume->root.set));
	json_bool("local", volume->set.local);
	json_open("keks", '[');
	for (size_t i = 0; i < volume->set.count; i++) {
		json_open(NULL, '{');
		json_kek(volume->set.refs[i].id, volume->set.refs[i].epoch, volume->set.local);
		json_close('}');
	}
	json_close(']');
	json_bool("rekeying", volume->root.next.size);
	json_number("plaintext_bytes", status->plaintext_bytes);
	json_number("plaintext_ttl", status->plaintext_ttl);
	json_bool("screen_locked", status->flags & ZIA_STATUS_SCREEN_LOCKED);
	json_number("pinned_pages", status->pinned_pages);
	json_number("cached_keys", status->cached_keys);
	json_number("sets", status->sets);
	json_number("open_sets", status->open_sets);
	json_number("round_trips", status->round_trips);
}

static void print_json(void)
{
	json_open(NULL, '{');
	json_number("version", 1);
	json_open("tokens", '[');
	for (size_t i = 0; i < token_count; i++)
		json_token(&tokens[i]);
	json_close(']');
	json_open("volumes", '[');
	for (size_t i = 0; i < volume_count; i++) {
		json_open(NULL, '{');
		json_volume(&volumes[i]);
		json_close('}');
	}
	json_close(']');
	if (any_volume())
		json_bool("init_on_free", any_volume()->status.flags & ZIA_STATUS_INIT_ON_FREE);
	else
		json_string("init_on_free", NULL);
	json_close('}');
}

static void cmd_status(void)
{
	status_gather();
	if (option(OPT_JSON))
		print_json();
	else
		print_text();
}

const struct command status_commands[] = {
	{
		"status", "", cmd_status,
		"show the tokens, the volumes, and how much is plaintext now",
		"Root sees every user's tokens. A volume is open, locked (until your token is\n"
		"back, or trusts this host) or denied (no token of yours has its KEKs).\n",
		"  zia status\n"
		"  zia status --json\n",
		.options = OPT(JSON),
	},
	{ }
};
