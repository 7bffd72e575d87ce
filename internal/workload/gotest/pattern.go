package gotest

import (
	"regexp"
	"slices"
	"strings"
)

// Pattern names a package and those below it. As for the go command, "..." stands for any text.
type Pattern string

// MatcherOf returns what tells an import path that any of some patterns names.
func MatcherOf(patterns ...Pattern) func(importPath string) bool {
	var expressions []*regexp.Regexp
	for _, p := range patterns {
		quoted := regexp.QuoteMeta(strings.TrimSuffix(strings.TrimSuffix(strings.ToValidUTF8(string(p), "?"), "/..."), "/"))
		expressions = append(expressions, regexp.MustCompile(`^`+strings.ReplaceAll(quoted, `\.\.\.`, `.*`)+`(?:$|/|_test$)`))
	}
	return func(importPath string) bool {
		return slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(importPath) })
	}
}

var moduleVersion = regexp.MustCompile(`@[^/]*`)

// ImportPathOfTrimmed returns that of a folder in a program that was built with -trimpath.
func ImportPathOfTrimmed(dir string) string { return moduleVersion.ReplaceAllString(dir, "") }

// VersionIn returns the "@version" in the path of a module that was downloaded, or "".
func VersionIn(path string) string { return downloaded.FindString(path) }

var downloaded = regexp.MustCompile(`@v\d[^/\\]*`)
