// Gemm multiplies two matrices with gonum.
package main

import (
	"fmt"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

func main() {
	const n = 256
	a, c := make([]float64, n*n), make([]float64, n*n)
	for i := range a {
		a[i] = float64(1 + i%7)
	}
	gonum.Implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, a, n, 1, c, n)
	fmt.Println(c[0])
}
