/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files in which this host remembers each volume's root set. zia.ko reads and writes them. */
#ifndef ZIA_PIN_H
#define ZIA_PIN_H

/*
 * Opens the pin of @lower for a mount on @mountpoint, and makes it if it is new. Both paths are
 * real ones. -1, after a message, if there is none and the host's files are read-only.
 */
int pin_open(const char *lower, const char *mountpoint);
/* For a volume that has just been made in @lower. It does nothing unless the caller is root. */
void pin_forget(const char *lower);

#endif /* ZIA_PIN_H */
