// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of subcommands, and their help. */
#include <gnutls/gnutls.h>
#include <stdio.h>

#include "algorithm.h"
#include "commands.h"
#include "common/command.h"
#include "common/memory.h"
#include "master.h"
#include "policy.h"
#include "token.h"

/* Few commands need GnuTLS, and setting it up costs more than the rest of the start. */
int _gnutls_global_init_skip(void);
GNUTLS_SKIP_GLOBAL_INIT

#define HELP_WIDTH	80

static const struct command commands[] = {
	{
		"generate", "NAME", cmd_generate,
		"make a key inside the kernel",
		"Pairs:   rsa:2048, rsa:3072, rsa:4096, ec:p256, ec:p384, ec:p521, ed25519,\n"
		"         ml-dsa:44, ml-dsa:65, ml-dsa:87, ml-kem:768, ml-kem:1024,\n"
		"         x25519, dh:ffdhe2048 to dh:ffdhe4096, dh:modp2048 to dh:modp4096\n"
		"Secrets: aes:128, aes:192, aes:256, chacha20, generic:BITS (HMAC and HKDF)\n"
		"Legacy:  dsa:BITS, des3, camellia:BITS, rc4:BITS, rsa:1024\n"
		"RSA may have any size from 2040 to 8192. Without --usage, ciphers encrypt,\n"
		"x25519 and dh derive, ml-kem encapsulates, and the others sign.\n",
		"  ncrtool generate web --type ec:p256 --owner www-data\n"
		"  ncrtool generate inbox --type rsa:3072 --usage encrypt,decrypt\n",
		.options = POLICY_OPTIONS | OPT(JSON), .required = OPT(TYPE),
	}, {
		"store", "NAME FILE", cmd_store,
		"take in an existing private key or certificate",
		"FILE is PKCS#1, SEC1, PKCS#8, PKCS#12 or OpenSSH, as PEM or DER, encrypted or\n"
		"not, with any certificates; or certificates alone; '-' is standard input. A\n"
		"certificate joins the key of that name, or renews its certificate. With a\n"
		"secret key's --type, FILE is that key in the format raw, hex or base64.\n"
		"Without --usage, RSA signs and decrypts, and EC signs and derives. Several keys\n"
		"in a PKCS#12 file become NAME-ALIAS, or NAME-1 and so on.\n",
		"  ncrtool store web key.pem --owner www-data\n"
		"  ncrtool store web fullchain.pem\n"
		"  ncrtool store web site.p12 --password-file password.txt\n"
		"  ncrtool store zone zone.pem --id 0102\n"
		"  ncrtool store data key.hex --type aes:256 --format hex\n"
		"  ncrtool store host2 host2.pem --public --wrapping\n",
		.options = POLICY_OPTIONS | OPT(TYPE) | OPT(FORMAT) | OPT(PASSWORD_FILE) |
			   OPT(PUBLIC) | OPT(CERTIFICATE) | OPT(REPLACE) | OPT(ID) | OPT(JSON),
	}, {
		"list", "[NAME]", cmd_list,
		"show the stored keys and certificates",
		"Other users' secret keys are left out, and only the public half of their\n"
		"pairs is shown. Uses and refusals are those of all processes since boot.\n",
		"  ncrtool list\n"
		"  ncrtool list web --json\n"
		"  ncrtool list --all --prometheus\n",
		.options = OPT(JSON) | OPT(PROMETHEUS) | OPT(ALL),
	}, {
		"public", "NAME", cmd_public,
		"print a public key",
		"The formats are pem (the default), der and ssh.\n",
		"  ncrtool public web >web.pub\n"
		"  ncrtool public login --format ssh >>~/.ssh/authorized_keys\n",
		.options = OPT(FORMAT) | OPT(ID) | OPT(JSON),
	}, {
		"cert", "NAME", cmd_cert,
		"make, store and print a self-signed certificate",
		"It replaces an earlier self-signed one. Without --san, a common name that looks\n"
		"like a host's is its alternative name. With neither --subject nor --san, this\n"
		"prints the stored certificate and its chain.\n",
		"  ncrtool cert web --subject CN=localhost >web.crt\n"
		"  ncrtool cert web --subject /O=Example/CN=Intranet --san intranet,10.0.0.7\n"
		"  ncrtool cert web >fullchain.pem\n",
		.options = OPT(SUBJECT) | OPT(SAN) | OPT(DAYS) | OPT(CA) | OPT(REPLACE) | OPT(ID) |
			   OPT(JSON),
	}, {
		"csr", "NAME", cmd_csr,
		"print a certificate request",
		"Give --subject, --san or both. Store the CA's answer with 'ncrtool store'.\n",
		"  ncrtool csr web --subject CN=example.org --san example.org,www.example.org\n",
		.options = OPT(SUBJECT) | OPT(SAN) | OPT(ID) | OPT(JSON),
	}, {
		"uri", "NAME", cmd_uri,
		"print a key's pkcs11: URI",
		"It holds no PIN and no character that a configuration file would misread.\n"
		"The format pem stands in for a key's file, with OpenSSL's pkcs11-provider.\n",
		"  openssl req -new -engine pkcs11 -keyform engine -key \"$(ncrtool uri web)\"\n",
		.options = OPT(PUBLIC) | OPT(CERTIFICATE) | OPT(FORMAT) | OPT(ID) | OPT(JSON),
	}, {
		"sign", "NAME [FILE]", cmd_sign,
		"sign or MAC standard input, or a file",
		"By default: PKCS#1 v1.5, ECDSA, DSA or HMAC over SHA-256, pure Ed25519, pure\n"
		"ML-DSA, or AES-CMAC. An RSA-PSS key uses its own parameters. ECDSA and DSA have\n"
		"the formats der (the default) and raw.\n",
		"  ncrtool sign release <app.tar >app.sig\n"
		"  ncrtool sign release app.tar --algorithm rsa-pss --hash sha384 >app.sig\n",
		.options = OPT(ID), .kind = JOB_SIGN,
	}, {
		"verify", "NAME SIGNATURE [FILE]", cmd_verify,
		"check a signature or MAC of standard input, or of a file",
		"It takes the options that 'sign' was given, and exits with 1 if the signature\n"
		"is wrong. ECDSA and DSA have the formats der (the default) and raw.\n",
		"  ncrtool verify release app.sig <app.tar\n",
		.options = OPT(ID), .kind = JOB_SIGN,
	}, {
		"encrypt", "NAME [FILE]", cmd_encrypt,
		"encrypt standard input, or a file",
		"By default an AES or ChaCha20 key makes an authenticated file of any size, and\n"
		"an RSA key uses OAEP with SHA-256. With --algorithm the output is that\n"
		"standard's bytes alone, and never using an IV twice is up to you.\n",
		"  ncrtool encrypt data <dump.sql >dump.ncr\n"
		"  ncrtool encrypt data msg --algorithm aes-gcm --iv $nonce --aad text:v1 >out\n",
		.options = OPT(ID), .kind = JOB_CRYPT,
	}, {
		"decrypt", "NAME [FILE]", cmd_decrypt,
		"decrypt standard input, or a file",
		"It takes the options that 'encrypt' was given. Check its exit status: a pipe\n"
		"may have received the start of a file whose end is damaged.\n",
		"  ncrtool decrypt data <dump.ncr >dump.sql\n",
		.options = OPT(ID), .kind = JOB_CRYPT,
	}, {
		"derive", "NAME", cmd_derive,
		"make a secret key by key agreement or HKDF",
		"KEY must have the usage derive. The new key's type is generic unless given.\n",
		"  ncrtool derive shared --from mine --peer theirs.pem --usage derive\n"
		"  ncrtool derive data --from shared --info text:backups --type aes:256\n",
		.options = POLICY_OPTIONS | OPT(TYPE) | OPT(ID) | OPT(JSON), .required = OPT(FROM),
		.kind = JOB_DERIVE,
	}, {
		"encapsulate", "NAME", cmd_encapsulate,
		"make a secret key, and print it encrypted to an ML-KEM key",
		"Name that key with --from if it is stored, or its file with --peer. Its holder\n"
		"gets the same 256 bits from 'decapsulate'. The type is generic unless given.\n",
		"  ncrtool encapsulate shared --peer theirs.pem --type aes:256 >shared.kem\n",
		.options = POLICY_OPTIONS | OPT(TYPE) | OPT(ID) | OPT(FROM) | OPT(PEER),
		.kind = JOB_ENCAPSULATE,
	}, {
		"decapsulate", "NAME [FILE]", cmd_decapsulate,
		"take in a secret key that was encrypted to an ML-KEM key",
		"The type is generic unless given. ML-KEM cannot tell a damaged ciphertext, or\n"
		"one for another key: that gives a key which nobody else has.\n",
		"  ncrtool decapsulate shared shared.kem --from mine --type aes:256\n",
		.options = POLICY_OPTIONS | OPT(TYPE) | OPT(ID) | OPT(JSON), .required = OPT(FROM),
		.kind = JOB_DECAPSULATE,
	}, {
		"export", "NAME", cmd_export,
		"print a key that was made exportable",
		"A private key is PKCS#8 in the format pem (the default) or der. A secret key's\n"
		"format is raw (the default) or hex.\n",
		"  ncrtool export test >test.key\n",
		.options = OPT(FORMAT) | OPT(ID),
	}, {
		"wrap", "NAME", cmd_wrap,
		"encrypt a wrappable key for a backup or another host",
		"KEY is a wrapping key at least as strong as NAME; RSA of 3072 bits or more\n"
		"wraps anything. Only root wraps another user's key, or one that has limits.\n",
		"  ncrtool wrap web --with host2 >web.wrapped\n",
		.options = OPT(ID) | OPT(WITH_ID) | OPT(BARE), .required = OPT(WITH),
		.kind = JOB_WRAP,
	}, {
		"unwrap", "NAME FILE", cmd_unwrap,
		"take in a wrapped key",
		"A key from 'ncrtool wrap' keeps its type and flags. A bare secret or PKCS#8 that\n"
		"something else wrapped needs --type.\n",
		"  ncrtool unwrap web web.wrapped --with transport --owner www-data\n"
		"  ncrtool unwrap data hsm.bin --with transport --type aes\n",
		.options = POLICY_OPTIONS | OPT(TYPE) | OPT(ID) | OPT(WITH_ID) | OPT(JSON),
		.required = OPT(WITH), .kind = JOB_WRAP,
	}, {
		"chown", "NAME OWNER", cmd_chown,
		"give a key to another user, or share it with a group",
		"For root. OWNER is USER, USER:GROUP or :GROUP; 'USER:' also ends the sharing.\n"
		"A copy of the key's file that was made before still opens for the old owner.\n",
		"  ncrtool chown web www-data\n"
		"  ncrtool chown web :ssl-cert\n",
		.options = OPT(ID),
	}, {
		"limit", "NAME", cmd_limit,
		"say where, until when and how often a key may be used",
		"Only root can widen a limit, or end one with the value none. A copy of the key's\n"
		"file that was made before keeps its old limits.\n",
		"  ncrtool limit web --service nginx\n"
		"  ncrtool limit release --rate 20/day --last-day 2031-12-31 --audit\n"
		"  ncrtool limit release --rate none\n",
		.options = LIMIT_OPTIONS | OPT(NO_AUDIT) | OPT(ID),
	}, {
		"delete", "NAME", cmd_delete,
		"remove a key with its public half and certificates",
		"This cannot be undone. Damaged files are removed too. A program that has the\n"
		"key open can go on using it.\n",
		"  ncrtool delete web\n",
		.options = OPT(CERTIFICATE) | OPT(ID),
	}, {
		"status", "", cmd_status,
		"show the module, the master keys, the limits and the stores",
		"It exits with 7 if the module or the master key is not loaded.\n",
		"  ncrtool status --json\n",
		.options = OPT(JSON),
	}, {
		"doctor", "[KERNEL]", cmd_doctor,
		"check that this machine can run NCR, and say what to do if not",
		"It checks the kernel, its headers, the modules, Secure Boot, the device, the\n"
		"master key, the BPF LSM, and every installed kernel, naming the one that will boot.\n"
		"It changes nothing, and exits with 7 if a check fails. Given the release of an\n"
		"installed kernel, it checks only that one.\n",
		"  ncrtool doctor\n",
		.options = OPT(JSON),
	},
	{ }
};

