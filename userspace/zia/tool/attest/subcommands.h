/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions behind 'zia attest', by where they are run. */
#ifndef ATTEST_SUBCOMMANDS_H
#define ATTEST_SUBCOMMANDS_H

/* On a host. */
void attest_show_code(void);
void attest_propose(void);
/* Anywhere. */
void attest_baseline(void);
/* On the authority's device. */
void attest_sign(void);
/* On a token. */
void attest_enrol(void);
void attest_list(void);
void attest_show(void);
void attest_diff(void);
void attest_approve(void);
void attest_reject(void);
void attest_period(void);
void attest_forget(void);

#endif /* ATTEST_SUBCOMMANDS_H */
