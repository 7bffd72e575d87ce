//go:build !linux

package collect

func withCounters(run func()) map[string]float64 {
	run()
	return nil
}
