// SPDX-License-Identifier: GPL-2.0-only
/* The descriptor through which a token's datagrams pass. Its holder is not trusted. */

#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "backend/backend.h"
#include "exchange.h"
#include "handshake.h"
#include "key/key.h"
#include "poll.h"
#include "relay.h"
#include "state.h"

static noinline size_t relay_compose(struct ncr_token *token, union ncr_datagram *datagram,
				     ktime_t now)
{
	bool due = now >= token->link.next_send;

	switch (token->link.phase) {
	case NCR_PHASE_GREETING:
		return due ? ncr_handshake_send(token, datagram, now) : 0;
	case NCR_PHASE_OPEN:
		return due ? ncr_poll_send(token, datagram, now) :
			     ncr_exchange_send(token, datagram, now);
	default:
		return 0;
	}
}

/* Returns the length of the datagram that is due, or zero. */
static int next_datagram(struct ncr_token *token, union ncr_datagram *datagram)
{
	int len;

	ncr_token_begin_update(token);
	len = token->removed ? -ENXIO :
	      ncr_wipe_stack(relay_compose(token, datagram, ktime_get_boottime()));
	ncr_token_commit_update(token);
	return len;
}

static ssize_t relay_read(struct file *file, char __user *buffer, size_t room, loff_t *pos)
{
	struct ncr_token *token = file->private_data;
	union ncr_datagram datagram;
	int len;

	if (room < sizeof(datagram))
		return -ERANGE;
	while (!(len = next_datagram(token, &datagram))) {
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(token->relay_wait, READ_ONCE(token->readable) ||
					     READ_ONCE(token->removed)))
			return -ERESTARTSYS;
	}
	if (len < 0)
		return len;
	return copy_to_user(buffer, &datagram, len) ? -EFAULT : len;
}

static bool has_header(const struct ncr_link *link, const union ncr_datagram *datagram,
		       enum ncr_wire_type type)
{
	struct ncr_wire_header expected = ncr_link_header(link, type);

	return !memcmp(&datagram->header, &expected, sizeof(expected));
}

/* False if the datagram is malformed, forged or replayed. */
static noinline bool relay_dispatch(struct ncr_token *token, union ncr_datagram *datagram,
				    size_t len, ktime_t now)
{
	struct ncr_link *link = &token->link;
	ssize_t fragment_len;

	if (len < sizeof(datagram->header) || len > sizeof(*datagram))
		return false;
	if (link->phase == NCR_PHASE_GREETING && has_header(link, datagram, NCR_WIRE_ASLEEP))
		return len == sizeof(datagram->header) && ncr_handshake_asleep(token, now);
	if (link->phase == NCR_PHASE_GREETING)
		return has_header(link, datagram, NCR_WIRE_WELCOME) &&
		       len == sizeof(datagram->welcome) &&
		       ncr_handshake_receive(token, &datagram->welcome, now);
	if (link->phase != NCR_PHASE_OPEN || !has_header(link, datagram, NCR_WIRE_DATA))
		return false;

	fragment_len = ncr_channel_open(&link->channel, datagram, len);
	if (fragment_len < 0)
		return false;
	return datagram->frame.slot ? ncr_exchange_receive(token, datagram, fragment_len, now) :
				      ncr_poll_receive(token, datagram, fragment_len);
}

static int take_datagram(struct ncr_token *token, union ncr_datagram *datagram, size_t len)
{
	int err;

	ncr_token_begin_update(token);
	err = token->removed ? -ENXIO : 0;
	if (!relay_dispatch(token, datagram, len, ktime_get_boottime()))
		token->counts.dropped++;
	/* Before unlocking, so that no session can be called secured while these remain. */
	memzero_explicit(datagram, sizeof(*datagram));
	ncr_wipe_stack(0);
	ncr_token_commit_update(token);
	return err;
}

static ssize_t relay_write(struct file *file, const char __user *buffer, size_t len, loff_t *pos)
{
	union ncr_datagram datagram;

	if (copy_from_user(&datagram, buffer, min(len, sizeof(datagram))))
		return -EFAULT;
	return take_datagram(file->private_data, &datagram, len) ?: (ssize_t)len;
}

static __poll_t relay_poll(struct file *file, poll_table *table)
{
	struct ncr_token *token = file->private_data;

	poll_wait(file, &token->relay_wait, table);
	if (READ_ONCE(token->removed))
		return EPOLLHUP | EPOLLIN | EPOLLRDNORM;
	return EPOLLOUT | EPOLLWRNORM | (READ_ONCE(token->readable) ? EPOLLIN | EPOLLRDNORM : 0);
}

static long relay_ioctl(struct file *file, unsigned int number, unsigned long reachable)
{
	struct ncr_token *token = file->private_data;

	if (number == NCRIO_RELAY_DROPPED) {
		guard(mutex)(&token->lock);
		return token->counts.dropped & S32_MAX;
	}
	if (number != NCRIO_RELAY_REACHABLE)
		return -ENOTTY;
	if (reachable > 1)
		return -EINVAL;
	ncr_token_begin_update(token);
	token->unreachable = !reachable;
	ncr_token_commit_update(token);
	return 0;
}

static void relay_detach(struct ncr_token *token)
{
	struct ncr_key *host_key;

	ncr_token_begin_update(token);
	host_key = token->host_key;
	token->host_key = NULL;
	token->unreachable = false;
	ncr_token_commit_update(token);
	ncr_key_put(host_key);
	ncr_token_put(token);
}

static int relay_release(struct inode *inode, struct file *file)
{
	relay_detach(file->private_data);
	return 0;
}

static const struct file_operations relay_fops = {
	.owner = THIS_MODULE,
	.read = relay_read,
	.write = relay_write,
	.poll = relay_poll,
	.unlocked_ioctl = relay_ioctl,
	.compat_ioctl = relay_ioctl,
	.release = relay_release,
};

/* Returns a descriptor, which has references of its own to @token and @host_key. */
int ncr_relay_open(struct ncr_token *token, struct ncr_key *host_key,
		   const struct ncr_cert *host_cert, const u8 *domain_key)
{
	bool busy;
	int fd;

	mutex_lock(&token->lock);
	busy = token->host_key || token->is_lent;
	if (!busy) {
		refcount_inc(&token->ref);
		token->host_key = ncr_key_get(host_key);
		token->host_cert = *host_cert;
		memcpy(token->domain_key, domain_key, sizeof(token->domain_key));
	}
	ncr_token_commit_update(token);
	if (busy)
		return -EBUSY;

	fd = anon_inode_getfd("[ncr-relay]", &relay_fops, token, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		relay_detach(token);
	return fd;
}
