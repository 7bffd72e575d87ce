package gitbench

import (
	"bytes"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// inputs is all that one side builds a package's test binary from.
type inputs struct {
	dir     string // the package's
	env     gotest.GoEnv
	sources []gotest.Source
	fileAccess
	// isOwn tells the folders that are this side's from those that both share.
	isOwn func(dir string) bool
}

// sameSources reports whether the two would build the same program but for its table of lines.
func (in *inputs) sameSources(other *inputs, mayHaveOtherHeaders bool) bool {
	return in.differsBeyondGo(other, mayHaveOtherHeaders) == "" && slices.EqualFunc(in.sources, other.sources, func(a, b gotest.Source) bool {
		switch {
		case a.ImportPath != b.ImportPath || a.Module != b.Module:
			return false
		case !in.isOwn(a.Dir) || !other.isOwn(b.Dir):
			return a.Dir == b.Dir
		case isTestMain(a): // the go command writes that from the others
			return true
		case mayHaveOtherHeaders && includesFromElsewhere(a):
			return false
		}
		return slices.EqualFunc(a.Files(), b.Files(), func(x, y string) bool {
			isCode := slices.Contains(a.GoFiles, x) && !slices.Contains(a.EmbedFiles, x)
			return x == y && sameFile(filepath.Join(a.Dir, x), filepath.Join(b.Dir, y), isCode)
		})
	})
}

func isTestMain(s gotest.Source) bool {
	return strings.HasSuffix(s.ImportPath, ".test") && s.Name == "main"
}

// differsBeyondGo names a difference that the objects of Go's own compiler and assembler do not show, or returns "".
func (in *inputs) differsBeyondGo(other *inputs, mayHaveOtherHeaders bool) string {
	if in.env != other.env {
		return "the toolchain or its settings differ"
	}
	mine, theirs := in.foreignParts(), other.foreignParts()
	for _, importPath := range slices.Sorted(maps.Keys(mine)) {
		if mine[importPath] != theirs[importPath] || mayHaveOtherHeaders && mine[importPath].isOwnC {
			return "the C code or the GODEBUG of " + importPath + " may differ"
		}
	}
	if len(mine) != len(theirs) {
		return "only one side has some C code"
	}
	return ""
}

// foreignPart is what a package gives the linker besides Go and Go's assembly.
type foreignPart struct {
	godebug, files string
	isOwnC         bool // it can include any file of the repository
}

func (in *inputs) foreignParts() map[string]foreignPart {
	parts := map[string]foreignPart{}
	for _, s := range in.sources {
		part := foreignPart{godebug: s.DefaultGODEBUG}
		if hasC := len(s.CgoFiles)+len(s.SysoFiles) > 0; hasC && !in.isOwn(s.Dir) {
			part.files = s.Dir
		} else if hasC {
			part.isOwnC = true
			for _, name := range slices.Concat(s.CgoFiles, s.CFiles, s.CXXFiles, s.MFiles, s.HFiles, s.FFiles, s.SFiles, s.SysoFiles) {
				part.files += name + " " + hashOf(filepath.Join(s.Dir, name)) + "\n"
			}
		}
		if importPath, _, _ := strings.Cut(s.ImportPath, " ["); part != (foreignPart{}) || isTestMain(s) {
			parts[importPath] = part
		}
	}
	return parts
}

// freshBuildEnv returns the variables that keep the go command from reusing what it compiled before an
// included file changed. It does not know of such files, so their state goes into the compilers' flags.
func (in *inputs) freshBuildEnv(state string) (env []string) {
	define, goflags := "RIDGELINE_FILES_"+state, in.env.GOFLAGS
	for _, s := range in.sources {
		if in.isOwn(s.Dir) && len(s.CgoFiles) > 0 {
			env = []string{"CGO_CPPFLAGS=" + in.env.PreprocessorFlags + " -D" + define}
		}
		if path, _, _ := strings.Cut(s.ImportPath, " "); in.isOwn(s.Dir) && includesFromElsewhere(s) {
			goflags += " -asmflags=" + path + "=-D=" + define
		}
	}
	if goflags != in.env.GOFLAGS {
		env = append(env, "GOFLAGS="+goflags)
	}
	return env
}

// includesFromElsewhere tells assembly that names a file that the go command does not list.
func includesFromElsewhere(s gotest.Source) bool {
	return len(s.SFiles) > 0 && slices.ContainsFunc(slices.Concat(s.SFiles, s.HFiles), func(name string) bool {
		text, err := os.ReadFile(filepath.Join(s.Dir, name))
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "#include") && (strings.Contains(line, "/") || !strings.Contains(line, `.h"`)) {
				return true
			}
		}
		return err != nil
	})
}

func sameFile(a, b string, isGo bool) bool {
	before, errBefore := os.ReadFile(a)
	after, errAfter := os.ReadFile(b)
	if errBefore != nil || errAfter != nil {
		return false
	}
	return bytes.Equal(before, after) || isGo && slices.Equal(tokens(before), tokens(after))
}

// tokens leaves out the comments, but for the compiler's directives.
func tokens(source []byte) (all []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	for {
		switch _, kind, text := s.Scan(); {
		case kind == token.EOF:
			return all
		case kind == token.SEMICOLON:
			all = append(all, ";")
		case kind != token.COMMENT || strings.HasPrefix(text, "//go:"):
			all = append(all, kind.String()+text)
		}
	}
}
