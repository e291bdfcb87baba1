// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>

#include "sealed-file.h"

#define MAGIC_SIZE	4
#define FORMAT_VERSION	1
#define NONCE_SIZE	crypto_aead_xchacha20poly1305_ietf_NPUBBYTES
#define TAG_SIZE	crypto_aead_xchacha20poly1305_ietf_ABYTES
#define PASSES		3
#define MAX_PASSES	32

struct stretching stretching_new(uint8_t kind, uint32_t mib)
{
	struct stretching how = { .kind = kind, .passes = PASSES, .mib = mib };

	randombytes_buf(how.salt, sizeof(how.salt));
	return how;
}

bool file_key_derive(struct file_key *key, const struct stretching *how, const char *secret)
{
	uint64_t memory = (uint64_t)how->mib << 20;

	key->how = *how;
	return (size_t)memory == memory && sodium_init() >= 0 &&
	       !crypto_pwhash(key->key, sizeof(key->key), secret, strlen(secret), how->salt,
			      how->passes, memory, crypto_pwhash_ALG_ARGON2ID13);
}

int sealed_parse(struct sealed_file *file, const char magic[4], struct bytes data)
{
	struct stretching *how = &file->how;
	struct reader in = READER(data);

	if (!bytes_equal(get_view(&in, MAGIC_SIZE), bytes_of(magic, MAGIC_SIZE)))
		return -EBADMSG;
	if (get_u8(&in) != FORMAT_VERSION && !in.failed)
		return -EPROTONOSUPPORT;
	how->kind = get_u8(&in);
	in.failed |= get_u16(&in) != 0;
	how->passes = get_u32(&in);
	how->mib = get_u32(&in);
	get_bytes(&in, how->salt, sizeof(how->salt));
	file->nonce = get_view(&in, NONCE_SIZE).data;
	file->clear = get_view(&in, get_u32(&in));
	file->head = bytes_of(data.data, data.len - in.rest.len);
	file->sealed = in.rest;

	if (in.failed || file->sealed.len < TAG_SIZE || !how->passes || how->passes > MAX_PASSES ||
	    !how->mib || how->mib > SEALED_MAX_MIB)
		return -EBADMSG;
	return 0;
}

bool sealed_open(const struct sealed_file *file, const uint8_t key[KEY_SIZE], struct writer *out)
{
	uint8_t *plain = put_space(out, file->sealed.len - TAG_SIZE);

	return plain &&
	       !crypto_aead_xchacha20poly1305_ietf_decrypt(plain, NULL, NULL, file->sealed.data,
							   file->sealed.len, file->head.data,
							   file->head.len, file->nonce, key);
}

void put_sealed(struct writer *out, const char magic[4], const struct file_key *key,
		struct bytes clear, struct bytes secret)
{
	uint8_t nonce[NONCE_SIZE], *sealed;
	struct bytes head;

	randombytes_buf(nonce, sizeof(nonce));
	put_bytes(out, magic, MAGIC_SIZE);
	put_u8(out, FORMAT_VERSION);
	put_u8(out, key->how.kind);
	put_u16(out, 0);
	put_u32(out, key->how.passes);
	put_u32(out, key->how.mib);
	put_bytes(out, key->how.salt, sizeof(key->how.salt));
	put_bytes(out, nonce, sizeof(nonce));
	put_u32(out, clear.len);
	put_bytes(out, clear.data, clear.len);
	head = written(out);

	sealed = put_space(out, secret.len + TAG_SIZE);
	if (sealed)
		crypto_aead_xchacha20poly1305_ietf_encrypt(sealed, NULL, secret.data, secret.len,
							   head.data, head.len, NULL, nonce,
							   key->key);
}
