#include <pthread.h>
#include <stdlib.h>

struct stats { long hits, misses; };
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

static void *run(void *argument) {
	struct stats *s = argument;
	for (long i = 0; i < 500000; i++) {
		__atomic_fetch_add(&s->misses, 1, __ATOMIC_RELAXED);
		pthread_mutex_lock(&guard);
		pthread_mutex_unlock(&guard);
	}
	return s;
}

int main(void) {
	struct stats *s = calloc(1, sizeof *s);
	pthread_t threads[2];
	for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, run, s);
	for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
