// Package settings reads the file in which a repository says how its benchmarks are run and judged.
// Nearly every key stands for a flag, and is checked as that is.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ridgeline-go/ridgeline/internal/input"
)

// Names returns those that the file may have, at the top of the repository.
func Names() []string { return []string{".ridgeline.yml", ".ridgeline.yaml"} }

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 1 << 20

// longestValue lets any of them go into a line of benchmark text.
const longestValue = 2000

// Settings is one file. The zero value stands for none.
type Settings struct {
	Name   string
	values map[Key][]string
	// Accepted holds the slowdowns that are intended.
	Accepted []Acceptance
}

// Acceptance is a larger threshold for one change.
type Acceptance struct{ Threshold, Reason string }

// Key is one of the file's.
type Key string

// The keys that are no flag.
const (
	packages Key = "packages"
	accept   Key = "accept"
)

// flagOf returns a key's flag, and what joins a list into its one value, or "" if the flag is repeated.
func flagOf() map[Key]struct{ name, separator string } {
	return map[Key]struct{ name, separator string }{
		"bench": {"bench", "|"}, "skip": {"skip", "|"}, "tags": {"tags", ","}, "cpu": {"cpu", ","}, "short": {"short", " "},
		"benchtime": {"benchtime", " "}, "max-time": {"max-time", " "},
		"test-flags": {"test-flag", ""}, "thresholds": {"threshold", ""}, "units": {"unit", ""}, "ignore": {"ignore", ""},
	}
}

// Flag is what a key amounts to on the command line.
type Flag struct {
	Key    Key
	Name   string
	Values []string
}

// Flags returns those that the file sets.
func (s Settings) Flags() (flags []Flag) {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		flag, isFlag := flagOf()[key]
		values := s.values[key]
		if flag.separator != "" {
			values = []string{strings.Join(values, flag.separator)}
		}
		if isFlag && len(s.values[key]) > 0 {
			flags = append(flags, Flag{key, flag.name, values})
		}
	}
	return flags
}

// Packages returns the patterns, as seen from the top of the repository.
func (s Settings) Packages() []string { return s.values[packages] }

// Parse takes the contents of the files that have one of the [Names].
func Parse(files map[string][]byte) (Settings, error) {
	names := slices.Sorted(maps.Keys(files))
	switch len(names) {
	case 0:
		return Settings{}, nil
	case 1:
	default:
		return Settings{}, fmt.Errorf("there are both %s: keep one", strings.Join(names, " and "))
	}
	s := Settings{Name: names[0], values: map[Key][]string{}}
	if err := s.read(files[s.Name]); err != nil {
		return Settings{}, fmt.Errorf("%s: %w", s.Name, err)
	}
	return s, nil
}

func (s *Settings) read(data []byte) error {
	if len(data) > MaxBytes {
		return errors.New("it is larger than the limit of 1 MiB")
	}
	text, err := input.Decode(bytes.NewReader(data))
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(text)
	var document, next yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return fmt.Errorf("%s. YAML wants spaces to indent, and quotes around a text that begins with a sign", strings.TrimPrefix(err.Error(), "yaml: "))
	case !errors.Is(decoder.Decode(&next), io.EOF) && (len(next.Content) == 0 || !isNull(next.Content[0])):
		return errors.New("it has a second document, after a line of ---")
	}
	known := append(slices.Sorted(maps.Keys(flagOf())), packages, accept)
	return eachKey(document.Content[0], known, func(key Key, value *yaml.Node) (err error) {
		if key == accept {
			return s.readAccepted(value)
		}
		s.values[key], err = texts(value)
		return err
	})
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func eachKey(mapping *yaml.Node, known []Key, read func(Key, *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && !isNull(mapping) {
		return fmt.Errorf("line %d: want keys with their values, such as %q", mapping.Line, known[0]+": …")
	}
	var seen []Key
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := Key(pair[0].Value)
		switch {
		case !slices.Contains(known, key):
			return fmt.Errorf("line %d: the key %.40q is not known. There are: %s", pair[0].Line, key, strings.Trim(fmt.Sprint(known), "[]"))
		case slices.Contains(seen, key):
			return fmt.Errorf("line %d: the key %q comes twice", pair[0].Line, key)
		}
		if err := read(key, pair[1]); err != nil {
			return err
		}
		seen = append(seen, key)
	}
	return nil
}

// items takes one value for a list of one.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case node.Kind == yaml.SequenceNode:
		return node.Content
	case isNull(node):
		return nil
	}
	return []*yaml.Node{node}
}

func texts(node *yaml.Node) (all []string, err error) {
	for _, item := range items(node) {
		switch {
		// YAML takes "*.md" for an alias, and "!x" for a tag.
		case item.Kind != yaml.ScalarNode, item.Style&yaml.TaggedStyle != 0, strings.TrimSpace(item.Value) == "":
			return nil, fmt.Errorf("line %d: want a text or a list of texts. Put one in quotes if it has a colon, or begins with a sign", item.Line)
		case len(item.Value) > longestValue:
			return nil, fmt.Errorf("line %d: a value is longer than the limit of %d bytes", item.Line, longestValue)
		}
		all = append(all, strings.TrimSpace(item.Value))
	}
	return all, nil
}

func (s *Settings) readAccepted(list *yaml.Node) error {
	const threshold, reason Key = "threshold", "reason"
	for _, entry := range items(list) {
		found := map[Key][]string{}
		err := eachKey(entry, []Key{threshold, reason}, func(key Key, value *yaml.Node) (err error) {
			found[key], err = texts(value)
			return err
		})
		if err != nil {
			return err
		}
		if len(found[threshold]) != 1 || len(found[reason]) != 1 {
			return fmt.Errorf("line %d: an accepted slowdown needs one threshold and one reason", entry.Line)
		}
		s.Accepted = append(s.Accepted, Acceptance{found[threshold][0], strings.Join(strings.Fields(found[reason][0]), " ")})
	}
	return nil
}

// AcceptedSince leaves out what the base has accepted already, so that an entry serves one change and no later one.
func (s Settings) AcceptedSince(base Settings) []Acceptance {
	return slices.DeleteFunc(slices.Clone(s.Accepted), func(a Acceptance) bool { return slices.Contains(base.Accepted, a) })
}

// ChangesSince says how each key differs from the base's.
func (s Settings) ChangesSince(base Settings) (changes []string) {
	switch { // a file changes the default packages, even if it has no key
	case s.Name == "" && base.Name != "":
		changes = append(changes, "it is gone")
	case s.Name != "" && base.Name == "":
		changes = append(changes, "it is new")
	}
	for _, key := range append(slices.Sorted(maps.Keys(flagOf())), packages) {
		was, is := base.values[key], s.values[key]
		before := len(changes)
		for _, value := range without(is, was) {
			changes = append(changes, fmt.Sprintf("%s now has %s", key, value))
		}
		for _, value := range without(was, is) {
			changes = append(changes, fmt.Sprintf("%s no longer has %s", key, value))
		}
		if len(changes) == before && !slices.Equal(was, is) { // of two thresholds, the later counts
			changes = append(changes, fmt.Sprintf("%s has another order", key))
		}
	}
	return changes
}

func without(values, others []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(others, value) })
}
