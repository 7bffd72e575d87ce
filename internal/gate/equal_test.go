package gate

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
)

// measuring returns a test file whose benchmark reports an expression as its time. It
// reports no allocations, since it makes them once a call and the host's load sets b.N.
func measuring(expression string) string {
	return `package m
import ("os"; "path/filepath"; "testing")
func size(pattern string) (n int) {
	names, _ := filepath.Glob(pattern)
	for _, name := range names { text, _ := os.ReadFile(name); n += len(text) }
	return n
}
func BenchmarkA(b *testing.B) {
	b.ReportMetric(float64(` + expression + `), "ns/op")
	b.ReportMetric(0, "B/op")
	b.ReportMetric(0, "allocs/op")
}
`
}

// edited changes the code, and not what it costs.
func edited() map[string]string {
	return map[string]string{"m.go": "package m\n\nvar Edited = 1\n\nfunc init() { Edited++ }\n"}
}

const passes = "The gate passes: 0 regressions and 0 improvements in 3 comparisons"

func TestBothSidesHaveTheIgnoredFiles(t *testing.T) {
	t.Parallel()
	dir := newRepository(t, map[string]string{
		".gitignore": "fetched*\n", "testdata/seed": "1", "m_test.go": measuring(`size("testdata/*") + size("fetched/*")`),
	}, edited())
	testenv.WriteFiles(t, dir, map[string]string{"testdata/fetched-1": "22", "fetched/more": "333"})
	expectAll(t, summary(t, optionsFor(dir)), passes)
}

func TestIgnoredCodeThatMayBeStaleIsRefused(t *testing.T) {
	t.Parallel()
	dir := newRepository(t, map[string]string{
		".gitignore": "made.go\n", "made.go": "package m\n\nconst made = 5\n", "made.proto": "5", "m_test.go": measuring("made"),
	}, edited())
	expectAll(t, summary(t, optionsFor(dir)), passes)
	testenv.WriteFiles(t, dir, map[string]string{"made.go": "package m\n\nconst made = 9\n", "made.proto": "9"})
	expectAll(t, summary(t, optionsFor(dir)), "uses made.go, which git ignores", "made.proto")
}

func TestLFSFilesAreInTheSameStateOnBothSides(t *testing.T) {
	t.Parallel()
	contents := strings.Repeat("data", 500)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(contents)))
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + hash + "\nsize 2000\n"
	stored := filepath.Join(".git/lfs/objects", hash[:2], hash[2:4], hash)
	for name, c := range map[string]struct {
		working map[string]string
		want    string
	}{
		"contents in the working tree": {map[string]string{"big.bin": contents}, passes},
		"a pointer there":              {map[string]string{stored: contents}, passes},
		"other contents":               {map[string]string{"big.bin": contents + contents, stored: contents}, "from 2000 to 4000"},
		"the base's not at hand":       {map[string]string{"big.bin": contents + contents}, "big.bin, of which HEAD has only the git-lfs pointer"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newRepository(t, map[string]string{"big.bin": pointer, "m_test.go": measuring(`size("big.bin")`)}, edited())
			testenv.WriteFiles(t, dir, c.working)
			expectAll(t, summary(t, optionsFor(dir)), c.want)
		})
	}
}

func TestACheckoutIsARepositoryAndItsProgramsCount(t *testing.T) {
	t.Parallel()
	const helper = `package helper
import ("os"; "os/exec"; "strings")
func Cost() int {
	top, _ := exec.Command("git", "rev-parse", "--show-toplevel").Output()
	tag, _ := exec.Command("git", "describe", "--tags").Output()
	source, _ := os.ReadFile(strings.TrimSpace(string(top)) + "/" + strings.ToLower("TOOL/MAIN.GO"))
	return 100*len(tag) + len(source)
}`
	dir := newRepository(t, map[string]string{
		"helper/helper.go": helper, "tool/main.go": "package main\n",
		"m_test.go": strings.Replace(measuring("helper.Cost()"), `"os";`, `"m/helper"; "os";`, 1),
	}, map[string]string{"tool/main.go": "package main\n" + strings.Repeat("\n", 100)})
	git(t, dir, "tag", "v1")
	expectAll(t, summary(t, optionsFor(dir)), "from 313 to 413")
}

func TestAHeaderOutsideThePackageCounts(t *testing.T) {
	testenv.Program(t, "gcc")
	t.Setenv("CGO_ENABLED", "1")
	dir := newRepository(t, map[string]string{
		"include/cost.h": "static int cost(void) { return 100; }\n", "m_test.go": measuring("cost()"),
		"m.go": "package m\n\n// #include \"include/cost.h\"\nimport \"C\"\n\nfunc cost() int { return int(C.cost()) }\n",
	}, nil)
	// This leaves the working tree's old object in the build cache.
	expectAll(t, summary(t, optionsFor(dir)), "The gate passes")
	testenv.WriteFiles(t, dir, map[string]string{"include/cost.h": "static int cost(void) { return 200; }\n"})
	expectAll(t, summary(t, optionsFor(dir)), "from 100 to 200")
}

func TestASparsePartialCloneIsOnlyRead(t *testing.T) {
	t.Parallel()
	origin := newRepository(t, map[string]string{"in/m_test.go": measuring("100"), "out/m_test.go": measuring("100")},
		map[string]string{"in/m_test.go": measuring("200")})
	git(t, origin, "commit", "-qam", "slower")
	testenv.WriteFiles(t, origin, map[string]string{"out/m_test.go": measuring("300")})
	git(t, origin, "commit", "-qam", "slower outside")
	git(t, origin, "config", "uploadpack.allowFilter", "true")
	dir := t.TempDir()
	git(t, dir, "clone", "-q", "--filter=blob:none", "--sparse", "file://"+filepath.ToSlash(origin), ".")
	git(t, dir, "sparse-checkout", "set", "in")
	files := func() (names []string) {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				names = append(names, fmt.Sprint(path, info.ModTime()))
			}
			return nil
		})
		return names
	}
	before, options := files(), optionsFor(dir)
	options.Packages, options.Range = []string{"./..."}, "HEAD~2..HEAD~1"
	if got := summary(t, options); !strings.Contains(got, "from 100 to 200") || strings.Contains(got, "removed") {
		t.Errorf("got %s", got)
	}
	options.Range = "HEAD~1"
	expectAll(t, summary(t, options), "out/m_test.go has changed, but is outside this sparse checkout")
	if after := files(); fmt.Sprint(before) != fmt.Sprint(after) {
		t.Errorf("the clone had %v, and now has %v", before, after)
	}
}
