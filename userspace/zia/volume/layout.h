/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The structures in Documentation/zia-format.md. */
#ifndef ZIA_LOWER_LAYOUT_H
#define ZIA_LOWER_LAYOUT_H

#include <linux/zia.h>
#include <zia/format.h>

#include "common/bytes.h"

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

struct header {
	struct envelope_head head;
	uint8_t mac[MAC_SIZE];
	uint8_t descriptor_len[2];
	uint8_t descriptor[ZIA_HEADER_SIZE - 78];
};

_Static_assert(sizeof(struct header) == ZIA_HEADER_SIZE, "the header has no hole");

char *b64_encode(struct bytes raw);
/* Its data is NULL unless @text is exactly what b64_encode() would write. */
struct bytes b64_decode(const char *text);

/* What follows @prefix in @name, or NULL. */
const char *after_prefix(const char *name, const char *prefix);
const char *descriptor_name(const uint8_t tag[ZIA_TAG_SIZE], bool copy);
const uint8_t *descriptor_id(struct bytes descriptor);

#endif /* ZIA_LOWER_LAYOUT_H */
