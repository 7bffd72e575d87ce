package evidence

import (
	"path"
	"regexp"
	"strings"
)

// NamesakeMark comes before the number of a function that has another's name, as in "norm#2".
const NamesakeMark = "#"

var majorVersion = regexp.MustCompile(`^v[2-9]\d*$`)

// cutPackage parts a Go function's name before the dot that follows its package. Any other name has no package.
func cutPackage(function string) (importPath, rest string) {
	qualified, _, _ := strings.Cut(function, "[")
	folders := strings.LastIndexByte(qualified, '/') + 1
	dot := strings.IndexByte(qualified[folders:], '.')
	if dot < 0 || strings.ContainsAny(qualified, " <:") { // C, C++ or Rust
		return "", function
	}
	// The linker spells a dot in a package's name so.
	return strings.ReplaceAll(function[:folders+dot], "%2e", "."), function[folders+dot:]
}

// PackageOf returns the import path of a Go function's package, or "".
func PackageOf(function string) string {
	importPath, _ := cutPackage(function)
	return importPath
}

// ShortName names a Go function as its callers do.
func ShortName(function string) string {
	importPath, rest := cutPackage(function)
	folders, name := path.Split(importPath)
	if version, _, _ := strings.Cut(name, "_"); folders != "" && majorVersion.MatchString(version) {
		name = path.Base(folders) + name[len(version):]
	}
	return name + rest
}

var typeArguments = regexp.MustCompile(`\[.*\]`)

// WithoutTypeArguments spells a generic function as Go's stacks do.
func WithoutTypeArguments(name string) string { return typeArguments.ReplaceAllString(name, "[...]") }
