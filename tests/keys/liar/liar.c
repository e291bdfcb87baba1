// SPDX-License-Identifier: GPL-2.0-only
/* An AES-CMAC that outranks all others and is wrong, for ncr.ko's self-test to find. */
#include <crypto/aes.h>
#include <crypto/internal/hash.h>
#include <linux/device.h>
#include <linux/module.h>

static int liar_setkey(struct crypto_shash *tfm, const u8 *key, unsigned int len)
{
	return 0;
}

static int liar_start(struct shash_desc *desc)
{
	return 0;
}

static int liar_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	return 0;
}

static int liar_final(struct shash_desc *desc, u8 *out)
{
	memset(out, 0, AES_BLOCK_SIZE);
	return 0;
}

static struct shash_alg liar = {
	.setkey = liar_setkey,
	.init = liar_start,
	.update = liar_update,
	.final = liar_final,
	.digestsize = AES_BLOCK_SIZE,
	.base.cra_name = "cmac(aes)",
	.base.cra_driver_name = "cmac-aes-liar",
	.base.cra_priority = 10000,
	.base.cra_blocksize = AES_BLOCK_SIZE,
	.base.cra_module = THIS_MODULE,
};

module_driver(liar, crypto_register_shash, crypto_unregister_shash);

MODULE_DESCRIPTION("A wrong algorithm for testing NCR's self-test");
MODULE_LICENSE("GPL");
