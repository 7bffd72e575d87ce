//go:build amd64 || arm64

package testing

// The loops are those of the suite's probe, so that a core has the same width under both.
func rlChain(steps int)
func rlSpread(steps int)

// rlAskValgrind does nothing on a real processor.
//
//go:noescape
func rlAskValgrind(request *[6]uint64)
