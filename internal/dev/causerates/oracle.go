package main

import (
	"context"
	"regexp"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

// oracle is what plain `go test -cpuprofile` says, in percent.
type oracle struct {
	// These are what `go tool pprof -focus` would give.
	allocation, locking float64
	// flat is that of `go tool pprof -top -noinlines`, by short name.
	flat map[string]float64
}

var (
	allocating = regexp.MustCompile(`mallocgc|gcBgMarkWorker|bgsweep|bgscavenge|gcWriteBarrier|wbBufFlush|bulkBarrier|gcStart|gcMark`)
	locking    = regexp.MustCompile(`sync\.\(\*(RW)?Mutex\)|runtime\.(chan(send|recv)|selectgo)`)
)

func (b *realBenchmark) askPprof(ctx context.Context) (oracle, error) {
	data, err := b.kept(ctx, ".pprof", func(path string) error {
		_, err := b.scratch.Output(ctx, process.Command{Dir: b.dir, Args: []string{
			"go", "test", "-vet=off", "-run=^$", "-bench=" + gotest.Only(b.name), "-benchtime=10s", "-cpuprofile=" + path, "-o", b.scratch.Dir,
		}})
		return err
	})
	if err != nil {
		return oracle{}, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return oracle{}, err
	}
	all := samplesIn(p)
	beneath := func(focus *regexp.Regexp) float64 {
		focused := p.Copy()
		focused.FilterSamplesByName(focus, nil, nil, nil)
		return 100 * samplesIn(focused) / all
	}
	o := oracle{beneath(allocating), beneath(locking), map[string]float64{}}
	for _, s := range p.Sample {
		if lines := s.Location[0].Line; len(lines) > 0 {
			o.flat[evidence.ShortName(evidence.WithoutTypeArguments(lines[len(lines)-1].Function.Name))] += 100 * float64(s.Value[0]) / all
		}
	}
	return o, nil
}

func samplesIn(p *profile.Profile) (n float64) {
	for _, s := range p.Sample {
		n += float64(s.Value[0])
	}
	return n
}
