// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: cipher-cost ENGINE CIPHER in-place|apart BYTES...
 *
 * Prints the mean nanoseconds to encrypt a message of each length.
 */
#include <err.h>
#include <openssl/rand.h>
#include <string.h>
#include <sys/mman.h>

#include "engine.h"
#include "meter.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define WARM_UP	4
#define COUNT	200

static const struct cipher ciphers[] = {
	{ "NULL", NULL, NCR_ALG_NULL, 16, 0, 0 },
	{ "AES-128-CBC", "cbc(aes)", NCR_ALG_AES_CBC, 16, 16, 0 },
	{ "AES-256-CBC", "cbc(aes)", NCR_ALG_AES_CBC, 32, 16, 0 },
	{ "AES-256-GCM", "gcm(aes)", NCR_ALG_AES_GCM, 32, 12, TAG_SIZE },
};

static const struct engine *const engines[] = {
	&ncr_engine, &openssl_engine, &af_alg_engine, &daemon_engine, NULL,
};

static const struct engine *engine;
static struct job *job;

void *shared_pages(size_t len)
{
	void *pages = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "cannot map memory");
	return pages;
}

static uint8_t *random_pages(int len)
{
	uint8_t *pages = shared_pages(len);

	need_openssl(RAND_bytes(pages, len), "make random numbers");
	return pages;
}

static void encrypt_once(int round __attribute__((unused)))
{
	engine->encrypt(job);
}

static void check(void)
{
	static uint8_t expected[MAX_TEXT + TAG_SIZE];
	struct job reference = *job;

	reference.out = expected;
	openssl_engine.encrypt(&reference);
	engine->encrypt(job);
	if (memcmp(job->out, expected, job->len + job->cipher->tag_len) != 0)
		errx(1, "%s and OpenSSL disagree on %zu bytes", engine->name, job->len);
}

int main(int argc, char **argv)
{
	job = shared_pages(sizeof(*job));
	for (size_t i = 0; argc > 4 && engines[i]; i++)
		engine = strcmp(argv[1], engines[i]->name) ? engine : engines[i];
	for (size_t i = 0; argc > 4 && i < ARRAY_SIZE(ciphers); i++)
		job->cipher = strcmp(argv[2], ciphers[i].name) ? job->cipher : &ciphers[i];
	if (!engine || !job->cipher)
		errx(2, "usage: cipher-cost ENGINE CIPHER in-place|apart BYTES...");

	job->key = random_pages(32);
	job->iv = random_pages(16);
	job->in = random_pages(MAX_TEXT + TAG_SIZE);
	job->out = strcmp(argv[3], "in-place") ? shared_pages(MAX_TEXT + TAG_SIZE) : job->in;
	openssl_engine.open(job);
	if (engine != &openssl_engine)
		engine->open(job);

	for (int i = 4; i < argc; i++) {
		job->len = meter_number(argv[i]);
		if (job->len > MAX_TEXT)
			errx(2, "a message has at most %d bytes", MAX_TEXT);
		meter(encrypt_once, WARM_UP, COUNT);
		check();
	}
	return 0;
}
