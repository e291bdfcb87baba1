/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Going into the background. */
#ifndef COMMON_DAEMON_H
#define COMMON_DAEMON_H

/* Only the child returns. The parent exits at daemon_ready(), or as the child does before it. */
void daemon_detach(void);
/*
 * After daemon_detach(), lets go of the caller's streams. Messages are appended to @log. If that
 * is NULL, they go on only to a regular file, since whoever reads a pipe would wait for its end.
 */
void daemon_ready(const char *log);

#endif /* COMMON_DAEMON_H */
