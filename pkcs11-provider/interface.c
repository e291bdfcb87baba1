// SPDX-License-Identifier: LGPL-2.1-or-later
/* The function lists of PKCS#11 2.40, 3.0 and 3.2, and the calls that describe the library. */
#include <string.h>

#include "module.h"
#include "output.h"

#define INTERFACE_NAME "PKCS 11"

#define F(name) .C_##name = C_##name

#define FUNCTIONS								\
	F(Initialize), F(Finalize), F(GetFunctionList),				\
	F(GetSlotList), F(GetSlotInfo), F(GetTokenInfo), F(WaitForSlotEvent),	\
	F(GetMechanismList), F(GetMechanismInfo),				\
	F(InitToken), F(InitPIN), F(SetPIN), F(Login), F(Logout),		\
	F(OpenSession), F(CloseSession), F(CloseAllSessions), F(GetSessionInfo),\
	F(GetOperationState), F(SetOperationState),				\
	F(CreateObject), F(CopyObject), F(DestroyObject), F(GetObjectSize),	\
	F(GetAttributeValue), F(SetAttributeValue),				\
	F(FindObjectsInit), F(FindObjects), F(FindObjectsFinal),		\
	F(EncryptInit), F(Encrypt), F(EncryptUpdate), F(EncryptFinal),		\
	F(DecryptInit), F(Decrypt), F(DecryptUpdate), F(DecryptFinal),		\
	F(DigestInit), F(Digest), F(DigestUpdate), F(DigestKey), F(DigestFinal),\
	F(SignInit), F(Sign), F(SignUpdate), F(SignFinal),			\
	F(VerifyInit), F(Verify), F(VerifyUpdate), F(VerifyFinal),		\
	F(SignRecoverInit), F(SignRecover),					\
	F(VerifyRecoverInit), F(VerifyRecover),					\
	F(DigestEncryptUpdate), F(DecryptDigestUpdate),				\
	F(SignEncryptUpdate), F(DecryptVerifyUpdate),				\
	F(GenerateKey), F(GenerateKeyPair), F(DeriveKey),			\
	F(WrapKey), F(UnwrapKey), F(SeedRandom), F(GenerateRandom),		\
	F(GetFunctionStatus), F(CancelFunction)

/* Five calls each for message-based encryption, decryption, signing and verification. */
#define MESSAGE_FUNCTIONS 20

/* CK_FUNCTION_LIST_3_0 */
struct function_list_3_0 {
	CK_FUNCTION_LIST base;
	typeof(C_GetInterfaceList) *get_interface_list;
	typeof(C_GetInterface) *get_interface;
	typeof(C_LoginUser) *login_user;
	typeof(C_SessionCancel) *session_cancel;
	CK_RV (*message[MESSAGE_FUNCTIONS])(CK_SESSION_HANDLE handle);
};

/* One for validation flags, three for asynchronous calls, and two for authenticated wrapping. */
#define OTHER_3_2_FUNCTIONS 6

/* CK_FUNCTION_LIST_3_2 */
struct function_list_3_2 {
	struct function_list_3_0 base;
	typeof(C_EncapsulateKey) *encapsulate_key;
	typeof(C_DecapsulateKey) *decapsulate_key;
	typeof(C_VerifySignatureInit) *verify_signature_init;
	typeof(C_VerifySignature) *verify_signature;
	typeof(C_VerifySignatureUpdate) *verify_signature_update;
	typeof(C_VerifySignatureFinal) *verify_signature_final;
	CK_RV (*other[OTHER_3_2_FUNCTIONS])(CK_SESSION_HANDLE handle);
};

static CK_RV get_info(CK_INFO *info, CK_VERSION version)
{
	CK_RV rv = module_enter();

	if (rv)
		return rv;
	module_unlock();
	if (!info)
		return CKR_ARGUMENTS_BAD;
	*info = (CK_INFO){ .cryptokiVersion = version, .libraryVersion = MODULE_VERSION };
	module_text(info->manufacturerID, sizeof(info->manufacturerID), MODULE_MANUFACTURER);
	module_text(info->libraryDescription, sizeof(info->libraryDescription),
		    "Keys in the Linux kernel");
	return CKR_OK;
}

CK_RV C_GetInfo(CK_INFO *info)
{
	return get_info(info, (CK_VERSION){ 2, 40 });
}

static CK_RV get_info_3_0(CK_INFO *info)
{
	return get_info(info, (CK_VERSION){ 3, 0 });
}

static CK_RV get_info_3_2(CK_INFO *info)
{
	return get_info(info, (CK_VERSION){ 3, 2 });
}

static CK_RV not_supported(CK_SESSION_HANDLE handle __attribute__((unused)))
{
	return module_is_running() ? CKR_FUNCTION_NOT_SUPPORTED : CKR_CRYPTOKI_NOT_INITIALIZED;
}

static const CK_FUNCTION_LIST functions_2_40 = { .version = { 2, 40 }, F(GetInfo), FUNCTIONS };

#define FUNCTIONS_3(minor) {								\
	.base = { .version = { 3, minor }, .C_GetInfo = get_info_3_##minor, FUNCTIONS },	\
	.get_interface_list = C_GetInterfaceList,					\
	.get_interface = C_GetInterface,						\
	.login_user = C_LoginUser,							\
	.session_cancel = C_SessionCancel,						\
	.message = { [0 ... MESSAGE_FUNCTIONS - 1] = not_supported } }

static const struct function_list_3_0 functions_3_0 = FUNCTIONS_3(0);

static const struct function_list_3_2 functions_3_2 = {
	.base = FUNCTIONS_3(2),
	.encapsulate_key = C_EncapsulateKey,
	.decapsulate_key = C_DecapsulateKey,
	.verify_signature_init = C_VerifySignatureInit,
	.verify_signature = C_VerifySignature,
	.verify_signature_update = C_VerifySignatureUpdate,
	.verify_signature_final = C_VerifySignatureFinal,
	.other = { [0 ... OTHER_3_2_FUNCTIONS - 1] = not_supported },
};

/* Not CKF_INTERFACE_FORK_SAFE: that would promise a child its parent's unfinished operations. */
static const CK_INTERFACE interfaces[] = {
	{ (void *)INTERFACE_NAME, (void *)&functions_3_2, 0 },
	{ (void *)INTERFACE_NAME, (void *)&functions_3_0, 0 },
	{ (void *)INTERFACE_NAME, (void *)&functions_2_40, 0 },
};

CK_RV C_GetFunctionList(CK_FUNCTION_LIST **list)
{
	if (!list)
		return CKR_ARGUMENTS_BAD;
	*list = (CK_FUNCTION_LIST *)&functions_2_40;
	return CKR_OK;
}

CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *count)
{
	return output_array(list, count, interfaces, ARRAY_SIZE(interfaces), sizeof(*list));
}

CK_RV C_GetInterface(CK_UTF8CHAR *name, CK_VERSION *version, CK_INTERFACE **interface,
		     CK_FLAGS flags)
{
	if (!interface || flags || (name && strcmp((char *)name, INTERFACE_NAME) != 0))
		return CKR_ARGUMENTS_BAD;
	for (size_t i = 0; i < ARRAY_SIZE(interfaces); i++) {
		const CK_VERSION *offered = interfaces[i].pFunctionList;

		if (!version ||
		    (version->major == offered->major && version->minor == offered->minor)) {
			*interface = (CK_INTERFACE *)&interfaces[i];
			return CKR_OK;
		}
	}
	return CKR_ARGUMENTS_BAD;
}
