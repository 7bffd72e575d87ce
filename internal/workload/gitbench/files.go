package gitbench

import (
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ridgeline-go/ridgeline/internal/workload/reach"
)

// fileAccess is what a package's benchmarks can get at besides the code that they are built from.
type fileAccess struct {
	// named holds each part of each string in the side's own code, but for its imports. It also
	// has those of the test flags, and of the environment's variables that the code names.
	named map[string]bool
	// inSettings holds the last part of each of the latter.
	inSettings map[string]bool
	// listed is the folder in which they may find files without naming them, if they list any.
	listed string
	// mayDo is by the imports and the words of the source. The compiled code can show that a benchmark does less.
	mayDo reach.Abilities
}

// findFileAccess takes the package's folder as a path in the repository.
func (in *inputs) findFileAccess(folder string, testFlags []string) {
	in.named, in.inSettings = map[string]bool{}, map[string]bool{}
	for _, s := range in.sources {
		imports := func(paths ...string) bool {
			return slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(s.Imports, path) })
		}
		in.mayDo.StartsPrograms = in.mayDo.StartsPrograms || imports("os/exec", "plugin", "net/http/cgi")
		in.mayDo.ParsesGo = in.mayDo.ParsesGo || imports("go/parser", "go/build", "go/importer")
		if !in.isOwn(s.Dir) {
			continue
		}
		for _, name := range slices.Concat(s.GoFiles, s.CgoFiles) {
			source, _ := os.ReadFile(filepath.Join(s.Dir, name)) // the build will name one that cannot be read
			in.readWords(source, s.Imports)
			in.mayDo.ListsFolders = in.mayDo.ListsFolders || listing.Match(source)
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
	if in.listed = folder; in.named[".."] {
		in.listed = "."
	}
}

var listing = regexp.MustCompile(`\b(os|fs|filepath|ioutil)\.(ReadDir|Glob|Walk|DirFS|OpenRoot)|\.Readdir`)

// addSetting takes a value that may hold several paths.
func (r *fileAccess) addSetting(value string) {
	for _, text := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("=,:;", r) }) {
		r.addPath(filepath.ToSlash(text))
		r.inSettings[filepath.Base(text)] = true
	}
}

func (r *fileAccess) addPath(text string) {
	for part := range strings.SplitSeq(text, "/") {
		r.named[part] = true
		if strings.ContainsAny(part, "*?[{%") { // a pattern or a format can give any name of its kind
			r.named[path.Ext(part)] = true
		}
	}
}

// readWords needs no grammar, so it reads the code of any release of Go.
func (r *fileAccess) readWords(source []byte, imports []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		switch literal := strings.Trim(text, "\"`"); {
		case kind == token.IDENT && (text == "StartProcess" || text == "ForkExec"):
			r.mayDo.StartsPrograms = true
		case kind == token.STRING && !slices.Contains(imports, literal):
			r.addPath(literal)
		}
	}
}

// names reports whether the code names a file, its kind or one of its folders. The file's path has slashes.
func (r *fileAccess) names(file string) bool {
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

// mayRead reports whether a benchmark may have a file as data. It can open any path, so only source code and prose are
// cleared without a trace. compiled is nil, or what its compiled code can do or was seen to do, which may be less than the package's source.
func (r *fileAccess) mayRead(file string, compiled *reach.Abilities) bool {
	can, name := r.mayDo, path.Base(file)
	isNamed := r.named[name]
	if compiled != nil {
		can.StartsPrograms, can.ParsesGo = can.StartsPrograms && compiled.StartsPrograms, can.ParsesGo && compiled.ParsesGo
		can.ListsFolders = can.ListsFolders && compiled.ListsFolders
		isNamed = r.inSettings[name] || isNamed && slices.Contains(compiled.Names, name)
	}
	isListed := can.ListsFolders && (r.listed == "." || strings.HasPrefix(file, r.listed+"/"))
	switch {
	case compiled != nil && compiled.OnlyOpens: // and a trace tells which files
		return false
	case can.StartsPrograms, isListed, isTestData(file):
		return true
	case isProse(file):
		return r.names(file)
	case isSource(file): // the name of a package's folder is in too many strings to mean anything
		return can.ParsesGo || isNamed || r.named[path.Ext(file)] || can.ListsFolders && r.names(file)
	}
	return true
}

// CheckGlob refuses a pattern for [Options.Ignore] that is not valid.
func CheckGlob(glob string) error {
	if strings.Trim(glob, "/") == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is no pattern of files, such as docs/** or *.yml", glob)
	}
	return nil
}

// isIgnored reads the globs much as git does: one without a slash matches at any depth, and a folder stands for all in it.
func (s *Session) isIgnored(file string) bool {
	return slices.ContainsFunc(s.options.Ignore, func(glob string) bool {
		if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}
