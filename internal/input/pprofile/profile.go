// Package pprofile reads a CPU or heap profile in pprof's format.
//
// pprof's own package reads all but the samples. It would hold each of those as several objects, which for
// a large profile take ten times the file's size. So they stay as they are in the file, and are decoded as they are used.
package pprofile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// MaxBytes limits a profile, uncompressed.
const MaxBytes = 512 << 20

// Imported is one that has been read.
type Imported struct {
	// Measures starts with the one that pprof shows.
	Measures []Measure
	// Began is zero if the profile does not say.
	Began time.Time
	// Period is the nanoseconds or the bytes that a sample stands for, or 0.
	Period int64
	// Program is the path at which that ran, and BuildID tells its file. Either may be "".
	Program, BuildID string
	// Frames holds each line once.
	Frames    []Frame
	Locations []*Location

	// The first inOrder locations have the IDs from 1 on, as nearly all do.
	inOrder uint64
	byID    map[uint64]*Location
	values  int // in a sample
	encoded []byte
}

// Measure is a thing that a profile has for each sample.
type Measure struct {
	record.Measure
	// Amount is the index of its nanoseconds or bytes among a sample's values. Objects is that of the number of a heap's.
	Amount, Objects int
}

// Frame is a line of a function. Its Path is as the program's compiler saw it.
type Frame struct {
	evidence.Frame
	// Declared is the line of its function's declaration, or 0.
	Declared int
}

// Location is an address, and the lines that it stands for.
type Location struct {
	Address uint64
	// Symbol is the linker's name of the function that holds it.
	Symbol string
	// Frames starts with the innermost inlined function, and is never empty.
	Frames []evidence.FrameID
}

// ErrNotAProfile is the error for bytes that do not even start as one.
var ErrNotAProfile = errors.New("it is not a profile in pprof's format")

// Read takes one that is no longer compressed.
func Read(r io.Reader) (*Imported, error) {
	encoded, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is cut off or damaged: %w", err)
	case len(encoded) > MaxBytes:
		return nil, errors.New("the profile is larger than the limit of 512 MiB, uncompressed")
	}
	rest, err := withoutSamples(encoded)
	if err != nil {
		return nil, err
	}
	parsed, err := profile.ParseUncompressed(rest)
	if err == nil {
		err = parsed.CheckValid()
	}
	if err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	}
	p := &Imported{Period: parsed.Period, encoded: encoded, values: len(parsed.SampleType), byID: map[uint64]*Location{}}
	if p.Measures, err = measuresOf(parsed); err != nil {
		return nil, err
	}
	if parsed.TimeNanos > 0 {
		p.Began = time.Unix(0, parsed.TimeNanos)
	}
	if len(parsed.Mapping) > 0 {
		p.Program, p.BuildID = parsed.Mapping[0].File, parsed.Mapping[0].BuildID
	}
	if len(parsed.Function) == 0 && len(parsed.Location) > 0 {
		return nil, errors.New("the profile has no names of functions: add them with `go tool pprof -proto PROGRAM FILE > NEW`")
	}
	p.addLocations(parsed.Location)
	return p, nil
}

func measuresOf(parsed *profile.Profile) (measures []Measure, err error) {
	var names []string
	for _, t := range parsed.SampleType {
		names = append(names, t.Type+"/"+t.Unit)
	}
	for _, known := range []struct {
		measure         record.Measure
		amount, objects string
	}{
		{record.CPUTime, "cpu/nanoseconds", "cpu/nanoseconds"},
		{record.BytesInUse, "inuse_space/bytes", "inuse_objects/count"},
		{record.BytesAllocated, "alloc_space/bytes", "alloc_objects/count"},
	} {
		if m := (Measure{known.measure, slices.Index(names, known.amount), slices.Index(names, known.objects)}); min(m.Amount, m.Objects) >= 0 {
			measures = append(measures, m)
		}
	}
	if len(measures) == 0 {
		return nil, fmt.Errorf("it is neither a CPU nor a heap profile: its samples are of %.200q", strings.Join(names, ", "))
	}
	if strings.HasPrefix(parsed.DefaultSampleType, "alloc_") {
		slices.Reverse(measures)
	}
	return measures, nil
}

func (p *Imported) addLocations(locations []*profile.Location) {
	known := map[Frame]evidence.FrameID{}
	idOf := func(frame Frame) evidence.FrameID {
		id, isKnown := known[frame]
		if !isKnown {
			id = evidence.FrameID(len(p.Frames))
			known[frame], p.Frames = id, append(p.Frames, frame)
		}
		return id
	}
	names := map[*profile.Function]string{}
	for _, l := range locations {
		location := &Location{Address: l.Address}
		for _, line := range l.Line {
			f := line.Function
			if names[f] == "" {
				names[f] = cmp.Or(evidence.WithoutTypeArguments(f.Name), "unknown code")
			}
			frame := evidence.Frame{Function: names[f], Line: int(line.Line), Path: strings.ReplaceAll(f.Filename, `\`, "/")}
			if frame.Path != "" {
				frame.File = fmt.Sprintf("%.200s", path.Base(frame.Path))
			}
			location.Symbol, location.Frames = f.Name, append(location.Frames, idOf(Frame{frame, int(f.StartLine)}))
		}
		if len(location.Frames) == 0 {
			name := evidence.Unnamed + path.Base(cmp.Or(l.Mapping, &profile.Mapping{File: "no file"}).File)
			location.Frames = append(location.Frames, idOf(Frame{Frame: evidence.Frame{Function: name}}))
		}
		if l.ID == p.inOrder+1 && p.inOrder == uint64(len(p.Locations)) {
			p.inOrder++
		}
		p.byID[l.ID], p.Locations = location, append(p.Locations, location)
	}
}
