package gitbench

import (
	"bytes"
	"context"
	"debug/elf"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/workload/gotest"
)

// inputs is all that one side builds a package's test binary from.
type inputs struct {
	env     gotest.GoEnv
	sources []gotest.Source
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
		case len(a.CgoFiles) > 0 || len(a.SFiles) > 0:
			// These can include any file, so only the binaries can tell.
			if len(a.CgoFiles) > 0 || includesFromElsewhere(a) {
				return false
			}
		}
		return slices.EqualFunc(a.Files(), b.Files(), func(x, y string) bool {
			isCode := slices.Contains(a.GoFiles, x) && !slices.Contains(a.EmbedFiles, x)
			return x == y && sameFile(filepath.Join(a.Dir, x), filepath.Join(b.Dir, y), isCode)
		})
	})
}

// includesFromElsewhere tells assembly that names a file that the go command does not list.
func includesFromElsewhere(s gotest.Source) bool {
	return slices.ContainsFunc(slices.Concat(s.SFiles, s.HFiles), func(name string) bool {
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

// changedFiles returns the paths, from the repository's top, that differ between the sides.
func (r *runner) changedFiles(ctx context.Context) ([]string, error) {
	repo, args := r.sides[base].repo, []string{"diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=none"}
	for _, s := range r.sides {
		if s.isCheckout() {
			args = append(args, s.commit)
		}
	}
	// Without this setting, git diff would write the user's index.
	names, err := repo.git(ctx, nil, slices.Concat([]string{"-c", "diff.autoRefreshIndex=false"}, args, []string{"--"})...)
	if err == nil && !r.sides[head].isCheckout() {
		var untracked string
		untracked, err = repo.git(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard")
		names += "\x00" + untracked
	}
	return slices.DeleteFunc(strings.Split(names, "\x00"), func(name string) bool {
		return name == "" ||
			sameFile(filepath.Join(r.sides[base].tree, name), filepath.Join(r.sides[head].tree, name), false)
	}), err
}

// mayRead reports whether the benchmarks may have any of the files as data. They can open any path, so this lets
// only source code and prose pass: not in testdata, not if the code names it or its folder,
// and not if tests start programs.
func (in *inputs) mayRead(files []string) bool {
	if len(files) == 0 {
		return false
	}
	named, startsPrograms := in.pathsNamed()
	return startsPrograms || slices.ContainsFunc(files, func(file string) bool {
		parts, extension := strings.Split(file, "/"), path.Ext(file)
		isSource := slices.Contains([]string{".go", ".s", ".mod", ".sum", ".work"}, extension)
		isProse := extension == ".md" || path.Base(file) == "LICENSE" || strings.HasPrefix(file, ".git")
		isNamed := named["*"+extension] || slices.ContainsFunc(parts, func(part string) bool { return named[part] })
		return !isSource && !isProse || slices.Contains(parts, "testdata") || isNamed
	})
}

// pathsNamed returns each part of each string in this side's own code, but for its imports.
func (in *inputs) pathsNamed() (named map[string]bool, startsPrograms bool) {
	named = map[string]bool{}
	for _, s := range in.sources {
		for i := 0; i < len(s.GoFiles) && in.isOwn(s.Dir); i++ {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(s.Dir, s.GoFiles[i]), nil,
				parser.SkipObjectResolution)
			if err != nil {
				continue // the go command's own main is not in the folder, and the build will name any other
			}
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.ImportSpec:
					isTest := strings.HasSuffix(s.GoFiles[i], "_test.go")
					startsPrograms = startsPrograms || isTest && node.Path.Value == `"os/exec"`
					return false
				case *ast.BasicLit:
					for part := range strings.SplitSeq(strings.Trim(node.Value, "\"`"), "/") {
						named[part] = true
					}
				}
				return true
			})
		}
	}
	return named, startsPrograms
}
