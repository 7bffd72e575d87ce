package gitbench

import (
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// reach is what a package's benchmarks can get at besides the code that they are built from.
type reach struct {
	// named holds each part of each string in the side's own code, but for its imports. It also
	// has those of the test flags, and of the environment's variables that the code names.
	named map[string]bool
	// listed is the folder in which they may find files without naming them, or "".
	listed string
	// startsPrograms says that they can run or load other code, and readsSources that they can take Go files as data.
	startsPrograms, readsSources bool
}

// findReach takes the package's folder as a path in the repository.
func (in *inputs) findReach(folder string, testFlags []string) {
	in.named = map[string]bool{}
	listsFolders := false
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
			listsFolders = listsFolders || listing.Match(source)
		}
	}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); in.named[name] {
			in.addSetting(value)
		}
	}
	for _, flag := range testFlags {
		in.addSetting(flag)
	}
	switch {
	case listsFolders && in.named[".."]:
		in.listed = "."
	case listsFolders:
		in.listed = folder
	}
}

var listing = regexp.MustCompile(`\b(os|fs|filepath|ioutil)\.(ReadDir|Glob|Walk|DirFS|OpenRoot)|\.Readdir`)

// addSetting takes a value that may hold several paths.
func (r *reach) addSetting(value string) {
	for _, text := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("=,:;", r) }) {
		r.addPath(filepath.ToSlash(text))
	}
}

func (r *reach) addPath(text string) {
	for part := range strings.SplitSeq(text, "/") {
		r.named[part] = true
		if strings.ContainsAny(part, "*?[{%") { // a pattern or a format can give any name of its kind
			r.named[path.Ext(part)] = true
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
			r.addPath(literal)
		}
	}
}

// names reports whether the code names a file, its kind or one of its folders. The file's path has slashes.
func (r *reach) names(file string) bool {
	extension := path.Ext(file)
	return extension != "" && r.named[extension] ||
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
	isListed := r.listed == "." || r.listed != "" && strings.HasPrefix(file, r.listed+"/")
	return !isCleared || r.startsPrograms || isTestData(file) || r.names(file) || isListed
}
