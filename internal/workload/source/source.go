// Package source reads the user's files for a survey: the text of a line, the lines that must have run with it,
// and a digest that tells whether its function differs in another commit.
package source

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"strings"
	"time"
)

// File is one as it is now. Only a Go file that parses has declarations.
type File struct {
	Modified  time.Time
	IsOfTests bool

	text    []byte
	lines   []string
	offsets *token.File
	syntax  *ast.File
	digests map[ast.Decl]string
}

// Read returns nil for a file that is not at hand.
func Read(path string) *File {
	const mostBytes = 32 << 20 // beyond any that a person wrote
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	f := Parse(path, text)
	f.Modified = info.ModTime()
	return f
}

// Parse tells Go by the file's name.
func Parse(name string, text []byte) *File {
	f := &File{text: text, lines: strings.Split(string(text), "\n"), syntax: &ast.File{}, digests: map[ast.Decl]string{}}
	f.IsOfTests = strings.HasSuffix(name, "_test.go")
	if strings.HasSuffix(name, ".go") {
		files := token.NewFileSet()
		if syntax, err := parser.ParseFile(files, name, text, parser.SkipObjectResolution); err == nil {
			f.syntax, f.offsets = syntax, files.File(syntax.Pos())
		}
	}
	return f
}

// Text returns the start of a line, with its indentation, or "".
func (f *File) Text(line int) string {
	if line < 1 || line > len(f.lines) {
		return ""
	}
	return strings.ToValidUTF8(fmt.Sprintf("%.200s", strings.TrimRight(f.lines[line-1], " \t\r")), "?")
}

func (f *File) lineOf(pos token.Pos) int { return f.offsets.PositionFor(pos, false).Line }

func (f *File) holds(node ast.Node, line int) bool {
	return f.lineOf(node.Pos()) <= line && line <= f.lineOf(node.End())
}

// declarationAt returns nil between declarations.
func (f *File) declarationAt(line int) ast.Decl {
	for _, declaration := range f.syntax.Decls {
		if f.holds(declaration, line) {
			return declaration
		}
	}
	return nil
}

// Digest returns one of the declaration that has a line, or "". Comments and layout do not change it,
// and a move to or from the tests does.
func (f *File) Digest(line int) string { return f.digestOf(f.declarationAt(line)) }

// Digests returns those of all the declarations that can hold a function.
func (f *File) Digests() (digests []string) {
	for _, declaration := range f.syntax.Decls {
		if general, is := declaration.(*ast.GenDecl); !is || general.Tok == token.VAR {
			digests = append(digests, f.digestOf(declaration))
		}
	}
	return digests
}

func (f *File) digestOf(declaration ast.Decl) string {
	if declaration == nil || f.digests[declaration] != "" {
		return f.digests[declaration]
	}
	text := f.text[f.offsets.Offset(declaration.Pos()):f.offsets.Offset(declaration.End())]
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	digest := sha256.New()
	fmt.Fprintln(digest, f.IsOfTests)
	for _, kind, literal := tokens.Scan(); kind != token.EOF; _, kind, literal = tokens.Scan() {
		if kind != token.SEMICOLON && kind != token.COMMA {
			fmt.Fprintln(digest, kind, literal)
		}
	}
	f.digests[declaration] = fmt.Sprintf("%.4x", digest.Sum(nil))
	return f.digests[declaration]
}
