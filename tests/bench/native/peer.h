/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OpenSSL doing what a struct work does: with the key in the process, and one context for all. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <stdbool.h>

/* @name is a kind of key, a space and an operation. False if this OpenSSL lacks the key. */
bool peer_init(const char *name);
/* Exits if it fails. */
void peer_run(void);

#endif /* BENCH_PEER_H */
