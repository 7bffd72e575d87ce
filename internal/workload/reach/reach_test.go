package reach

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// change is a package's tests, in which «old|new» is what the head edits. "A: body" is short for a benchmark.
type change struct {
	source string
	want   string // each function that runs, with the kind of its reason
}

const sumOf = "\n//go:noinline\nfunc sum(x []int) (s int) { for _, v := range x { s += v }; return s }\nvar sink int\n"

func changes() map[string]change {
	const shapes = `
type shape interface{ area() int }
type square struct{ side int }
type circle struct{ radius int }
func (s square) area() int { return s.side * «1|2» }
func (c circle) area() int { return c.radius }
//go:noinline
func measure(s shape) int { return s.area() }
var sink int
`
	const words = `
type word struct{ n int }
func (w *word) get() int { return w.n }
func (w *word) set(from *word, n int) { w.n = from.n + n }
var x, y [2]word
var sink int
`
	return map[string]change{
		"lines and comments": {"«|// More.\n\n»" + sumOf + "A: sink = sum(nil)", ""},
		"a callee":           {"//go:noinline\nfunc f() int { return «1|2» }" + sumOf + "A: sink = f()\nB: sink = sum(nil)", "A direct"},
		"an inlined callee":  {"func f() int { return «1|2» }" + sumOf + "A: sink += f()\nB: sink = sink*3 + sum(nil)", "A direct"},
		"a constant":         {"const n = «1|2»" + sumOf + "A: sink = n\nB: sink = 0", "A direct"},
		"a string":           {"var kept string\nA: kept = \"«one|two»\"\nB: kept = \"three\"", "A direct"},
		"a table":            {"var x, y = []int{1, «2|3»}, []int{4}" + sumOf + "A: sink = sum(x)\nB: sink = sum(y)", "A direct"},
		"a table before":     {"«|var z = []int{9}»\nvar x = []int{1}" + sumOf + "A: sink = sum(x)", ""},
		"which variable":     {"var x, y []int" + sumOf + "A: sink = sum(«x|y»)", "A direct"},
		"one object or two":  {"type t struct{ n int }\nvar usual = &t{1}\nvar current = «usual|&t{1}»\nvar sink bool\nA: sink = current == usual\nB: sink = true", "A direct"},
		"a flag's value": {"import \"flag\"\ntype rows int\nvar n rows\nfunc (r *rows) String() string { return \"\" }\n" +
			"func (r *rows) Set(string) error { *r = «1|2»; return nil }\nfunc init() { flag.Var(&n, \"rows\", \"\") }\nA: b.Log(int(n))", "A startup"},
		"a field":           {"type t struct{ p *int; «q|r» int }\nvar kept any\nA: kept = t{}\nB: kept = 1", "A direct"},
		"a test":            {"func TestIt(t *testing.T) { t.Log(«1|2») }\nA: b.Log()", ""},
		"a method":          {shapes + "A: sink = measure(square{b.N})\nB: sink = measure(circle{b.N})", "A interface"},
		"a value from init": {shapes + "var made shape\nfunc init() { made = square{sink} }\nA: sink = measure(made)\nB: sink = 1", "A interface"},
		"a function value":  {"func f() int { return «1|2» }\nvar table = []func() int{f}" + sumOf + "A: sink = table[0]()\nB: sink = 1", "A direct"},
		"a generic method": {shapes + "//go:noinline\nfunc of[S shape](s S) int { return s.area() }\n" +
			"A: sink = of(square{b.N})\nB: sink = of(circle{b.N})", "A direct"},
		"reflection": {"import \"reflect\"\ntype t int\nfunc (t) Work() int { return «1|2» }\n" +
			"A: reflect.ValueOf(t(0)).Method(0).Call(nil)\nB: b.Log(t(0))", "A interface"},
		"a new method": {"type t int\nfunc (t) Old() {}\n«|func (t) Fast() {}»\nvar sink bool\n//go:noinline\nfunc made() any { return t(1) }\n" +
			"A: _, sink = made().(interface{ Fast() })\nB: sink = made() == nil", "A direct"},
		"a lost method": {"type t int\nfunc (t) Old() {}\n«func (t) String() string { return \"\" }|»\n" +
			"A: b.Log(t(1))\nB: b.Log(1)", "A direct"},
		"init":            {"import \"runtime/debug\"\nfunc init() { debug.SetGCPercent(«100|50») }\nA: b.Log()", "A startup"},
		"an initializer":  {"var heap = make([]byte, «1|2»<<20+len(testing.CoverMode()))\nA: b.Log()", "A startup"},
		"a lost TestMain": {"«func TestMain(m *testing.M) { m.Run() }|»\nA: b.Log()", "A startup"},
		"a new import":    {"«|import _ \"encoding/base32\"»\nA: b.Log()", "A startup"},
		"an old import":   {"«|import \"strings\"\nfunc TestIt(t *testing.T) { t.Log(strings.ToLower(t.Name())) }»\nA: b.Log()", ""},
		"a new benchmark": {"A: b.Log()\n«|func BenchmarkB(b *testing.B) {}»", "B one side"},

		"state":            {"var size int" + sumOf + "Before: sink = size\nA: size = «1|2»\nB: sink = size\nC: sink = 1", "A direct, B state"},
		"state, passed on": {"var x, y int" + sumOf + "A: x = «1|2»\nB: y = x\nC: sink = y", "A direct, B state, C state"},
		"an input that is only read": {"var data = make([]int, 9)" + sumOf + "func init() { data[1] = 1 }\n" +
			"A: part := data[:«1|2»]; sink = sum(part) + len(data)\nB: for _, v := range data { sink += v }", "A direct"},
		"an input that a callee writes": {"var data = make([]int, 9)" + sumOf + "func fill(x []int, v int) { y := x[1:]; y[0] = v }\n" +
			"A: fill(data, «1|2»)\nB: sink = sum(data)", "A direct, B state"},
		"an input that another package gets": {"import \"sort\"\nvar data = []int{2, 1}" + sumOf + "A: sort.Ints(data[:«1|2»])\nB: sink = sum(data)", "A direct, B state"},
		"an input that is copied to":         {"var data = []int{2, 1}" + sumOf + "A: copy(data, []int{«1|2»})\nB: sink = sum(data)", "A direct, B state"},
		"an input that is returned":          {"var data = []int{2, 1}" + sumOf + "func get() []int { return data }\nA: get()[0] = «1|2»\nB: sink = sum(data)", "A direct, B state"},
		"a method's receiver": {"type cache struct{ n int }\nfunc (c *cache) put(n int) { c.n = n }\nvar c, d = cache{}, &cache{}" + sumOf +
			"A: c.put(«1|2»); d.put(1)\nB: sink = c.n\nC: sink = d.n", "A direct, B state, C state"},
		"a receiver with an alias": {"type cache struct{ n int }\ntype ref = *cache\nfunc (c ref) put(n int) { c.n = n }\nvar c cache" + sumOf +
			"A: c.put(«1|2»)\nB: sink = c.n", "A direct, B state"},
		"an input whose address is taken":     {words + "A: p := &x[0]; sink = p.get() + «1|2»\nB: sink = x[1].get()", "A direct"},
		"an input that is written by address": {words + "A: p := &x[0]; p.set(&y[0], «1|2»)\nB: sink = x[0].get()\nC: sink = y[0].get()", "A direct, B state"},
		"an address that is kept":             {words + "var kept *word\nA: kept = &x[«0|1»]\nB: sink = x[0].get()", "A direct, B state"},
		"a pool":                              {"import \"sync\"\nvar pool sync.Pool\nA: pool.Put(«1|2»)\nB: b.Log(pool.Get())", "A direct, B state"},
		"an input that is compared and written out": {"import (\"bytes\"; \"io\")\nvar data = []byte{1}" + sumOf +
			"A: sink = bytes.Index(data, data) + «1|2»; io.Discard.Write(data)\nB: sink = int(data[0])", "A direct"},
		"an object that is left": {shapes + "var left shape\nA: left = square{b.N}\nB: sink = measure(left)", "B state"},
		"a lost preparation":     {"var size int" + sumOf + "«func BenchmarkA(b *testing.B) { size = 9 }|func TestA(*testing.T) { size = 9 }»\nB: sink = size", "A one side, B state"},
	}
}

