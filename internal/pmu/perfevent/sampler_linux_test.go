package perfevent

import (
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/stats"
)

// BenchmarkSampling times a command with and without the sampler, in turn.
func BenchmarkSampling(b *testing.B) {
	cpus := make([]int, runtime.NumCPU())
	for i := range cpus {
		cpus[i] = i
	}
	var took time.Duration
	run := func() (pid int) {
		cmd, start := exec.Command("awk", "BEGIN { for (i = 0; i < 3e6; i++) sum += i }"), time.Now()
		if err := cmd.Run(); err != nil {
			b.Error(err)
			return 0
		}
		took = time.Since(start)
		return cmd.Process.Pid
	}
	var ratios []float64
	for b.Loop() {
		run()
		plain := took
		if _, err := Sample(cpus, run); err != nil {
			b.Skip(err)
		}
		ratios = append(ratios, float64(took)/float64(plain))
	}
	b.ReportMetric(100*(stats.Median(ratios)-1), "added-%")
}
