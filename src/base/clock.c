#include "ssdtop/base/clock.h"

uint64_t timespec_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

static uint64_t read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(now);
}

uint64_t clock_monotonic_ns(void)
{
	return read_ns(CLOCK_MONOTONIC);
}

double clock_monotonic_s(void)
{
	return (double)read_ns(CLOCK_MONOTONIC) / NS_PER_S;
}

double clock_boot_s(void)
{
	return (double)read_ns(CLOCK_BOOTTIME) / NS_PER_S;
}

double clock_raw_s(void)
{
	return (double)read_ns(CLOCK_MONOTONIC_RAW) / NS_PER_S;
}

double clock_unix_s(void)
{
	return (double)read_ns(CLOCK_REALTIME) / NS_PER_S;
}

double clock_thread_cpu_s(void)
{
	return (double)read_ns(CLOCK_THREAD_CPUTIME_ID) / NS_PER_S;
}
