package gotest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgeline-go/ridgeline/internal/record/benchmatch"
)

// Flags is what `go test` passes to a test binary. Zero values stand for flags that were not given.
type Flags struct {
	Bench, Skip, CPU string
	Count            int
	BenchTime        BenchTime
	// Others holds the rest, as the binary spells them.
	Others []string
	// Exec is the program that runs the binary, with its arguments.
	Exec []string
}

// BenchTime is a length of time or a number of iterations.
type BenchTime struct {
	Length     time.Duration
	Iterations int
}

// Set reads a duration, or "Nx".
func (t *BenchTime) Set(text string) (err error) {
	*t = BenchTime{}
	if number, isCount := strings.CutSuffix(text, "x"); isCount {
		t.Iterations, err = strconv.Atoi(number)
	} else {
		t.Length, err = time.ParseDuration(text)
	}
	if err != nil || t.Length <= 0 && t.Iterations <= 0 {
		return errors.New("want a positive duration such as 200ms, or a number of iterations such as 100x")
	}
	return nil
}

// String is "" for the zero value.
func (t BenchTime) String() string {
	switch {
	case t.Iterations > 0:
		return fmt.Sprintf("%dx", t.Iterations)
	case t.Length > 0:
		return t.Length.String()
	}
	return ""
}

// Type names the value in a command's help.
func (BenchTime) Type() string { return "D|Nx" }

// ParseFlags reads the test flags of GOFLAGS, and then the given ones, which override them.
// Those may be spelled as for `go test` or as for the binary, and one that is not testing's is the binary's own.
func ParseFlags(goflags string, given []string) (f Flags, err error) {
	for _, word := range splitQuoted(goflags) {
		// The others are for the build, and the go command reads them itself.
		if _, err := f.take(word); err != nil {
			return f, fmt.Errorf("%s in GOFLAGS: %w", word, err)
		}
	}
	if f.Count == 1 { // go test's default, which people set to turn its cache off
		f.Count = 0
	}
	for _, word := range given {
		known, err := f.take(word)
		if err != nil {
			return f, fmt.Errorf("%s: %w", word, err)
		}
		if !known {
			f.Others = append(f.Others, word)
		}
	}
	f.Bench = cmp.Or(f.Bench, ".")
	return f, nil
}

var cpuList = regexp.MustCompile(`^ *0*[1-9]\d* *(, *0*[1-9]\d* *)*$`)

func (f *Flags) take(word string) (known bool, err error) {
	name, value, hasValue := strings.Cut(word, "=")
	if !strings.HasPrefix(name, "-") {
		return false, nil
	}
	name = strings.TrimPrefix(strings.TrimLeft(name, "-"), "test.")
	isSwitch := slices.Contains([]string{"short", "v", "benchmem", "failfast", "fullpath"}, name)
	switch name {
	case "bench":
		f.Bench = value
		_, err = benchmatch.Compile(value)
	case "skip":
		f.Skip = value
		_, err = benchmatch.Compile(value)
	case "cpu":
		if f.CPU = value; value != "" && !cpuList.MatchString(value) {
			err = errors.New("want a list of GOMAXPROCS, such as 1,2,4")
		}
	case "count":
		if f.Count, err = strconv.Atoi(value); err != nil || f.Count < 1 {
			err = errors.New("the count must be 1 or more")
		}
	case "benchtime":
		err = f.BenchTime.Set(value)
	case "exec":
		f.Exec = splitQuoted(value)
	case "shuffle":
		if value == "on" { // every process must have the same order
			value = strconv.Itoa(rand.IntN(1 << 30))
		}
		f.Others = append(f.Others, "-test.shuffle="+value)
	case "short", "v", "failfast", "fullpath", "parallel", "timeout", "memprofilerate":
		if !hasValue {
			value = "true"
		}
		f.Others = append(f.Others, "-test."+name+"="+value)
	case "run", "benchmem": // no test is run, and allocations are always counted
	case "cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace", "fuzz", "list":
		err = errors.New("it is for one run, and each benchmark gets many")
	default:
		return false, nil
	}
	if !hasValue && !isSwitch {
		err = errors.New("write it with its value, as -flag=value")
	}
	return true, err
}

// Args returns a binary's arguments for one run of the benchmarks.
func (f Flags) Args() []string {
	args := []string{"-test.run=^$", "-test.paniconexit0", "-test.benchmem", "-test.bench=" + f.Bench}
	for _, flag := range [][2]string{{"skip", f.Skip}, {"cpu", f.CPU}, {"benchtime", f.BenchTime.String()}} {
		if flag[1] != "" {
			args = append(args, "-test."+flag[0]+"="+flag[1])
		}
	}
	return append(args, f.Others...)
}

// IsShuffled reports whether the benchmarks run in another order than their own.
func (f Flags) IsShuffled() bool {
	return slices.ContainsFunc(f.Others, func(flag string) bool {
		return strings.HasPrefix(flag, "-test.shuffle=") && flag != "-test.shuffle=off"
	})
}

// BuildFlag returns the last value that GOFLAGS gives one of the go command's flags, or "".
func (e GoEnv) BuildFlag(name string) (value string) {
	for _, word := range splitQuoted(e.GOFLAGS) {
		if rest, found := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); found {
			value = rest
		}
	}
	return value
}

var quotedField = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// splitQuoted parts a list as the go command does: a quote counts only at the start of a field.
func splitQuoted(list string) (fields []string) {
	for _, match := range quotedField.FindAllStringSubmatch(list, -1) {
		fields = append(fields, match[1]+match[2]+match[3])
	}
	return fields
}
