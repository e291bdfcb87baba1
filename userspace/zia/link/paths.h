/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All the ways by which a datagram may reach one token. They belong to its relay's thread. */
#ifndef LINK_PATHS_H
#define LINK_PATHS_H

#include <netinet/in.h>

#include "zia/shared/address.h"
#include "zia/shared/radio.h"

#define MAX_ADDRESSES	4
#define SEARCH_SOCKETS	2
#define PATH_SOCKETS	(MAX_ADDRESSES + SEARCH_SOCKETS + 1)
#define PATHS_FDS	(PATH_SOCKETS + RADIO_FDS)

/* What the host's list says of a token. */
struct whereabouts {
	uint8_t key[PUBLIC_KEY_SIZE];
	size_t count;
	struct address addresses[MAX_ADDRESSES];
};

struct path {
	int socket;			/* a place among the PATH_SOCKETS */
	union {
		struct sockaddr any;
		struct sockaddr_in6 v6;
	} to;
	socklen_t len;			/* 0 if the socket is connected */
};

struct paths {
	struct whereabouts token;
	int sockets[PATH_SOCKETS];	/* or -1: the addresses', the search's and the radio's */
	uint16_t search_port;		/* 0 if the token is not looked for */
	unsigned int turn;		/* which of a name's addresses to try */
	const char *complaint;		/* the last that was logged */
	bool has_radio;
	struct radio radio;
	bool refused;			/* the network has said no; paths_renew() clears this */
};

bool whereabouts_equal(const struct whereabouts *a, const struct whereabouts *b);
bool path_equal(const struct path *a, const struct path *b);

void paths_start(struct paths *paths, const struct whereabouts *token);
void paths_stop(struct paths *paths);
/* Looks names up again, and makes new sockets, which get the address and the route of the day. */
void paths_renew(struct paths *paths);
/* Whether bringing the token near would not help. */
bool paths_are_shut(const struct paths *paths);

/* The first PATH_SOCKETS are for paths_receive(). Returns a timeout for poll(). */
int paths_watch(struct paths *paths, struct pollfd fds[PATHS_FDS]);
void paths_serve(struct paths *paths, const struct pollfd fds[PATHS_FDS]);
/* Returns the datagram's whole length, or -1. */
ssize_t paths_receive(struct paths *paths, int socket, void *buffer, size_t room,
		      struct path *from);

/* What cannot be sent is lost, as it might be on the way. */
void paths_send(struct paths *paths, const struct path *path, struct bytes datagram);
/* To each listed address, and over the radio. */
void paths_send_all(struct paths *paths, struct bytes datagram);
/* To every neighbour on every link. */
void paths_search(struct paths *paths, struct bytes datagram);

/* Tells 'zia domain deliver' that the token is at the end of @path. */
void paths_publish(const struct paths *paths, const struct path *path);

#endif /* LINK_PATHS_H */
