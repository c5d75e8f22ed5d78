/* Reads the kernel's block counters on a timer and turns them into samples. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

#define SAMPLER_DEFAULT_INTERVAL_S 0.25
#define SAMPLER_MIN_INTERVAL_S 0.05
#define SAMPLER_MAX_INTERVAL_S 3600.0

struct sampler;

/* Takes the first reading of every drive and array, and starts the timer. NULL on failure. */
struct sampler *sampler_new(const struct machine *machine, double interval_s, struct error *err);
void sampler_free(struct sampler *sampler); /* accepts NULL */

/* Switches to a newer machine, keeping the state of remaining devices. Holds no pointer into it. */
void sampler_set_machine(struct sampler *sampler, const struct machine *machine);

/* Readable when sampler_take() is due. */
int sampler_fd(const struct sampler *sampler);

double sampler_time_s(const struct sampler *sampler); /* now, on the clock of sample.time_s */

void sampler_force_sample(struct sampler *sampler); /* the next take returns a sample, due or not */

/* Polls the counters. Returns a sample, valid until the next, or NULL if none is due yet. */
struct sample *sampler_take(struct sampler *sampler);
