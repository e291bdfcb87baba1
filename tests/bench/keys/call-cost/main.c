// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints the mean nanoseconds of a short digest: by ncr_once(), and by the same ioctl directly. */
#include <err.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <ncr/ncr.h>
#include <sys/ioctl.h>

#include "meter.h"

#define ROUNDS 2000

static struct ncr_params *sha256;
static struct ncr *ncr;
static uint8_t digest[32];
static int device;

static void through_library(int round __attribute__((unused)))
{
	need_ncr(ncr_once(ncr, NCR_OP_DIGEST, 0, sha256, digest, 32, digest, 32));
}

static void by_hand(int round __attribute__((unused)))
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

	if (ioctl(device, NCRIO_SESSION_ONCE, &request) != 32)
		err(1, "the ioctl failed");
}

int main(void)
{
	need_ncr(ncr_open(&ncr));
	device = open("/dev/ncr", O_RDWR);
	sha256 = ncr_params_new();
	ncr_params_set_u32(sha256, NCR_ATTR_ALGORITHM, NCR_ALG_DIGEST);
	ncr_params_set_u32(sha256, NCR_ATTR_HASH, NCR_HASH_SHA256);
	meter(through_library, 1, ROUNDS);
	meter(by_hand, 1, ROUNDS);
	return 0;
}
