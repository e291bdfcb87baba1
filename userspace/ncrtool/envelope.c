// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "envelope.h"
#include "policy.h"

#define MAGIC		"NCRE"
#define FORMAT_VERSION	1
#define CHUNK_SIZE	65536
#define SEALED_SIZE	(CHUNK_SIZE + AEAD_TAG_SIZE)

struct header {
	uint8_t magic[4];
	uint8_t version;
	uint8_t algorithm;		/* enum ncr_algorithm */
	uint8_t nonce[ENVELOPE_NONCE_SIZE];	/* random */
};

/* Each chunk's associated data. It ties the chunk to its file and its place. */
struct position {
	struct header header;
	uint8_t index[8];		/* big-endian, from zero */
	uint8_t is_last;
};

struct stream {
	struct header header;
	uint64_t index;
	int key;
	const char *label;
	struct ncr_params *params;
	uint8_t *in, *out;
};

static struct stream stream_new(int key, enum ncr_algorithm algorithm, const char *label)
{
	struct stream stream = {
		.key = key,
		.label = label,
		.params = ncr_params_new(),
		.in = xalloc(SEALED_SIZE),
		.out = xalloc(SEALED_SIZE),
	};

	if (kernel_max_input() < CHUNK_SIZE)
		die(STATUS_REFUSED, "the module's max_input is too low for this; raise it to %d",
		    CHUNK_SIZE);
	ncr_params_set_u32(stream.params, NCR_ATTR_ALGORITHM, algorithm);
	return stream;
}

static ssize_t envelope_process(struct stream *stream, enum ncr_operation op, struct bytes in,
				bool is_last)
{
	struct position position = { .header = stream->header, .is_last = is_last };
	uint64_t index = htobe64(stream->index++);
	uint8_t nonce[ENVELOPE_NONCE_SIZE];
	ssize_t len;

	memcpy(position.index, &index, sizeof(index));
	memcpy(nonce, stream->header.nonce, ENVELOPE_NONCE_SIZE);
	for (size_t i = 0; i < sizeof(index); i++)
		nonce[ENVELOPE_NONCE_SIZE - sizeof(index) + i] ^= position.index[i];
	ncr_params_set(stream->params, NCR_ATTR_IV, nonce, ENVELOPE_NONCE_SIZE);
	ncr_params_set(stream->params, NCR_ATTR_AAD, &position, sizeof(position));
	len = ncr_once(kernel(), op, stream->key, stream->params, in.data, in.len, stream->out,
		       SEALED_SIZE);
	return policy_explain(len, stream->key, stream->label,
			      op == NCR_OP_ENCRYPT ? NCR_KEY_ENCRYPT : NCR_KEY_DECRYPT);
}

/* The last chunk is the one that is not full, so it may be empty. */
void envelope_seal(struct input input, int key, enum ncr_algorithm algorithm, const char *label)
{
	struct stream stream = stream_new(key, algorithm, label);
	bool is_last = false;

	stream.header = (struct header){ MAGIC, FORMAT_VERSION, algorithm, { 0 } };
	random_fill(stream.header.nonce, ENVELOPE_NONCE_SIZE);
	while (!is_last) {
		struct bytes chunk = input_read(input, stream.in, CHUNK_SIZE);
		size_t len;

		is_last = chunk.len < CHUNK_SIZE;
		len = must(envelope_process(&stream, NCR_OP_ENCRYPT, chunk, is_last),
			   "cannot encrypt with '%s'", label);
		if (stream.index == 1)
			output_write(bytes_of(&stream.header, sizeof(stream.header)));
		output_write(bytes_of(stream.out, len));
	}
}

static void read_header(struct input input, struct header *header, enum ncr_algorithm algorithm)
{
	struct bytes got = input_read(input, (uint8_t *)header, sizeof(*header));

	if (!bytes_start_with(got, bytes_of_string(MAGIC)))
		die(STATUS_BAD_INPUT,
		    "%s is not from a plain 'ncrtool encrypt'; for raw ciphertext, add --algorithm",
		    input.name);
	if (got.len < sizeof(*header))
		die(STATUS_NOT_AUTHENTIC, "%s is cut short; get a whole copy", input.name);
	if (header->version != FORMAT_VERSION)
		die(STATUS_BAD_INPUT, "%s is in version %u of the format; use a newer ncrtool",
		    input.name, header->version);
	if (header->algorithm != algorithm)
		die(STATUS_NOT_AUTHENTIC,
		    "%s was encrypted with another type of key; check the name", input.name);
}

void envelope_open(struct input input, int key, enum ncr_algorithm algorithm, const char *label)
{
	struct stream stream = stream_new(key, algorithm, label);
	bool is_last = false;

	read_header(input, &stream.header, algorithm);
	while (!is_last) {
		struct bytes chunk = input_read(input, stream.in, SEALED_SIZE);
		ssize_t len = -EBADMSG;

		is_last = chunk.len < SEALED_SIZE;
		if (chunk.len >= AEAD_TAG_SIZE)
			len = envelope_process(&stream, NCR_OP_DECRYPT, chunk, is_last);
		if (len == -EBADMSG && stream.index <= 1 && chunk.len >= AEAD_TAG_SIZE)
			die(STATUS_NOT_AUTHENTIC,
			    "decryption failed: %s is damaged, or '%s' is not its key", input.name,
			    label);
		if (len == -EBADMSG)
			die(STATUS_NOT_AUTHENTIC,
			    "decryption failed: %s is damaged or cut short; discard any output",
			    input.name);
		output_write(bytes_of(stream.out, must(len, "cannot decrypt with '%s'", label)));
	}
}
