// It logs its start and its end. In between it works, and under valgrind also waits, so that no counting keeps up.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile long sum;

int main(int argc, char **argv) {
	FILE *log = fopen(argv[1], "a");
	fputs("start ", log);
	fflush(log);
	const char *preload = getenv("LD_PRELOAD");
	for (int round = 0; round < 30; round++) {
		for (long i = 0; i < 100000; i++)
			sum += i;
		if (preload && strstr(preload, "vgpreload"))
			usleep(100000);
	}
	fputs("end ", log);
	return fclose(log);
}