var (
	edited    = regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`)
	shorthand = regexp.MustCompile(`(?m)^(\w+): (.*)$`)
	declared  = regexp.MustCompile(`func (Benchmark\w+)`)
)

// compileAll returns one side of each package of a module, by its folder.
func compileAll(t *testing.T, files map[string]string, which int) map[string]Side {
	dir, own := t.TempDir(), map[string]string{"go.mod": "module m.v2\n\ngo 1.26\n"}
	for name, source := range files {
		own[name] = shorthand.ReplaceAllString(edited.ReplaceAllString(source, fmt.Sprint("${", which+1, "}")), "func Benchmark$1(b *testing.B) { $2 }")
	}
	testenv.WriteFiles(t, dir, own)
	list := exec.Command("go", "list", "-deps", "-test", "-export", "-f", "{{.ImportPath}}\t{{.Export}}\t{{join .Deps \"\\t\"}}", "./...")
	list.Dir = dir
	output, err := list.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, regexp.MustCompile(`(?m)^.*\t.*\n`).ReplaceAll(output, nil))
	}
	archives, sides := map[string]string{}, map[string]Side{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) < 2 {
			continue
		}
		archives[fields[0]] = fields[1]
		importPath, isMain := strings.CutSuffix(fields[0], ".test")
		if !isMain {
			continue
		}
		folder := filepath.Base(importPath)
		side := Side{Packages: []Package{{ImportPath: "main", Archive: fields[1]}}}
		for _, listed := range fields[2:] {
			p := Package{Archive: archives[listed]}
			if p.ImportPath, _, _ = strings.Cut(listed, " ["); p.ImportPath == importPath {
				p.OwnFiles, _ = filepath.Glob(filepath.Join(dir, folder, "*.go"))
			}
			if p.Archive != "" {
				side.Packages = append(side.Packages, p)
			}
		}
		for _, found := range declared.FindAllStringSubmatch(own[folder+"/m_test.go"], -1) {
			side.Benchmarks = append(side.Benchmarks, found[1])
		}
		sides[folder] = side
	}
	return sides
}

func TestWhatAChangeReaches(t *testing.T) {
	all, files := changes(), map[string]string{}
	if runtime.GOARCH == "amd64" {
		all["assembly"] = change{"func one() int\nfunc two() int\nvar sink int\nA: sink = one()\nB: sink = two()", "A direct"}
		files["assembly/m.go"] = "package m\n"
		files["assembly/m.s"] = "DATA table<>(SB)/8, $«1|2»\nGLOBL table<>(SB), 24, $8\n" +
			"TEXT ·one(SB), 4, $0-8\nMOVQ table<>(SB), AX\nMOVQ AX, ret+0(FP)\nRET\nTEXT ·two(SB), 4, $0-8\nMOVQ $2, ret+0(FP)\nRET\n"
	}
	folderOf := func(name string) string { return strings.NewReplacer(" ", "-", ",", "", "'", "").Replace(name) }
	for name, c := range all {
		files[folderOf(name)+"/m_test.go"] = "package m\nimport \"testing\"\n" + c.source + "\n"
	}
	base, head := compileAll(t, files, 0), compileAll(t, files, 1)
	goroot := strings.TrimSpace(testenv.Go(t, nil, "env", "GOROOT"))
	var analyzer Analyzer
	for name, c := range all {
		folder := folderOf(name)
		answer, err := analyzer.Compare(Question{GOROOT: goroot, ImportPath: "m.v2/" + folder, Sides: [2]Side{base[folder], head[folder]}})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got []string
		findings := answer.Findings([2]Trace{})
		for _, function := range slices.Sorted(maps.Keys(findings)) {
			if reason := findings[function].Reason; reason.Kind != record.ReachesNothing {
				got = append(got, fmt.Sprint(strings.TrimPrefix(function, "Benchmark"), " ", reason.Kind))
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q: %+v", name, got, c.want, findings)
		}
	}
}

func TestNamesAreReadable(t *testing.T) {
	for name, want := range map[string]string{
		"gopkg.in/yaml%2ev3.(*parser).node":            "yaml.v3.(*parser).node",
		"type:*example.com/a/b.T":                      "the type *b.T",
		"example.com/a/v3..inittask":                   "a.init",
		"slices.Sort[go.shape.[]example.com/a/b.Item]": "slices.Sort[go.shape.[]b.Item]",
	} {
		if got := readable(name); got != want {
			t.Errorf("%s reads %q, want %q", name, got, want)
		}
	}
}
