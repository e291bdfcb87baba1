// SPDX-License-Identifier: GPL-2.0-or-later
/* The host's side of pairing. On the authority, it also certifies whichever side is new. */
#include <limits.h>
#include <ncr/token.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "common/account.h"
#include "common/clock.h"
#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/report.h"
#include "pair-fido2.h"
#include "pair-list.h"
#include "zia/shared/ask.h"
#include "zia/shared/daemon.h"
#include "zia/shared/host-key.h"
#include "zia/shared/places.h"
#include "zia/tool/domain/conversation.h"
#include "zia/tool/domain/domain.h"

#define PATIENCE_MS	(2 * MINUTE * 1000)
#define HINT_AFTER_MS	3000
#define RECHECK_MS	100

struct pairing {
	const char *address;
	uid_t uid;
	struct conversation talk;
	struct wire_reveal host;
	struct wire_identity token;
	struct escrow *escrow;		/* if there are changes to commit */
	struct device *new_host;
};

static uid_t chosen_user(void)
{
	const char *name = option(OPT_USER) ?: getenv("SUDO_UID");

	if (geteuid())
		die(STATUS_REFUSED, "only root may say whose a token is; use sudo");
	return name ? user_parse(name) : getuid();
}

/* Before anyone has compared a code. */
static void check_options(uid_t uid)
{
	const struct device *lost;

	device_check_options();
	if (option(OPT_PASSPHRASE) && (host_update() || domain_exists()))
		die(STATUS_USAGE, "--passphrase is for a new domain, and there is one already; "
		    "see 'zia domain change-secret --help'");
	if (option(OPT_NAME))
		checked_name(option(OPT_NAME));
	if (!option(OPT_REPLACES))
		return;
	lost = device_named(escrow_read(domain_path(ESCROW_FILE)), option(OPT_REPLACES));
	if (!device_is_token(lost))
		die(STATUS_USAGE, "%s is a host, and --replaces needs a token", lost->cert.name);
	if (!option(OPT_USER) && strcmp(lost->user, user_name(uid)) != 0)
		die(STATUS_USAGE, "%s is the token of %s; say with --user whom the new one is for",
		    lost->cert.name, lost->user);
}

static const char *bluetooth_address(void)
{
	const char *near = option(OPT_NEAR);
	const char *text = near ? xformat(BLUETOOTH_WORD "/-%s", near + (*near == '-')) : BLUETOOTH_WORD;
	struct address address;

	if (!address_parse(&address, text))
		die(STATUS_USAGE, "--near is a signal's strength from -1 to -127, not '%s'", near);
	return text;
}

static const char *chosen_address(void)
{
	if (!!operand(0) + !!option(OPT_FIDO2) + !!option(OPT_BLUETOOTH) != 1 ||
	    !strcasecmp(operand(0) ?: "", FIDO2_WORD))
		die(STATUS_USAGE, "give the token's ADDRESS, or --bluetooth, or --fido2");
	if (option(OPT_FIDO2)) {
		options_check("--fido2", OPT(NEAR), 0);
		return FIDO2_WORD;
	}
	options_check("pair without --fido2", OPT(PIN_FILE), 0);
	bluetooth_address();
	return operand(0) ?: bluetooth_address();
}

static void certify_host(struct pairing *pairing)
{
	struct cert_request request = { .role = NCR_ROLE_HOST };
	char *name = xalloc(HOST_NAME_MAX + 1);
	struct escrow *escrow;

	memcpy(request.key, host_key_public(), PUBLIC_KEY_SIZE);
	escrow = domain_exists() ? domain_open() : domain_create();
	gethostname(name, HOST_NAME_MAX);
	name[strcspn(name, ".")] = '\0';
	pairing->escrow = escrow;
	pairing->new_host = device_with_key(escrow, request.key);
	if (!pairing->new_host || pairing->new_host->revoked)
		pairing->new_host = device_certify(escrow, device_free_name(escrow, name), &request,
						   NULL);
	pairing->host.cert = pairing->new_host->cert;
	memcpy(pairing->host.authority, escrow->roster.authority, PUBLIC_KEY_SIZE);
}

