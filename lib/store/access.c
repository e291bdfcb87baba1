// SPDX-License-Identifier: LGPL-2.1-or-later
/* Who may read an object's file. */
#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

#include "private.h"

struct acl {
	struct posix_acl_xattr_header head;
	struct posix_acl_xattr_entry entries[6];
	size_t count;
};

static void access_allow(struct acl *acl, uint16_t tag, uint16_t rights, uint32_t id)
{
	acl->entries[acl->count++] = (struct posix_acl_xattr_entry){
		htole16(tag), htole16(rights), htole32(id)
	};
}

/* The file stays root's, so that those who use the key cannot harm it. */
static int grant_reading(int fd, uid_t owner, const gid_t *group)
{
	struct acl acl = { .head.a_version = htole32(POSIX_ACL_XATTR_VERSION) };

	access_allow(&acl, ACL_USER_OBJ, ACL_READ | ACL_WRITE, ACL_UNDEFINED_ID);
	if (owner)
		access_allow(&acl, ACL_USER, ACL_READ, owner);
	access_allow(&acl, ACL_GROUP_OBJ, 0, ACL_UNDEFINED_ID);
	if (group)
		access_allow(&acl, ACL_GROUP, ACL_READ, *group);
	access_allow(&acl, ACL_MASK, ACL_READ, ACL_UNDEFINED_ID);
	access_allow(&acl, ACL_OTHER, 0, ACL_UNDEFINED_ID);
	if (!fsetxattr(fd, "system.posix_acl_access", &acl,
		       sizeof(acl.head) + acl.count * sizeof(*acl.entries), 0))
		return 0;
	if (errno != EOPNOTSUPP)
		return -1;
	return fchown(fd, owner, group ? *group : (gid_t)-1) ?: fchmod(fd, group ? 0440 : 0400);
}

/* Sets errno and returns -1, as a system call does. */
int access_apply(const struct view *view, int fd, const struct ncr_object *object)
{
	uid_t owner = ncr_params_get_u32(object->info, NCR_ATTR_OWNER);
	gid_t group = ncr_params_get_u32(object->info, NCR_ATTR_GROUP);
	bool for_group = ncr_params_get_u32(object->info, NCR_ATTR_FLAGS) & NCR_KEY_GROUP;

	if (view->shared && (object->kind == NCR_KIND_PUBLIC || object->kind == NCR_KIND_CERT))
		return fchmod(fd, 0644);
	if (view->shared && object->kind == NCR_KIND_KEY && (owner || for_group))
		return grant_reading(fd, owner, for_group ? &group : NULL);
	return fchmod(fd, 0600);
}
