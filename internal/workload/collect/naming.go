package collect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
	"github.com/ridgeline-go/ridgeline/internal/workload/source"
	"github.com/ridgeline-go/ridgeline/internal/workload/symbols"
)

// A global is known by its address. Nothing records the type of an object on the heap, so that is known by the line that
// uses it: of the line's operands, the one whose role, offset and size fit the instruction best.

// siteOf returns the site of a place that has been recorded.
func (r *recorder) siteOf(id evidence.PlaceID) symbols.Site {
	place := r.Program.Places[id]
	for file, object := range r.objects {
		if object == place.Object {
			return symbols.Site{Object: file, Address: place.Address}
		}
	}
	return symbols.Site{}
}

// textAt returns "" where the source is not at hand.
func (r *recorder) textAt(frame evidence.Frame) string {
	if file := r.sources(frame.Path); frame.Path != "" && file != nil {
		return file.Text(frame.Line)
	}
	return ""
}

func (r *recorder) operandsAt(frame evidence.Frame) []source.Operand {
	return source.Operands(r.textAt(frame))
}

// memberOf falls back on the operand as it is written.
func (r *recorder) memberOf(at evidence.PlaceID, o source.Operand) (m symbols.Member, isTyped bool) {
	if isLocking.MatchString(o.Method) {
		for _, embedded := range []string{"Mutex", "RWMutex"} {
			if m, isTyped = r.table.MemberOf(r.siteOf(at), append(slices.Clip(o.Path), embedded)); isTyped {
				return m, true
			}
		}
	}
	if m, isTyped = r.table.MemberOf(r.siteOf(at), o.Path); isTyped {
		return m, true
	}
	return symbols.Member{Name: o.String()}, false
}

// nameAccess returns the zero value if the line is not at hand.
func (r *recorder) nameAccess(stack evidence.Stack, access instr.Access) (best symbols.Member) {
	use, found := r.Program.UseIn(stack)
	if !found {
		return best
	}
	if use.Primitive != 0 {
		best, _ = r.nameSubject(use)
		return best
	}
	bestScore := 0
	for _, whole := range r.operandsAt(r.Program.Frames[use.Frame]) {
		// On the way to c.slots[i].n, the line also reads c.slots.
		for length := len(whole.Path); length > 0 && (length == len(whole.Path) || !access.Writes && use.Called == ""); length-- {
			o := source.Operand{Path: whole.Path[:length]}
			if length == len(whole.Path) {
				o = whole
			}
			m, isTyped := r.memberOf(use.Place, o)
			if score := fitOf(o, m, isTyped, access, use.Called != ""); score > bestScore {
				best, bestScore = m, score
			}
		}
	}
	return best
}

// fitOf scores an operand. inCall says that the access is in the library's code, such as an atomic's method.
func fitOf(o source.Operand, m symbols.Member, isTyped bool, access instr.Access, inCall bool) int {
	score := 1
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{inCall && (o.Method != "" || o.Handed), 6},
		{access.Writes && (o.Changed || o.Handed), 6},
		{len(o.Path) > 1, 2},
		{isTyped && len(o.Path) > 1 && m.Within != "" && m.Offset <= access.Offset && access.Offset < m.Offset+m.Bytes, 3},
		{isTyped && m.Bytes == int64(access.Bytes), 1},
		{isTyped, 1},
	} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score
}

var (
	isLocking = regexp.MustCompile(`^(?:(?:Try)?R?(?:Lock|Unlock)|(?:un)?lock|read|write)$`)
	// isGuard matches the line on which C++ takes the lock that it names last.
	isGuard = regexp.MustCompile(`\b(?:lock_guard|(?:unique|shared|scoped)_lock)\b`)
	// isDeferred matches Go's defer, and Rust's guard.
	isDeferred = regexp.MustCompile(`^\s*(?:defer|let)\s`)
	// startsFunction takes any line without indentation for the head of one.
	startsFunction = regexp.MustCompile(`^[\pL_]|\b(?:func|fn)\b.*\{\s*$`)
)

// nameSubject names the lock or the channel that a line uses. It gives no name where there are several, and then their addresses may tell.
func (r *recorder) nameSubject(use evidence.Use) (m symbols.Member, written string) {
	frame := r.Program.Frames[use.Frame]
	subjects := r.subjectsAt(frame, use)
	if len(subjects) == 0 && strings.Contains(strings.ToLower(use.Entry), "unlock") {
		subjects = r.releasedAtReturn(frame, use)
	}
	subjects = slices.CompactFunc(subjects, func(a, b source.Operand) bool { return a.String() == b.String() })
	if len(subjects) == 1 || len(subjects) > 0 && use.Primitive == evidence.Channel {
		m, _ = r.memberOf(use.Place, subjects[0])
		written = subjects[0].String()
	}
	return m, written
}

func (r *recorder) subjectsAt(frame evidence.Frame, use evidence.Use) []source.Operand {
	operands := r.operandsAt(frame)
	if last := len(operands) - 1; last > 0 && isGuard.MatchString(r.textAt(frame)) {
		return operands[last:]
	}
	return slices.DeleteFunc(operands, func(o source.Operand) bool {
		switch {
		case use.IsInside():
			return o.Method == "" || !strings.HasSuffix(use.Called, "."+o.Method)
		case use.Primitive == evidence.Channel:
			return !o.Handed
		case strings.HasSuffix(frame.File, ".go"):
			return !isLocking.MatchString(o.Method)
		}
		return !o.Handed && !isLocking.MatchString(o.Method)
	})
}

// releasedAtReturn returns the locks that the lines above one have deferred the unlocking of, up to the start of their function.
func (r *recorder) releasedAtReturn(frame evidence.Frame, use evidence.Use) (subjects []source.Operand) {
	const farthest = 500 // lines
	for end := max(0, frame.Line-farthest); frame.Line > end && !startsFunction.MatchString(r.textAt(frame)); frame.Line-- {
		if text := r.textAt(frame); isDeferred.MatchString(text) || isGuard.MatchString(text) {
			subjects = append(subjects, r.subjectsAt(frame, use)...)
		}
	}
	return subjects
}

// nameSubjects does so for every stack that has a lock or a channel.
func (r *recorder) nameSubjects() {
	p := r.Parallel
	var stacks []evidence.Stack
	for stack := range r.Stacks {
		stacks = append(stacks, stack)
	}
	for _, wait := range p.Waits {
		stacks = append(stacks, wait.Stack)
	}
	if p.Memory != nil {
		for _, access := range p.Memory.Accesses {
			stacks = append(stacks, access.Stack)
		}
		for _, lone := range p.Memory.Alone {
			stacks = append(stacks, lone.Stack)
		}
	}
	for _, g := range slices.Concat(r.Profile.Dumps...) {
		stacks = append(stacks, g.Stack)
	}
	// A dump has no addresses, and a deferred call runs in a wrapper, so only some of a function's places know its variables' types.
	type operand struct{ function, written string }
	operands, names, tried := map[evidence.FrameID]operand{}, map[operand]string{}, map[evidence.Use]bool{}
	for _, stack := range stacks {
		use, found := r.Program.UseIn(stack)
		if !found || use.Primitive == 0 || tried[use] {
			continue
		}
		m, written := r.nameSubject(use)
		o := operand{r.Program.Frames[use.Frame].Function, written}
		if tried[use] = true; written != "" {
			operands[use.Frame] = o
		}
		if names[o] == "" || m.Name != written {
			names[o] = m.Name
		}
	}
	p.Subjects = map[evidence.FrameID]string{}
	for frame, o := range operands {
		p.Subjects[frame] = names[o]
	}
}