static void identify_host(struct pairing *pairing)
{
	const struct update *update = host_update();

	pairing->host.header = wire_header(WIRE_REVEAL, pairing->talk.number);
	random_fill(pairing->host.nonce, sizeof(pairing->host.nonce));
	if (!update) {
		certify_host(pairing);
		return;
	}
	pairing->host.cert = update->cert;
	memcpy(pairing->host.authority, update->authority, PUBLIC_KEY_SIZE);
}

static void meet_token(struct pairing *pairing)
{
	struct wire_offer offer = {
		.header = wire_header(WIRE_OFFER, pairing->talk.number), .knocks = true,
	};
	struct bytes question = bytes_of(&offer, sizeof(offer));
	struct wire_identity *token = &pairing->token;
	const struct update *update = host_update();

	pairing_commit(offer.commitment, &pairing->host);
	if (!conversation_ask(&pairing->talk, question, token, sizeof(*token), HINT_AFTER_MS)) {
		note("waiting for 'zia-token pair' at %s: %s", pairing->address,
		     pairing->talk.trouble);
		if (!conversation_ask(&pairing->talk, question, token, sizeof(*token), PATIENCE_MS))
			die(STATUS_NOT_READY, "no token answers at %s; it must be on the same link",
			    pairing->address);
	}
	if (update && update_revokes(update, token->key))
		die(STATUS_REFUSED, "the domain has revoked that token; set it up anew");
	if (option(OPT_NEAR) && !token->has_bluetooth)
		die(STATUS_USAGE, "that token has no Bluetooth, so leave out --near");
	if (token->certified && (option(OPT_REPLACES) || option(OPT_NAME)))
		die(STATUS_CONFLICT, "that token is not new, so leave out --replaces and --name");
	if (token->certified && !pairing->new_host && option(OPT_DAYS))
		die(STATUS_CONFLICT, "both are certified already, so leave out --days; "
		    "see 'zia domain renew --help'");
	if (!token->certified && !pairing->escrow && !domain_exists())
		die(STATUS_REFUSED,
		    "the token is new, and this host is not the authority; "
		    "pair it there first, or see 'zia domain certify --help'");
}

/* Returns whether the host is approved, and false if that is still open. */
static bool is_approved(struct pairing *pairing)
{
	struct wire_verdict reply;

	if (!conversation_ask(&pairing->talk, bytes_of(&pairing->host, sizeof(pairing->host)),
			      &reply, sizeof(reply), PATIENCE_MS))
		die(STATUS_NOT_READY, "the token no longer answers; start again on both sides");
	if (reply.verdict == VERDICT_FOREIGN && pairing->new_host)
		die(STATUS_REFUSED,
		    "the token is in another domain; to join it, see 'zia domain request --help'");
	if (reply.verdict != VERDICT_PENDING && reply.verdict != VERDICT_APPROVED)
		die(STATUS_REFUSED, "%s", verdict_text(reply.verdict));
	return reply.verdict == VERDICT_APPROVED;
}

static void compare_codes(struct pairing *pairing)
{
	char code[PAIRING_CODE_SIZE];

	is_approved(pairing);
	pairing_code(code, &pairing->host, &pairing->token);
	if (!ask_yes("Does the token of %s show the code %s?",
		     as_text(bytes_of_string(user_name(pairing->uid))), code))
		die(STATUS_REFUSED, "nothing is paired; if the codes differ, answer no there too");
	if (is_approved(pairing))
		return;
	printf("Now answer on the token.\n");
	fflush(stdout);
	while (!is_approved(pairing))
		poll(NULL, 0, RECHECK_MS);
}

/* Dies unless certifying @known as asked would have left the roster as it is. */
static void expect_same_request(struct escrow *escrow, const struct device *known, const char *user)
{
	const char *name = known->cert.name, *replaces = option(OPT_REPLACES);
	const struct device *lost = replaces ? device_named(escrow, replaces) : NULL;

	if (strcmp(known->user, lost ? lost->user : user) != 0 ||
	    strcasecmp(name, option(OPT_NAME) ?: name) != 0)
		die(STATUS_CONFLICT,
		    "that token is certified already, as %s of %s; pair it as that, or run "
		    "'zia domain revoke %s' and set it up in a new folder",
		    name, known->user, name);
	if (lost == known)
		die(STATUS_CONFLICT, "that token is %s itself, so leave out --replaces", name);
	if (lost && !lost->revoked)
		die(STATUS_CONFLICT,
		    "that token is certified already, as %s, and %s is not revoked; "
		    "run 'zia domain revoke %s', and pair again", name, replaces, replaces);
}

