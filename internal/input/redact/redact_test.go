package redact

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:p@ss@db.example/app":             "postgres://app:***@db.example/app",
		"https://0123456789abcdef0123@git.example/a":     "https://***@git.example/a",
		"host=db password=hunter2 user=me":               "host=db password=*** user=me",
		"API_TOKEN: abc, Authorization: Bearer xyz":      "API_TOKEN: ***, Authorization: Bearer ***",
		"panic: open /home/me/data/in.txt: no such file": "panic: open in.txt: no such file",
		`in "C:\Users\me\a.go" and (/srv/b.go:12)`:       `in "a.go" and (b.go:12)`,
		"BenchmarkA/size=1/b has 3 B/op, see a/b/c.go":   "BenchmarkA/size=1/b has 3 B/op, see a/b/c.go",
		"dsn=app:pw@tcp(db)/a tokens=128":                "dsn=app:***@tcp(db)/a tokens=128",
		"`/home/me/x` path:/home/me/z max-token: 10":     "`x` path:z max-token: 10",
		`{"password":"a"} Password = b pwd=c`:            `{"password":"***"} Password = *** pwd=***`,
		"https://example.com/a/b":                        "https://example.com/a/b",
	} {
		if got := Text(text); got != want || Text(got) != got {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestFileNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are Unix's")
	}
	for paths, want := range map[string]string{
		"/home/me/a.txt":                        "a.txt",
		"/home/me/a.txt /home/me/a.txt ../b":    "a.txt a.txt ../b",
		"/home/me/r1/a.txt /home/me/r2/b.txt":   "r1/a.txt r2/b.txt",
		"/home/me/old/a.txt /tmp/x/new/a.txt":   "old/a.txt new/a.txt",
		"/home/me/old/bench.txt bench.txt /a /": "old/bench.txt bench.txt a ",
	} {
		if got := FileNames(strings.Split(paths, " ")); !slices.Equal(got, strings.Split(want, " ")) {
			t.Errorf("%s gave %q, want %q", paths, got, want)
		}
	}
}

func FuzzFileNames(f *testing.F) {
	f.Add("/a/b/c", "/a/c")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, name := range FileNames([]string{a, b}) {
			if strings.HasPrefix(name, "/") && runtime.GOOS != "windows" {
				t.Errorf("%q is absolute", name)
			}
		}
	})
}
