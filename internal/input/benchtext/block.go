package benchtext

import (
	"bytes"
	"fmt"
	"hash"
	"hash/fnv"
	"math"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// block is what has been read of one test binary's output.
type block struct {
	number int
	headed bool   // it started with a header
	open   bool   // a PASS is due
	first  string // its first benchmark that is not the suite's

	calibrated bool // it has a count of iterations that nobody would ask for
	firstLine  int
	series     []*Series
	names      map[string]bool // of series[:named], made only if a label asks
	named      int
	digest     hash.Hash64
}

// blocks is what is remembered of those that have ended.
type blocks struct {
	seen      map[uint64]bool
	anonymous map[*Series]*sightings
	last      block
}

// sightings is how a benchmark appeared in blocks that name no package.
type sightings struct {
	first                string // the first benchmark of the first such block
	lowestTop, topBottom float64
}

func (p *parser) newBlock() {
	p.block = block{number: p.block.number + 1, digest: fnv.New64a()}
	p.header.fresh = map[string]bool{}
}

// addToBlock comes before a result's values are added to its series.
func (p *parser) addToBlock(s *Series, iterations int) {
	b := &p.block
	b.calibrated = b.calibrated || iterations > 10 && iterations%10 != 0
	p.labels.sawSample(s.Name, b.hasSampled)
	if b.first == "" {
		b.first, b.firstLine = s.Name, p.line.Number
		b.digest.Write([]byte(s.Package + s.Processor + s.Labels))
	}
	b.open = true
	b.digest.Write(p.line.Text)
	if s.lastBlock != b.number {
		s.lastBlock, b.series = b.number, append(b.series, s)
		for i := range s.Metrics {
			s.Metrics[i].earlier = len(s.Metrics[i].Values)
		}
	}
}

func (b *block) hasSampled(name string) bool {
	if b.names == nil {
		b.names = map[string]bool{}
	}
	for _, s := range b.series[b.named:] {
		b.names[s.Name] = true
	}
	b.named = len(b.series)
	return b.names[name]
}

func (p *parser) endBlock() {
	p.confirmFailures()
	p.abandon()
	// Samples that never vary may well come out the same twice.
	digest, varies := p.block.digest.Sum64(), slices.ContainsFunc(p.block.series, variesInLastBlock)
	switch {
	case p.blocks.seen[digest]:
		p.dropBlock(p.block)
		p.blocks.last = block{}
	case p.block.headed && p.header.pkg == "":
		p.checkAnonymous()
	}
	if varies {
		p.blocks.seen[digest] = true
	}
	p.newBlock()
}

func (s *Series) timesInLastBlock() []float64 {
	if i := s.index(record.TimeUnit); i >= 0 {
		return s.Metrics[i].Values[s.Metrics[i].earlier:]
	}
	return nil
}

func variesInLastBlock(s *Series) bool {
	times := s.timesInLastBlock()
	return len(times) > 1 && slices.Min(times) != slices.Max(times)
}

// checkTimedEnd takes a line that ends a block. With the time on its "ok" line, and a count
// of iterations that testing chose, even a block of single samples does not recur by chance.
func (p *parser) checkTimedEnd(text []byte) {
	last := p.blocks.last
	if !last.calibrated || bytes.HasSuffix(text, []byte("PASS")) {
		return
	}
	p.blocks.last = block{}
	last.digest.Write(text)
	digest := last.digest.Sum64()
	if p.blocks.seen[digest] {
		p.dropBlock(last)
	}
	p.blocks.seen[digest] = true
}

func (p *parser) dropBlock(b block) {
	for _, s := range b.series {
		for i, m := range s.Metrics {
			s.Metrics[i].Values = m.Values[:m.earlier]
		}
		s.Metrics = slices.DeleteFunc(s.Metrics, func(m Metric) bool { return len(m.Values) == 0 })
	}
	p.notes.add(b.firstLine, "a run repeats an earlier one, sample for sample, and counts once")
}

// checkAnonymous looks for signs that blocks without a package are from different
// binaries, whose benchmarks of one name must not pass for one benchmark.
func (p *parser) checkAnonymous() {
	const apart, enough = 1.05, 3
	for _, s := range p.block.series {
		seen := p.blocks.anonymous[s]
		if seen == nil {
			seen = &sightings{first: p.block.first, lowestTop: math.Inf(1)}
			p.blocks.anonymous[s] = seen
		}
		if times := s.timesInLastBlock(); len(times) >= enough {
			seen.lowestTop = min(seen.lowestTop, slices.Max(times))
			seen.topBottom = max(seen.topBottom, slices.Min(times))
		}
		if seen.first != p.block.first || seen.topBottom > apart*seen.lowestTop {
			p.problems.add(p.block.firstLine, fmt.Sprintf(
				`Benchmark%.80s cannot be told from another of that name: put a "pkg: NAME" line before each binary's output`, s.Name))
		}
	}
}
