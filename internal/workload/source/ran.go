package source

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// RanWith returns, in order, the lines of a function that have run if a line has: its own statement,
// the heads and ends of the blocks around it, and the statements before it in those. The symbol names that function, as a stack does.
func (f *File) RanWith(line int, symbol string) []int {
	declaration := f.declarationAt(line)
	if declaration == nil {
		return nil
	}
	r := ran{File: f}
	var jumps bool
	ast.Inspect(declaration, func(node ast.Node) bool {
		if branch, is := node.(*ast.BranchStmt); is && branch.Tok == token.GOTO {
			jumps = true
		}
		return !jumps
	})
	ast.Inspect(declaration, func(node ast.Node) bool {
		if node == nil || !f.holds(node, line) {
			return false
		}
		if literal, is := node.(*ast.FuncLit); is && (f.lineOf(literal.Body.Lbrace) < line || closure.MatchString(symbol)) {
			r.lines = nil // it is a function of its own
		}
		r.add(node)
		// A block's braces can be on the lines of other code, as in "} else if".
		statements := statementsOf(node)
		at := slices.IndexFunc(statements, func(s ast.Stmt) bool { return f.holds(s, line) })
		for i := 0; i < at && !jumps; i++ {
			r.add(statements[i])
		}
		return true
	})
	slices.Sort(r.lines)
	return slices.Compact(r.lines)
}

var closure = regexp.MustCompile(`\.(?:func)?\d+$`)

// statementsOf returns those that run one after another in a node. A switch's cases do not.
func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	case *ast.BlockStmt:
		return slices.DeleteFunc(slices.Clone(node.List), func(s ast.Stmt) bool {
			_, isCase := s.(*ast.CaseClause)
			_, isComm := s.(*ast.CommClause)
			return isCase || isComm
		})
	}
	return nil
}

type ran struct {
	*File
	lines []int
}

// add takes a statement or a function without what is in its blocks.
func (r *ran) add(node ast.Node) {
	const longest = 6 // lines; a longer statement is a table of data
	switch node.(type) {
	case *ast.BlockStmt:
		return
	case ast.Stmt, *ast.FuncDecl, *ast.FuncLit:
	default:
		return
	}
	head := node.End()
	ast.Inspect(node, func(inner ast.Node) bool {
		switch inner := inner.(type) {
		case *ast.BlockStmt:
			head = min(head, inner.Lbrace)
		case *ast.CaseClause:
			head = min(head, inner.Colon)
		case *ast.CommClause:
			head = min(head, inner.Colon)
		}
		return head == node.End()
	})
	first := r.lineOf(node.Pos())
	for line := first; line <= min(r.lineOf(head), first+longest); line++ {
		if text := strings.TrimSpace(r.Text(line)); text != "" && !strings.HasPrefix(text, "//") {
			r.lines = append(r.lines, line)
		}
	}
	isCase := len(statementsOf(node)) > 0 // which ends with its last statement
	if last := r.lineOf(node.End()); strings.Trim(r.Text(last), " \t})(,") == "" && !isCase {
		r.lines = append(r.lines, last)
	}
}
