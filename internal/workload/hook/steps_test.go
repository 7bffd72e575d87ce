package hook

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

const reports = "begin BenchmarkA/b 2\nstep 100 5000 64 2 6000 5500 1 300 true false true 2.5\n" +
	"chunk 200 3 12 3 3 12 3 220 210 true false\nchunks\nend true false true false\n"

func TestReportsAreRead(t *testing.T) {
	var got []string
	for r := bufio.NewReader(strings.NewReader(reports + "chunk 1 2\n")); ; {
		report, err := ReadReport(r)
		if err != nil {
			got = append(got, err.Error())
			break
		}
		got = append(got, fmt.Sprint(report))
	}
	const want = "{BenchmarkA/b 2}; {100 5µs 6µs 5.5µs 64 2 1 300ns true false true 2.5}; " +
		"[{{{3 3 12} {3 3 12} 0 200} 220ns 210ns true false}]; {true false true false}; unexpected EOF"
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzReadReport(f *testing.F) {
	f.Add(reports)
	f.Fuzz(func(t *testing.T, text string) {
		if report, err := ReadReport(bufio.NewReader(strings.NewReader(text))); err == nil && report == nil {
			t.Error("neither a report nor an error")
		}
	})
}

func TestAnotherPackageTestingDoesNotFit(t *testing.T) {
	if _, fits := patchBenchmarks("package testing\n\nfunc (b *B) launch() {\n}\n"); fits {
		t.Error("it fits")
	}
}
