// An ordinary program, for `ridgeline survey -- ./stencil`. It smooths a grid, with four
// operations for each inner point in each sweep, and then adds the grid up.
//
//	cc -O2 -g -o stencil stencil.c

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1000 };

__attribute__((noinline)) static void sweep(double *restrict to, const double *restrict from) {
	for (int i = 1; i < SIDE - 1; i++)
		for (int j = i * SIDE + 1; j < (i + 1) * SIDE - 1; j++)
			to[j] = 0.25 * (from[j - SIDE] + from[j + SIDE] + from[j - 1] + from[j + 1]);
}

__attribute__((noinline)) static double total(const double *grid) {
	double sum = 0;
	for (int i = 0; i < SIDE * SIDE; i++)
		sum += grid[i];
	return sum;
}

int main(int argc, char **argv) {
	int sweeps = argc > 1 ? atoi(argv[1]) : 20;
	double *grids = calloc(2 * SIDE * SIDE, sizeof(double)), sum = 0;
	if (grids == NULL) {
		perror("stencil");
		return 1;
	}
	grids[SIDE * SIDE / 2 + SIDE / 2] = 1;
	for (int i = 0; i < sweeps; i++) {
		double *to = grids + (i + 1) % 2 * SIDE * SIDE;
		sweep(to, grids + i % 2 * SIDE * SIDE);
		sum = total(to);
	}
	printf("%g\n", sum);
	free(grids);
	return 0;
}
