// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's own interface to its ciphers, at its cheapest: the input is spliced, not copied. */
#include <err.h>
#include <fcntl.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine.h"

#define MAX_IV 16

static int operation, tube[2];

static void bind_cipher(const struct job *job)
{
	const struct cipher *cipher = job->cipher;
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int fd = socket(AF_ALG, SOCK_SEQPACKET, 0);

	snprintf((char *)address.salg_type, sizeof(address.salg_type), "%s",
		 cipher->tag_len ? "aead" : "skcipher");
	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s",
		 cipher->kernel_name ?: "");
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    setsockopt(fd, SOL_ALG, ALG_SET_KEY, job->key, cipher->key_len))
		err(1, "AF_ALG has no %s", cipher->name);
	operation = accept(fd, NULL, NULL);
	if (operation < 0 || pipe(tube))
		err(1, "cannot set up AF_ALG");
}

static void send_iv(const struct job *job)
{
	uint32_t op = ALG_OP_ENCRYPT, iv_len = job->cipher->iv_len;
	union {
		struct cmsghdr first;
		char bytes[CMSG_SPACE(sizeof(op)) + CMSG_SPACE(sizeof(iv_len) + MAX_IV)];
	} control = { .first = { CMSG_LEN(sizeof(op)), SOL_ALG, ALG_SET_OP } };
	struct msghdr message = { .msg_control = &control, .msg_controllen = sizeof(control) };
	struct cmsghdr *second = (void *)(control.bytes + CMSG_SPACE(sizeof(op)));

	memcpy(control.bytes + CMSG_LEN(0), &op, sizeof(op));
	*second = (struct cmsghdr){ CMSG_LEN(sizeof(iv_len) + MAX_IV), SOL_ALG, ALG_SET_IV };
	memcpy(CMSG_DATA(second), &iv_len, sizeof(iv_len));
	memcpy(CMSG_DATA(second) + sizeof(iv_len), job->iv, iv_len);
	if (sendmsg(operation, &message, MSG_MORE))
		err(1, "AF_ALG refuses the IV");
}

static void encrypt_once(const struct job *job)
{
	ssize_t len = (ssize_t)job->len, total = (ssize_t)(job->len + job->cipher->tag_len);
	struct iovec text = { job->in, job->len };

	send_iv(job);
	if (vmsplice(tube[1], &text, 1, 0) != len ||
	    splice(tube[0], NULL, operation, NULL, len, 0) != len ||
	    read(operation, job->out, total) != total)
		err(1, "AF_ALG cannot encrypt");
}

const struct engine af_alg_engine = { "af_alg", bind_cipher, encrypt_once };
