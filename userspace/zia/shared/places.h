/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where hosts, tokens and authorities keep their files. */
#ifndef ZIA_PLACES_H
#define ZIA_PLACES_H

/* Each returns @given unless that is NULL. */
const char *domain_folder(const char *given);	/* $ZIA_DOMAIN, or /var/lib/zia/domain */
const char *token_folder(const char *given);	/* $ZIA_TOKEN, or ~/.local/state/zia-token */
const char *host_folder(void);			/* $ZIA_HOST, or /etc/zia */
const char *run_folder(void);			/* $ZIA_HOST, or /run/zia */

#endif /* ZIA_PLACES_H */
