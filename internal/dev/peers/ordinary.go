package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/measure"
	"github.com/ridgeline-go/ridgeline/internal/measure/team"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
	"github.com/ridgeline-go/ridgeline/roofline"
)

//go:embed testdata/libc.c
var libcSource string

// routine is ordinary code, and the modes that have its traffic.
type routine struct {
	name  string
	modes []record.Mode
	// pass goes over a working set once. It is nil for the C library's.
	pass func(set []byte)
}

// absent is a byte that no working set of IndexByte holds.
const absent = 0xFF

func routines() []routine {
	writes, copies := []record.Mode{record.Write, record.WriteNT}, []record.Mode{record.Copy, record.CopyNT}
	zeros := append(slices.Clone(writes), record.Zero)
	return []routine{
		{"bytes.IndexByte", []record.Mode{record.Read}, func(set []byte) {
			if bytes.IndexByte(set, absent) >= 0 {
				panic("the search ended early")
			}
		}},
		{"clear", zeros, func(set []byte) { clear(set) }},
		{"copy", copies, func(set []byte) { copy(set[:len(set)/2], set[len(set)/2:]) }},
		{"memset 0", zeros, nil},
		{"memset 1", writes, nil},
		{"memcpy", copies, nil},
	}
}

type passes struct {
	set  []byte
	pass func([]byte)
}

func (p passes) Run(steps int) {
	for range steps {
		p.pass(p.set)
	}
}

// inGo times the routine as the suite times a kernel.
func (r routine) inGo(w measure.Worker) (rate float64, err error) {
	var workers team.Team
	defer workers.Close()
	var block *team.Block
	workers.Do([]int{w.CPU}, func(int) { block, err = team.Allocate((w.Bytes/team.Granule+1)*team.Granule, team.Placement{}) })
	if err != nil {
		return 0, err
	}
	defer block.Free()
	set := block.Bytes[:w.Bytes]
	for i := range set {
		set[i] &= absent >> 1
	}
	job := &team.Job{CPU: w.CPU, Loop: passes{set, r.pass}, WarmSteps: 3}
	result := workers.Measure([]*team.Job{job}, time.Millisecond, sampleTime)[0]
	return result.Steps * float64(w.Bytes) / float64(sampleTime), nil
}

func (r routine) inC(ctx context.Context, program string, w measure.Worker) (float64, error) {
	output, err := exec.CommandContext(ctx, program, r.name,
		strconv.Itoa(w.CPU), strconv.FormatInt(w.Bytes, 10), strconv.FormatInt(int64(sampleTime), 10)).Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", r.name, err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
}

func againstOrdinary(ctx context.Context, s *measure.Session) error {
	scratch, err := process.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	program := filepath.Join(scratch.Dir, "libc")
	compile := exec.CommandContext(ctx, "gcc", "-O2", "-fno-builtin", "-x", "c", "-o", program, "-")
	compile.Stdin = strings.NewReader(libcSource)
	if output, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("gcc: %w\n%s", err, output)
	}
	type row struct {
		level   roofline.Level
		routine string
		matches []*match // one for each mode that could be its roof
	}
	var rows []row
	var all []*match
	for _, level := range record.Levels() {
		for _, r := range routines() {
			if matches := r.matches(s, level, program); len(matches) > 0 {
				rows, all = append(rows, row{level, r.name, matches}), append(all, matches...)
			}
		}
	}
	if err := play(ctx, s, all); err != nil {
		return err
	}
	fmt.Println("| level | routine | GB/s | best roof | GB/s | ratio | 95% interval |\n|---|---|--:|---|--:|--:|---|")
	for _, r := range rows {
		m := slices.MaxFunc(r.matches, func(a, b *match) int { return cmp.Compare(mean(a.ours), mean(b.ours)) })
		fmt.Printf("| %s | `%s` | %s | %s | %s | %s |\n", r.level, r.routine, phrase.Short(mean(m.theirs)),
			m.c.Name.Mode, phrase.Short(mean(m.ours)), ratio(m.theirs, m.ours))
	}
	return nil
}

func (r routine) matches(s *measure.Session, level roofline.Level, program string) (matches []*match) {
	for _, c := range s.Cases {
		if n := c.Name; n.Level != level || n.Policy != roofline.Single || !slices.Contains(r.modes, n.Mode) {
			continue
		}
		matches = append(matches, &match{c: c, peer: func(ctx context.Context, _ float64) (float64, error) {
			if r.pass == nil {
				return r.inC(ctx, program, c.Workers[0])
			}
			return r.inGo(c.Workers[0])
		}})
	}
	return matches
}
