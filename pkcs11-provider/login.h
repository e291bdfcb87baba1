/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_LOGIN_H
#define NCR_PKCS11_LOGIN_H

#include "session.h"
#include "template.h"

/* Refuses a template that makes an object trusted, unless the security officer is logged in. */
CK_RV login_check_trust(const struct p11_session *session, const struct template *template);

#endif /* NCR_PKCS11_LOGIN_H */
