// Package redact takes out of a user's text what a report that is passed on must not carry.
package redact

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	urlPassword = regexp.MustCompile(`(\w://[^/\s:@]*:)\S*@|(\w://)[^/\s:@]{16,}@|(\b\w+:)[^\s/]\S*@(tcp|unix)\(`)
	namedSecret = regexp.MustCompile(`(?i)((?:passw(?:or)?d|pwd|secret|token|(?:api|access|secret)[_-]?key)["']?\s*[=:]\s*["']?|` +
		`\b(?:Bearer|authorization["']?\s*[=:]\s*["']?Basic) )([^\s&;,"'#]+)`)
	count   = regexp.MustCompile(`^\d{1,5}$`)
	folders = regexp.MustCompile("(^|[\\s\"'`(=\\[,:]|file://)" + `(?:/(?:[^/\s:"']+/)+|[A-Za-z]:[\\/](?:[^\\/\s:"']+[\\/])+)`)
)

// Mask stands for a secret.
const Mask = "***"

// Secrets masks what looks like a password or a token.
func Secrets(text string) string {
	text = urlPassword.ReplaceAllStringFunc(text, func(found string) string {
		m := urlPassword.FindStringSubmatch(found)
		return m[1] + m[2] + m[3] + Mask + found[strings.LastIndex(found, "@"):]
	})
	return namedSecret.ReplaceAllStringFunc(text, func(found string) string {
		if m := namedSecret.FindStringSubmatch(found); !count.MatchString(m[2]) {
			return m[1] + Mask
		}
		return found
	})
}

// Text also cuts each absolute path down to its last name.
func Text(text string) string { return folders.ReplaceAllString(Secrets(text), "$1") }

// Program returns the name of a command line's program, without its folder and arguments.
func Program(commandLine string) string {
	program, _, _ := strings.Cut(strings.TrimSpace(commandLine), " ")
	return program[strings.LastIndexAny(program, `/\`)+1:]
}

// FileNames returns what to call some files. An absolute path keeps only as many of its last names as tell it from the others.
func FileNames(paths []string) []string {
	var absolute [][]string
	for _, path := range paths {
		if filepath.IsAbs(path) {
			absolute = append(absolute, namesIn(path))
		}
	}
	shared := sharedFolders(absolute)
	for kept := 1; ; kept++ {
		names, owners, isWhole := slices.Clone(paths), map[string]string{}, true
		clashes := false
		for i, path := range paths {
			if parts := namesIn(path); filepath.IsAbs(path) {
				from := max(0, len(parts)-kept)
				if shared > 0 { // the folders that differ may be what orders a history
					from = min(from, shared)
				}
				names[i], isWhole = strings.Join(parts[from:], "/"), isWhole && from == 0
			}
			owner, taken := owners[names[i]]
			clashes, owners[names[i]] = clashes || taken && owner != path, path
		}
		if !clashes || isWhole {
			return names
		}
	}
}

func namesIn(path string) []string {
	return strings.Split(strings.Trim(filepath.ToSlash(filepath.Clean(path[len(filepath.VolumeName(path)):])), "/"), "/")
}

// sharedFolders counts those with which all the paths start.
func sharedFolders(paths [][]string) (n int) {
	for len(paths) > 0 && !slices.ContainsFunc(paths, func(p []string) bool { return len(p) <= n+1 || p[n] != paths[0][n] }) {
		n++
	}
	return n
}
