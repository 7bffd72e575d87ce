// A workload in C. It needs no library: it prints Go benchmark lines with the
// workload units, and `ridgeline report host.txt triad.txt` places it.
//
//	cc -O2 -o triad triad.c && ./triad > triad.txt

#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LENGTH = 1 << 23, SAMPLES = 6 };

static double nanoseconds(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return 1e9 * t.tv_sec + t.tv_nsec;
}

static void triad(double *restrict a, const double *restrict b, const double *restrict c) {
	for (int i = 0; i < LENGTH; i++)
		a[i] = b[i] + 3 * c[i];
}

int main(void) {
	// Called through a volatile pointer, so that the compiler keeps every repeat.
	void (*volatile kernel)(double *restrict, const double *restrict, const double *restrict) = triad;
	double *a = malloc(3 * sizeof(double) * LENGTH);
	if (a == NULL) {
		perror("triad");
		return 1;
	}
	for (int i = 0; i < 3 * LENGTH; i++)
		a[i] = 1 + i % 7;
	for (int sample = 0; sample < SAMPLES; sample++) {
		double start = nanoseconds();
		kernel(a, a + LENGTH, a + 2 * LENGTH);
		printf("BenchmarkTriad 1 %.0f ns/op %d float64-ops/op %zu RAM-B/op %zu written-RAM-B/op 1 out-of-place\n",
		       nanoseconds() - start, 2 * LENGTH, 3 * sizeof(double) * LENGTH, sizeof(double) * LENGTH);
	}
	puts("PASS");
	free(a);
	return 0;
}