/* The domain's secret comes first, so that a mistake in it wastes no touch. */
static void meet_security_key(struct pairing *pairing)
{
	const struct fido2_credential *credential;

	if (!pairing->escrow && !domain_exists())
		die(STATUS_REFUSED, "this host is not the authority; pair the security key there, and "
		    "copy its line and its files from '%s'", host_folder());
	pairing->escrow = pairing->escrow ?: domain_open();
	credential = fido2_enrol_begin(pairing->uid);
	memcpy(pairing->token.key, credential->key, PUBLIC_KEY_SIZE);
	memcpy(pairing->token.box_key, credential->box_key, PUBLIC_KEY_SIZE);
}

static const struct device *certify_token(struct pairing *pairing)
{
	struct cert_request request = { .role = NCR_ROLE_TOKEN };
	const char *user = user_name(pairing->uid), *name = option(OPT_NAME);
	struct escrow *escrow = pairing->escrow ?: domain_open();
	const struct device *known = device_with_key(escrow, pairing->token.key);

	if (memcmp(escrow->roster.authority, pairing->host.authority, PUBLIC_KEY_SIZE) != 0)
		die(STATUS_CONFLICT, "this host is not in the domain of '%s'", escrow->path);
	pairing->escrow = escrow;
	/* An earlier attempt may have ended before the delivery. */
	if (known && device_is_token(known) && !known->revoked) {
		expect_same_request(escrow, known, user);
		return known;
	}
	memcpy(request.key, pairing->token.key, PUBLIC_KEY_SIZE);
	memcpy(request.box_key, pairing->token.box_key, PUBLIC_KEY_SIZE);
	if (!name)
		name = device_free_name(escrow, xformat(option(OPT_FIDO2) ? "%s-key" : "%s-token", user));
	return device_certify(escrow, name, &request, user);
}

static void pair_enrol(struct pairing *pairing)
{
	const struct device *token = pairing->token.certified ? NULL : certify_token(pairing);
	const char *trouble;

	if (option(OPT_FIDO2))
		fido2_enrol_save();
	if (pairing->escrow)
		domain_commit(pairing->escrow, pairing->new_host);
	trouble = token ? deliver_in(&pairing->talk, token, pairing->address, PATIENCE_MS) : NULL;
	if (trouble)
		die(STATUS_NOT_READY, "the token lacks its keys: %s; pair again", trouble);
	if (token && option(OPT_REPLACES)) {
		pair_list_remove(pairing->uid,
				 device_named(pairing->escrow, option(OPT_REPLACES))->cert.key);
		deliver_all(pairing->escrow, HINT_AFTER_MS);
	}
	pair_list_add(pairing->uid, pairing->token.key, pairing->address);
	if (pairing->token.has_bluetooth && pairing->talk.address.kind == ADDRESS_IP)
		pair_list_add(pairing->uid, pairing->token.key, bluetooth_address());
	conversation_end(&pairing->talk);
}

static void start_link(void)
{
	const char *const unit[] = { "systemctl", "enable", "--now", "zia-link.service", NULL };
	const char *const itself[] = { program_beside("zia-link"), "--background", NULL };
	bool has_unit = !getenv("ZIA_HOST") && !access("/run/systemd/system", F_OK);

	if (!daemon_is_running(host_path(HOST_LINK_LOCK)) && !run_program(has_unit ? unit : itself))
		die(STATUS_NOT_READY, "the token is paired, but zia-link did not start");
}

/* Its number is 0 if the kernel does not have it. */
static struct ncr_token_status kernel_view(const struct pairing *pairing)
{
	struct ncr_token_status *tokens, found = { .now.state = NCR_TOKEN_NO_RELAY };
	ssize_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");

