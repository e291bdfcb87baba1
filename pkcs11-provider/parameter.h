/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_PARAMETER_H
#define NCR_PKCS11_PARAMETER_H

#include "mechanism.h"

/* The readers of mechanisms' parameters, for struct mechanism's @parse. */
bool parameter_chacha20(const struct parameter *parameter);
bool parameter_ctr(const struct parameter *parameter);
bool parameter_dh(const struct parameter *parameter);
bool parameter_ecdh(const struct parameter *parameter);
bool parameter_eddsa(const struct parameter *parameter);
bool parameter_gcm(const struct parameter *parameter);
bool parameter_hkdf(const struct parameter *parameter);
bool parameter_iv(const struct parameter *parameter);
bool parameter_wrap_iv(const struct parameter *parameter);
bool parameter_mac(const struct parameter *parameter);
bool parameter_ml_dsa(const struct parameter *parameter);
bool parameter_oaep(const struct parameter *parameter);
bool parameter_pss(const struct parameter *parameter);
bool parameter_rsa_aes(const struct parameter *parameter);

/* The bytes in a signature or MAC by @key with these parameters. */
size_t parameter_signature_size(const struct ncr_params *params, const struct object *key);

#endif /* NCR_PKCS11_PARAMETER_H */
