// SPDX-License-Identifier: GPL-2.0-or-later
/* The folder of updates. It is derived from the escrow, so each commit mends it. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "domain.h"
#include "zia/shared/host.h"
#include "zia/volume/entries.h"

#define UPDATES_FOLDER "updates"

const char *update_path(const struct device *device)
{
	return domain_path(xformat(UPDATES_FOLDER "/%s.zia", device->cert.name));
}

static struct update *update_at(const char *path)
{
	struct update *update = xalloc(sizeof(*update));
	struct bytes data;

	if (file_read(path, UPDATE_MAX_SIZE, &data) || update_parse(update, data))
		return NULL;
	return update;
}

struct update *update_stored(const struct device *device)
{
	struct update *update = update_at(update_path(device));

	if (!update || memcmp(update->cert.key, device->cert.key, PUBLIC_KEY_SIZE) != 0)
		return NULL;
	return update;
}

/* It goes by the folder, since an old roster does not have the devices that came later. */
void updates_expect_none_newer(const struct escrow *escrow)
{
	const char *folder = domain_path(UPDATES_FOLDER);
	int dir = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct listing listing = { 0 };

	if (dir < 0 && errno == ENOENT)
		return;
	if (dir >= 0)
		listing = entries_list(dir);
	if (!listing.names)
		die_errno("cannot list '%s'", folder);
	close(dir);
	for_each_name(name, listing) {
		const void *mark = memory_mark();
		const struct update *update = update_at(xformat("%s/%s", folder, *name));

		if (update && update->serial > escrow->roster.serial &&
		    !memcmp(update->authority, escrow->roster.authority, PUBLIC_KEY_SIZE))
			die(STATUS_CONFLICT,
			    "the escrow is older than the update of %s, and may lack KEKs in use; "
			    "restore the latest escrow. If that is lost, copy out the files under "
			    "newer KEKs, remove '%s', and set the tokens up anew",
			    update->cert.name, folder);
		memory_release(mark);
	}
}

static bool updates_holds(const struct escrow *escrow, const struct device *device,
			  const struct kek_entry *kek)
{
	return device_is_token(device) && !device->revoked &&
	       kek_has_member(escrow, kek, device->user);
}

void updates_check(struct escrow *escrow)
{
	for_each_device(device, escrow) {
		size_t count = 0;

		for_each_kek(kek, escrow)
			if (updates_holds(escrow, device, kek))
				count += kek->newest - kek->oldest + 1;
		if (count > NCR_WIRE_MAX_KEKS)
			die(STATUS_REFUSED,
			    "the token %s would hold %zu KEKs and epochs, and can hold %d; "
			    "nothing is changed: first run 'zia domain retire'",
			    device->cert.name, count, NCR_WIRE_MAX_KEKS);
	}
}

static void add_epochs(const struct escrow *escrow, const struct kek_entry *entry,
		       struct update *update, struct update_secrets *secrets)
{
	struct kek_ref ref;

	memcpy(ref.id, entry->id, KEK_ID_SIZE);
	for (ref.epoch = entry->newest; ref.epoch >= entry->oldest; ref.epoch--) {
		struct ncr_kek_info *info = &update->keks[update->kek_count];
		const struct kek *kek = escrow_find(escrow, &ref);

		if (update->kek_count == NCR_WIRE_MAX_KEKS)
			die(STATUS_REFUSED, "a user has more than %d KEKs and epochs; "
			    "first run 'zia domain retire'", NCR_WIRE_MAX_KEKS);
		if (!kek)
			die(STATUS_BAD_INPUT, "the escrow lacks epoch %u of %s; use a backup",
			    ref.epoch, entry->name);
		memcpy(secrets->keys[update->kek_count++], kek->key, KEY_SIZE);
		memcpy(info->kek.id, ref.id, KEK_ID_SIZE);
		info->kek.epoch = htole32(ref.epoch);
		info->kind = entry->kind;
		info->flags = (entry->trusted ? NCR_KEK_TRUSTED : 0) |
			      (ref.epoch < entry->newest ? NCR_KEK_RETIRED : 0);
		memcpy(info->name, entry->name, sizeof(info->name));
	}
}

void updates_gather_keks(struct escrow *escrow, const char *user, struct update *update,
			 struct update_secrets *secrets)
{
	for_each_kek(kek, escrow)
		if (kek_has_member(escrow, kek, user))
			add_epochs(escrow, kek, update, secrets);
}

/* Returns whether the device had news. */
static bool write_one(struct escrow *escrow, const struct device *device, struct bytes revoked)
{
	struct update_secrets *secrets = xalloc(sizeof(*secrets));
	const struct update *old = update_stored(device);
	struct update update = {
		.serial = escrow->roster.serial, .cert = device->cert, .revoked = revoked,
	};

	memcpy(update.authority, escrow->roster.authority, PUBLIC_KEY_SIZE);
	memcpy(update.user, device->user, NAME_SIZE);
	if (device_is_token(device) && !device->revoked)
		updates_gather_keks(escrow, device->user, &update, secrets);

	/* The content has no key bytes, but domain_open() saw that @old is not from later on. */
	if (old && !memcmp(old->authority, update.authority, PUBLIC_KEY_SIZE) &&
	    bytes_equal(old->content, update_content(&update)))
		return false;
	file_replace(update_path(device),
		     update_make(&update, secrets, device->box_key, escrow->authority_seed), 0600);
	return true;
}

static struct bytes revoked_keys(struct escrow *escrow)
{
	size_t room = escrow->roster.device_count * PUBLIC_KEY_SIZE;
	struct writer keys = WRITER(xalloc(room), room);

	for_each_device(device, escrow)
		if (device->revoked)
			put_bytes(&keys, device->cert.key, PUBLIC_KEY_SIZE);
	return written(&keys);
}

/* If the authority is itself that host, it takes the update on the spot. */
static void tell_host(const struct device *host, bool has_news, bool joins)
{
	struct update *own = xalloc(sizeof(*own)), *update = update_stored(host);

	if (update && (joins || (!host_update_read(own) &&
				 !update_follows(update, own, NCR_ROLE_HOST, own->cert.key)))) {
		if (update->serial > own->serial)
			host_install(update);
	} else if (has_news && !host->revoked) {
		printf("Copy '%s' to the host %s, and there run 'zia domain import' on it.\n",
		       as_text(bytes_of_string(update_path(host))), host->cert.name);
	}
}

void updates_write(struct escrow *escrow, const struct device *joining)
{
	struct bytes revoked = revoked_keys(escrow);

	folder_make(domain_path(UPDATES_FOLDER), 0700);
	for_each_device(device, escrow) {
		const void *mark = memory_mark();
		bool had_update = !access(update_path(device), F_OK);
		bool has_news = write_one(escrow, device, revoked);

		if (!device_is_token(device))
			tell_host(device, has_news, device == joining);
		else if (!is_delivered(device) && deliver_to_security_key(device) && !device->revoked &&
			 had_update)
			printf("The security key %s takes this up at its next 'zia unlock'.\n",
			       device->cert.name);
		memory_release(mark);
	}
}
