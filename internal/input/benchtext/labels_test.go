package benchtext

import (
	"fmt"
	"strings"
	"testing"
)

const testHeader = "goos: linux\ngoarch: amd64\npkg: p\n"

// results returns n lines of one benchmark, from a time upwards.
func results(name string, n, from int) (text string) {
	for i := range n {
		text += fmt.Sprintf("Benchmark%s-2 \t10\t%d ns/op\n", name, from+i)
	}
	return text
}

func repeat(n int, one func(i int) string) (text string) {
	for i := range n {
		text += one(i)
	}
	return text
}

func TestWhatKeepsResultsApart(t *testing.T) {
	block := func(lines string) string { return testHeader + lines + "PASS\n" }
	nameless := func(lines string) string { return "goos: linux\ngoarch: amd64\n" + lines + "PASS\n" }
	for name, c := range map[string]struct{ text, want string }{
		"a label before each run": {
			"commit: a\n" + block(results("A", 2, 1)) + "commit: b\n" + block(results("A", 2, 5)),
			"p A commit=a 2; p A commit=b 2;",
		},
		"a commit for each sample": {
			repeat(4, func(i int) string { return fmt.Sprintf("commit: c%d\n", i) + block(results("A", 1, i+1)) }),
			"p A commit=c0 1; p A commit=c1 1; p A commit=c2 1; p A commit=c3 1;",
		},
		"a label within a run": {block(results("A", 3, 1) + "size: 20\n" + results("A", 3, 5)),
			"p A  3; p A size=20 3;"},
		"a label in a log": {
			"old | commit: a\nold | goos: linux\nold | goarch: amd64\nold | BenchmarkA 1 5 ns/op\nold | PASS\n" +
				"new | commit: b\nnew | goos: linux\nnew | goarch: amd64\nnew | BenchmarkA 1 6 ns/op\nnew | PASS\n",
			" A commit=a 1;  A commit=b 1;",
		},
		"printed before each sample": {
			block(results("A", 1, 1) +
				repeat(4, func(i int) string { return fmt.Sprintf("rate: %d\n", i) + results("B", 1, i+1) })),
			"p A  1; p B  4;",
		},
		"printed once in each run": {
			repeat(3, func(i int) string {
				return block(results("A", 1, i+1) +
					"rows: 1000\n" + results("B", 1, i+1))
			}), "p A  3; p B  3;",
		},
		"printed before each header": {
			repeat(4, func(i int) string { return fmt.Sprintf("took: %dms\n", i) + block(results("A", 1, i+1)) }),
			"p A  4;",
		},
		"settings that take turns": {
			repeat(4, func(i int) string { return fmt.Sprintf("gogc: %d\n", 1+i%2) + block(results("A", 1, i+1)) }),
			"p A gogc=1 2; p A gogc=2 2;",
		},
		"two runs mixed": {"goos: linux\n" + testHeader + "goarch: amd64\n" + results("A", 1, 1) + "PASS\n",
			"p A  1;line 5: the lines of two runs"},
		"a single sample twice": {strings.Repeat(block("BenchmarkA 1234 5 ns/op\n")+"ok  \tp\t1.234s\n", 2),
			"p A  1;"},
		"a print just like a result": {block("BenchmarkA-2 \t1\t7 ns/op\n  10\t5 ns/op\n"),
			"p A  1;line 5: a result has no name"},
		"Bazel's targets": {
			"==== Test output for //a:t:\n" + nameless(results("A", 3, 1)) +
				"Executing tests from //b:t\n" + nameless(results("A", 3, 9)),
			"//a:t A  3; //b:t A  3;",
		},
		"a header without a package": {block(results("A", 1, 1)) + nameless(results("A", 1, 1)), "p A  1;  A  1;"},
		"one nameless binary, twice": {nameless(results("A", 3, 10)) + nameless(results("A", 3, 11)), " A  6;"},
		"two nameless binaries": {nameless(results("A", 3, 10)) + nameless(results("A", 3, 50)),
			" A  6;line 9: BenchmarkA-2 cannot be told"},
		"one run twice":            {block(results("A", 3, 1)) + block(results("A", 3, 1)), "p A  3;"},
		"two runs that never vary": {block(results("A", 1, 1)) + block(results("A", 1, 1)), "p A  2;"},
		"a comment and a test's log": {block(results("A", 1, 1) + "# " + results("A", 1, 1) +
			"    a_test.go:1: " + results("A", 1, 1)), "p A  1;"},
		"a million dots in the middle": {block("BenchmarkA-2 \t" + strings.Repeat(".", 3<<20) + "      10\t5 ns/op\n"),
			"p A  1;"},
	} {
		f, err := parseBytes([]byte(c.text))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range f.Others {
			got = append(got, fmt.Sprintf("%s %s %s %d;", s.Package, s.Name[:1], s.Labels, len(s.Values("ns/op"))))
		}
		all := strings.Join(got, " ") + strings.Join(f.Problems, " ")
		if all != c.want && (strings.HasSuffix(c.want, ";") || !strings.HasPrefix(all, c.want)) {
			t.Errorf("%s: got %q, want %q", name, all, c.want)
		}
	}
}

func TestAnotherRunCanStartInMidLine(t *testing.T) {
	run := func(host string) string {
		return `# ridgeline {"version":1,"run":{"processor":"` + host + `"}}` +
			"\nBenchmarkClock/policy=single \t1\t3 GHz\n"
	}
	f, err := parseBytes([]byte(run("a") + "BenchmarkClock/pol" + run("b")))
	if err != nil || len(f.Runs) != 2 || len(f.Runs[1].Cases) != 1 ||
		!strings.Contains(strings.Join(f.Problems, ""), "cut off") {
		t.Errorf("got %+v, %v", f, err)
	}
}
