package measure

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Options has the fields of ridgeline.Options, which documents them.
type Options struct {
	Bench       string
	Count       int
	SampleTime  time.Duration
	Quick       bool
	Deep        bool
	Policies    []roofline.Policy
	CPU         *int
	Budget      int64
	SkipLatency bool
	Caches      map[roofline.Level]int64
	Kernels     []string
	Progress    func(done, total int)
}

// Defaults. Six samples are the fewest that give a 95% interval.
const (
	DefaultCount      = 12
	DefaultSampleTime = 6 * time.Millisecond
	quickCount        = 6
	quickSampleTime   = 3 * time.Millisecond

	minSampleTime = time.Millisecond
	maxCount      = 1_000_000
)

func (o Options) withDefaults() Options {
	if o.Quick {
		o.Count, o.SampleTime = cmp.Or(o.Count, quickCount), cmp.Or(o.SampleTime, quickSampleTime)
	}
	o.Count, o.SampleTime = cmp.Or(o.Count, DefaultCount), cmp.Or(o.SampleTime, DefaultSampleTime)
	o.Bench = cmp.Or(o.Bench, ".")
	return o
}

func (o Options) includes(tier record.Tier) bool {
	switch tier {
	case record.Main:
		return true
	case record.Deep:
		return o.Deep
	}
	return !o.Quick
}

func (o Options) validate() error {
	switch {
	case o.Count < 1 || o.Count > maxCount:
		return countError(o.Count)
	case o.SampleTime < minSampleTime:
		return sampleTimeError(o.SampleTime)
	case o.Quick && o.Deep:
		return errors.New("choose either quick or deep")
	case o.Budget < 0:
		return fmt.Errorf("the memory budget is negative (%d)", o.Budget)
	}
	for level, size := range o.Caches {
		if record.CacheNumber(level) == 0 {
			return fmt.Errorf("unknown cache %q: choose from L1, L2, L3", level)
		}
		if size < 2*minWorkingSet || size > 64*bytesize.GiB {
			return fmt.Errorf("an %s of %s is out of range: use 8KiB to 64GiB", level, bytesize.Format(size))
		}
	}
	return nil
}

// RefuseZeros is for a count or a sample time that the user gave, since here zero would mean the default.
func (o Options) RefuseZeros(countGiven, sampleTimeGiven bool) error {
	switch {
	case countGiven && o.Count == 0:
		return countError(0)
	case sampleTimeGiven && o.SampleTime == 0:
		return sampleTimeError(0)
	}
	return nil
}

func sampleTimeError(length time.Duration) error {
	return fmt.Errorf("a sample time of %v is too short: use %v or more", length, minSampleTime)
}

func countError(count int) error {
	return fmt.Errorf("a count of %d is out of range: use 1 to %d; intervals need %d", count, maxCount, quickCount)
}

// kernelPin fixes the kernel of the cases whose names match.
type kernelPin struct {
	cases  *regexp.Regexp
	kernel string
}

// parsePin reads "NAME" or "REGEXP=NAME". The last "=" parts them, since names hold some too.
func parsePin(text string) (kernelPin, error) {
	cut := strings.LastIndexByte(text, '=')
	cases, err := regexp.Compile(text[:max(cut, 0)])
	if err != nil {
		return kernelPin{}, fmt.Errorf("kernel choice %q: %w", text, err)
	}
	return kernelPin{cases, text[cut+1:]}, nil
}

func join[T ~string](words []T) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}
