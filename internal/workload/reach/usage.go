package reach

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ridgeline-go/ridgeline/internal/workload/goobject"
)

// usageReader looks at each use of a variable in one package's source.
type usageReader struct {
	types.Info
	files *token.FileSet
	found usages
	// parameters holds the names under which other packages know those.
	parameters map[*types.Var]string
}

// readUsages takes every variable of a package that does not type-check, as one with cgo, to be read and written.
func readUsages(p Package, all []Package) usages {
	r := usageReader{files: token.NewFileSet(), found: usages{}, parameters: map[*types.Var]string{}, Info: types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	var syntax []*ast.File
	isSound := true
	for _, path := range p.OwnFiles {
		file, err := parser.ParseFile(r.files, path, nil, parser.SkipObjectResolution)
		if isSound = isSound && err == nil; file != nil {
			syntax = append(syntax, file)
		}
	}
	config := types.Config{Error: func(error) { isSound = false }, Importer: importer.ForCompiler(r.files, "gc", func(path string) (io.ReadCloser, error) {
		if i := slices.IndexFunc(all, func(imported Package) bool { return imported.ImportPath == path }); i >= 0 {
			return os.Open(all[i].Archive)
		}
		return nil, errors.New("it is not compiled")
	})}
	_, _ = config.Check(p.ImportPath, r.files, syntax, &r.Info) // Error has had each
	root := inspector.New(syntax).Root()
	r.declare(root)
	for use := range root.Preorder((*ast.Ident)(nil)) {
		name, _ := use.Node().(*ast.Ident)
		switch v, isVariable := r.Uses[name].(*types.Var); {
		case !isVariable || v.IsField():
		case !isSound:
			r.found.of(r.nameOf(v)) // to be marked below
		case !isInitializing(use):
			r.classify(v, use)
		}
	}
	for _, u := range r.found {
		u.isRead, u.isWritten = u.isRead || !isSound, u.isWritten || !isSound
	}
	return r.found
}

func isGlobal(v *types.Var) bool { return v.Kind() == types.PackageVar }

func (r *usageReader) nameOf(v *types.Var) string {
	switch {
	case isGlobal(v):
		return goobject.Prefix(v.Pkg().Path()) + "." + v.Name()
	case r.parameters[v] != "":
		return r.parameters[v]
	}
	return r.files.PositionFor(v.Pos(), false).String()
}

// parameterName counts a receiver as -1.
func parameterName(f *types.Func, index int) string {
	return fmt.Sprint(f.Origin().FullName(), "#", index)
}

func (r *usageReader) declare(root inspector.Cursor) {
	for c := range root.Preorder((*ast.FuncDecl)(nil)) {
		declaration, _ := c.Node().(*ast.FuncDecl)
		if f, isFunction := r.Defs[declaration.Name].(*types.Func); isFunction && declaration.Body != nil {
			r.parameters[f.Signature().Recv()] = parameterName(f, -1)
			for i := range f.Signature().Params().Len() {
				r.parameters[f.Signature().Params().At(i)] = parameterName(f, i)
			}
		}
	}
	for _, name := range r.parameters {
		r.found.of(name).isDeclared = true
	}
	for _, object := range r.Defs {
		v, isVariable := object.(*types.Var)
		// A result leaves its function without being named again.
		if !isVariable || v.Kind() != types.LocalVar && !isGlobal(v) {
			continue
		}
		u := r.found.of(r.nameOf(v))
		if u.isDeclared = true; isGlobal(v) {
			u.global = &variable{isOfTests: strings.HasSuffix(r.files.File(v.Pos()).Name(), "_test.go")}
		}
	}
}

// isInitializing tells code that is over before the first benchmark.
func isInitializing(use inspector.Cursor) bool {
	for function := range use.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		declared, isDeclared := function.Node().(*ast.FuncDecl)
		return isDeclared && declared.Recv == nil && declared.Name.Name == "init"
	}
	return true
}

// classify notes what one use does. Whatever it does not know to be harmless is a write.
func (r *usageReader) classify(v *types.Var, use inspector.Cursor) {
	u := r.found.of(r.nameOf(v))
	if use.ParentEdgeKind() == edge.SelectorExpr_Sel { // of another package
		use = use.Parent()
	}
	whole := r.outermostPart(use)
	value, _ := whole.Node().(ast.Expr)
	switch kind := whole.ParentEdgeKind(); {
	case kind == edge.AssignStmt_Lhs, kind == edge.IncDecStmt_X, kind == edge.RangeStmt_Key, kind == edge.RangeStmt_Value:
		u.isRead, u.isWritten = u.isRead || whole != use, u.isWritten || whole != use || isGlobal(v)
	case r.onlyFeeds(v, whole):
	case isOperandOf(whole, token.ARROW):
		u.isRead, u.isWritten = true, true
	case !canChangeThrough(r.TypeOf(value)) && !r.lendsAddress(whole):
		u.isRead = true
	default:
		alias, isKnown := r.destinationOf(whole)
		if u.isRead, u.isWritten = true, u.isWritten || !isKnown; alias != "" {
			u.aliases = append(u.aliases, alias)
		}
	}
}

// outermostPart goes from a variable to the field, element or slice of it that is used, or to the address of that.
func (r *usageReader) outermostPart(c inspector.Cursor) inspector.Cursor {
	for {
		switch c.ParentEdgeKind() {
		case edge.ParenExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.StarExpr_X, edge.TypeAssertExpr_X:
		case edge.UnaryExpr_X:
			if !isOperandOf(c, token.AND) {
				return c
			}
		case edge.SelectorExpr_X:
			if r.methodOf(c) != nil {
				return c
			}
		default:
			return c
		}
		c = c.Parent()
	}
}

