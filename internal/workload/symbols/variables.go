package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// Member is a variable, or a part of one.
type Member struct {
	Name string
	// Offset is from the start of Within, which is a variable or a type. Within is "" where an index hides that.
	Within        string
	Offset, Bytes int64
	// IsRuntimes marks a global of Go's runtime.
	IsRuntimes bool
}

// global is a variable at a fixed address.
type global struct {
	name string
	kind dwarf.Offset // 0 without DWARF
}

// variable is a symbol, and where the file with the DWARF has it.
type variable struct {
	name      string
	described uint64
}

// variablesOf goes by the file that runs, if that has symbols. A twin has the same code, but its data may lie elsewhere.
func variablesOf(file, described *elf.File) (variables []span[variable]) {
	own, _ := file.Symbols()
	twins, _ := described.Symbols()
	exported, _ := file.DynamicSymbols()
	inTwin := map[string]uint64{}
	if len(own) == 0 {
		own = twins
	} else if file != described {
		for _, s := range twins {
			inTwin[s.Name] = s.Value
		}
	}
	for _, s := range slices.Concat(own, exported) {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT && s.Size > 0 {
			variables = append(variables, span[variable]{s.Value, s.Value + s.Size, variable{s.Name, cmp.Or(inTwin[s.Name], s.Value)}})
		}
	}
	sortSpans(variables)
	return variables
}

// GlobalAt names the part of a variable that lies at a site.
func (t *Table) GlobalAt(at Site) (m Member, found bool) {
	o := t.object(at.Object)
	i, _ := slices.BinarySearchFunc(o.data, at.Address, func(s span[variable], address uint64) int { return cmp.Compare(s.low, address+1) })
	if i == 0 || at.Address >= o.data[i-1].high {
		return m, false
	}
	symbol := o.data[i-1]
	name := unqualified(readable(symbol.value.name))
	m = Member{Name: name, Within: name, Offset: int64(at.Address - symbol.low), IsRuntimes: strings.HasPrefix(symbol.value.name, "runtime.")}
	kind, inside := o.lines.typeAt(o.lines.globals()[symbol.value.described].kind), m.Offset
	for kind != nil && !isOpaque(kind) {
		switch outer := underlying(kind).(type) {
		case *dwarf.StructType:
			at := slices.IndexFunc(outer.Field, func(f *dwarf.StructField) bool { return f.ByteOffset <= inside && inside < f.ByteOffset+f.Type.Size() })
			if at < 0 {
				return m, true
			}
			m.Name, kind, inside = m.Name+"."+outer.Field[at].Name, outer.Field[at].Type, inside-outer.Field[at].ByteOffset
		case *dwarf.ArrayType:
			m.Name, kind, inside = m.Name+"[i]", outer.Type, inside%max(1, outer.Type.Size())
		default:
			return m, true
		}
	}
	return m, true
}

var (
	opaque    = regexp.MustCompile(`^(?:struct |class |union )?(?:(?:internal/)?sync[./]|\[\]|string$|_*atomic|Atomic|pthread_|(?:shared_)?mutex$|Mutex<|RwLock<|runtime\.[ie]face)`)
	qualifier = regexp.MustCompile(`^(?:struct |class |union )?(?:[^\[<]*(?:\.|::))?([^\[<]*).*$`)
)

// isOpaque tells a type whose fields mean nothing to its user.
func isOpaque(kind dwarf.Type) bool {
	return opaque.MatchString(kind.String()) || opaque.MatchString(underlying(kind).String())
}

func unqualified(name string) string { return qualifier.ReplaceAllString(name, "$1") }

func underlying(kind dwarf.Type) dwarf.Type {
	const deepest = 32
	for range deepest {
		switch wrapper := kind.(type) {
		case *dwarf.TypedefType:
			kind = wrapper.Type
		case *dwarf.QualType:
			kind = wrapper.Type
		}
	}
	return kind
}

// typeAt returns nil for one that is not known.
func (d *debugInfo) typeAt(offset dwarf.Offset) dwarf.Type {
	if offset == 0 {
		return nil
	}
	kind, _ := d.data.Type(offset)
	return kind
}

// globals returns them by their addresses. It reads them when it is first called.
func (d *debugInfo) globals() map[uint64]global {
	if d == nil || d.data == nil {
		return nil
	}
	if d.byAddress != nil {
		return d.byAddress
	}
	d.byAddress = map[uint64]global{}
	const fixedAddress = 0x03 // DW_OP_addr
	for entries := d.data.Reader(); ; {
		entry, _ := entries.Next()
		if entry == nil {
			return d.byAddress
		}
		location, _ := entry.Val(dwarf.AttrLocation).([]byte)
		if entry.Tag == dwarf.TagVariable && len(location) == 9 && location[0] == fixedAddress {
			d.byAddress[binary.LittleEndian.Uint64(location[1:])] = d.declared(entry)
		}
		if entry.Tag != dwarf.TagCompileUnit && entry.Tag != dwarf.TagNamespace {
			entries.SkipChildren()
		}
	}
}

// declared follows a variable to the entry that has its name and its type.
func (d *debugInfo) declared(entry *dwarf.Entry) (g global) {
	if origin, has := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset); has {
		entries := d.data.Reader()
		entries.Seek(origin)
		if first, _ := entries.Next(); first != nil {
			entry = first
		}
	}
	g.name, _ = entry.Val(dwarf.AttrName).(string)
	g.kind, _ = entry.Val(dwarf.AttrType).(dwarf.Offset)
	return g
}

// localsAt returns the variables of the function at an address, with those of all that was inlined into it.
func (d *debugInfo) localsAt(address uint64) (locals []global) {
	if d.frames(address) == nil { // which reads its unit
		return nil
	}
	u, _ := find(d.units, address)
	function, found := find(u.subprograms, address)
	if !found {
		return nil
	}
	for queue, seen := []dwarf.Offset{function}, map[dwarf.Offset]bool{}; len(queue) > 0; queue = queue[1:] {
		entries := d.data.Reader()
		entries.Seek(queue[0])
		for depth := 0; ; {
			entry, _ := entries.Next()
			if entry == nil {
				break
			}
			origin, hasOrigin := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
			switch {
			case entry.Tag == 0:
				depth--
			case entry.Tag == dwarf.TagVariable, entry.Tag == dwarf.TagFormalParameter:
				locals = append(locals, d.declared(entry))
			case hasOrigin && !seen[origin]: // only there has it the variables that were optimised away
				seen[origin], queue = true, append(queue, origin)
			}
			if entry.Children {
				depth++
			}
			if depth == 0 {
				break
			}
		}
	}
	return locals
}
