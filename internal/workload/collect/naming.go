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

// operandsAt returns none where the source is not at hand.
func (r *recorder) operandsAt(frame evidence.Frame) []source.Operand {
	if file := r.sources(frame.Path); frame.Path != "" && file != nil {
		return source.Operands(file.Text(frame.Line))
	}
	return nil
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
		return r.nameSubject(use)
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
)

// nameSubject names the lock or the channel that a line uses. A deferred unlock runs at a return, so it looks upwards from there.
func (r *recorder) nameSubject(use evidence.Use) symbols.Member {
	const farthest = 200 // lines
	frame := r.Program.Frames[use.Frame]
	isIt := func(o source.Operand) bool {
		if use.IsInside() {
			return o.Method != "" && strings.HasSuffix(use.Called, "."+o.Method)
		}
		return o.Handed || use.Primitive == evidence.Mutex && isLocking.MatchString(o.Method)
	}
	step := -1
	if strings.Contains(use.Called, "select") { // whose cases come after it
		step = 1
	}
	for tried := 0; tried < farthest && frame.Line > 0; tried++ {
		operands := r.operandsAt(frame)
		if last := len(operands) - 1; last > 0 && isGuard.MatchString(r.sources(frame.Path).Text(frame.Line)) {
			operands[last].Method = "lock"
		}
		if at := slices.IndexFunc(operands, isIt); at >= 0 && (tried == 0 || use.Primitive == evidence.Channel || !operands[at].Handed) {
			m, _ := r.memberOf(use.Place, operands[at])
			return m
		}
		frame.Line += step
	}
	return symbols.Member{}
}

// nameSubjects does so for every stack that has a lock or a channel. A dump has no addresses, and so no types, so those come last.
func (r *recorder) nameSubjects() {
	p, subjects := r.Parallel, map[evidence.FrameID]string{}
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
	for _, stack := range stacks {
		use, found := r.Program.UseIn(stack)
		if _, isKnown := subjects[use.Frame]; found && use.Primitive != 0 && !isKnown {
			subjects[use.Frame] = r.nameSubject(use).Name
		}
	}
	p.Subjects = subjects
}
