package gotest

import (
	"fmt"
	"strings"
	"testing"
)

func TestFlagsMeanWhatTheyDoToGoTest(t *testing.T) {
	for _, c := range []struct{ goflags, given, want string }{
		{"", "", "-test.bench=. 0"},
		{"-short -trimpath -count=1 '-ldflags=-s -w'", "", "-test.bench=. -test.short=true 0"},
		{"-bench=A --test.benchtime=5x -count=3", "-bench=B", "-test.bench=B -test.benchtime=5x 3"},
		{"-short", "--short=false -rows=50 -test.skip=X", "-test.bench=. -test.skip=X -test.short=true -test.short=false -rows=50 0"},
		{"", "-cpu=1,4 -benchtime=1.5s -count=1", "-test.bench=. -test.cpu=1,4 -test.benchtime=1.5s 1"},
		{"", "-cpu=1,0", "-cpu=1,0: want a list of GOMAXPROCS, such as 1,2,4"},
		{"-benchtime=0x", "", "-benchtime=0x in GOFLAGS: want a positive duration such as 200ms, or a number of iterations such as 100x"},
		{"", "-skip", "-skip: write it with its value, as -flag=value"},
		{"", "-cpuprofile=out", "-cpuprofile=out: it is for one run, and each benchmark gets many"},
	} {
		f, err := ParseFlags(c.goflags, strings.Fields(c.given))
		got := fmt.Sprint(strings.Join(f.Args()[3:], " "), " ", f.Count)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q and %q: got %q, want %q", c.goflags, c.given, got, c.want)
		}
	}
	if got := (GoEnv{GOFLAGS: `-ldflags=-w "--ldflags=-X a.b=c"`}).BuildFlag("ldflags"); got != "-X a.b=c" {
		t.Errorf("the linker's flags are %q", got)
	}
}

func FuzzParseFlags(f *testing.F) {
	f.Add(`-short '-exec=a "b c"' -benchtime=3x`, "-cpu=1,2")
	f.Fuzz(func(t *testing.T, goflags, given string) {
		if flags, err := ParseFlags(goflags, []string{given}); err == nil && (flags.Bench == "" || flags.Count < 0) {
			t.Errorf("got %+v", flags)
		}
	})
}
