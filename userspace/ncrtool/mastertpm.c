// SPDX-License-Identifier: GPL-2.0-or-later
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/process.h"
#include "common/recovery-code.h"
#include "common/report.h"
#include "common/text.h"
#include "mastertpm.h"
#include "options.h"

#define MAGIC		"ncr-sealed-master-keys"
#define FORMAT_VERSION	"1"
#define CREDS		"systemd-creds", "--name=ncr-master-seal"
#define TPM_DEVICE	"/dev/tpmrm0"
#define BLANKS		" \t\r\n"
#define DRIVER_WAIT_MS	30000
#define RECHECK_MS	100

static bool tpm_decrypt(struct tpm_seal *seal)
{
	const char *const argv[] = { CREDS, "decrypt", "-", "-", NULL };
	struct bytes key;

	/* At boot, its driver may still be loading. */
	for (int waited = 0; getenv("INVOCATION_ID") && waited < DRIVER_WAIT_MS &&
			     access(TPM_DEVICE, F_OK); waited += RECHECK_MS)
		poll(NULL, 0, RECHECK_MS);
	if (!run_filter(argv, bytes_of_string(as_base64(seal->credential)), &key) ||
	    key.len != sizeof(seal->key))
		return false;
	memcpy(seal->key, key.data, key.len);
	return true;
}

static struct bytes from_base64(const char *text)
{
	uint8_t *data = xalloc(strlen(text));
	size_t len;

	return bytes_of(data, text_from_base64(text, data, &len) ? len : 0);
}

/* PCR 7 has the state of Secure Boot, and stays the same when a kernel is upgraded. */
static bool tpm_encrypt(struct tpm_seal *seal)
{
	const char *const argv[] = {
		CREDS, "--with-key=tpm2", "--tpm2-pcrs=7", "encrypt", "-", "-", NULL
	};
	struct tpm_seal *again = xalloc(sizeof(*again));
	struct bytes text;

	if (!run_filter(argv, bytes_of(seal->key, sizeof(seal->key)), &text))
		return false;
	again->credential = from_base64(xtext(text));
	if (!tpm_decrypt(again) || sodium_memcmp(again->key, seal->key, sizeof(seal->key)))
		return false;
	seal->credential = again->credential;
	return true;
}

static void key_from_code(struct tpm_seal *seal, const char *typed)
{
	struct bytes code = bytes_of_string(recovery_code_clean(typed));

	crypto_generichash(seal->key, sizeof(seal->key), code.data, code.len,
			   (const uint8_t *)MAGIC, strlen(MAGIC));
}

struct tpm_seal *tpm_seal_new(const char **code)
{
	struct tpm_seal *seal = xalloc(sizeof(*seal));

	*code = recovery_code_new();
	key_from_code(seal, *code);
	if (!tpm_encrypt(seal))
		die(STATUS_NOT_READY, "cannot use a TPM 2.0 through systemd-creds, so nothing has "
		    "changed; check that " TPM_DEVICE " is there, and libtss2-rc installed");
	return seal;
}

bool tpm_is_sealed(const char *text)
{
	return !strncmp(text + strspn(text, BLANKS), MAGIC, strlen(MAGIC));
}

/* NULL unless it has the right key. */
static char *box_open(const struct tpm_seal *seal, struct bytes box)
{
	const uint8_t *nonce = bytes_take(&box, crypto_secretbox_NONCEBYTES).data;
	uint8_t *plain = xalloc(box.len);

	return crypto_secretbox_open_easy(plain, box.data, box.len, nonce, seal->key) ? NULL :
										       (char *)plain;
}

static char *open_with_code(struct tpm_seal *seal, struct bytes box, const char *path)
{
	const char *file = option(OPT_PASSWORD_FILE);
	const char *code = file ? password_from_file(file)[0] : password_ask("Recovery code: ");
	char *plain;

	if (!code)
		die(STATUS_NOT_READY, "the TPM does not open '%s', as after a change of firmware or "
		    "of Secure Boot; run 'ncrtool init' on a terminal, and type the recovery code", path);
	key_from_code(seal, code);
	plain = box_open(seal, box);
	if (!plain)
		die(STATUS_BAD_INPUT, "that is not the recovery code of '%s', or the file is damaged",
		    path);
	seal->is_renewed = tpm_encrypt(seal);
	return plain;
}

struct tpm_seal *tpm_open(char **text, const char *path)
{
	enum { VERSION_AT = 1, CREDENTIAL_AT = 3, BOX_AT = 5, WORDS };
	struct tpm_seal *seal = xalloc(sizeof(*seal));
	const char *words[WORDS];
	struct bytes box;

	for_each_row(word, words)
		*word = strtok_r(*text, BLANKS, text) ?: "";
	if (*words[VERSION_AT] && strcmp(words[VERSION_AT], FORMAT_VERSION) != 0)
		die(STATUS_BAD_INPUT, "'%s' is in a newer format; use a newer ncrtool", path);
	seal->credential = from_base64(words[CREDENTIAL_AT]);
	box = from_base64(words[BOX_AT]);
	if (box.len <= crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES)
		die(STATUS_BAD_INPUT, "'%s' is damaged; restore it from its backup", path);

	*text = (tpm_decrypt(seal) ? box_open(seal, box) : NULL) ?: open_with_code(seal, box, path);
	return seal;
}

struct bytes tpm_close(const struct tpm_seal *seal, struct bytes plain)
{
	size_t len = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES + plain.len;
	uint8_t *box = xalloc(len);

	random_fill(box, crypto_secretbox_NONCEBYTES);
	crypto_secretbox_easy(box + crypto_secretbox_NONCEBYTES, plain.data, plain.len, box, seal->key);
	return bytes_of_string(xformat(MAGIC " " FORMAT_VERSION "\ntpm %s\nkeys %s\n",
				       as_base64(seal->credential), as_base64(bytes_of(box, len))));
}