// methodOf returns the method that is selected from a value, or nil.
func (r *usageReader) methodOf(receiver inspector.Cursor) *types.Func {
	selector, _ := receiver.Parent().Node().(*ast.SelectorExpr)
	if selection := r.Selections[selector]; selection != nil {
		method, _ := selection.Obj().(*types.Func)
		return method
	}
	return nil
}

// onlyFeeds tells a value that is thrown away, or that goes only into the variable itself, as in sink = sink*31 + x.
func (r *usageReader) onlyFeeds(v *types.Var, value inspector.Cursor) bool {
	for slices.Contains([]edge.Kind{edge.BinaryExpr_X, edge.BinaryExpr_Y, edge.ParenExpr_X}, value.ParentEdgeKind()) {
		value = value.Parent()
	}
	target := r.assignedTo(value)
	return target != nil && (target.Name == "_" || r.Uses[target] == v && isGlobal(v))
}

// assignedTo returns the name that gets a value, or nil.
func (r *usageReader) assignedTo(value inspector.Cursor) (name *ast.Ident) {
	if assignment, is := value.Parent().Node().(*ast.AssignStmt); is {
		name, _ = assignment.Lhs[value.ParentEdgeIndex()].(*ast.Ident)
	}
	return name
}

func isOperandOf(value inspector.Cursor, operator token.Token) bool {
	unary, is := value.Parent().Node().(*ast.UnaryExpr)
	return is && unary.Op == operator
}

// lendsAddress tells the receiver of a method that takes a pointer.
func (r *usageReader) lendsAddress(value inspector.Cursor) bool {
	method := r.methodOf(value)
	if method == nil {
		return false
	}
	_, wantsPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	return wantsPointer
}

// destinationOf returns the variable that gets a value with pointers in it, or "" for none. It does not know every use.
func (r *usageReader) destinationOf(value inspector.Cursor) (name string, isKnown bool) {
	local := func(target ast.Expr) (string, bool) {
		name, _ := target.(*ast.Ident)
		v, isVariable := r.ObjectOf(name).(*types.Var)
		switch {
		case name != nil && name.Name == "_", isVariable && !canChangeThrough(v.Type()):
			return "", true
		case isVariable && !isGlobal(v):
			return r.nameOf(v), true
		}
		return "", false
	}
	switch parent := value.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return "", true
	case *ast.AssignStmt:
		return local(parent.Lhs[value.ParentEdgeIndex()])
	case *ast.RangeStmt:
		if _, isPlain := r.TypeOf(parent.X).Underlying().(*types.Slice); isPlain && parent.Value != nil {
			return local(parent.Value)
		} else if isPlain {
			return "", true
		}
		return "", !canChangeThrough(elementsOf(r.TypeOf(parent.X)))
	case *ast.SelectorExpr:
		return parameterName(r.methodOf(value), -1), true
	case *ast.CallExpr:
		if value.ParentEdgeKind() == edge.CallExpr_Args {
			return r.parameterOf(parent, value.ParentEdgeIndex())
		}
	}
	return "", false
}

func (r *usageReader) parameterOf(call *ast.CallExpr, index int) (name string, isKnown bool) {
	if r.Types[call.Fun].IsType() {
		return "", !canChangeThrough(r.TypeOf(call))
	}
	switch callee := typeutil.Callee(&r.Info, call).(type) {
	case *types.Builtin:
		isSource := callee.Name() == "copy" && index == 1 || callee.Name() == "append" && index == 1 && call.Ellipsis.IsValid()
		return "", callee.Name() == "len" || callee.Name() == "cap" || isSource && !canChangeThrough(elementsOf(r.TypeOf(call.Args[index])))
	case *types.Func:
		if onlyReads(callee) {
			return "", true
		}
		selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		if s := r.Selections[selector]; s == nil || s.Kind() != types.MethodExpr {
			return parameterName(callee, min(index, callee.Signature().Params().Len()-1)), true
		}
	}
	return "", false
}

// onlyReads tells the functions that neither change nor keep their arguments by
// their contracts: io.Writer's Write, and those of package bytes that return no pointer.
func onlyReads(f *types.Func) bool {
	if s := f.Signature(); s.Recv() != nil {
		return f.Name() == "Write" && s.Params().Len() == 1 && s.Params().At(0).Type().String() == "[]byte" && s.Results().Len() == 2
	}
	return f.Pkg().Path() == "bytes" && !slices.ContainsFunc(slices.Collect(f.Signature().Results().Variables()),
		func(result *types.Var) bool { return canChangeThrough(result.Type()) })
}

// elementsOf returns what a range over a slice, an array or a map gives. For any other type it returns that.
func elementsOf(t types.Type) types.Type {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return t.Elem()
	case *types.Array:
		return t.Elem()
	case *types.Map:
		if !canChangeThrough(t.Key()) {
			return t.Elem()
		}
	}
	return t
}

// canChangeThrough reports whether a copy of a value lets its holder change what the original leads to. An error is taken not to.
func canChangeThrough(t types.Type) bool {
	if t == nil {
		return true
	}
	switch inner := t.Underlying().(type) {
	case *types.Basic:
		return inner.Kind() == types.UnsafePointer
	case *types.Array:
		return canChangeThrough(inner.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(inner.Fields()), func(field *types.Var) bool { return canChangeThrough(field.Type()) })
	case *types.Tuple: // as in v, ok := m[k]
		return canChangeThrough(inner.At(0).Type())
	}
	return t != types.Universe.Lookup("error").Type()
}
