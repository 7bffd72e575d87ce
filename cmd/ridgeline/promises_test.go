package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

// checkPromises fails for each line of a file in testdata/released that is not
// among the current ones. Those files only ever grow, and -update leaves them alone.
func checkPromises(t *testing.T, released []byte, current []string) {
	t.Helper()
	for line := range strings.Lines(string(released)) {
		if promise := strings.TrimSpace(line); !slices.Contains(current, promise) {
			t.Errorf("%q was released, and is gone or has changed", promise)
		}
	}
}

// TestReleasedFlagsRemain knows a flag by its command, its names, and whether it takes a value.
func TestReleasedFlagsRemain(t *testing.T) {
	var current []string
	add := func(command, name, value string) {
		if value != "" {
			value = " VALUE"
		}
		current = append(current, command+" "+name+value)
	}
	flagLine := regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( [^ ]+)?`)
	for command := range strings.FieldsSeq("run report topology compare bench survey entitle stat version") {
		help, _, _ := runCaptured(command, "--help")
		_, flags, _ := strings.Cut(help, "\nFlags:")
		for _, match := range flagLine.FindAllStringSubmatch(flags, -1) {
			add(command, match[2], match[3])
			if match[1] != "" {
				add(command, match[1], match[3])
			}
		}
	}
	help := testenv.Go(t, nil, "test", "-v", ".", "-args", "-h")
	for _, match := range regexp.MustCompile(`(?m)^  (-ridgeline\.\w+)( \S+)?`).FindAllStringSubmatch(help, -1) {
		add("go test", match[1], match[2])
	}
	checkPromises(t, testenv.Read(t, "testdata/released/flags.txt"), current)
}

// TestReleasedJSONKeysRemain knows a key by its command, its path and the type of its value.
func TestReleasedJSONKeysRemain(t *testing.T) {
	released := testenv.Read(t, "testdata/released/json-keys.txt")
	var current []string
	for _, c := range savedCommands(t) {
		if c.format != "json" && c.format != keysOnly {
			continue
		}
		stdout, _, _ := runCaptured(c.args...)
		var document any
		if err := json.Unmarshal([]byte(stdout), &document); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		current = appendKeys(current, c.args[0]+" ", document)
	}
	slices.Sort(current)
	checkPromises(t, released, slices.Compact(current))
}

func appendKeys(keys []string, path string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			keys = appendKeys(keys, path+"."+generalKey(key), inner)
		}
	case []any:
		for _, inner := range value {
			keys = appendKeys(keys, path+"[]", inner)
		}
	case nil:
	default:
		keys = append(keys, fmt.Sprintf("%s %T", path, value))
	}
	return keys
}

// generalKey lets one entry of a map by level, dtype or policy stand for all.
func generalKey(key string) string {
	if slices.Contains(strings.Fields("L1 L2 L3 RAM single physical float64 float32 int8 int32 int64"), key) {
		return "*"
	}
	return key
}
