package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
	"github.com/ridgeline-go/ridgeline/topology"
)

type likwid struct {
	width, fma     string // parts of its kernels' names
	threadsPerCore int
}

// newLIKWID goes by the CPU's features, since likwid-bench lists kernels that the CPU cannot run.
func newLIKWID(host *topology.Host) likwid {
	l := likwid{width: "_sse", threadsPerCore: len(host.Cores[0].CPUs)}
	if slices.Contains(host.Features, "avx512f") {
		l.width = "_avx512"
	} else if slices.Contains(host.Features, "avx") {
		l.width = "_avx"
	}
	if slices.Contains(host.Features, "fma3") {
		l.fma = "_fma"
	}
	return l
}

// kernel returns LIKWID's widest kernel for a case, or "".
func (l likwid) kernel(name record.Name) string {
	switch {
	case name.Family == record.Compute && name.DType == roofline.Float64:
		return "peakflops" + l.width + l.fma
	case name.Family == record.Compute && name.DType == roofline.Float32:
		return "peakflops_sp" + l.width + l.fma
	case name.Family != record.Memory || name.Mode == record.Zero:
		return ""
	case name.Mode == record.Triad:
		return "stream" + l.width + l.fma
	}
	return map[record.Mode]string{
		record.Read: "load", record.Write: "store", record.Copy: "copy", record.RMW: "update",
		record.WriteNT: "store_mem", record.CopyNT: "copy_mem",
	}[name.Mode] + l.width
}

// measure returns GB/s or GFLOP/s. It sets the length by iterations, from the rate that it expects.
func (l likwid) measure(ctx context.Context, c *measure.Case, expected float64) (float64, error) {
	const peakflopsBytes = 16 << 10 // its loop loads from L1
	var bytes int64
	for _, w := range c.Workers {
		bytes += cmp.Or(w.Bytes, peakflopsBytes)
	}
	workPerIteration, line := float64(bytes), `MByte/s`
	switch {
	case c.Name.Mode == record.RMW:
		workPerIteration *= 2
	case c.Name.Family == record.Compute:
		workPerIteration, line = workPerIteration*4, `MFlops/s`
	}
	size := fmt.Sprintf("%dB", bytes)
	if bytes >= 1<<31 {
		size = fmt.Sprintf("%dkB", bytes/1000)
	}
	iterations := max(10, int64(expected*float64(sampleTime)/workPerIteration))
	output, err := exec.CommandContext(ctx, "likwid-bench", "-t", l.kernel(c.Name),
		"-i", strconv.FormatInt(iterations, 10),
		"-W", fmt.Sprintf("N:%s:%d:1:%d", size, len(c.Workers), l.threadsPerCore)).CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("likwid-bench (from the likwid package): %w\n%s", err, output)
	}
	match := regexp.MustCompile(line + `:\s+([\d.]+)`).FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("likwid-bench printed no %s:\n%s", line, output)
	}
	rate, err := strconv.ParseFloat(string(match[1]), 64)
	return rate / 1000, err
}

func againstLIKWID(ctx context.Context, s *measure.Session) error {
	peer := newLIKWID(topology.Detect())
	var matches []*match
	for _, c := range s.Cases {
		if peer.kernel(c.Name) != "" {
			theirs := func(ctx context.Context, expected float64) (float64, error) { return peer.measure(ctx, c, expected) }
			matches = append(matches, &match{c: c, peer: theirs})
		}
	}
	if err := play(ctx, s, matches); err != nil {
		return err
	}
	fmt.Println("| case | Ridgeline | LIKWID | ratio | 95% interval |\n|---|--:|--:|--:|---|")
	var all, oneCore []float64
	for _, m := range matches {
		n := m.c.Name
		fmt.Printf("| %s | %s | %s | %s |\n",
			strings.TrimSpace(fmt.Sprintf("%s%s %s %s", n.Level, n.DType, n.Policy, n.Mode)),
			phrase.Number(mean(m.ours)), phrase.Number(mean(m.theirs)), ratio(m.ours, m.theirs))
		all = append(all, mean(m.ours)/mean(m.theirs))
		if n.Family == record.Memory && n.Policy == roofline.Single {
			oneCore = append(oneCore, all[len(all)-1])
		}
	}
	fmt.Printf("\nThe ratios run from %.2f to %.2f. The mean of the one-core memory cases is %.2f.\n",
		slices.Min(all), slices.Max(all), mean(oneCore))
	return nil
}
