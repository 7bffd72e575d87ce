package explain

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/analysis/causes"
	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// tallied is one measure of a pprof profile, added up.
type tallied struct {
	frames []pprofile.Frame
	// functions has each name once, and functionOf each frame's index in it.
	functions  []string
	functionOf []int32
	hasCause   []bool // by function
	isOwn      []bool // by frame

	total, objects float64
	// flat and cumulative are by function, as `pprof -top` has them. blamed and ofLine are their like by frame.
	flat, cumulative, blamed, ofLine []float64
	// stacks each end with their innermost line of the user's.
	stacks []*talliedStack
	byKey  map[string]*talliedStack
	key    []byte
}

type talliedStack struct {
	frames          []evidence.FrameID
	amount, objects float64
}

func newTallied(frames []pprofile.Frame) *tallied {
	t := &tallied{frames: frames, byKey: map[string]*talliedStack{}, blamed: make([]float64, len(frames)), ofLine: make([]float64, len(frames))}
	indexes, classes := map[string]int32{}, causes.NewClassifier()
	for _, frame := range frames {
		if _, known := indexes[frame.Function]; !known {
			indexes[frame.Function], t.functions = int32(len(t.functions)), append(t.functions, frame.Function)
			t.hasCause = append(t.hasCause, classes.HasMeasuredCause(causes.Stack{{Frames: []causes.Frame{frame.Frame}}}))
		}
		t.functionOf, t.isOwn = append(t.functionOf, indexes[frame.Function]), append(t.isOwn, frame.Own)
	}
	t.flat, t.cumulative = make([]float64, len(t.functions)), make([]float64, len(t.functions))
	return t
}

func tallyProfile(p *pprofile.Imported, m pprofile.Measure) (*tallied, error) {
	t := newTallied(p.Frames)
	// A function or a line counts once in a sample, however often it recurs. These hold the last sample that had each.
	lastOfFunction, lastOfLine, number := make([]int, len(t.functions)), make([]int, len(t.frames)), 0
	var inner []evidence.FrameID
	err := p.EachSample(func(s *pprofile.Sample) {
		amount, objects := float64(s.Values[m.Amount]), float64(s.Values[m.Objects])
		if amount == 0 || len(s.Stack) == 0 {
			return
		}
		number++
		t.total += amount
		t.objects += objects
		t.flat[t.functionOf[s.Stack[0].Frames[0]]] += amount
		inner = inner[:0]
		for _, location := range s.Stack {
			for _, id := range location.Frames {
				if function := t.functionOf[id]; lastOfFunction[function] != number {
					lastOfFunction[function] = number
					t.cumulative[function] += amount
				}
				if t.isOwn[id] && lastOfLine[id] != number {
					lastOfLine[id] = number
					t.ofLine[id] += amount
				}
				if len(inner) == 0 || !t.isOwn[inner[len(inner)-1]] {
					inner = append(inner, id)
				}
			}
		}
		t.add(inner, amount, objects)
	})
	return t, err
}

// add tells stacks apart by their functions and their blamed line. Once there are very many, it keeps of a new one only
// that line and the functions that give it a cause. If the line has had a notable share so far, it keeps what that calls too.
func (t *tallied) add(frames []evidence.FrameID, amount, objects float64) {
	const mostWhole, notable = 10_000, 0.001
	line := frames[len(frames)-1]
	if !t.isOwn[line] {
		line = frames[0]
	}
	t.blamed[line] += amount
	if len(t.stacks) >= mostWhole {
		isNotable := t.blamed[line] >= notable*t.total
		if !isNotable || t.byKey[string(t.keyOf(frames, line))] == nil {
			frames = t.shortened(frames, line, isNotable)
		}
	}
	key := t.keyOf(frames, line)
	stack := t.byKey[string(key)]
	if stack == nil {
		stack = &talliedStack{frames: slices.Clone(frames)}
		t.byKey[string(key)], t.stacks = stack, append(t.stacks, stack)
	}
	stack.amount += amount
	stack.objects += objects
}

// keyOf returns the same memory each time.
func (t *tallied) keyOf(frames []evidence.FrameID, line evidence.FrameID) []byte {
	t.key = binary.AppendUvarint(t.key[:0], uint64(line))
	for _, id := range frames {
		t.key = binary.AppendUvarint(t.key, uint64(t.functionOf[id]))
	}
	return t.key
}

// shortened works in place.
func (t *tallied) shortened(frames []evidence.FrameID, line evidence.FrameID, keepsCall bool) []evidence.FrameID {
	kept := frames[:0]
	for i, id := range frames {
		if id == line || t.hasCause[t.functionOf[id]] || keepsCall && t.isOwn[line] && i == len(frames)-2 {
			kept = append(kept, id)
		}
	}
	return kept
}

// samples has each frame as a function of its own, as pprof has one that was inlined.
func (t *tallied) samples(cause record.Cause) (samples []causes.Sample) {
	locations := make([]*causes.Location, len(t.frames))
	for _, s := range t.stacks {
		stack := make(causes.Stack, len(s.frames))
		for i, id := range s.frames {
			if locations[id] == nil {
				locations[id] = &causes.Location{Frames: []causes.Frame{t.frames[id].Frame}, Instruction: pipeline.Nowhere}
			}
			stack[i] = locations[id]
		}
		samples = append(samples, causes.Sample{Stack: stack.Interrupted(), Count: s.amount, Cause: cause})
	}
	return samples
}

// parts returns the functions with the most of their own, and the user's that call much.
func (t *tallied) parts() []record.Part {
	const leastCumulative = 0.1
	firstFrames := map[int32]pprofile.Frame{}
	for id, frame := range slices.Backward(t.frames) {
		if function := t.functionOf[id]; t.flat[function] >= leastShare*t.total || frame.Own && t.cumulative[function] >= leastCumulative*t.total {
			firstFrames[function] = frame
		}
	}
	functions := slices.SortedFunc(maps.Keys(firstFrames), func(a, b int32) int {
		return cmp.Or(cmp.Compare(t.flat[b], t.flat[a]), cmp.Compare(t.cumulative[b], t.cumulative[a]), cmp.Compare(a, b))
	})
	parts := []record.Part{}
	for _, function := range functions[:min(len(functions), mostParts)] {
		frame := firstFrames[function]
		frame.Line = cmp.Or(frame.Declared, frame.Line)
		parts = append(parts, record.Part{
			Name: shortName(frame.Function), Position: frame.Position(),
			TimeShare: record.Tidy(t.flat[function] / t.total), CumulativeShare: record.Tidy(t.cumulative[function] / t.total),
		})
	}
	return parts
}
