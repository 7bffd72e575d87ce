package record

import "strings"

// Describe says in a few words what a Compute, Ceiling or Access case does.
func Describe(n Name) string {
	if width, simd := strings.CutPrefix(string(n.Kind), "simd"); simd {
		return width + "-bit SIMD, no FMA"
	}
	if n.Family == Matrix {
		return "matrix unit"
	}
	if n.Family == Compute {
		return "SIMD multiply-add"
	}
	return map[string]string{
		string(ScalarChain): "one scalar chain", string(Scalar): "independent scalars", string(FMAAdd): "FMA mixed with adds",
		string(Logic): "vector logic", string(Shuffle): "byte shuffles",
		string(Random): "random lines", string(Strided): "strided lines", string(UnitStride): "unit stride",
		string(Prefetch): "prefetched", string(Streams): "four streams", string(Remote): "remote node",
	}[string(n.Kind)+string(n.Pattern)]
}
