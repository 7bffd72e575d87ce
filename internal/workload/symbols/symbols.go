// Package symbols reads code, functions and source lines from a Linux program and its libraries.
//
// A function's name comes from Go's own table or the ELF symbols, and a line from DWARF, which
// also tells what was inlined where. Go's table has the innermost line where DWARF is missing.
package symbols

import (
	"cmp"
	"debug/elf"
	"debug/gosym"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

// Site is an address as an object file has it, wherever that was loaded.
type Site struct {
	Object  string
	Address uint64
}

// Compare orders sites by object and address.
func (s Site) Compare(other Site) int {
	return cmp.Or(strings.Compare(s.Object, other.Object), cmp.Compare(s.Address, other.Address))
}

// Plus returns the site that many bytes on.
func (s Site) Plus(offset int64) Site { return Site{s.Object, s.Address + uint64(offset)} }

// Table reads each object when it is first asked for. The zero value is ready.
type Table struct {
	// Twins names, for an object, another file of the same code that has its DWARF.
	Twins   map[string]string
	objects map[string]*object
	// namesakes holds the entries of the functions that have one readable name, as they were first asked for.
	namesakes map[string][]Site
}

type object struct {
	segments  []segment
	functions []function // by entry
	data      []span[variable]
	goTable   *gosym.Table
	lines     *debugInfo
	types     goTypes
}

// segment is some executable code.
type segment struct {
	address, offset uint64
	code            []byte
}

type function struct {
	name       string
	entry, end uint64
}

// object returns an empty one for code that has no readable file.
func (t *Table) object(path string) *object {
	if o := t.objects[path]; o != nil {
		return o
	}
	if t.objects == nil {
		t.objects = map[string]*object{}
	}
	o := &object{}
	t.objects[path] = o
	file, err := elf.Open(path)
	if err != nil {
		return o
	}
	defer file.Close()
	for _, p := range file.Progs {
		if p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 {
			code, _ := io.ReadAll(p.Open()) // what is missing is code in no file
			o.segments = append(o.segments, segment{p.Vaddr, p.Off, code})
		}
	}
	described := file
	if twin, err := elf.Open(cmp.Or(t.Twins[path], debugFileOf(file))); err == nil {
		defer twin.Close()
		described = twin
	}
	o.readFunctions(file, described)
	o.data = variablesOf(file, described)
	o.lines = readDebugInfo(described)
	return o
}

// BuildID returns a program's in hexadecimal, or "".
func BuildID(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return buildIDOf(file)
}

func buildIDOf(file *elf.File) string {
	const header = 16
	if section := file.Section(".note.gnu.build-id"); section != nil {
		if note, _ := section.Data(); len(note) > header+1 {
			return hex.EncodeToString(note[header:])
		}
	}
	return ""
}

// debugFileOf returns where a distribution keeps what it has stripped from a file.
func debugFileOf(file *elf.File) string {
	if id := buildIDOf(file); id != "" {
		return fmt.Sprintf("/usr/lib/debug/.build-id/%s/%s.debug", id[:2], id[2:])
	}
	return ""
}

func (o *object) readFunctions(file, described *elf.File) {
	// A file need not have either table.
	all, _ := described.Symbols()
	exported, _ := file.DynamicSymbols()
	var text uint64
	if section := file.Section(".text"); section != nil && file.Section(".dynamic") == nil {
		text = section.Addr
	}
	for _, s := range slices.Concat(exported, all) {
		switch {
		case s.Name == "runtime.text":
			text = s.Value
		case s.Name == "runtime.types":
			o.types = goTypes{s.Value, dataFrom(file, s.Value)}
		case elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0:
			o.functions = append(o.functions, function{s.Name, s.Value, s.Value + s.Size})
		}
	}
	// Of several names for one function, the shortest is the one that its callers use.
	slices.SortStableFunc(o.functions,
		func(a, b function) int { return cmp.Or(cmp.Compare(a.entry, b.entry), len(a.name)-len(b.name)) })
	o.functions = slices.CompactFunc(o.functions, func(a, b function) bool { return a.entry == b.entry })
	// The second name is that in a position-independent program, before Go 1.26.
	if section := cmp.Or(file.Section(".gopclntab"), file.Section(".data.rel.ro.gopclntab")); section != nil && text != 0 {
		lines, _ := section.Data()
		o.goTable, _ = gosym.NewTable(nil, gosym.NewLineTable(lines, text))
	}
}

// dataFrom returns the rest of the section that has an address.
func dataFrom(file *elf.File, address uint64) []byte {
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 && address-section.Addr < section.Size {
			data, _ := section.Data() // without it, types have no names
			return data[min(address-section.Addr, uint64(len(data))):]
		}
	}
	return nil
}

