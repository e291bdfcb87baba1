/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Nothing here may free() what the C library allocated, as asprintf() or scandir() would have it
 * do. OpenSSL's PKCS#11 provider loads us with RTLD_DEEPBIND. In a program with its own allocator,
 * such as HAProxy, the C library then calls that malloc(), while we call the C library's free().
 */
#ifndef LIB_TEXT_H
#define LIB_TEXT_H

/* Free the result. NULL if memory is short. */
__attribute__((format(printf, 1, 2))) char *text_new(const char *format, ...);

#endif /* LIB_TEXT_H */
