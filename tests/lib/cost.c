// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * cost call          nanoseconds for ncr_once() and for the same ioctl made by hand
 * cost find STORE    nanoseconds to open a store and find key-7 by label and by id
 */
#include <err.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <ncr/store.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

#define ROUNDS 200

static struct ncr_params *sha256;
static struct ncr *ncr;
static const char *path;
static uint8_t digest[32];
static int device;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* The quickest round is the one that no interrupt fell in. */
static void measure(bool (*work)(void))
{
	long long best = 0;

	for (int i = 0; i < ROUNDS; i++) {
		long long start = now(), spent;

		if (!work())
			errx(1, "failed: %s", ncr_error());
		spent = now() - start;
		if (!i || spent < best)
			best = spent;
	}
	printf("%lld\n", best);
}

static bool through_library(void)
{
	return ncr_once(ncr, NCR_OP_DIGEST, 0, sha256, digest, 32, digest, 32) == 32;
}

static bool by_hand(void)
{
	struct {
		struct ncr_call call;
		struct {
			struct nlattr head;
			uint32_t value;
		} numbers[3];
		struct __attribute__((packed)) {
			struct nlattr head;
			uint64_t addr, len;
		} buffers[2];
	} request = {
		{ .size = sizeof(request) },
		{ { { 8, NCR_ATTR_OPERATION }, NCR_OP_DIGEST },
		  { { 8, NCR_ATTR_ALGORITHM }, NCR_ALG_DIGEST },
		  { { 8, NCR_ATTR_HASH }, NCR_HASH_SHA256 } },
		{ { { 20, NCR_ATTR_INPUT }, (uintptr_t)digest, 32 },
		  { { 20, NCR_ATTR_OUTPUT }, (uintptr_t)digest, 32 } },
	};

	return ioctl(device, NCRIO_SESSION_ONCE, &request) == 32;
}

static int count(void *arg, struct ncr_object *object, const char *file __attribute__((unused)),
		 int error)
{
	++*(int *)arg;
	ncr_object_free(object);
	return error;
}

static bool find(const char *label, const char *id)
{
	struct ncr_store *store;
	int found = 0, ret;

	ret = ncr_store_open(path, &store) ?:
	      ncr_store_find(store, 0, label, label ? strlen(label) : 0, id, id ? strlen(id) : 0,
			     count, &found);
	ncr_store_close(store);
	return !ret && found == 1;
}

static bool by_label(void)
{
	return find("key-7", NULL);
}

static bool by_id(void)
{
	return find(NULL, "id-7");
}

int main(int argc, char **argv)
{
	if (argc == 3) {
		path = argv[2];
		measure(by_label);
		measure(by_id);
		return 0;
	}
	device = open("/dev/ncr", O_RDWR);
	if (ncr_open(&ncr))
		errx(1, "%s", ncr_error());
	sha256 = ncr_params_new();
	ncr_params_set_u32(sha256, NCR_ATTR_ALGORITHM, NCR_ALG_DIGEST);
	ncr_params_set_u32(sha256, NCR_ATTR_HASH, NCR_HASH_SHA256);
	measure(through_library);
	measure(by_hand);
	return 0;
}
