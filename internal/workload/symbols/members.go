package symbols

import (
	"debug/dwarf"
	"slices"
	"strings"
)

// MemberOf says what an expression in the code at a site stands for. Its path is a variable, and then fields and indexes such as "[i]".
// The name starts at the last object that the path enters, as "shard.mu" does for c.shards[i].mu.
func (t *Table) MemberOf(at Site, path []string) (m Member, found bool) {
	d := t.object(at.Object).lines
	if d == nil || d.data == nil {
		return m, false
	}
	for _, v := range d.localsAt(at.Address) {
		// Go marks a variable that has moved to the heap, and gives it the type of its address.
		kind := d.typeAt(v.kind)
		if pointer, isPointer := kind.(*dwarf.PtrType); isPointer && v.name == "&"+path[0] {
			v.name, kind = path[0], pointer.Type
		}
		own := path
		if v.name == "this" { // whose fields C++ names by themselves
			own = append([]string{v.name}, path...)
		}
		if v.name == own[0] && kind != nil {
			if m, found = follow(kind, own); found {
				return m, true
			}
		}
	}
	var namesakes []dwarf.Offset
	for _, g := range d.globals() {
		if g.name == path[0] || strings.HasSuffix(g.name, "."+path[0]) {
			namesakes = append(namesakes, g.kind)
		}
	}
	slices.Sort(namesakes)
	for _, offset := range namesakes {
		if kind := d.typeAt(offset); kind != nil {
			if m, found = follow(kind, path); found {
				return m, true
			}
		}
	}
	return m, false
}

func follow(kind dwarf.Type, path []string) (m Member, found bool) {
	m = Member{Name: path[0], Within: path[0]}
	// enter starts the name anew at an object whose type has one.
	enter := func(object dwarf.Type) {
		m.Offset, m.Within = 0, m.Name
		if name := typeName(object); name != "" {
			m.Name, m.Within = name, name
		}
	}
	for i, step := range path[1:] {
		pointer, isPointer := underlying(kind).(*dwarf.PtrType)
		if strings.HasPrefix(step, "[") {
			if kind = elementOf(kind); kind == nil {
				return m, false
			}
			m.Name, m.Within, m.Offset = m.Name+step, "", 0
			if isLast := i == len(path)-2; !isLast && typeName(kind) != "" {
				enter(kind)
			}
			continue
		}
		if isPointer {
			kind = pointer.Type
			enter(kind)
		}
		field, offset := fieldOf(kind, step, 0)
		if field == nil {
			return m, false
		}
		m.Name, m.Offset, kind = m.Name+"."+step, m.Offset+offset, field
	}
	m.Bytes = kind.Size()
	return m, true
}

// typeName returns "" for all but a struct that has one of its own.
func typeName(kind dwarf.Type) string {
	record, isStruct := underlying(kind).(*dwarf.StructType)
	if !isStruct || isOpaque(kind) {
		return ""
	}
	name := record.StructName
	if named, isNamed := kind.(*dwarf.TypedefType); isNamed && name == "" {
		name = named.Name
	}
	if strings.Contains(unqualified(name), " ") || strings.HasPrefix(name, "struct {") || strings.HasPrefix(name, "go.shape") {
		return ""
	}
	return unqualified(name)
}

// elementOf returns nil for a type that has no elements in a row.
func elementOf(kind dwarf.Type) dwarf.Type {
	switch container := underlying(kind).(type) {
	case *dwarf.ArrayType:
		return container.Type
	case *dwarf.PtrType:
		if array, isArray := underlying(container.Type).(*dwarf.ArrayType); isArray {
			return array.Type
		}
		if !strings.HasPrefix(kind.String(), "map[") {
			return container.Type
		}
	case *dwarf.StructType: // a slice
		if len(container.Field) > 0 && (container.Field[0].Name == "array" || container.Field[0].Name == "data_ptr") {
			if pointer, isPointer := underlying(container.Field[0].Type).(*dwarf.PtrType); isPointer {
				return pointer.Type
			}
		}
	}
	return nil
}

// fieldOf also looks in the fields that Go embeds, which have the name of their type.
func fieldOf(kind dwarf.Type, name string, depth int) (field dwarf.Type, offset int64) {
	const deepest = 4
	record, isStruct := underlying(kind).(*dwarf.StructType)
	if !isStruct || depth > deepest {
		return nil, 0
	}
	if at := slices.IndexFunc(record.Field, func(f *dwarf.StructField) bool { return f.Name == name }); at >= 0 {
		return record.Field[at].Type, record.Field[at].ByteOffset
	}
	for _, f := range record.Field {
		if inner, offset := fieldOf(f.Type, name, depth+1); inner != nil && f.Name == typeName(f.Type) {
			return inner, f.ByteOffset + offset
		}
	}
	return nil, 0
}
