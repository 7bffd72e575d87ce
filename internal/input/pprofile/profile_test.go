package pprofile_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

func profileOf(types ...string) *profile.Profile {
	p := &profile.Profile{}
	for _, t := range types {
		name, unit, _ := strings.Cut(t, "/")
		p.SampleType = append(p.SampleType, &profile.ValueType{Type: name, Unit: unit})
	}
	for _, id := range []uint64{1, 2, 300} {
		f := &profile.Function{ID: id, Name: fmt.Sprint("m.f", id), Filename: "/src/m.go"}
		p.Function = append(p.Function, f)
		p.Location = append(p.Location, &profile.Location{ID: id, Line: []profile.Line{{Function: f, Line: int64(id)}}})
	}
	p.Sample = []*profile.Sample{{Location: p.Location, Value: make([]int64, len(types))}}
	return p
}

func encoded(p *profile.Profile) []byte {
	var out bytes.Buffer
	_ = p.WriteUncompressed(&out)
	return out.Bytes()
}

func samplesIn(data []byte) (samples []string, err error) {
	p, err := pprofile.Read(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	err = p.EachSample(func(s *pprofile.Sample) {
		text := fmt.Sprint(s.Values)
		for _, l := range s.Stack {
			text += p.Frames[l.Frames[0]].Function
		}
		samples = append(samples, text)
	})
	return samples, err
}

func TestSamplesAreThoseThatPprofWrote(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		p := profileOf("samples/count", "cpu/nanoseconds")
		var want []string
		p.Sample = nil
		for range rapid.IntRange(1, 5).Draw(t, "samples") {
			s := &profile.Sample{
				Location: rapid.SliceOfN(rapid.SampledFrom(p.Location), 0, 6).Draw(t, "stack"),
				Value:    rapid.SliceOfN(rapid.Int64Min(0), 2, 2).Draw(t, "values"), Label: map[string][]string{"user": {"a"}},
			}
			text := fmt.Sprint(s.Value)
			for _, l := range s.Location {
				text += l.Line[0].Function.Name
			}
			p.Sample, want = append(p.Sample, s), append(want, text)
		}
		got, err := samplesIn(encoded(p))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Error(diff, err)
		}
	})
}

func TestAHeapsFirstMeasureIsTheOneThatPprofShows(t *testing.T) {
	for shown, want := range map[string]record.Measure{"": record.BytesInUse, "alloc_space": record.BytesAllocated} {
		p := profileOf("alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes")
		p.DefaultSampleType = shown
		if read, err := pprofile.Read(bytes.NewReader(encoded(p))); err != nil || len(read.Measures) != 2 || read.Measures[0].Measure != want {
			t.Errorf("%q: got %+v, %v", shown, read, err)
		}
	}
}

func TestWhatCannotBeUsedIsRefusedWithTheReason(t *testing.T) {
	edited := func(edit func(*profile.Profile)) []byte {
		p := profileOf("cpu/nanoseconds")
		edit(p)
		return encoded(p)
	}
	whole := encoded(profileOf("cpu/nanoseconds"))
	for want, data := range map[string][]byte{
		"not a profile":     []byte("BenchmarkA 1 1 ns/op\n"),
		"cut off":           whole[:len(whole)-9],
		"delay/nanoseconds": encoded(profileOf("contentions/count", "delay/nanoseconds")),
		"negative":          edited(func(p *profile.Profile) { p.Sample[0].Value[0] = -1 }),
		"damaged":           edited(func(p *profile.Profile) { p.Location = p.Location[:2] }),
		"no names": edited(func(p *profile.Profile) {
			p.Function = nil
			for _, l := range p.Location {
				l.Line = nil
			}
		}),
	} {
		if _, err := samplesIn(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := samplesIn(nil); !errors.Is(err, pprofile.ErrNotAProfile) {
		t.Errorf("an empty file: got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(encoded(profileOf("samples/count", "cpu/nanoseconds")))
	f.Fuzz(func(t *testing.T, data []byte) {
		samples, err := samplesIn(data)
		if p, refused := profile.ParseUncompressed(data); err == nil && refused == nil && len(p.Sample) != len(samples) {
			t.Errorf("got %d samples of %d", len(samples), len(p.Sample))
		}
	})
}
