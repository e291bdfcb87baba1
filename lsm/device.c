// SPDX-License-Identifier: GPL-2.0-only
/* /dev/netauth, and the module's life. */

#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nsproxy.h>

#include "client/client.h"
#include "core/audit.h"
#include "core/internals.h"
#include "core/query.h"
#include "hooks/attach.h"
#include "namespace.h"
#include "server/credentials.h"
#include "server/listener.h"

/* One open of the device. */
struct control {
	struct mutex lock;		/* of the rest */
	struct xarray creds;		/* by uid */
	struct netauth_ruleset *trial;
};

static struct netauth_ns *caller_ns(void)
{
	return netauth_ns_of(current->nsproxy->net_ns);
}

static long do_version(struct file *file, void *arg)
{
	return NETAUTH_ABI_VERSION;
}

static long do_status(struct file *file, void *arg)
{
	struct netauth_ns *ns = caller_ns();
	const struct netauth_ruleset *policy;
	struct netauth_status *status = arg;

	for (int i = 0; i < NETAUTH_COUNTERS; i++)
		status->counters[i] = atomic_long_read(&ns->counters[i]);
	if (netauth_hooks_active())
		status->flags |= NETAUTH_STATUS_HOOKS;

	guard(rcu)();
	policy = netauth_ns_policy(ns);
	if (!policy)
		return 0;
	status->flags |= NETAUTH_STATUS_POLICY;
	if (policy->head.flags & NETAUTH_POLICY_PERMISSIVE)
		status->flags |= NETAUTH_STATUS_PERMISSIVE;
	if (netauth_route_tunnel(policy, ns->net) > 0)
		status->flags |= NETAUTH_STATUS_TUNNEL;
	status->rules = policy->head.rules.count;
	status->services = policy->head.services.count;
	status->users = policy->head.users.count;
	status->hosts = policy->head.hosts.count;
	status->reauth_ms = policy->head.reauth_ms;
	memcpy(status->digest, policy->head.digest, sizeof(status->digest));
	return 0;
}

static long do_attach(struct file *file, void *arg)
{
	return netauth_hooks_attach(arg);
}

static long do_detach(struct file *file, void *arg)
{
	return netauth_hooks_detach();
}

static long do_add_credentials(struct file *file, void *arg)
{
	struct control *control = file->private_data;

	if (!file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN))
		return -EPERM;
	guard(mutex)(&control->lock);
	return netauth_credentials_add(&control->creds);
}

static long do_load(struct file *file, void *arg)
{
	struct control *control = file->private_data;
	struct netauth_policy *head = arg;
	struct netauth_ruleset *policy;
	int err;

	memset(head->reason, 0, sizeof(head->reason));
	guard(mutex)(&control->lock);
	policy = netauth_policy_new(head, &control->creds);
	if (IS_ERR(policy))
		return PTR_ERR(policy);
	if (head->flags & NETAUTH_POLICY_TRIAL) {
		netauth_policy_free(control->trial);
		control->trial = policy;
		return 0;
	}
	err = netauth_ns_set_policy(caller_ns(), policy);
	if (err)
		netauth_policy_free(policy);
	else
		netauth_audit_load(head);
	return err;
}

static long do_unload(struct file *file, void *arg)
{
	netauth_audit_load(NULL);
	return netauth_ns_set_policy(caller_ns(), NULL);
}

static long do_query(struct file *file, void *arg)
{
	struct control *control = file->private_data;
	struct netauth_query *query = arg;
	struct netauth_request request;
	int err = netauth_query_read(&request, query);

	if (err)
		return err;
	if (query->flags & NETAUTH_QUERY_TRIAL)
		scoped_guard(mutex, &control->lock)
			err = netauth_query_answer(query, control->trial, &request);
	else
		scoped_guard(rcu)
			err = netauth_query_answer(query, netauth_ns_policy(caller_ns()),
						   &request);
	put_group_info(request.subject.groups);
	return err;
}

/* Returns the annex's size, and copies it if it fits. */
static long read_metadata(void *copy, long room)
{
	const struct netauth_ruleset *policy;

	guard(rcu)();
	policy = netauth_ns_policy(caller_ns());
	if (!policy)
		return -ENOPKG;
	if (policy->head.annex.count && policy->head.annex.count <= room)
		memcpy(copy, policy->annex, policy->head.annex.count);
	return policy->head.annex.count;
}

/* Any user may call this, and may be slow to get memory, so it takes no lock. */
static long do_annex(struct file *file, void *arg)
{
	void *copy __free(kvfree) = NULL;
	const struct netauth_table *wanted = arg;
	long size, room = 0;

	if (wanted->reserved)
		return -EINVAL;
	while ((size = read_metadata(copy, room)) > room) {
		if (size > wanted->count)
			return size;
		kvfree(copy);
		room = size;
		copy = kvmalloc(room, GFP_KERNEL_ACCOUNT);
		if (!copy)
			return -ENOMEM;
	}
	if (size > 0 && copy_to_user(u64_to_user_ptr(wanted->entries), copy, size))
		return -EFAULT;
	return size;
}

