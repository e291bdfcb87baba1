// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <lzma.h>
#include <nettle/sha2.h>
#include <stdlib.h>

#include "common/input.h"
#include "common/memory.h"
#include "unpacked.h"

#define MAX_MEMORY	(128 << 20)
#define MAX_MODULE	INT_MAX

struct unpacked {
	lzma_stream stream;
	lzma_ret state;
	struct sha256_ctx hash;
	uint8_t buffer[INPUT_CHUNK];
};

struct unpacked *unpacked_new(void)
{
	struct unpacked *unpacked = allocated(calloc(1, sizeof(*unpacked)));

	unpacked->state = lzma_stream_decoder(&unpacked->stream, MAX_MEMORY, 0);
	sha256_init(&unpacked->hash);
	return unpacked;
}

/* A stream ends in an index, so all of its output has come when all of it has been taken. */
void unpacked_feed(struct unpacked *unpacked, struct bytes piece)
{
	lzma_stream *stream = &unpacked->stream;

	stream->next_in = piece.data;
	stream->avail_in = piece.len;
	while (unpacked->state == LZMA_OK && stream->avail_in && stream->total_out <= MAX_MODULE) {
		stream->next_out = unpacked->buffer;
		stream->avail_out = sizeof(unpacked->buffer);
		unpacked->state = lzma_code(stream, LZMA_RUN);
		sha256_update(&unpacked->hash, stream->next_out - unpacked->buffer,
			      unpacked->buffer);
	}
}

bool unpacked_finish(struct unpacked *unpacked, uint8_t digest[DIGEST_SIZE])
{
	bool is_whole = unpacked->state == LZMA_STREAM_END;

	sha256_digest(&unpacked->hash, DIGEST_SIZE, digest);
	lzma_end(&unpacked->stream);
	free(unpacked);
	return is_whole;
}
