// SPDX-License-Identifier: GPL-2.0-or-later
#include "roster.h"

static void get_kek_entry(struct reader *in, struct kek_entry *entry)
{
	get_string(in, entry->name, sizeof(entry->name));
	get_bytes(in, entry->id, sizeof(entry->id));
	entry->kind = get_u8(in);
	entry->trusted = get_u8(in);
	entry->oldest = get_u32(in);
	entry->newest = get_u32(in);
	in->failed |= !entry->oldest || entry->oldest > entry->newest;
}

static void put_kek_entry(struct writer *out, const struct kek_entry *entry)
{
	put_string(out, entry->name);
	put_bytes(out, entry->id, sizeof(entry->id));
	put_u8(out, entry->kind);
	put_u8(out, entry->trusted);
	put_u32(out, entry->oldest);
	put_u32(out, entry->newest);
}

static void get_device(struct reader *in, struct device *device)
{
	get_bytes(in, &device->cert, sizeof(device->cert));
	device->revoked = get_u8(in);
	get_bytes(in, device->box_key, sizeof(device->box_key));
	get_string(in, device->user, sizeof(device->user));
	in->failed |= !cert_is_well_formed(&device->cert);
}

static void put_device(struct writer *out, const struct device *device)
{
	put_bytes(out, &device->cert, sizeof(device->cert));
	put_u8(out, device->revoked);
	put_bytes(out, device->box_key, sizeof(device->box_key));
	put_string(out, device->user);
}

void get_roster(struct reader *in, struct roster *roster)
{
	get_bytes(in, roster->authority, sizeof(roster->authority));
	roster->serial = get_u64(in);

	roster->device_count = get_count(in, ROSTER_MAX_DEVICES);
	for (size_t i = 0; i < roster->device_count; i++)
		get_device(in, &roster->devices[i]);

	roster->kek_count = get_count(in, ROSTER_MAX_KEKS);
	for (size_t i = 0; i < roster->kek_count; i++)
		get_kek_entry(in, &roster->keks[i]);

	roster->member_count = get_count(in, ROSTER_MAX_MEMBERS);
	for (size_t i = 0; i < roster->member_count; i++) {
		struct member *member = &roster->members[i];

		member->kek = get_u16(in);
		get_string(in, member->user, sizeof(member->user));
		in->failed |= member->kek >= roster->kek_count;
	}
}

void put_roster(struct writer *out, const struct roster *roster)
{
	put_bytes(out, roster->authority, sizeof(roster->authority));
	put_u64(out, roster->serial);

	put_u16(out, roster->device_count);
	for (size_t i = 0; i < roster->device_count; i++)
		put_device(out, &roster->devices[i]);

	put_u16(out, roster->kek_count);
	for (size_t i = 0; i < roster->kek_count; i++)
		put_kek_entry(out, &roster->keks[i]);

	put_u16(out, roster->member_count);
	for (size_t i = 0; i < roster->member_count; i++) {
		put_u16(out, roster->members[i].kek);
		put_string(out, roster->members[i].user);
	}
}
