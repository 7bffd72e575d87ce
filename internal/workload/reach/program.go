package reach

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// program is the symbols of one side's test binary. They are linked to each other as they are needed.
type program struct {
	numbers  goobject.Numbers
	compiled map[string]*goobject.Object // by the prefix of their names
	named    map[string]*symbol
	nameless map[goobject.Symbol]*symbol
	// err is the first reference that led nowhere. Nothing is proven after that.
	err error
}

// symbol is a function or a piece of data.
type symbol struct {
	// name is "" for one that is known by its contents, such as a string or an array behind a variable.
	name string
	id   int
	// definitions has one for each package that has a copy, and for each ABI. It has none for a symbol of the linker's or of C.
	definitions []goobject.Symbol

	links  *links
	digest *digest
	// isChanged is nil until it has been compared with the other side's.
	isChanged *bool
	// partner is the other side's, for one without a name.
	partner *symbol
	// isDigesting guards against a circle of nameless symbols.
	isDigesting bool
}

// links is where a symbol leads.
type links struct {
	targets []*symbol
	// converted holds the types that it puts into interfaces.
	converted []*symbol
	// calls holds the methods that it calls through interfaces. One without a signature is called by its name.
	calls    []methodID
	reflects bool
	// isItab and isType say what the symbol itself is.
	isItab, isType bool
	// methods are a type's own.
	methods []method
	// own holds those that the other side lacks, once they are needed.
	own []method
	// earlier holds the initializers that run before this one.
	earlier []*symbol
}

type methodID struct {
	name      string
	signature *symbol
}

type method struct {
	methodID
	entries [2]*symbol
}

func newProgram(numbers goobject.Numbers, packages map[string][]*goobject.Object) *program {
	p := &program{
		numbers: numbers, compiled: map[string]*goobject.Object{}, named: map[string]*symbol{}, nameless: map[goobject.Symbol]*symbol{},
	}
	for importPath, objects := range packages {
		p.compiled[goobject.Prefix(importPath)] = objects[0]
		for _, object := range objects {
			for definition := range object.Named() {
				if kind := definition.Kind(); kind >= numbers.FirstDebug && kind <= numbers.LastDebug {
					continue
				}
				if name := definition.Name(); !isNameless(name) {
					s := p.find(name)
					s.definitions = append(s.definitions, definition)
				}
			}
		}
	}
	return p
}

// isNameless also tells the names that the compiler numbers through a package, such as
// "m..stmp_12". An edit anywhere else would give them to other symbols.
func isNameless(name string) bool {
	stem := strings.TrimRight(name, "0123456789")
	return name == "" || stem != name && slices.ContainsFunc([]string{"..stmp_", "..typeAssert.", "..interfaceSwitch.", "..gobytes."},
		func(kind string) bool { return strings.HasSuffix(stem, kind) })
}

func (p *program) size() int { return len(p.named) + len(p.nameless) }

// find never returns nil.
func (p *program) find(name string) *symbol {
	if p.named[name] == nil {
		p.named[name] = &symbol{name: name, id: p.size()}
	}
	return p.named[name]
}

// resolve returns nil for a reference to nothing.
func (p *program) resolve(from goobject.Symbol, r goobject.Reference) *symbol {
	if r == (goobject.Reference{}) {
		return nil
	}
	if number, isBuiltin := r.Builtin(); isBuiltin && number >= 0 && number < len(p.numbers.Builtins) {
		return p.find(p.numbers.Builtins[number])
	}
	target, err := from.Object.Resolve(r, func(prefix string) *goobject.Object { return p.compiled[prefix] })
	if err != nil {
		p.fail(fmt.Errorf("%s: %w", from.Name(), err))
		return nil
	}
	if name := target.Name(); !target.IsDefined() || !target.IsHashed() && !isNameless(name) {
		if isNameless(name) {
			p.fail(errors.New(from.Name() + " refers to " + name + " by its name"))
		}
		return p.find(name)
	}
	if p.nameless[target] == nil {
		p.nameless[target] = &symbol{id: p.size(), definitions: []goobject.Symbol{target}}
	}
	return p.nameless[target]
}

func (p *program) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (s *symbol) is(property func(goobject.Symbol) bool) bool {
	return slices.ContainsFunc(s.definitions, property)
}

func (p *program) isFunction(s *symbol) bool {
	return s.is(func(d goobject.Symbol) bool { return d.Kind() == p.numbers.Text })
}

func (p *program) linksOf(s *symbol) *links {
	if s.links == nil {
		s.links = &links{
			reflects: s.is(goobject.Symbol.CallsMethodsByReflection), isItab: s.is(goobject.Symbol.IsItab), isType: s.is(goobject.Symbol.IsType),
		}
		for _, definition := range s.definitions {
			p.addLinks(s.links, definition)
		}
	}
	return s.links
}

// addLinks gives each relocation the meaning that it has to the linker. One of a type that is not known is a plain reference.
func (p *program) addLinks(l *links, from goobject.Symbol) {
	relocations := from.Relocations()
	for i := 0; i < len(relocations); i++ {
		r := relocations[i]
		if r.Type == p.numbers.UsesType {
			continue
		}
		switch target := p.resolve(from, r.Target); {
		case r.Type == p.numbers.Method && i+2 < len(relocations):
			l.methods = append(l.methods, method{
				p.methodAt(from, r.Offset-signatureOffset),
				[2]*symbol{p.resolve(from, relocations[i+1].Target), p.resolve(from, relocations[i+2].Target)},
			})
			i += 2
		case target == nil:
		case r.Type == p.numbers.InitOrder:
			l.earlier = append(l.earlier, target)
		case r.Type == p.numbers.ToInterface:
			l.converted = append(l.converted, target)
		case r.Type == p.numbers.CallsMethod && len(target.definitions) > 0:
			l.calls = append(l.calls, p.methodAt(target.definitions[0], int32(r.Addend)))
		case r.Type == p.numbers.CallsNamedMethod && len(target.definitions) > 0:
			l.calls = append(l.calls, methodID{name: string(target.definitions[0].Data())})
		case r.Type == p.numbers.CallsMethod, r.Type == p.numbers.CallsNamedMethod:
			p.fail(errors.New(from.Name() + " calls a method that is not known"))
		// Data refers weakly to methods, which count once they are called. Code does so to what fills a large map.
		case !r.IsWeak || from.Kind() == p.numbers.Text:
			l.targets = append(l.targets, target)
		}
	}
}

// methodAt reads the name and then the signature of a method, which a type has at an offset.
func (p *program) methodAt(owner goobject.Symbol, offset int32) (id methodID) {
	for _, r := range owner.Relocations() {
		if r.Offset == offset+signatureOffset {
			id.signature = p.resolve(owner, r.Target)
		} else if r.Offset != offset {
			continue
		} else if name := p.resolve(owner, r.Target); name != nil && len(name.definitions) > 0 {
			id.name = decodeName(name.definitions[0].Data())
		}
	}
	if id.name == "" || id.signature == nil || id.signature.name == "" {
		p.fail(errors.New("a method of " + owner.Name() + " cannot be read"))
	}
	return id
}
