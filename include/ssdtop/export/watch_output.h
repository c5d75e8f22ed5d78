/* Samples as `ssdtop watch` prints them. `index` counts the samples printed before. */
#pragma once

#include "ssdtop/history/usage.h"

#include <stdio.h>

void sample_print_text(FILE *out, const struct sample *sample, uint64_t index);
void sample_print_text_ending(FILE *out, const struct sample *last); /* its unfinished events */
void sample_print_json(FILE *out, const struct sample *sample, const struct usage_snapshot *usage);
void sample_print_csv(FILE *out, const struct sample *sample, uint64_t index);
