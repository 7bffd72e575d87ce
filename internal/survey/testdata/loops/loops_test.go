package loops

import "testing"

func run(b *testing.B, loop func(x, y *[4]float32, trips int)) {
	data := new([4][4]float32) // 64 bytes, so the allocator aligns it
	for b.Loop() {
		loop(&data[0], &data[1], 100_000)
	}
}

func BenchmarkScalar(b *testing.B) { run(b, scalar) }

func BenchmarkPacked(b *testing.B) { run(b, packed) }
