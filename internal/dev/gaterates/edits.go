package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// edit is what a commit changes. Each also makes an unrelated function longer or shorter, which moves the code after it.
type edit struct {
	padding int
	// moreWork is the function that does one iteration in 25 twice, or "".
	moreWork string
	// collectsMore halves GOGC.
	collectsMore bool
}

var timedLoop = regexp.MustCompile(`\bb\.(N|Loop\(\))`)

// prepare lets each benchmark's loop repeat an iteration now and then. It does so only after an edit.
func (s *subject) prepare() (pkg string, err error) {
	paths, _ := filepath.Glob(filepath.Join(s.dir, "*_test.go"))
	left := map[string]bool{}
	for _, b := range s.benchmarks {
		left[b.function] = true
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
		if err != nil {
			return "", err
		}
		text, offset := string(source), files.File(file.Pos()).Offset
		pkg = strings.TrimSuffix(file.Name.Name, "_test")
		for _, declaration := range slices.Backward(file.Decls) {
			function, is := declaration.(*ast.FuncDecl)
			if !is || !left[function.Name.Name] {
				continue
			}
			for _, body := range slices.Backward(timedBodies(function, source, offset)) {
				from, to := offset(body.Pos()), offset(body.End())
				text = fmt.Sprintf("%s{ for gateAgain := gate%s.times(); gateAgain > 0; gateAgain-- %s }%s",
					text[:from], function.Name.Name, text[from:to], text[to:])
				delete(left, function.Name.Name)
			}
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	if len(left) > 0 {
		return "", fmt.Errorf("%s has no timed loop in %v", s.module, left)
	}
	return pkg, nil
}

func timedBodies(function *ast.FuncDecl, source []byte, offset func(token.Pos) int) (bodies []*ast.BlockStmt) {
	ast.Inspect(function, func(node ast.Node) bool {
		var body *ast.BlockStmt
		switch loop := node.(type) {
		case *ast.ForStmt:
			body = loop.Body
		case *ast.RangeStmt:
			body = loop.Body
		}
		if body == nil || !timedLoop.Match(source[offset(node.Pos()):offset(body.Pos())]) {
			return true
		}
		bodies = append(bodies, body)
		return false
	})
	return bodies
}

const editedSource = `package %s

import ("os"; "runtime/debug")

//go:noinline
func gateUnrelated(x int) int {
%s	return x
}

func init() {
	debug.SetGCPercent(%d)
	if len(os.Args) == 0 {
		os.Exit(gateUnrelated(os.Getpid()))
	}
}
`

const repeatingSource = `package %s

type gateRepeater struct{ done, period int }

func (r *gateRepeater) times() int {
	if r.done++; r.done == r.period {
		r.done = 0
		return 2
	}
	return 1
}
`

func (s *subject) apply(pkg string, e edit) error {
	percent := 100
	if e.collectsMore {
		percent = 50
	}
	code := fmt.Sprintf(editedSource, pkg, strings.Repeat("\tx = x*x + 3\n", e.padding), percent)
	err := os.WriteFile(filepath.Join(s.dir, "aa_edit.go"), []byte(code), 0o666)
	periods := map[string]int{}
	for _, b := range s.benchmarks {
		periods[b.function] = -1
	}
	if e.moreWork != "" {
		periods[e.moreWork] = 25
	}
	// A function may be in the package or in its external tests.
	for _, name := range []string{pkg, pkg + "_test"} {
		code := fmt.Sprintf(repeatingSource, name)
		for _, function := range slices.Sorted(maps.Keys(periods)) {
			code += fmt.Sprintf("\nvar gate%s = gateRepeater{period: %d}\n", function, periods[function])
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, "zz_"+name+"_repeat_test.go"), []byte(code), 0o666))
	}
	return err
}
