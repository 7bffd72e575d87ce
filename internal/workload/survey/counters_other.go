//go:build !linux

package survey

func withCounters(run func()) map[string]float64 {
	run()
	return nil
}
