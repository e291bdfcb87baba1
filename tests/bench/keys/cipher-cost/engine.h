/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef ENGINE_H
#define ENGINE_H

#include <linux/ncr.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_TEXT	65536
#define TAG_SIZE	16

struct cipher {
	const char *name;	/* OpenSSL's */
	const char *kernel_name;
	enum ncr_algorithm algorithm;
	size_t key_len, iv_len, tag_len;
};

/* One message, on pages that a child shares. @out may be @in, and has room for the tag. */
struct job {
	const struct cipher *cipher;
	const uint8_t *key, *iv;
	uint8_t *in, *out;
	size_t len;
};

/* A way to encrypt. It gets the key once, and the IV with each message. */
struct engine {
	const char *name;
	void (*open)(const struct job *job);
	void (*encrypt)(const struct job *job);
};

extern const struct engine ncr_engine, openssl_engine, af_alg_engine, daemon_engine;

/* Zeroed pages that stay shared after fork(). */
void *shared_pages(size_t len);

#endif /* ENGINE_H */
