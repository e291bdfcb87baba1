/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_LOG_H
#define NCR_PKCS11_LOG_H

/*
 * Tells the operator what a PKCS#11 code cannot, in syslog and on standard error.
 * The same message is not repeated within ten minutes.
 */
void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For fork(). This lock comes after the module's. */
void log_lock(void);
void log_unlock(void);

#endif /* NCR_PKCS11_LOG_H */
