/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's cipher, which may be taken away whenever nobody is inside a call of it. */
#ifndef _ZIA_CIPHER_H
#define _ZIA_CIPHER_H

#include <linux/fs.h>

struct crypto_skcipher;
struct zia_inode_cache;

/*
 * With no lock that comes after load_lock. It may ask the token for a key.
 * -EAGAIN: pass the gate, and try again.
 */
int zia_cipher_load(struct inode *inode);

/* Plaintext is made, and pages are dirtied, only between these. -EAGAIN: load it again. */
int zia_cipher_hold(struct zia_inode_cache *cache);
void zia_cipher_release(struct zia_inode_cache *cache);
/* For saving what is dirty: this works until the cipher is freed. */
int zia_cipher_hold_to_save(struct zia_inode_cache *cache);

/* Waits for the holders, and refuses new ones. */
void zia_cipher_close(struct zia_inode_cache *cache);
void zia_cipher_free(struct zia_inode_cache *cache);
/* Frees it, and lets the plaintext stay until it ages. No page may be able to become dirty. */
void zia_cipher_shelve(struct zia_inode_cache *cache);
/* Whether the file's pages are there by right, and not just what securing had to leave. */
bool zia_may_have_plaintext(const struct zia_inode_cache *cache);
/* Frees it if the file has no page, and has not used it for @idle jiffies. */
void zia_cipher_expire(struct inode *inode, unsigned long idle);

/* @len is a multiple of ZIA_UNIT_SIZE. */
int zia_encrypt_block(struct crypto_skcipher *cipher, pgoff_t index, struct page *from,
		      struct page *to, unsigned int len);
int zia_decrypt_block(struct crypto_skcipher *cipher, pgoff_t index, struct page *from,
		      struct page *to, unsigned int len);

#endif /* _ZIA_CIPHER_H */
