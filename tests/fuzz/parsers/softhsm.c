// SPDX-License-Identifier: GPL-2.0-or-later
/* SoftHSM's files. */
#include "common/memory.h"
#include "ncrtool/softhsm/format.h"
#include "target.h"

bool fuzz_softhsm(const uint8_t *data, size_t len)
{
	static const uint8_t key[HSM_KEY_SIZE];
	struct hsm_object *object = xalloc(sizeof(*object));
	uint8_t unlocked[HSM_KEY_SIZE];

	forbid_exit();
	if (!hsm_parse(bytes_of(data, len), object))
		return false;
	assert(object->count <= HSM_MAX_ATTRS);
	hsm_unlock(hsm_bytes(object, HSM_USER_PIN), "1234", unlocked);
	hsm_decrypt(object, key);
	hsm_number(object, CKA_CLASS);
	return true;
}
