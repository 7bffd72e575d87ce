package gitbench

import (
	"bytes"
	"debug/elf"
	"go/scanner"
	"go/token"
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
	reach
	// isOwn tells the folders that are this side's from those that both share.
	isOwn func(dir string) bool
}

// sameSources reports whether the two would build the same program but for its table of lines.
func (in *inputs) sameSources(other *inputs) bool {
	return in.env == other.env && slices.EqualFunc(in.sources, other.sources, func(a, b gotest.Source) bool {
		switch {
		case a.ImportPath != b.ImportPath || a.Module != b.Module || a.DefaultGODEBUG != b.DefaultGODEBUG:
			return false
		case !in.isOwn(a.Dir) || !other.isOwn(b.Dir):
			return a.Dir == b.Dir
		case strings.HasSuffix(a.ImportPath, ".test"): // the go command writes its main from the others
			return true
		case len(a.CgoFiles) > 0 || includesFromElsewhere(a): // these can include any file, so only the binaries can tell
			return false
		}
		return slices.EqualFunc(a.Files(), b.Files(), func(x, y string) bool {
			isCode := slices.Contains(a.GoFiles, x) && !slices.Contains(a.EmbedFiles, x)
			return x == y && sameFile(filepath.Join(a.Dir, x), filepath.Join(b.Dir, y), isCode)
		})
	})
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

// sameProgram compares two test binaries but for what tells where their sources lay. It knows only ELF.
func sameProgram(a, b string) bool {
	before, after := loadedSections(a), loadedSections(b)
	return before != nil && slices.EqualFunc(before, after, bytes.Equal)
}

func loadedSections(binary string) (contents [][]byte) {
	file, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer file.Close()
	for _, section := range file.Sections {
		describesSources := slices.Contains([]string{".gopclntab", ".go.module", ".go.buildinfo", ".go.fipsinfo"},
			section.Name)
		if section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOTE || section.Type == elf.SHT_NOBITS ||
			describesSources {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil
		}
		contents = append(contents, data)
	}
	return contents
}
