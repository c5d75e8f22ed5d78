/* `ssdtop record --pid` as a process of its own, which outlives the one that started it. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/model/process.h"

struct detached_recorder {
	int pid, pid_fd; /* the latter is readable once it has ended */
	int stderr_fd;   /* -1 unless this process started it */
	int game_pid;
	char game_name[PROCESS_NAME_SIZE];
};

/* Starts one, unless that process has one already. May block. NULL on failure. */
struct detached_recorder *detached_start(const struct process_sample *game, struct error *err);

/* The one that is writing this file, or NULL. May block. */
struct detached_recorder *detached_find_writer(const char *path);

int detached_stop(const struct detached_recorder *recorder, struct error *err);

/* Once it has ended. Fails with its own message if it did. */
int detached_reap(const struct detached_recorder *recorder, struct error *err);

void detached_free(struct detached_recorder *recorder); /* leaves it running; accepts NULL */
