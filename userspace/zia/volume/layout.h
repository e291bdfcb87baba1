/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The structures in Documentation/zia-format.md. */
#ifndef ZIA_LOWER_LAYOUT_H
#define ZIA_LOWER_LAYOUT_H

#include <linux/zia.h>
#include <zia/format.h>

#include "common/bytes.h"
#include "zia/shared/kekset.h"

#define NONCE_SIZE	16
#define MAC_SIZE	16

/* A file system's own, at its root. */
#define LOST_AND_FOUND	"lost+found"

struct key_ref {
	uint8_t version;
	uint8_t tag[ZIA_TAG_SIZE];
	uint8_t wrapped[40];
};

/* What comes before an envelope's ciphertext. */
struct envelope_head {
	struct key_ref ref;
	uint8_t nonce[NONCE_SIZE];
};

/* What the header of a file of version 2 ends in. */
struct file_state {
	uint8_t tag[MAC_SIZE];
	uint64_t size, first, end, reserved;
	uint8_t root[ZIA_ROOT_SLOTS][MAC_SIZE];
};

struct header {
	struct envelope_head head;
	uint8_t mac[MAC_SIZE];
	uint8_t descriptor_len[2];
	uint8_t descriptor[ZIA_STATE_OFFSET - 78];
	struct file_state state;
};

_Static_assert(sizeof(struct header) == ZIA_HEADER_SIZE, "the header has no hole");

static inline bool version_is_known(uint8_t version)
{
	return version >= ZIA_FORMAT_VERSION && version <= ZIA_FORMAT_NEWEST;
}

/* Zero if it is too short to have one. */
static inline uint8_t descriptor_version(struct bytes descriptor)
{
	if (descriptor.len <= ZIA_SET_VERSION_OFFSET)
		return 0;
	return descriptor.data[ZIA_SET_VERSION_OFFSET];
}

char *b64_encode(struct bytes raw);
/* Its data is NULL unless @text is exactly what b64_encode() would write. */
struct bytes b64_decode(const char *text);

/* What follows @prefix in @name, or NULL. */
const char *after_prefix(const char *name, const char *prefix);
const char *descriptor_name(const uint8_t tag[ZIA_TAG_SIZE], bool copy);
/* A copy with another version of the format. A token knows only the first. */
struct bytes descriptor_in_version(struct bytes descriptor, uint8_t version);
/* As kekset_parse(), for any version of the format. */
int descriptor_parse(struct kekset *set, struct bytes descriptor);
const uint8_t *descriptor_id(struct bytes descriptor);

#endif /* ZIA_LOWER_LAYOUT_H */
