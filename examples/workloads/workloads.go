// Package workloads holds small numerical kernels whose work is known from
// algebra. Its benchmarks show how to declare that work, and `make examples`
// puts them on this machine's roofline.
package workloads

// Dot returns the inner product of x and y.
func Dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// Axpy adds a times x to y.
func Axpy(a float64, x, y []float64) {
	y = y[:len(x)]
	for i := range x {
		y[i] += a * x[i]
	}
}

// Stencil sets each inner point of the n×n grid dst to the mean of its four neighbours in src.
func Stencil(dst, src []float64, n int) {
	for i := 1; i < n-1; i++ {
		out := dst[i*n+1:][:n-2]
		up, down := src[(i-1)*n+1:][:n-2], src[(i+1)*n+1:][:n-2]
		left, right := src[i*n:][:n-2], src[i*n+2:][:n-2]
		for j := range out {
			out[j] = 0.25 * (up[j] + down[j] + left[j] + right[j])
		}
	}
}

// MatmulNaive sets c to a×b for n×n matrices, reading b down its columns.
func MatmulNaive(c, a, b []float64, n int) {
	for i := range n {
		for j := range n {
			sum := 0.0
			for k := range n {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}

// MatmulRows adds a×b to c with the two inner loops swapped, so that it reads b along its rows.
func MatmulRows(c, a, b []float64, n int) {
	for i := range n {
		for k := range n {
			Axpy(a[i*n+k], b[k*n:][:n], c[i*n:][:n])
		}
	}
}

// MatmulBlocked adds a×b to c one panel of b's rows at a time, so that the panel
// stays in cache, and four rows at once, so that c is loaded a quarter as often.
// The panel's depth must be a multiple of 4 that divides n.
func MatmulBlocked(c, a, b []float64, n, depth int) {
	for top := 0; top < n; top += depth {
		for i := range n {
			for k := top; k < top+depth; k += 4 {
				addFourRows(c[i*n:][:n], (*[4]float64)(a[i*n+k:]), b[k*n:], n)
			}
		}
	}
}

func addFourRows(out []float64, scale *[4]float64, rows []float64, stride int) {
	s0, s1, s2, s3 := scale[0], scale[1], scale[2], scale[3]
	r0, r1, r2, r3 := rows[:len(out)], rows[stride:][:len(out)], rows[2*stride:][:len(out)], rows[3*stride:][:len(out)]
	for j := range out {
		out[j] += s0*r0[j] + s1*r1[j] + (s2*r2[j] + s3*r3[j])
	}
}
