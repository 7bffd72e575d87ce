package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/cover"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// block is the start of some code in braces, and who runs it by the counters of `go test -cover`.
type block struct {
	File   string // in the repository
	Offset int    // just after the brace
	// Function is the offset of the declaration that it is in.
	Function int
	// Runners holds the titles of the benchmark functions that run it, and Hot those that do so often.
	Runners, Hot []string
}

// coverage owes nothing to Ridgeline's own analysis, and so is its oracle.
type coverage struct {
	Blocks []*block
	// Results is how many each function gives.
	Results map[string]int
}

// hotCount is how often a benchmark must run a block in oracleTime.
const hotCount, oracleTime = 40, "10ms"

func (r repository) coverage(ctx context.Context) (coverage, error) {
	return kept(r, "coverage", func() (c coverage, err error) {
		if err := r.checkOut(ctx, r.tip); err != nil {
			return c, err
		}
		c.Results = map[string]int{}
		packages, err := gotest.Tool{Scratch: r.scratch}.List(ctx, r.dir, "./...")
		blocks := map[string]map[[2]int]*block{} // by file, and by line and column
		for _, pkg := range packages {
			if err == nil && len(pkg.Benchmarks) > 0 {
				err = r.coverPackage(ctx, pkg, &c, blocks)
			}
		}
		return c, err
	})
}

func (r repository) coverPackage(ctx context.Context, pkg gotest.Package, c *coverage, blocks map[string]map[[2]int]*block) error {
	binary, counters := filepath.Join(r.scratch.Dir, "covered.test"), filepath.Join(r.scratch.Dir, "counters")
	if _, err := r.do(ctx, r.dir, "go", "test", "-c", "-vet=off", "-covermode=count", "-coverpkg=./...", "-o", binary, pkg.ImportPath); err != nil {
		return err
	}
	for _, function := range pkg.Benchmarks {
		title := pkg.ImportPath + "." + strings.TrimPrefix(function, "Benchmark")
		printed, err := r.do(ctx, pkg.Dir, binary, "-test.run=^$", "-test.bench=^"+function+"$", "-test.coverprofile="+counters,
			"-test.benchtime="+oracleTime, "-test.skip="+r.skip)
		if err != nil {
			return fmt.Errorf("%s: %w\n%s", title, err, printed)
		}
		c.Results[title] = strings.Count(printed, " ns/op")
		files, err := cover.ParseProfiles(counters)
		if err != nil {
			return err
		}
		for _, counted := range files {
			file := strings.TrimPrefix(counted.FileName, pkg.Module.Path+"/")
			if blocks[file] == nil {
				if blocks[file], err = r.blocksOf(file, c); err != nil {
					return err
				}
			}
			for _, counter := range counted.Blocks {
				b := blocks[file][[2]int{counter.StartLine, counter.StartCol}]
				if b != nil && counter.Count > 0 && c.Results[title] > 0 {
					b.Runners = append(b.Runners, title)
				}
				if b != nil && counter.Count >= hotCount && c.Results[title] > 0 {
					b.Hot = append(b.Hot, title)
				}
			}
		}
	}
	return nil
}

// blocksOf adds a file's to c, and returns them by where a counter starts.
func (r repository) blocksOf(name string, c *coverage) (map[[2]int]*block, error) {
	files, blocks := token.NewFileSet(), map[[2]int]*block{}
	file, err := parser.ParseFile(files, filepath.Join(r.dir, name), nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		// The counter of an else does not start at its brace, so such a block would seem never to run.
		elses := map[ast.Node]bool{}
		ast.Inspect(declaration, func(node ast.Node) bool {
			if branch, is := node.(*ast.IfStmt); is {
				elses[branch.Else] = true
			}
			body, is := node.(*ast.BlockStmt)
			if !is || len(body.List) == 0 || elses[body] {
				return true
			}
			switch body.List[0].(type) {
			case *ast.CaseClause, *ast.CommClause:
				return true
			}
			at := files.Position(body.Lbrace)
			b := &block{File: name, Offset: at.Offset + 1, Function: files.Position(declaration.Pos()).Offset}
			blocks[[2]int{at.Line, at.Column}], c.Blocks = b, append(c.Blocks, b)
			return true
		})
	}
	return blocks, nil
}

// choose returns the blocks that fit, in an order that is random but always the same.
func (c coverage) choose(fits func(*block) bool) []*block {
	blocks := slices.DeleteFunc(slices.Clone(c.Blocks), func(b *block) bool { return !fits(b) })
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	return blocks
}

// slow puts a loop of that many rounds into a block, and takes back any earlier edit.
func (r repository) slow(ctx context.Context, b *block, rounds int) error {
	if err := r.checkOut(ctx, r.tip); err != nil {
		return err
	}
	path := filepath.Join(r.dir, b.File)
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	loop := fmt.Appendf(nil, " for idle := 0; idle < %d; idle++ {};", rounds)
	return os.WriteFile(path, slices.Insert(source, b.Offset, loop...), 0o666)
}
