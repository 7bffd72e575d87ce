// Two threads that share nothing, of which one has half as much to do.

#include <pthread.h>
#include <stdint.h>

static void *spin(void *trips) {
	for (volatile intptr_t i = 0; i < (intptr_t)trips; i++) {
	}
	return 0;
}

int main(void) {
	pthread_t other;
	pthread_create(&other, 0, spin, (void *)20000000);
	spin((void *)10000000);
	return pthread_join(other, 0);
}
