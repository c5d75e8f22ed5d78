#pragma once

/* Runs `call`, which makes a syscall that may hang in D state, in a child process that shares this
 * one's memory. The calling thread waits. `call` must not allocate. It has a copy of the
 * descriptor table, so what it opens or closes is its own. */
void run_in_child(void (*call)(void *), void *argument);

/* The process with which `record` tells a signal to its group from one to itself. */
#define SENTINEL_NAME "signal-witness"
