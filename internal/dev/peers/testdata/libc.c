// Usage: libc "memset 0"|"memset 1"|memcpy CPU BYTES NANOSECONDS. It prints GB/s.
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

int main(int argc, char **argv) {
	if (argc != 5) return 2;
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(atoi(argv[2]), &cpus);
	if (sched_setaffinity(0, sizeof cpus, &cpus)) return 1;

	const size_t huge = 2 << 20, bytes = atol(argv[3]), room = (bytes / huge + 1) * huge;
	char *set = aligned_alloc(huge, room);
	if (!set) return 1;
	madvise(set, room, MADV_HUGEPAGE);
	memset(set, 3, room);

	const int copies = !strcmp(argv[1], "memcpy"), value = !strcmp(argv[1], "memset 1");
	const size_t batch = (16 << 20) / bytes + 1; // passes between two readings of the clock
	double start = 0, done = 0;
	for (int warm = 0; !warm || now() - start < atof(argv[4]); warm = 1) {
		for (size_t i = 0; i < batch; i++) {
			if (copies) memcpy(set, set + bytes / 2, bytes / 2);
			else memset(set, value, bytes);
		}
		if (warm) done += (double)batch * bytes;
		else start = now();
	}
	printf("%f\n", done / (now() - start));
}
