/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef ZIA_MOUNTPOINT_H
#define ZIA_MOUNTPOINT_H

/*
 * Makes the directory immutable, for good. A program that starts before the volume is mounted,
 * or after that has failed, then gets an error in place of saving plaintext there.
 */
void mountpoint_seal(const char *mountpoint);
void mountpoint_unseal(const char *mountpoint);

#endif /* ZIA_MOUNTPOINT_H */
