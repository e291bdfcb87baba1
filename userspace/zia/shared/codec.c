// SPDX-License-Identifier: GPL-2.0-or-later
#include "codec.h"

struct bytes get_view(struct reader *in, size_t len)
{
	in->failed |= len > in->rest.len;
	return in->failed ? bytes_of("", 0) : bytes_take(&in->rest, len);
}

void get_bytes(struct reader *in, void *out, size_t len)
{
	struct bytes view = get_view(in, len);

	if (view.len)
		memcpy(out, view.data, len);
	else
		memset(out, 0, len);
}

static uint64_t get_number(struct reader *in, size_t size)
{
	struct bytes view = get_view(in, size);
	uint64_t value = 0;

	while (view.len--)
		value = value << 8 | view.data[view.len];
	return value;
}

uint8_t get_u8(struct reader *in)
{
	return get_number(in, sizeof(uint8_t));
}

uint16_t get_u16(struct reader *in)
{
	return get_number(in, sizeof(uint16_t));
}

uint32_t get_u32(struct reader *in)
{
	return get_number(in, sizeof(uint32_t));
}

uint64_t get_u64(struct reader *in)
{
	return get_number(in, sizeof(uint64_t));
}

size_t get_count(struct reader *in, size_t max)
{
	size_t count = get_u16(in);

	in->failed |= count > max;
	return in->failed ? 0 : count;
}

void get_string(struct reader *in, char *out, size_t size)
{
	struct bytes view = get_view(in, get_u8(in));

	memset(out, 0, size);
	in->failed |= view.len >= size || memchr(view.data, 0, view.len);
	if (!in->failed)
		memcpy(out, view.data, view.len);
}

bool reader_done(const struct reader *in)
{
	return !in->failed && !in->rest.len;
}

uint8_t *put_space(struct writer *out, size_t len)
{
	out->failed |= len > out->room - out->len;
	if (out->failed)
		return NULL;
	out->len += len;
	return out->data + out->len - len;
}

void put_bytes(struct writer *out, const void *data, size_t len)
{
	uint8_t *space = put_space(out, len);

	if (space && len)
		memcpy(space, data, len);
}

static void put_number(struct writer *out, uint64_t value, size_t size)
{
	uint8_t *space = put_space(out, size);

	for (size_t i = 0; space && i < size; i++, value >>= 8)
		space[i] = value;
}

void put_u8(struct writer *out, uint8_t value)
{
	put_number(out, value, sizeof(value));
}

void put_u16(struct writer *out, uint16_t value)
{
	put_number(out, value, sizeof(value));
}

void put_u32(struct writer *out, uint32_t value)
{
	put_number(out, value, sizeof(value));
}

void put_u64(struct writer *out, uint64_t value)
{
	put_number(out, value, sizeof(value));
}

void put_string(struct writer *out, const char *string)
{
	size_t len = strlen(string);

	out->failed |= len > UINT8_MAX;
	put_u8(out, len);
	put_bytes(out, string, len);
}
