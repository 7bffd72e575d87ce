package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// debugInfo reads a unit when an address in it is first asked for. What is damaged has no lines.
type debugInfo struct {
	data  *dwarf.Data
	units []span[*unit]
	// byAddress is nil until the globals are first wanted.
	byAddress map[uint64]global
}

// span is something that holds from one address up to another.
type span[T any] struct {
	low, high uint64
	value     T
}

func find[T any](spans []span[T], address uint64) (value T, found bool) {
	i, _ := slices.BinarySearchFunc(spans, address,
		func(s span[T], address uint64) int { return cmp.Compare(s.low, address+1) })
	if i == 0 || address >= spans[i-1].high {
		return value, false
	}
	return spans[i-1].value, true
}

func sortSpans[T any](spans []span[T]) {
	slices.SortStableFunc(spans, func(a, b span[T]) int { return cmp.Compare(a.low, b.low) })
}

type unit struct {
	entry *dwarf.Entry // nil once it has been read
	lines []span[evidence.Frame]
	// functions holds each one's inlined calls, the outer ones before those inside them.
	functions   []span[*[]span[inlinedCall]]
	subprograms []span[dwarf.Offset]
}

type inlinedCall struct {
	callee dwarf.Offset
	from   evidence.Frame
}

func readDebugInfo(file *elf.File) *debugInfo {
	data, err := file.DWARF()
	if err != nil {
		return &debugInfo{}
	}
	d := &debugInfo{data: data}
	for entries := data.Reader(); ; entries.SkipChildren() {
		entry, _ := entries.Next()
		if entry == nil {
			sortSpans(d.units)
			return d
		}
		d.units = append(d.units, spansOf(data, entry, &unit{entry: entry})...)
	}
}

func spansOf[T any](data *dwarf.Data, entry *dwarf.Entry, value T) (spans []span[T]) {
	ranges, _ := data.Ranges(entry)
	for _, r := range ranges {
		spans = append(spans, span[T]{r[0], r[1], value})
	}
	return spans
}

// frames leaves the outermost function's name to the caller.
func (d *debugInfo) frames(address uint64) []evidence.Frame {
	if d == nil {
		return nil
	}
	u, found := find(d.units, address)
	if !found {
		return nil
	}
	if u.entry != nil {
		u.readFunctions(d.data, u.readLines(d.data))
		u.entry = nil
	}
	innermost, found := find(u.lines, address)
	if !found {
		return nil
	}
	frames := []evidence.Frame{innermost}
	if calls, found := find(u.functions, address); found {
		for _, call := range slices.Backward(*calls) {
			if call.low <= address && address < call.high {
				frames[len(frames)-1].Function = d.nameOf(call.value.callee)
				frames = append(frames, call.value.from)
			}
		}
	}
	return frames
}

func (u *unit) readLines(data *dwarf.Data) []*dwarf.LineFile {
	lines, _ := data.LineReader(u.entry)
	if lines == nil {
		return nil
	}
	for before, row := (dwarf.LineEntry{}), (dwarf.LineEntry{}); lines.Next(&row) == nil; before = row {
		if before.File != nil && !before.EndSequence && row.Address > before.Address {
			u.lines = append(u.lines,
				span[evidence.Frame]{before.Address, row.Address, evidence.Frame{File: before.File.Name, Line: before.Line}})
		}
	}
	sortSpans(u.lines)
	return lines.Files()
}

func (u *unit) readFunctions(data *dwarf.Data, files []*dwarf.LineFile) {
	entries := data.Reader()
	entries.Seek(u.entry.Offset)
	calls := new([]span[inlinedCall])
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		switch {
		case entry.Tag == dwarf.TagCompileUnit && entry.Offset != u.entry.Offset:
			sortSpans(u.functions)
			sortSpans(u.subprograms)
			return
		case entry.Tag == dwarf.TagSubprogram:
			own := new([]span[inlinedCall])
			if spans := spansOf(data, entry, own); len(spans) > 0 {
				u.functions, calls = append(u.functions, spans...), own
				u.subprograms = append(u.subprograms, spansOf(data, entry, entry.Offset)...)
			}
		case entry.Tag == dwarf.TagInlinedSubroutine:
			var call inlinedCall
			call.callee, _ = entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
			line, _ := entry.Val(dwarf.AttrCallLine).(int64)
			if file, _ := entry.Val(dwarf.AttrCallFile).(int64); file >= 0 && file < int64(len(files)) &&
				files[file] != nil {
				call.from = evidence.Frame{File: files[file].Name, Line: int(line)}
			}
			*calls = append(*calls, spansOf(data, entry, call)...)
		}
	}
	sortSpans(u.functions)
	sortSpans(u.subprograms)
}

// nameOf follows a definition to its declaration, which in C++ has the name.
func (d *debugInfo) nameOf(function dwarf.Offset) string {
	const mostHops = 4
	for range mostHops {
		entries := d.data.Reader()
		entries.Seek(function)
		entry, _ := entries.Next()
		if entry == nil {
			break
		}
		if name, named := cmp.Or(entry.Val(dwarf.AttrLinkageName), entry.Val(dwarf.AttrName)).(string); named {
			return readable(name)
		}
		function, _ = cmp.Or(entry.Val(dwarf.AttrSpecification), entry.Val(dwarf.AttrAbstractOrigin)).(dwarf.Offset)
	}
	return "inlined code"
}
