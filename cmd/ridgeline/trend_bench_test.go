package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkTrend reads runs of 100 benchmarks, each with the lines and units of `ridgeline bench`.
func BenchmarkTrend(b *testing.B) {
	for _, runs := range []int{1000, 10000} {
		b.Run(fmt.Sprint("runs=", runs), func(b *testing.B) { benchmarkTrend(b, runs) })
	}
}

func benchmarkTrend(b *testing.B, runs int) {
	const benchmarks, lines = 100, 12
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	var paths []string
	for run := range runs {
		text := []byte("goos: linux\ngoarch: amd64\npkg: m\ncpu: made up\n")
		for i := range benchmarks * lines {
			cycles := 300 * (1 + 0.02*random.Float64())
			if run > 7*(i/lines) {
				cycles *= 1.05
			}
			text = fmt.Appendf(text, "BenchmarkB%d-2 1000 %.1f ns/op 64 B/op 1 allocs/op "+
				"%.2f quiet-cycles/op %.2f quiet-ns/op 0.5 quiet-share\n",
				i/lines, cycles/2, cycles, cycles/3)
		}
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("%05d.txt", run)))
		if err := os.WriteFile(paths[run], append(text, "PASS\n"...), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	for _, format := range []string{"text", "json", "html"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if execute(append([]string{"compare", "--trend", "--format", format}, paths...),
					nil, io.Discard, b.Output()) != 0 {
					b.FailNow()
				}
			}
		})
	}
}
