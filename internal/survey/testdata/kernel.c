// With an argument it sleeps once. Without, a few long system calls have the time, and many short ones do not.

#include <fcntl.h>
#include <unistd.h>

__attribute__((noinline)) static void cheap(void) {
	for (int i = 0; i < 1000; i++) {
		getppid();
	}
}

int main(int count, char **arguments) {
	static char buffer[1 << 20];
	if (count > 1) {
		for (volatile int i = 0; i < 5000000; i++) {
		}
		return usleep(300000);
	}
	int random = open("/dev/urandom", O_RDONLY);
	for (int i = 0; i < 60; i++) {
		if (read(random, buffer, sizeof buffer) < 0) {
			return 1;
		}
	}
	cheap();
	return 0;
}
