// SPDX-License-Identifier: GPL-2.0-or-later
/* Shows the roster. It needs no secret, and so cannot tell whether the roster was changed. */
#include <stdio.h>

#include "common/clock.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/memory.h"
#include "domain.h"
#include "zia/tool/options.h"

#define DEVICE_ROW	"%-20s %-6s %-12s %-17s %s\n"
#define KEK_ROW		"%-27s %-7s %-8s %s\n"

static const char *printable_name(const char *text)
{
	return as_text(bytes_of_string(text));
}

static const char *device_state(const struct device *device)
{
	if (device->revoked)
		return "revoked";
	if (device_is_token(device) && !is_delivered(device))
		return "undelivered";
	return cert_is_current(&device->cert) ? "valid" : "expired";
}

static void show_device(const struct device *device)
{
	const struct ncr_cert *cert = &device->cert;

	if (!option(OPT_JSON)) {
		printf(DEVICE_ROW, cert->name, role_name(cert->role), printable_name(device->user),
		       date_text(cert_expiry(cert)), device_state(device));
		return;
	}
	json_open(NULL, '{');
	json_string("name", cert->name);
	json_string("role", role_name(cert->role));
	json_string("user", device_is_token(device) ? device->user : NULL);
	json_string("key", as_hex(bytes_of(cert->key, PUBLIC_KEY_SIZE)));
	json_number("expires", cert_expiry(cert));
	json_string("state", device_state(device));
	json_string("address", known_address(device));
	json_close('}');
}

static void kek_as_json(const struct roster *roster, const struct kek_entry *kek)
{
	json_open(NULL, '{');
	json_string("name", kek->name);
	json_string("id", as_hex(bytes_of(kek->id, KEK_ID_SIZE)));
	json_number("oldest", kek->oldest);
	json_number("epoch", kek->newest);
	json_bool("trusted", kek->trusted);
	json_open("members", '[');
	for (size_t i = 0; i < roster->member_count; i++)
		if (&roster->keks[roster->members[i].kek] == kek)
			json_string(NULL, roster->members[i].user);
	json_close(']');
	json_close('}');
}

static void kek_as_text(const struct roster *roster, const struct kek_entry *kek)
{
	const char *members = "", *epochs = xformat("%u", kek->newest);

	for (size_t i = 0; i < roster->member_count; i++)
		if (&roster->keks[roster->members[i].kek] == kek)
			members = xformat("%s%s%s", members, *members ? "," : "",
					  roster->members[i].user);
	if (kek->oldest < kek->newest)
		epochs = xformat("%u-%s", kek->oldest, epochs);
	printf(KEK_ROW, printable_name(kek->name), epochs, kek->trusted ? "yes" : "no",
	       printable_name(members));
}

void cmd_domain_list(void)
{
	struct escrow *escrow = escrow_read(domain_path(ESCROW_FILE));
	const char *domain = fingerprint(escrow->roster.authority);

	if (!option(OPT_JSON)) {
		printf("Domain %s\n\n", domain);
		printf(DEVICE_ROW, "DEVICE", "ROLE", "USER", "UNTIL", "STATE");
		for_each_device(device, escrow)
			show_device(device);
		printf("\n" KEK_ROW, "KEK", "EPOCHS", "TRUSTED", "MEMBERS");
		for_each_kek(kek, escrow)
			kek_as_text(&escrow->roster, kek);
		return;
	}
	json_open(NULL, '{');
	json_string("domain", domain);
	json_open("devices", '[');
	for_each_device(device, escrow)
		show_device(device);
	json_close(']');
	json_open("keks", '[');
	for_each_kek(kek, escrow)
		kek_as_json(&escrow->roster, kek);
	json_close(']');
	json_close('}');
}
