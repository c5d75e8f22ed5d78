#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_S UINT64_C(1000000000)

uint64_t clock_monotonic_ns(void);
double clock_monotonic_s(void); /* stands still while the machine is suspended */
double clock_boot_s(void);      /* runs on while the machine is suspended */
double clock_raw_s(void);       /* monotonic, and not slewed by NTP */
double clock_unix_s(void);
double clock_thread_cpu_s(void);

uint64_t timespec_ns(struct timespec time);
struct timespec timespec_of(uint64_t ns);
