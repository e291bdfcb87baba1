/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints one JSON value on standard output. @key is NULL except inside an object. */
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include "bytes.h"

/* @bracket is one of {, [, ] and }. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

void json_bytes(const char *key, struct bytes value);
/* A NULL @value is printed as null. */
void json_string(const char *key, const char *value);
void json_number(const char *key, unsigned long value);
void json_bool(const char *key, bool value);

#endif /* COMMON_JSON_H */