	for (const struct ncr_token_status *token = tokens; token < tokens + count; token++)
		if (token->now.uid == pairing->uid &&
		    !memcmp(token->key, pairing->token.key, PUBLIC_KEY_SIZE))
			found = *token;
	ncr_free(tokens);
	return found;
}

/* Only a session shows that the token has the key that it gave, and that it did approve. */
static void await_session(const struct pairing *pairing)
{
	uint64_t deadline = now_ms() + PATIENCE_MS;
	struct ncr_token_status token;

	while ((token = kernel_view(pairing)).now.state != NCR_TOKEN_PRESENT) {
		if (!ms_until(deadline) || token.now.state == NCR_TOKEN_HELD)
			die(STATUS_NOT_READY, "the token is paired, but has no session: %s",
			    ncr_token_state_text(token.now.state));
		poll(NULL, 0, RECHECK_MS);
	}
	printf("The token %s is paired, and stands for %s on this host.\n",
	       as_text(bytes_of_string(token.name)),
	       as_text(bytes_of_string(user_name(pairing->uid))));
}

static void cmd_pair(void)
{
	struct pairing pairing = { .address = chosen_address(), .uid = chosen_user() };

	pairing.talk = conversation_start(pairing.address, NULL);
	check_options(pairing.uid);
	kernel();
	identify_host(&pairing);
	if (option(OPT_FIDO2)) {
		meet_security_key(&pairing);
	} else {
		meet_token(&pairing);
		compare_codes(&pairing);
	}
	pair_enrol(&pairing);
	if (option(OPT_FIDO2))
		fido2_enrol_finish();
	start_link();
	await_session(&pairing);
}

/* From its name or its key. */
static const uint8_t *token_key(uid_t uid, const char *word)
{
	struct ncr_token_status *tokens;
	ssize_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");
	uint8_t *key = NULL;

	for (const struct ncr_token_status *token = tokens; token < tokens + count; token++)
		if (token->now.uid == uid &&
		    (!strcmp(token->name, word) ||
		     !strcasecmp(as_hex(bytes_of(token->key, PUBLIC_KEY_SIZE)), word)))
			key = memcpy(xalloc(PUBLIC_KEY_SIZE), token->key, PUBLIC_KEY_SIZE);
	ncr_free(tokens);
	if (!key)
		die(STATUS_NOT_FOUND, "%s has no token '%s'; see '%s'", user_name(uid), word,
		    host_path(HOST_TOKENS));
	return key;
}

static void cmd_unpair(void)
{
	uid_t uid = chosen_user();

	if (!pair_list_remove(uid, operand(0) ? token_key(uid, operand(0)) : NULL))
		die(STATUS_NOT_FOUND, "'%s' has no such token of %s", host_path(HOST_TOKENS),
		    user_name(uid));
}

const struct command pair_commands[] = {
	{
		"pair", "[ADDRESS]", cmd_pair,
		"make a token stand for a user on this host",
		"For root; the user is whoever ran sudo. A security key is touched twice. On any\n"
		"other token, run 'zia-token setup' or 'zia-token pair', and go on only if both\n"
		"show the same code. A host that is in no domain makes its own. On the authority,\n"
		"a new token also gets its KEKs.\n",
		"  sudo zia pair --fido2\n"
		"  sudo zia pair --bluetooth --near -70\n"
		"  sudo zia pair 192.168.1.23\n"
		"  sudo zia pair pi.local --user bob\n"
		"  sudo zia pair 192.168.1.24 --replaces alice-token\n",
		.options = OPT(USER) | OPT(NAME) | OPT(REPLACES) | OPT(KEEP_KEKS) | OPT(DAYS) |
			   OPT(DOMAIN) | OPT(PASSPHRASE) | OPT(PASSWORD_FILE) | OPT(FIDO2) |
			   OPT(BLUETOOTH) | OPT(NEAR) | OPT(PIN_FILE),
	}, {
		"unpair", "[TOKEN]", cmd_unpair,
		"take one of a user's tokens, or all, off this host",
		"For root. TOKEN is a name or a key. zia-link then ends the session. The token\n"
		"keeps its approval of the host until 'zia-token unbind'.\n",
		"  sudo zia unpair --user bob\n",
		.options = OPT(USER),
	},
	{ }
};
