/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands. Each finds its operands and options in options.h, already counted. */
#ifndef NCRTOOL_COMMANDS_H
#define NCRTOOL_COMMANDS_H

void cmd_cert(void);
void cmd_chown(void);
void cmd_csr(void);
void cmd_decapsulate(void);
void cmd_decrypt(void);
void cmd_delete(void);
void cmd_derive(void);
void cmd_doctor(void);
void cmd_encapsulate(void);
void cmd_encrypt(void);
void cmd_export(void);
void cmd_generate(void);
void cmd_limit(void);
void cmd_list(void);
void cmd_public(void);
void cmd_sign(void);
void cmd_status(void);
void cmd_store(void);
void cmd_unwrap(void);
void cmd_uri(void);
void cmd_verify(void);
void cmd_wrap(void);

#endif /* NCRTOOL_COMMANDS_H */
