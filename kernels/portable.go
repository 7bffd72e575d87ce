package kernels

import (
	"unsafe"

	"github.com/ridgeline-go/ridgeline/kernels/internal/spec"
)

func portableEntries() map[string]entry {
	return map[string]entry{
		"go_read": goRead, "go_write": goWrite, "go_copy": goCopy, "go_rmw": goUpdate, "go_triad": goTriad,
		"go_float64_muladd": goMulAdd[float64], "go_float32_muladd": goMulAdd[float32],
		"go_int32_muladd": goMulAdd[int32], "go_zero": goWrite,
		"go_chase": goChase, "go_chase_128KiB": goChase, "go_chase_4096KiB": goChase,
	}
}

// blocks views an array as the eight words that each step handles.
func blocks[T uint64 | float64](p unsafe.Pointer, args *spec.Args) [][8]T {
	return unsafe.Slice((*[8]T)(p), args.Steps)
}

// goRead must use every load, or the compiler would drop it.
func goRead(args *spec.Args) {
	src := blocks[uint64](args.Src, args)
	for range args.Passes {
		var even, odd uint64
		for i := range src {
			s := &src[i]
			even ^= s[0] ^ s[2] ^ s[4] ^ s[6]
			odd ^= s[1] ^ s[3] ^ s[5] ^ s[7]
		}
		(*[2]uint64)(args.Regs)[spec.Result] = even ^ odd
	}
}

func goWrite(args *spec.Args) {
	dst, k := blocks[uint64](args.Dst, args), *(*uint64)(args.Regs)
	for range args.Passes {
		for i := range dst {
			d := &dst[i]
			d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7] = k, k, k, k, k, k, k, k
		}
	}
}

// goCopy avoids the copy builtin, which may bypass the cache.
func goCopy(args *spec.Args) {
	dst, src := blocks[uint64](args.Dst, args), blocks[uint64](args.Src, args)
	for range args.Passes {
		for i := range dst {
			d, s := &dst[i], &src[i]
			d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7] = s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		}
	}
}

func goUpdate(args *spec.Args) {
	dst, k := blocks[float64](args.Dst, args), *(*float64)(args.Regs)
	for range args.Passes {
		for i := range dst {
			d := &dst[i]
			d[0], d[1], d[2], d[3] = d[0]+k, d[1]+k, d[2]+k, d[3]+k
			d[4], d[5], d[6], d[7] = d[4]+k, d[5]+k, d[6]+k, d[7]+k
		}
	}
}

func goTriad(args *spec.Args) {
	dst, k := blocks[float64](args.Dst, args), *(*float64)(args.Regs)
	src, src2 := blocks[float64](args.Src, args), blocks[float64](args.Src2, args)
	for range args.Passes {
		for i := range dst {
			d, s, t := &dst[i], &src[i], &src2[i]
			d[0], d[1], d[2], d[3] = s[0]+k*t[0], s[1]+k*t[1], s[2]+k*t[2], s[3]+k*t[3]
			d[4], d[5], d[6], d[7] = s[4]+k*t[4], s[5]+k*t[5], s[6]+k*t[6], s[7]+k*t[7]
		}
	}
}

// goMulAdd converts each product, which forbids fusing, so that every target
// rounds as the twin does.
//
//nolint:unconvert // the conversions are the point
func goMulAdd[T float64 | float32 | int32](args *spec.Args) {
	regs := (*[spec.FirstAccumulator + 8]T)(args.Regs)
	a, b, in := regs[spec.OperandA], regs[spec.OperandB], regs[spec.FirstAccumulator:]
	x0, x1, x2, x3, x4, x5, x6, x7 := in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]
	for range args.Steps {
		x0, x1, x2, x3 = T(x0*a)+b, T(x1*a)+b, T(x2*a)+b, T(x3*a)+b
		x4, x5, x6, x7 = T(x4*a)+b, T(x5*a)+b, T(x6*a)+b, T(x7*a)+b
	}
	*(*[8]T)(args.Dst) = [8]T{x0, x1, x2, x3, x4, x5, x6, x7}
}

func goChase(args *spec.Args) {
	p := args.Src
	for range args.Steps * spec.ChaseLoads {
		p = *(*unsafe.Pointer)(p)
	}
	args.Src = p
}
