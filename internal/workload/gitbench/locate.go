package gitbench

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Place is a line of the head. Its file's path is from the repository's top.
type Place struct {
	File string
	Line int
}

// ownFiles returns the repository's that go into a package's tests, the changed ones first.
func (s *Session) ownFiles(pkg string) (files []string) {
	for _, p := range s.packages {
		if p.importPath != pkg || p.inputs[Head] == nil {
			continue
		}
		for _, source := range p.inputs[Head].sources {
			for _, name := range slices.Concat(source.GoFiles, source.CgoFiles, source.SFiles) {
				if p.inputs[Head].isOwn(source.Dir) && !isTestMain(source) {
					files = append(files, filepath.ToSlash(s.sides[Head].relative(filepath.Join(source.Dir, name))))
				}
			}
		}
	}
	rank := func(file string) int { return slices.Index([]bool{true, false}, slices.Contains(s.changed, file)) }
	slices.SortStableFunc(files, func(a, b string) int { return rank(a) - rank(b) })
	return files
}

// FindLine takes a position such as "semver.go:285", and the start of that line's text to tell files of one name apart.
func (s *Session) FindLine(pkg, position, text string) (place Place, found bool) {
	name, number, _ := strings.Cut(position, ":")
	line, _ := strconv.Atoi(number) // 0 is no line
	for _, file := range s.ownFiles(pkg) {
		if !strings.HasSuffix("/"+file, "/"+name) {
			continue
		}
		source, _ := os.ReadFile(s.sides[Head].path(file)) // it was just built
		words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		if lines := strings.Split(string(source), "\n"); line >= 1 && line <= len(lines) &&
			strings.HasPrefix(words(lines[line-1]), words(strings.TrimSuffix(text, "…"))) {
			return Place{file, line}, true
		}
	}
	return place, false
}

// FindFunction returns where a package's tests declare one, as in "BenchmarkFoo".
func (s *Session) FindFunction(pkg, function string) (place Place, found bool) {
	declaration := regexp.MustCompile(`(?m)^func\s+` + regexp.QuoteMeta(function) + `\s*\(`)
	for _, file := range s.ownFiles(pkg) {
		if !strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, _ := os.ReadFile(s.sides[Head].path(file)) // it was just built
		if at := declaration.FindIndex(source); at != nil {
			return Place{file, 1 + bytes.Count(source[:at[0]], []byte("\n"))}, true
		}
	}
	return place, false
}
