package workloads

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/ridgeline-go/ridgeline/roofline"
)

const (
	word   = 8
	length = 1 << 23 // 64 MiB for each vector, to outgrow the caches
	grid   = 3000
	order  = 256
	depth  = 8 // rows of b, 16 KiB
)

func values(n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = float64(1 + i%7)
	}
	return v
}

func BenchmarkDot(b *testing.B) {
	x, y := values(length), values(length)
	roofline.Work{
		DType: roofline.Float64, Ops: 2 * length,
		Bytes: roofline.Traffic{roofline.RAM: 2 * length * word}, Written: roofline.Traffic{roofline.RAM: 0},
	}.Report(b)
	for b.Loop() {
		Dot(x, y)
	}
}

func BenchmarkAxpy(b *testing.B) {
	x, y := values(length), values(length)
	// It reads x, and both reads and writes y.
	roofline.Work{
		DType: roofline.Float64, Ops: 2 * length,
		Bytes: roofline.Traffic{roofline.RAM: 3 * length * word}, Written: roofline.Traffic{roofline.RAM: length * word},
	}.Report(b)
	for b.Loop() {
		Axpy(0.5, x, y)
	}
}

func BenchmarkStencil(b *testing.B) {
	dst, src := values(grid*grid), values(grid*grid)
	const points = (grid - 2) * (grid - 2)
	// Three rows stay in cache, so each point comes from RAM once, though it is loaded four times.
	roofline.Work{
		DType: roofline.Float64, Ops: 4 * points,
		Bytes: roofline.Traffic{roofline.RAM: 2 * points * word}, Written: roofline.Traffic{roofline.RAM: points * word},
		OutOfPlace: true,
	}.Report(b)
	for b.Loop() {
		Stencil(dst, src, grid)
	}
}

// gonumMatmul adds a×b to c a few rows at a time, which keeps gonum to one goroutine.
func gonumMatmul(c, a, b []float64, n int) {
	const rows = 64
	for i := 0; i < n; i += rows {
		for j := 0; j < n; j += 2 * rows {
			gonum.Implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, rows, 2*rows, n,
				1, a[i*n:], n, b[j:], n, 1, c[i*n+j:], n)
		}
	}
}

func BenchmarkMatmul(b *testing.B) {
	const products = order * order * order
	for _, m := range []struct {
		name     string
		multiply func(c, a, b []float64, n int)
		traffic  roofline.Traffic
	}{
		{"naive", MatmulNaive, roofline.Traffic{roofline.L1: 2 * products * word}},
		{"rows", MatmulRows, roofline.Traffic{roofline.L1: 3 * products * word}},
		{"blocked", func(c, a, b []float64, n int) { MatmulBlocked(c, a, b, n, depth) },
			roofline.Traffic{roofline.L1: 1.5 * products * word}},
		{"gonum", gonumMatmul, roofline.Traffic{roofline.L2: products * word}}, // b, once for each row of a,
	} {
		b.Run(m.name, func(b *testing.B) {
			x, y, z := values(order*order), values(order*order), values(order*order)
			roofline.Work{DType: roofline.Float64, Ops: 2 * products, Bytes: m.traffic}.Report(b)
			for b.Loop() {
				m.multiply(z, x, y, order)
			}
		})
	}
}

func TestTheMatmulsAgree(t *testing.T) {
	const n = 128
	a, b, want := values(n*n), values(n*n + 3)[3:], make([]float64, n*n)
	MatmulNaive(want, a, b, n)
	for name, multiply := range map[string]func(c, a, b []float64, n int){
		"rows": MatmulRows, "gonum": gonumMatmul,
		"blocked": func(c, a, b []float64, n int) { MatmulBlocked(c, a, b, n, 32) },
	} {
		got := make([]float64, n*n)
		if multiply(got, a, b, n); !slices.Equal(got, want) {
			t.Errorf("%s differs from the naive product", name)
		}
	}
}
