package gitbench

import (
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// reach is what a package's benchmarks can get at besides the code that they are built from.
type reach struct {
	// named holds each part of each string in the side's own code, but for its imports.
	named map[string]bool
	// startsPrograms says that they can run or load other code, and readsSources that they can take Go files as data.
	startsPrograms, readsSources bool
}

func (in *inputs) findReach() {
	in.named = map[string]bool{}
	for _, s := range in.sources {
		imports := func(paths ...string) bool {
			return slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(s.Imports, path) })
		}
		in.startsPrograms = in.startsPrograms || imports("os/exec", "plugin", "net/http/cgi")
		in.readsSources = in.readsSources || imports("go/parser", "go/build", "go/importer")
		if !in.isOwn(s.Dir) {
			continue
		}
		for _, name := range slices.Concat(s.GoFiles, s.CgoFiles) {
			source, _ := os.ReadFile(filepath.Join(s.Dir, name)) // the build will name one that cannot be read
			in.readWords(source, s.Imports)
		}
	}
}

// readWords needs no grammar, so it reads the code of any release of Go.
func (r *reach) readWords(source []byte, imports []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		switch literal := strings.Trim(text, "\"`"); {
		case kind == token.IDENT && (text == "StartProcess" || text == "ForkExec"):
			r.startsPrograms = true
		case kind == token.STRING && !slices.Contains(imports, literal):
			for part := range strings.SplitSeq(literal, "/") {
				r.named[part] = true
			}
		}
	}
}

// names reports whether the code names a file, its kind or one of its folders. The file's path has slashes.
func (r *reach) names(file string) bool {
	extension := path.Ext(file)
	return extension != "" && (r.named["*"+extension] || r.named[extension]) ||
		slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return r.named[part] })
}

func isProse(file string) bool {
	return path.Ext(file) == ".md" || path.Base(file) == "LICENSE" || strings.HasPrefix(file, ".git")
}

func isSource(file string) bool {
	return slices.Contains([]string{".go", ".s", ".mod", ".sum", ".work"}, path.Ext(file))
}

func isTestData(file string) bool { return slices.Contains(strings.Split(file, "/"), "testdata") }

// mayRead reports whether the benchmarks may have a file as data. They can open
// any path, so only source code and prose are ever cleared.
func (r *reach) mayRead(file string) bool {
	isCleared := isProse(file) || isSource(file) && !r.readsSources
	return !isCleared || r.startsPrograms || isTestData(file) || r.names(file)
}