static struct file *make_socket(const struct netauth_socket *wanted)
{
	struct socket *sock;
	int err = sock_create(wanted->family, SOCK_STREAM, IPPROTO_TCP, &sock);

	if (err)
		return ERR_PTR(err);
	if (wanted->flags & NETAUTH_SOCKET_CLIENT)
		err = netauth_client_adopt(sock, wanted->ncr_fd, wanted->key);
	else
		err = netauth_listener_adopt(sock, wanted->flags & NETAUTH_SOCKET_PER_CONNECTION);
	if (!err)
		return netauth_endpoint_file(sock, wanted->flags);
	sock_release(sock);
	return ERR_PTR(err);
}

static long do_socket(struct file *file, void *arg)
{
	const struct netauth_socket *wanted = arg;
	u32 kind = wanted->flags & ~NETAUTH_FD_FLAGS;
	int fd;

	if (kind != NETAUTH_SOCKET_CLIENT &&
	    (kind & ~NETAUTH_SOCKET_PER_CONNECTION) != NETAUTH_SOCKET_LISTENER)
		return -EINVAL;
	if (kind != NETAUTH_SOCKET_CLIENT && (wanted->ncr_fd || wanted->key))
		return -EINVAL;
	if (wanted->family != AF_INET && wanted->family != AF_INET6)
		return -EAFNOSUPPORT;
	if (!netauth_hooks_active())
		return -ENOLINK;
	if (!rcu_access_pointer(caller_ns()->policy))
		return -ENOPKG;
	fd = netauth_fd_reserve(wanted->flags);
	return fd < 0 ? fd : netauth_fd_install(fd, make_socket(wanted));
}

static const struct command {
	unsigned int number;
	long (*run)(struct file *file, void *arg);
	bool admin;
} commands[] = {
	{ NETAUTH_IOC_SOCKET,		do_socket },
	{ NETAUTH_IOC_VERSION,		do_version },
	{ NETAUTH_IOC_STATUS,		do_status },
	{ NETAUTH_IOC_QUERY,		do_query },
	{ NETAUTH_IOC_ANNEX,		do_annex },
	{ NETAUTH_IOC_ADD_CREDENTIALS,	do_add_credentials },
	{ NETAUTH_IOC_ATTACH,		do_attach,	true },
	{ NETAUTH_IOC_DETACH,		do_detach,	true },
	{ NETAUTH_IOC_LOAD,		do_load,	true },
	{ NETAUTH_IOC_UNLOAD,		do_unload,	true },
};

/* What a command writes is copied out even if it fails, for the sake of its reason. */
static long run_command(struct file *file, const struct command *command, void __user *user)
{
	void *arg __free(kfree) = NULL;
	size_t size = _IOC_SIZE(command->number);
	long result;

	if (command->admin && !capable(CAP_SYS_ADMIN))
		return -EPERM;
	arg = kzalloc(size, GFP_KERNEL);
	if (!arg)
		return -ENOMEM;
	if (_IOC_DIR(command->number) & _IOC_WRITE && copy_from_user(arg, user, size))
		return -EFAULT;
	result = command->run(file, arg);
	if (_IOC_DIR(command->number) & _IOC_READ && copy_to_user(user, arg, size))
		return -EFAULT;
	return result;
}

static long netauth_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	for (int i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].number == number)
			return run_command(file, &commands[i], (void __user *)arg);
	return -ENOTTY;
}

static int netauth_open(struct inode *inode, struct file *file)
{
	struct control *control = kzalloc(sizeof(*control), GFP_KERNEL_ACCOUNT);

	if (!control)
		return -ENOMEM;
	mutex_init(&control->lock);
	xa_init(&control->creds);
	file->private_data = control;
	return nonseekable_open(inode, file);
}

static int netauth_release(struct inode *inode, struct file *file)
{
	struct control *control = file->private_data;

	netauth_policy_free(control->trial);
	netauth_credentials_free(&control->creds);
	kfree(control);
	return 0;
}

static const struct file_operations netauth_fops = {
	.owner = THIS_MODULE,
	.open = netauth_open,
	.release = netauth_release,
	.unlocked_ioctl = netauth_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice netauth_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "netauth",
	.fops = &netauth_fops,
	.mode = 0666,
};

static int __init netauth_init(void)
{
	int err;

	netauth_internals_init();
	netauth_policy_init();
	err = netauth_hooks_init() ?: netauth_namespaces_init();
	if (err)
		return err;
	err = misc_register(&netauth_device);
	if (err)
		netauth_namespaces_exit();
	return err;
}

/* The hooks and every socket pin the module, so none is left, and hence no policy. */
static void __exit netauth_exit(void)
{
	misc_deregister(&netauth_device);
	netauth_namespaces_exit();
}

module_init(netauth_init);
module_exit(netauth_exit);

MODULE_DESCRIPTION("Network services that run as their remote user");
MODULE_LICENSE("GPL");
