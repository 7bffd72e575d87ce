// Spends its time in code that it writes itself.
#include <string.h>
#include <sys/mman.h>

int main(void) {
	// mov $20000000, %ecx; again: dec %ecx; jnz again; ret
	const unsigned char code[] = {0xb9, 0x00, 0x2d, 0x31, 0x01, 0xff, 0xc9, 0x75, 0xfc, 0xc3};
	void *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	((void (*)(void))memcpy(page, code, sizeof code))();
	return 0;
}