// Code returns the bytes from a site on, or nil.
func (t *Table) Code(at Site) []byte {
	for _, s := range t.object(at.Object).segments {
		if offset := at.Address - s.address; offset < uint64(len(s.code)) {
			return s.code[offset:]
		}
	}
	return nil
}

// SiteAt returns the site of the code at an offset in a file.
func (t *Table) SiteAt(object string, offset uint64) Site {
	for _, s := range t.object(object).segments {
		if offset-s.offset < uint64(len(s.code)) {
			return Site{object, s.address + offset - s.offset}
		}
	}
	return Site{object, offset}
}

// Function returns the function at a site and its entry, or else a name for the object and 0.
func (t *Table) Function(at Site) (name string, entry uint64) {
	o := t.object(at.Object)
	if o.goTable != nil {
		if f := o.goTable.PCToFunc(at.Address); f != nil {
			return evidence.WithoutTypeArguments(f.Name), f.Entry
		}
	}
	i, _ := slices.BinarySearchFunc(o.functions, at.Address,
		func(f function, address uint64) int { return cmp.Compare(f.entry, address+1) })
	if i > 0 && at.Address < o.functions[i-1].end {
		f := o.functions[i-1]
		return t.distinct(readable(f.name), Site{at.Object, f.entry}), f.entry
	}
	return evidence.Unnamed + filepath.Base(at.Object), 0
}

// FunctionCode returns the entry and the bytes of the function at a site. There are none for code without a symbol.
func (t *Table) FunctionCode(at Site) (entry Site, code []byte) {
	functions := t.object(at.Object).functions
	i, _ := slices.BinarySearchFunc(functions, at.Address, func(f function, address uint64) int { return cmp.Compare(f.entry, address+1) })
	f := function{}
	if i > 0 && at.Address < functions[i-1].end {
		f = functions[i-1]
	} else if table := t.object(at.Object).goTable; table != nil && table.PCToFunc(at.Address) != nil { // its symbols are stripped
		f = function{entry: table.PCToFunc(at.Address).Entry, end: table.PCToFunc(at.Address).End}
	}
	entry = Site{at.Object, f.entry}
	code = t.Code(entry)
	return entry, code[:min(uint64(len(code)), f.end-f.entry)]
}

// Describe names another file of the same code that has an object's DWARF.
func (t *Table) Describe(object, twin string) {
	t.Twins = map[string]string{object: twin}
	delete(t.objects, object)
}

// distinct numbers overloads, instances of a template and static functions, since all else tells functions by name.
func (t *Table) distinct(name string, entry Site) string {
	if t.namesakes == nil {
		t.namesakes = map[string][]Site{}
	}
	i := slices.Index(t.namesakes[name], entry)
	if i < 0 {
		i, t.namesakes[name] = len(t.namesakes[name]), append(t.namesakes[name], entry)
	}
	if i == 0 {
		return name
	}
	return fmt.Sprintf("%s%s%d", name, evidence.NamesakeMark, i+1)
}

func readable(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "@") // a version
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.NoClones)
}

// IsGo reports whether an object is a Go program.
func (t *Table) IsGo(object string) bool { return t.object(object).goTable != nil }

// Entry returns the site of a Go function.
func (t *Table) Entry(object, name string) (at Site, found bool) {
	if table := t.object(object).goTable; table != nil {
		if f := table.LookupFunc(name); f != nil {
			return Site{object, f.Entry}, true
		}
	}
	return Site{}, false
}

// Frames returns the lines at a site, that of the innermost inlined function first. It marks none as the user's.
func (t *Table) Frames(at Site) []evidence.Frame {
	o := t.object(at.Object)
	name, _ := t.Function(at)
	frames := o.lines.frames(at.Address)
	if len(frames) == 0 {
		frames = []evidence.Frame{{}}
		if o.goTable != nil {
			frames[0].File, frames[0].Line, _ = o.goTable.PCToLine(at.Address)
		}
	}
	for i := 0; o.goTable != nil && i < len(frames); i++ {
		frames[i].Function = evidence.WithoutTypeArguments(frames[i].Function)
	}
	frames[len(frames)-1].Function = name
	return frames
}
