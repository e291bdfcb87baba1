/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Little-endian fields, read from and written to a buffer of fixed size. A failure sticks, and
 * reads give zeros after it, so a caller checks once, at the end.
 */
#ifndef ZIA_CODEC_H
#define ZIA_CODEC_H

#include "common/bytes.h"

struct reader {
	struct bytes rest;
	bool failed;
};

struct writer {
	uint8_t *data;
	size_t room;
	size_t len;
	bool failed;
};

#define READER(bytes)		((struct reader){ .rest = (bytes) })
#define WRITER(buffer, size)	((struct writer){ .data = (buffer), .room = (size) })

/* A view of the next @len bytes, or an empty one. */
struct bytes get_view(struct reader *in, size_t len);
void get_bytes(struct reader *in, void *out, size_t len);
uint8_t get_u8(struct reader *in);
uint16_t get_u16(struct reader *in);
uint32_t get_u32(struct reader *in);
uint64_t get_u64(struct reader *in);
/* A 16-bit count, which fails and gives 0 if it is above @max. */
size_t get_count(struct reader *in, size_t max);
/* A length byte, then text without a zero byte. @size counts the terminator. */
void get_string(struct reader *in, char *out, size_t size);
/* Whether everything was read, and nothing more. */
bool reader_done(const struct reader *in);

/* Reserves @len bytes for the caller to fill. NULL if they do not fit. */
uint8_t *put_space(struct writer *out, size_t len);
void put_bytes(struct writer *out, const void *data, size_t len);
void put_u8(struct writer *out, uint8_t value);
void put_u16(struct writer *out, uint16_t value);
void put_u32(struct writer *out, uint32_t value);
void put_u64(struct writer *out, uint64_t value);
void put_string(struct writer *out, const char *string);

static inline struct bytes written(const struct writer *out)
{
	return bytes_of(out->data, out->len);
}

#endif /* ZIA_CODEC_H */
