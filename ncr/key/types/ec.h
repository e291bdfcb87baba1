/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_TYPES_EC_H
#define _NCR_TYPES_EC_H

/* SEC 1's first byte for a point that is given as x and y. */
#define NCR_EC_UNCOMPRESSED 0x04

#endif /* _NCR_TYPES_EC_H */
