package scaling_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/explain"
	"github.com/ridgeline-go/ridgeline/internal/analysis/scaling"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	. "github.com/ridgeline-go/ridgeline/internal/dev/scenes" //nolint:revive // its names are the words of the table
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// explained goes through the file, so that its checks must pass the scene too.
func explained(t testing.TB, scene Scene) *explain.Report {
	var text bytes.Buffer
	if err := (&evidence.File{Workloads: []*evidence.Workload{scene.Workload()}}).Write(&text); err != nil {
		t.Fatal(err)
	}
	file, err := evidence.Read(&text)
	if err != nil {
		t.Fatal(err)
	}
	r, err := explain.Workload(file.Workloads[0], nil, tuning.Default())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// outline is its holder, its contests and its first remedy for those.
func outline(r *explain.Report) string {
	words := []string{string(r.Scaling.Holder)}
	for _, c := range r.Contests {
		words = append(words, fmt.Sprintf("%s of %s", c.Kind, c.Name))
	}
	if len(r.Contests) > 0 && len(r.Remedies) > 0 {
		words = append(words, r.Remedies[0].Rule)
	}
	return strings.Join(words, "; ")
}

func isFirst(worker int) bool   { return worker == 0 }
func isAnother(worker int) bool { return worker > 0 }

func TestEachHolderIsToldFromTheOthersOnFewCPUsAndOnMany(t *testing.T) {
	for _, cpus := range []int{2, 8, 64} {
		n := float64(cpus)
		steps := func(steps ...Step) Scene { return Scene{Speedup: n / 4, Steps: steps} }
		adds := func(at Address) Step { return Step{Line: 10, Share: 0.8, Name: "n", Does: Adds, At: at} }
		locks := func(at Address) Step {
			return Step{Line: 10, Share: 0.8, Name: "mu", Does: Adds, At: at, Calls: []string{Lock}}
		}
		waiting := Step{Line: 10, Share: 0.45, Name: "mu", Calls: []string{LockSlow, Lock}}
		// New goroutines take the elements in another order in each iteration.
		shifting := func(worker, tick int, _ *rand.Rand) uint64 { return uint64((worker+tick/3)%cpus) * 8 }
		// An object that one worker has freed is another's much later.
		reused := func(worker, tick int, _ *rand.Rand) uint64 {
			return uint64((worker+tick/100)%cpus)*64 + uint64(tick%100/50)<<20
		}
		for name, c := range map[string]struct {
			Scene
			want string
		}{
			"independent":        {Scene{Speedup: 0.9 * n}, "nothing"},
			"free of charge":     {Scene{Speedup: 0.9 * n, Steps: []Step{adds(Own(8))}}, "nothing"},
			"one word":           {steps(adds(Word(0))), "true_sharing; true_sharing of n; batch"},
			"histogram":          {steps(adds(AnyOf(16, 8))), "true_sharing; true_sharing of n; batch"},
			"elements":           {steps(adds(Own(8))), "false_sharing; false_sharing of n; pad"},
			"shifting elements":  {steps(adds(shifting)), "false_sharing; false_sharing of n; pad"},
			"padded elements":    {steps(adds(Own(64))), "unexplained"},
			"reused memory":      {steps(adds(reused)), "unexplained"},
			"only read":          {steps(Step{Line: 10, Share: 0.8, Name: "table", At: Word(0)}), "unexplained"},
			"padded shards":      {steps(adds(AnyOf(8*cpus, 64))), "shards"},
			"stored by all":      {steps(Step{Line: 10, Share: 0.8, Name: "last", Does: Writes, At: Word(0)}), "true_sharing; true_sharing of last; shard"},
			"one lock":           {steps(locks(Word(0))), "lock; lock of mu; shard"},
			"neighbouring locks": {steps(locks(Own(8))), "false_sharing; false_sharing of mu; pad"},
			"sharded locks":      {steps(locks(AnyOf(8*cpus, 64))), "shards"},
			"own locks":          {steps(locks(Own(64))), "unexplained"},
			"read beside a write": {steps(
				Step{Line: 10, Share: 0.8, Name: "used", Does: Adds, At: Word(8), Runs: isFirst},
				Step{Line: 11, Share: 0.8, Name: "limit", At: Word(0), Runs: isAnother},
			), "false_sharing; false_sharing of limit and used; pad"},
			"one writer and its readers": {steps(
				Step{Line: 10, Share: 0.8, Name: "now", Does: Writes, At: Word(0), Runs: isFirst},
				Step{Line: 11, Share: 0.8, Name: "now", At: Word(0), Runs: isAnother},
			), "true_sharing; true_sharing of now; batch"},
			"data under a lock": {steps(
				Step{Line: 10, Share: 0.3, Name: "mu", Does: Adds, At: Word(0), Calls: []string{Lock}},
				Step{Line: 11, Share: 0.5, Name: "size", Does: Writes, At: Word(8)},
				Step{Line: 12, Share: 0.1, Name: "mu", Does: Adds, At: Word(0), Calls: []string{Unlock}},
			), "lock; lock of mu; shard"},
			"long section":       {Scene{Speedup: n / 2, Idle: 0.5, Blocked: []Step{waiting}}, "lock; lock of mu; shorten"},
			"refused":            {Scene{Speedup: n / 2, Idle: 0.5, Blocked: []Step{waiting}, IsRefused: true}, "lock; lock of mu; shorten"},
			"refused, read lock": {Scene{Speedup: n / 4, Steps: []Step{locks(nil)}, IsRefused: true}, "lock; lock of mu; shard"},
			"refused, word":      {Scene{Speedup: n / 4, Steps: []Step{adds(Word(0))}, IsRefused: true}, "unexplained"},
			"channel":            {steps(Step{Line: 10, Share: 0.8, Name: "jobs", Does: Adds, At: Word(0), Calls: []string{"runtime.chansend1"}}), "lock; lock of jobs; batch"},
			"collector":          {steps(Step{Line: 10, Share: 0.8, Calls: []string{"runtime.mallocgc"}}), "collector"},
			"serial":             {Scene{Speedup: 0.6 * n, Idle: 0.4, Alone: []Step{{Line: 20, Share: 1, InMain: true}}}, "serial"},
			"unequal":            {Scene{Speedup: 0.6 * n, Idle: 0.4, Alone: []Step{{Line: 20, Share: 1}}}, "unequal"},
			"lock in the set-up": {Scene{
				Speedup: 0.6 * n, Idle: 0.4, Alone: []Step{{Line: 20, Share: 1, InMain: true}},
				Blocked: []Step{{Line: 5, Share: 0.4, Name: "mu", Calls: []string{Lock}, InSetUp: true}},
			}, "serial"},
			"slow stage": {Scene{
				Speedup: 0.6 * n, Idle: 0.4, Alone: []Step{{Line: 20, Share: 1}},
				Blocked: []Step{{Line: 5, Share: 0.4, Name: "jobs", Calls: []string{"runtime.chanrecv1"}}},
			}, "idle"},
			"asleep":    {Scene{Speedup: 0.6 * n, Idle: 0.4}, "idle"},
			"busy host": {Scene{Speedup: 1, Taken: n - 1.1}, "other programs"},
			"noisy":     {Scene{Speedup: 0.79 * n}, "undecided"},
		} {
			c.CPUs = cpus
			for c.Seed = range uint64(3) {
				if got := outline(explained(t, c.Scene)); got != c.want {
					t.Errorf("%s on %d CPUs: got %q, want %q", name, cpus, got, c.want)
				}
			}
		}
	}
}

func TestBothLinesAndTheHolderAreNamed(t *testing.T) {
	at := func(line int, role record.Role, name string, offset int64) record.Party {
		return record.Party{Quoted: record.Quoted{Position: fmt.Sprint("m.go:", line), Function: "m.f"}, Role: role, Name: name, Offset: offset}
	}
	r := explained(t, Scene{
		CPUs: 64, Speedup: 2, Idle: 0.3,
		Steps: []Step{
			{Line: 10, Share: 0.9, Name: "stats.misses", Does: Adds, At: Word(24), Runs: isFirst},
			{Line: 11, Share: 0.9, Name: "stats.limit", At: Word(16), Runs: isAnother},
		},
		Blocked: []Step{{Line: 20, Share: 0.3, Name: "mu", Calls: []string{Lock}}}, Holding: []Step{{Line: 25, Share: 0.3, Name: "mu", Calls: []string{Unlock}}},
	})
	want := [][]record.Party{
		{at(11, record.Reader, "stats.limit", 16), at(10, record.Adder, "stats.misses", 24)},
		{at(20, record.Waiter, "", 0), at(25, record.Keeper, "", 0)},
	}
	if len(r.Contests) != 2 || len(r.Scaling.Points) != 7 {
		t.Fatalf("got %+v and %+v", r.Contests, r.Scaling)
	}
	if diff := cmp.Diff(want, [][]record.Party{r.Contests[0].Parties, r.Contests[1].Parties}); diff != "" {
		t.Error(diff)
	}
	if r.Causes[0].Cause != record.Contention {
		t.Errorf("a read that waits for a line is %+v", r.Causes[0])
	}
}

func TestTheHostIsTheReasonOnlyWhereTheCodeIsNot(t *testing.T) {
	for want, host := range map[record.Holder]scaling.Input{
		record.HeldByRAM: {OfBandwidth: 0.9, HostSpeedup: 32}, record.HeldByHost: {OfBandwidth: 0.3, HostSpeedup: 32}, record.HeldByUnknown: {HostSpeedup: 64},
	} {
		w := Scene{CPUs: 64, Speedup: 30}.Workload()
		host.Parallel, host.Program, host.Profile = w.Parallel, &w.Program, causes.NativeRun{Wall: 1, CPU: 64}
		if got := scaling.Study(host, tuning.Default().Scaling).Speedups.Holder; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func BenchmarkStudyOf64CPUs(b *testing.B) {
	w := Scene{CPUs: 64, Speedup: 2, Ticks: evidence.MostTouches / 64, Steps: []Step{{Line: 10, Share: 1, Name: "n", Does: Adds, At: Own(8)}}}.Workload()
	for b.Loop() {
		if _, err := explain.Workload(w, nil, tuning.Default()); err != nil {
			b.Fatal(err)
		}
	}
}
