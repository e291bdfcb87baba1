/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef NCRTOOL_SERVICE_H
#define NCRTOOL_SERVICE_H

/* The cgroup in which systemd runs the service @name, whether or not it is running now. */
const char *service_cgroup(const char *name);

#endif /* NCRTOOL_SERVICE_H */
