package source

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
)

// Function is one that a file declares.
type Function struct {
	// Name is as "F" or "T.M".
	Name        string
	First, Last int // lines
}

// Functions returns them in order.
func (f *File) Functions() (functions []Function) {
	for _, declaration := range f.syntax.Decls {
		if d, is := declaration.(*ast.FuncDecl); is {
			functions = append(functions, Function{receiverOf(d) + d.Name.Name, f.lineOf(d.Pos()), f.lineOf(d.End())})
		}
	}
	return functions
}

// receiverOf returns the name of a method's type with a dot after it, or "".
func receiverOf(d *ast.FuncDecl) (name string) {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return ""
	}
	ast.Inspect(d.Recv.List[0].Type, func(node ast.Node) bool {
		if identifier, is := node.(*ast.Ident); is && name == "" {
			name = identifier.Name + "."
		}
		return name == ""
	})
	return name
}

var decoration = regexp.MustCompile(`[(*)]|\[\.\.\.\]|-range\d+|-fm`)

// partsOf takes a function's name as a stack has it, and returns what stands between the dots after its package.
func partsOf(symbol string) []string {
	symbol = decoration.ReplaceAllString(symbol, "")
	return strings.Split(symbol[strings.LastIndexByte(symbol, '/')+1:], ".")[1:]
}

// Is reports whether it is the function that a stack names, and not one inside it.
func (f Function) Is(symbol string) bool {
	return strings.Join(partsOf(symbol), ".") == f.Name && !strings.Contains(symbol, "-range")
}

// Holds reports whether it can have the source of a function that a stack names. The name of a closure has those of
// the functions that it is in, and of those into which they were inlined.
func (f Function) Holds(symbol string) bool {
	parts := partsOf(symbol)
	return !slices.ContainsFunc(strings.Split(f.Name, "."), func(part string) bool { return !slices.Contains(parts, part) })
}
