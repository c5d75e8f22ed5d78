/* Runs rules over a machine to find problems and suggest fixes. No I/O. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

/* Call this last when building a machine, since the findings quote its slot names. */
void advice_add_findings(struct machine *machine);

/* Adds findings from SMART and temperature. The machine must not be shared yet. */
void advice_add_health_findings(struct machine *machine, const struct sample *sample);

/* A hash of the health findings, to detect changes. 0 if there are none. */
uint64_t advice_health_stamp(const struct machine *machine, const struct sample *sample);

/* "failing", "worn"; NULL unless it is a health finding. */
const char *finding_health_label(const struct finding *finding);

/* Adds a note for each filesystem that is nearly full. The machine must not be shared yet. */
void advice_add_space_findings(struct machine *machine, struct filesystem_list filesystems);

/* Changes when those notes come or go, or their figures are out of date. 0 if there are none. */
uint64_t advice_space_stamp(struct filesystem_list filesystems);