static void print_wrapped(const char *text)
{
	char *rest = xformat("%s", text), *word;
	int column = 0;

	while ((word = strtok_r(rest, " ", &rest))) {
		if (!column || column + strlen(word) >= HELP_WIDTH)
			column = printf("\n ");
		column += printf(" %s", word);
	}
	putchar('\n');
}

static uint64_t more_options(const struct command *command)
{
	bool takes_name = strstr(command->operands, "NAME");

	return algorithm_options(command->kind) | (takes_name ? OPT(IN) : 0);
}

static void print_algorithms(const struct command *command)
{
	if (!command->kind)
		return;
	printf("\nAlgorithms:");
	print_wrapped(algorithm_names(command->kind, 0));
}

static const struct program ncrtool = {
	.name = "ncrtool",
	.about = "Keeps keys in the kernel, where programs can use them and cannot read them.\n",
	.epilogue = "Examples:\n"
		    "  ncrtool generate web --type ec:p256 --owner www-data\n"
		    "  ncrtool cert web --subject CN=localhost >web.crt\n"
		    "  ncrtool uri web\n"
		    "  ncrtool store --help\n\n"
		    "Exit status:\n"
		    "  0 success                        5 refused by the key's owner or flags\n"
		    "  1 wrong signature or ciphertext  6 bad input, or a wrong password\n"
		    "  2 wrong command line             7 the module or master key is missing\n"
		    "  3 no such name or file           8 any other failure, such as a full disk\n"
		    "  4 the name exists or is ambiguous\n",
	.options = ncrtool_options,
	.option_count = OPT_COUNT,
	.common_options = OPT(STORE),
	.tables = (const struct command *const []){
		commands, token_commands, master_commands, NULL
	},
	.more_options = more_options,
	.more_help = print_algorithms,
};

int main(int argc, char **argv)
{
	return program_run(&ncrtool, argc, argv);
}
