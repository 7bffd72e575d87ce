// Two overloads, of which the one that is called less often has the time.

__attribute__((noipa)) static void spin(long trips) {
	for (volatile long i = 0; i < trips; i++) {
	}
}

__attribute__((noipa)) static void spin(int trips) {
	for (volatile int i = 0; i < trips; i++) {
	}
}

int main() {
	spin(10000000L);
	for (int i = 0; i < 1000; i++) {
		spin(1);
	}
}
