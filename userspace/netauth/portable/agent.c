// SPDX-License-Identifier: GPL-2.0-or-later
/* The two requests of SSH's agent protocol that list keys and sign. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/input.h"
#include "netauth/members/arguments.h"
#include "netauth/stream.h"
#include "signer.h"

enum { LIST_KEYS = 11, KEYS_LISTED, SIGN, SIGNED };

#define MAX_REPLY	(256 * 1024UL)
#define MAX_REQUEST	512
/* The agent may ask its owner first. */
#define PATIENCE_MS	60000
#define SIGNATURE_START	"\0\0\0\vssh-ed25519\0\0\0\100"
#define START_SIZE	(sizeof(SSH_KEY_START) - 1)

static uint8_t blob[START_SIZE + sizeof(struct key)];

static bool take_number(struct bytes *from, uint32_t *number)
{
	if (from->len < sizeof(*number))
		return false;
	memcpy(number, bytes_take(from, sizeof(*number)).data, sizeof(*number));
	*number = ntohl(*number);
	return true;
}

static bool take_string(struct bytes *from, struct bytes *string)
{
	uint32_t len;

	if (!take_number(from, &len) || len > from->len)
		return false;
	*string = bytes_take(from, len);
	return true;
}

static uint8_t *put_string(uint8_t *at, struct bytes string)
{
	uint32_t len = htonl(string.len);

	memcpy(at, &len, sizeof(len));
	memcpy(at + sizeof(len), string.data, string.len);
	return at + sizeof(len) + string.len;
}

static bool agent_exchange(int fd, struct bytes request, struct bytes *reply)
{
	static uint8_t answer[MAX_REPLY];
	uint8_t framed[sizeof(uint32_t) + MAX_REQUEST];
	uint64_t deadline = now_ms() + PATIENCE_MS;
	uint32_t len;

	if (!stream_write(fd, bytes_of(framed, put_string(framed, request) - framed), deadline) ||
	    stream_read(fd, &len, sizeof(len), deadline) != sizeof(len))
		return false;
	*reply = bytes_of(answer, ntohl(len));
	return reply->len && reply->len <= sizeof(answer) &&
	       stream_read(fd, answer, reply->len, deadline) == (ssize_t)reply->len;
}

/* On a connection of its own, so that the agent may be restarted. @reply lasts until the next. */
static int agent_ask(struct bytes request, struct bytes *reply, struct refusal *refusal)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	const char *path = getenv("SSH_AUTH_SOCK");
	int fd, ret = 0;

	if (!path || !*path || strlen(path) >= sizeof(name.sun_path))
		return refuse(refusal, STATUS_NOT_READY, "$SSH_AUTH_SOCK names no ssh-agent; start "
			      "one, or give --identity a pkcs11: URI");
	memcpy(name.sun_path, path, strlen(path));
	fd = stream_socket(AF_UNIX, NULL);
	if (fd < 0 || connect(fd, (struct sockaddr *)&name, sizeof(name)))
		ret = refuse(refusal, STATUS_NOT_READY, "cannot reach ssh-agent at %s: %s", path,
			     strerror(errno));
	else if (!agent_exchange(fd, request, reply))
		ret = refuse(refusal, STATUS_NOT_READY, "ssh-agent gives no whole answer");
	if (fd >= 0)
		close(fd);
	return ret;
}

bool agent_parse_signature(struct bytes reply, uint8_t *signature)
{
	struct bytes string;

	if (!reply.len || *bytes_take(&reply, 1).data != SIGNED || !take_string(&reply, &string) ||
	    string.len != START_SIZE + SIGNATURE_SIZE ||
	    !bytes_start_with(string, bytes_of(SIGNATURE_START, START_SIZE)))
		return false;
	memcpy(signature, string.data + START_SIZE, SIGNATURE_SIZE);
	return true;
}

static int agent_sign(struct bytes message, uint8_t *signature, struct refusal *refusal)
{
	uint8_t request[MAX_REQUEST] = { SIGN }, *end;
	struct bytes reply = { 0 };

	/* Four zeros follow, for no flags. */
	end = put_string(put_string(request + 1, bytes_of(blob, sizeof(blob))), message);
	if (agent_ask(bytes_of(request, end + sizeof(uint32_t) - request), &reply, refusal))
		return -1;
	return agent_parse_signature(reply, signature) ? 0 :
	       refuse(refusal, STATUS_NOT_READY, "ssh-agent will not sign; it may be locked, have "
		      "lost the key, or keep it for certain hosts");
}

bool agent_parse_keys(struct bytes reply, struct keys *keys)
{
	struct bytes public, comment;
	uint32_t count;

	if (!reply.len || *bytes_take(&reply, 1).data != KEYS_LISTED ||
	    !take_number(&reply, &count))
		return false;
	for (; count; count--) {
		if (!take_string(&reply, &public) || !take_string(&reply, &comment))
			return false;
		if (public.len == sizeof(blob) &&
		    bytes_start_with(public, bytes_of(SSH_KEY_START, START_SIZE)))
			list_add(*keys, *(const struct key *)(public.data + START_SIZE));
	}
	return true;
}

static struct key wanted_key(const char *text)
{
	struct key key;

	if (!key_parse_ssh(text, &key) && (access(text, F_OK) ? !key_parse(text, &key) :
	    !key_parse_ssh(xtext(input_slurp(text, "a public key")), &key)))
		die(STATUS_BAD_INPUT, "'%s' is not 'agent', a pkcs11: URI, or an Ed25519 public "
		    "key or its file, such as ~/.ssh/id_ed25519.pub", text);
	return key;
}

static struct key choose_key(struct keys keys, const char *wanted, const struct enrolled *known)
{
	struct key only = wanted ? wanted_key(wanted) : (struct key){ 0 };

	for_each(key, keys) {
		const struct user *user = enrolled_user(known, key);

		if (wanted ? key_equal(key, &only) : user && !user->revoked)
			return *key;
	}
	if (wanted || !keys.count)
		die(STATUS_NOT_READY, "ssh-agent has %s key; add it with ssh-add",
		    wanted ? "not got that" : "no Ed25519");
	if (keys.count > 1)
		die(STATUS_USAGE, "ssh-agent has %zu Ed25519 keys; give --identity the .pub file "
		    "of one", keys.count);
	return keys.at[0];
}

struct signer agent_signer(const char *wanted, const struct enrolled *known)
{
	struct signer signer = { .sign = agent_sign };
	const uint8_t request = LIST_KEYS;
	struct bytes reply = { 0 };
	struct keys keys = { 0 };
	struct refusal refusal;

	if (agent_ask(bytes_of(&request, sizeof(request)), &reply, &refusal))
		die(refusal.status, "%s", refusal.text);
	if (!agent_parse_keys(reply, &keys))
		die(STATUS_NOT_READY, "ssh-agent does not list its keys");
	signer.key = choose_key(keys, wanted, known);
	memcpy(blob, SSH_KEY_START, START_SIZE);
	memcpy(blob + START_SIZE, &signer.key, sizeof(signer.key));
	return signer;
}
