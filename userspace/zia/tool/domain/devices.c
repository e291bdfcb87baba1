// SPDX-License-Identifier: GPL-2.0-or-later
/* Certifying, renewing and revoking hosts and tokens. */
#include <ctype.h>
#include <sodium.h>
#include <stdio.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/report.h"
#include "domain.h"
#include "zia/shared/host-key.h"
#include "zia/tool/options.h"

#define DEFAULT_DAYS	1826
#define MAX_DAYS	36500
#define ROOM_FOR_NUMBER	sizeof("-1024")

bool device_is_token(const struct device *device)
{
	return device->cert.role == NCR_ROLE_TOKEN;
}

struct device *device_with_key(struct escrow *escrow, const uint8_t key[PUBLIC_KEY_SIZE])
{
	for_each_device(device, escrow)
		if (!memcmp(device->cert.key, key, PUBLIC_KEY_SIZE))
			return device;
	return NULL;
}

static struct device *device_find(struct escrow *escrow, const char *name)
{
	for_each_device(device, escrow)
		if (!strcasecmp(device->cert.name, name))
			return device;
	return NULL;
}

struct device *device_named(struct escrow *escrow, const char *name)
{
	struct device *device = device_find(escrow, name);

	if (!device)
		die(STATUS_NOT_FOUND, "the domain has no host or token '%s'; see 'zia domain list'",
		    name);
	return device;
}

const char *device_free_name(struct escrow *escrow, const char *wish)
{
	char *stem = xformat("%.*s", (int)(NAME_SIZE - ROOM_FOR_NUMBER), *wish ? wish : "_");
	const char *name = stem;

	for (char *c = stem; *c; c++)
		if (!isalnum((unsigned char)*c) && (c == stem || !strchr(".-@", *c)))
			*c = '_';
	for (int number = 2; device_find(escrow, name); number++)
		name = xformat("%s-%d", stem, number);
	return name;
}

static unsigned int days_option(void)
{
	return option_number(OPT_DAYS, 1, MAX_DAYS, DEFAULT_DAYS);
}

void device_check_options(void)
{
	days_option();
	if (option(OPT_KEEP_KEKS) && !option(OPT_REPLACES))
		die(STATUS_USAGE, "--keep-keks goes with --replaces");
}

static void revoke_device(struct escrow *escrow, struct device *device)
{
	if (device->revoked)
		return;
	device->revoked = true;
	if (device_is_token(device) && !option(OPT_KEEP_KEKS))
		keks_rotate_all(escrow, device->user);
}

/* Returns the lost token's user. */
static const char *devices_replace(struct escrow *escrow)
{
	struct device *lost = device_named(escrow, option(OPT_REPLACES));

	if (!device_is_token(lost))
		die(STATUS_USAGE, "only a token replaces a token; for a host, use 'revoke'");
	revoke_device(escrow, lost);
	return lost->user;
}

static void check_is_new(struct escrow *escrow, const char *name, const uint8_t *key)
{
	const struct device *twin = device_with_key(escrow, key);

	if (twin && twin->revoked)
		die(STATUS_REFUSED, "that device was revoked as %s, and needs a new key: %s",
		    twin->cert.name, device_is_token(twin) ? "set it up in a new folder" :
		    "run 'ncrtool delete " HOST_KEY_LABEL "' on it, and ask again");
	if (twin)
		die(STATUS_CONFLICT, "that device is certified already, as %s", twin->cert.name);
	if (device_find(escrow, checked_name(name)))
		die(STATUS_CONFLICT, "the name '%s' is taken; choose another", name);
	if (escrow->roster.device_count == ROSTER_MAX_DEVICES)
		die(STATUS_REFUSED, "the domain has %d devices, and can have no more",
		    ROSTER_MAX_DEVICES);
}

/* Some points give every sender the same secret. Nothing could be sealed to such a key. */
static void check_box_key(const uint8_t key[PUBLIC_KEY_SIZE])
{
	const uint8_t any[KEY_SIZE] = { 1 };
	uint8_t shared[KEY_SIZE];

	if (crypto_scalarmult(shared, any, key))
		die(STATUS_BAD_INPUT, "the token's key is unusable; set the token up again");
}

struct device *device_certify(struct escrow *escrow, const char *name,
			      const struct cert_request *request, const char *user)
{
	struct device *device = &escrow->roster.devices[escrow->roster.device_count];

	check_is_new(escrow, name, request->key);
	if (request->role == NCR_ROLE_TOKEN) {
		check_box_key(request->box_key);
		if (option(OPT_REPLACES))
			user = devices_replace(escrow);
		snprintf(device->user, sizeof(device->user), "%s", checked_name(user));
		memcpy(device->box_key, request->box_key, PUBLIC_KEY_SIZE);
		keks_welcome(escrow, user);
	}
	cert_issue(&device->cert, escrow->authority_seed, request->role, request->key, name,
		   days_option());
	escrow->roster.device_count++;
	return device;
}

void cmd_domain_certify(void)
{
	struct cert_request request = cert_request_parse(operand(1));
	bool is_token = request.role == NCR_ROLE_TOKEN;
	struct escrow *escrow;

	if (is_token && !option(OPT_USER) == !option(OPT_REPLACES))
		die(STATUS_USAGE, "a token needs either --user USER or --replaces TOKEN");
	if (!is_token && (option(OPT_USER) || option(OPT_REPLACES)))
		die(STATUS_USAGE, "that is a host's request, which takes no --user or --replaces");
	device_check_options();
	checked_name(operand(0));
	escrow = domain_open();
	device_certify(escrow, operand(0), &request, option(OPT_USER));
	domain_publish(escrow);
	printf("The %s %s is certified in the domain %s.\n", role_name(request.role), operand(0),
	       fingerprint(escrow->roster.authority));
}

void cmd_domain_revoke(void)
{
	struct escrow *escrow = domain_open();
	struct device *device = device_named(escrow, operand(0));

	if (option(OPT_KEEP_KEKS) && !device_is_token(device))
		die(STATUS_USAGE, "%s is a host, and has no KEKs; leave out --keep-keks",
		    device->cert.name);
	revoke_device(escrow, device);
	domain_publish(escrow);
	printf("The %s %s is revoked, wherever the update has arrived.\n",
	       role_name(device->cert.role), device->cert.name);
	if (device_is_token(device) && !is_delivered(device))
		printf("If it is within reach, 'zia domain deliver %s%s' takes its KEKs off it.\n",
		       device->cert.name, known_address(device) ? "" : " ADDRESS");
}

void cmd_domain_renew(void)
{
	struct escrow *escrow = domain_open();
	const struct device *only = operand(0) ? device_named(escrow, operand(0)) : NULL;

	if (only && only->revoked)
		die(STATUS_REFUSED, "%s is revoked, and cannot be renewed", only->cert.name);
	for_each_device(device, escrow) {
		struct ncr_cert *cert = &device->cert;

		if (device->revoked || (only && device != only))
			continue;
		cert_issue(cert, escrow->authority_seed, cert->role, cert->key, cert->name,
			   days_option());
		printf("%s is certified until %s.\n", cert->name, date_text(cert_expiry(cert)));
	}
	domain_publish(escrow);
}
