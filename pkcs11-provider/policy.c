// SPDX-License-Identifier: LGPL-2.1-or-later
/* From a template's booleans to the kernel's flags. */
#include <unistd.h>

#include "handle.h"
#include "log.h"
#include "module.h"
#include "policy.h"
#include "slot.h"

#define EXPOSURE	(NCR_KEY_EXPORTABLE | NCR_KEY_WRAPPABLE)

/* HMAC hashes a longer key before using it, so that key's digest would be the key. */
#define MAX_HASHABLE_MAC_BITS 512

static const struct {
	CK_ATTRIBUTE_TYPE attribute;
	uint32_t flag;
} flag_attributes[] = {
	{ CKA_ENCRYPT, NCR_KEY_ENCRYPT },
	{ CKA_DECRYPT, NCR_KEY_DECRYPT },
	{ CKA_SIGN, NCR_KEY_SIGN },
	{ CKA_VERIFY, NCR_KEY_VERIFY },
	{ CKA_DERIVE, NCR_KEY_DERIVE },
	{ CKA_WRAP, NCR_KEY_WRAP },
	{ CKA_UNWRAP, NCR_KEY_UNWRAP },
	{ CKA_ENCAPSULATE, NCR_KEY_ENCAPSULATE },
	{ CKA_DECAPSULATE, NCR_KEY_DECAPSULATE },
	{ CKA_NCR_HASHABLE, NCR_KEY_HASHABLE },
};

static uint32_t flags_set_to(const struct template *template, bool truth)
{
	uint32_t flags = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flag_attributes); i++) {
		if (template_bool(template, flag_attributes[i].attribute, !truth) == truth)
			flags |= flag_attributes[i].flag;
	}
	return flags;
}

uint32_t policy_asked(const struct template *template)
{
	return flags_set_to(template, true);
}

uint32_t policy_denied(const struct template *template)
{
	return flags_set_to(template, false);
}

uint32_t policy_servable(const struct key_type *type)
{
	uint32_t uses = 0;

	for (int i = 0; i < MAX_USE_GROUPS; i++)
		uses |= type->uses[i];
	return uses;
}

uint32_t policy_uses(const struct key_type *type, uint32_t asked, uint32_t denied)
{
	uint32_t granted = 0, fallback = 0;

	for (int i = 0; i < MAX_USE_GROUPS; i++) {
		uint32_t group = type->uses[i];

		if (group & asked)
			granted |= group;
		if (!fallback && group != USE_WRAP)
			fallback = group & ~denied;
	}
	if (granted & ~USE_WRAP)
		granted &= ~USE_WRAP;
	return granted ? granted & ~denied : fallback;
}

void policy_log_left_out(const struct template *template, const struct object *object)
{
	uint32_t missing = policy_asked(template) & ~object->flags;

	/* Deriving is the private half's, whichever template asks for it. */
	if (object->class == CKO_PUBLIC_KEY)
		missing &= USE_PUBLIC;
	if (missing & USE_WRAP)
		log_message("a new key was not given CKA_WRAP or CKA_UNWRAP: only a key that does nothing else can wrap");
	if (missing & USE_ANY & ~USE_WRAP)
		log_message("a new key was not given uses that no mechanism has for its type; its attributes show the others");
}

uint32_t policy_exposure(const struct template *template, uint32_t absent)
{
	if (!template_bool(template, CKA_EXTRACTABLE, absent & EXPOSURE))
		return 0;
	if (template_bool(template, CKA_SENSITIVE, !(absent & NCR_KEY_EXPORTABLE)))
		return NCR_KEY_WRAPPABLE;
	return EXPOSURE;
}

uint32_t policy_for_secret(const struct template *template, const struct key_type *type,
			   CK_ULONG bits, uint32_t exposure)
{
	uint32_t flags = policy_uses(type, policy_asked(template), policy_denied(template)) |
			 policy_exposure(template, exposure);
	bool may_hash = !(flags & (USE_DERIVE | USE_WRAP)) &&
			(bits <= MAX_HASHABLE_MAC_BITS || !(flags & USE_SIGN));

	/* The digest of a key that can be read gives nothing away. */
	if (template_bool(template, CKA_NCR_HASHABLE, may_hash && (flags & NCR_KEY_EXPORTABLE)))
		flags |= NCR_KEY_HASHABLE;
	return flags;
}

/* Unless it is told otherwise, half of a pair goes on doing all that it could before. */
uint32_t policy_for_half(const struct template *template, CK_OBJECT_CLASS class,
			 const struct key_type *type)
{
	uint32_t asked = policy_asked(template), denied = policy_denied(template);

	if (!(asked & policy_servable(type)))
		asked = USE_ANY & ~USE_WRAP;
	if (class == CKO_PUBLIC_KEY)
		return policy_uses(type, asked & USE_PUBLIC, denied | ~USE_PUBLIC);
	return policy_uses(type, asked, denied | USE_PUBLIC) | policy_exposure(template, 0);
}

void policy_set(struct ncr_params *params, uint32_t flags)
{
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, flags);
	ncr_params_set_u32(params, NCR_ATTR_PURPOSE,
			   flags & USE_WRAP ? NCR_PURPOSE_WRAPPING : NCR_PURPOSE_GENERAL);
}

void policy_set_owner(struct ncr_params *params, const struct slot *slot)
{
	if (slot->owner && !geteuid())
		ncr_params_set_u32(params, NCR_ATTR_OWNER, slot->owner);
}

void policy_set_holder(struct ncr_params *params, const struct slot *slot)
{
	policy_set_owner(params, slot);
	if (slot_is_gated(slot))
		ncr_params_set_u32(params, NCR_ATTR_GATE, NCR_GATE_TOKEN);
}

uint32_t policy_narrowed(uint32_t flags, const struct template *template)
{
	return flags & ~policy_denied(template) & (~EXPOSURE | policy_exposure(template, flags));
}

int policy_narrow(int key, uint32_t flags, const struct template *template)
{
	struct ncr_params *params scoped_params = ncr_params_new();

	ncr_params_set_u32(params, NCR_ATTR_FLAGS,
			   policy_narrowed(flags, template) & ~NCR_KEY_HISTORY);
	return handle_with_room(ncr_key_copy(module_ncr(), key, params));
}
