// It works only if the file that it is given is missing.
#include <stdio.h>
#include <unistd.h>

volatile long sum;

int main(int argc, char **argv) {
	if (access(argv[1], F_OK) != 0) {
		for (long i = 0; i < 400000000; i++) sum += i;
		fopen(argv[1], "w");
	}
	return 0;
}
