package remedy

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// costsIn reads a function whose lines end in their evidence, each piece after " @". A piece is "runs N", or a
// percentage of the time with the functions that it is in, the outermost first. "#cause" or "%unit" may stand among those.
func costsIn(name, source string) (costs []*Cost) {
	texts := strings.Split(strings.Trim(source, "\n"), "\n")
	lines := make([]*Line, len(texts))
	for i, text := range texts {
		pieces := strings.Split(text, " @")
		l := &Line{Frame: evidence.Frame{Function: name, File: "m.go", Line: i + 1, Own: true, Text: pieces[0]}, Beside: lines}
		lines[i] = l
		for _, piece := range pieces[1:] {
			words := strings.Fields(piece)
			if words[0] == "runs" {
				l.Runs, _ = strconv.ParseFloat(words[1], 64)
			} else {
				costs = append(costs, costOf(l, words))
			}
		}
	}
	return costs
}

func costOf(l *Line, words []string) *Cost {
	percent, _ := strconv.ParseFloat(words[0], 64)
	c, path := &Cost{Line: l}, Path{Share: percent / 100, Cause: record.Issue}
	for _, word := range words[1:] {
		switch word[0] {
		case '#':
			path.Cause = record.Cause(word[1:])
		case '%':
			path.Unit = record.Kind(word[1:])
		default:
			c.Called, path.Functions = cmp.Or(c.Called, word), append([]string{word}, path.Functions...)
		}
	}
	if c.Called == "" {
		l.OwnShare += path.Share
	}
	l.Cumulative += path.Share
	const iteration = 1e6 // nanoseconds
	c.Paths, c.Nanos = []Path{path}, path.Share*iteration
	return c
}

func find(costs ...*Cost) []record.Remedy {
	return Find(Input{Costs: costs, Samples: 1000}, tuning.Default())
}

func TestARuleSaysWhatIsParticularToItsLine(t *testing.T) {
	for _, c := range []struct{ rule, says, source string }{
		{"capacity", "`out` , which starts at m.go:1 as `var out []int` make([]T, 0, len(items))", `
var out []int
for _, item := range items {
	out = append(out, item.n) @60 runtime.growslice #allocation`},
		{"capacity", "copies its arguments", `args = append(l.fields, args...) @40 runtime.growslice`},
		{"capacity", "0, n)", "var out []int\nfor i := range 100 {\n\tout = append(out, i) @60 runtime.growslice"},
		{"concatenation", "pieces", "for _, n := range names {\n\tkey := n\n\tkey += ext @70 runtime.concatstring2"},
		{"case", "once", `if k := strings.ToLower(h); k != "" { @50 strings.ToLower`},
		{"early", "branch", "n := &Node{} @60 runtime.newobject @runs 100\nif isNew { @runs 100\n\tparent.left = n @runs 3"},
		{"object", "allocates", "n := &Node{} @60 runtime.newobject @runs 100\nparent.left = n @runs 100"},
		{"map-as-table", "`totals` array", `totals[status] += bytes @40 runtime.mapassign_fast64`},
		{"splice", "slices.Replace", `return append(s[:i], append(more, s[i+n:]...)...) @30 runtime.growslice @40 runtime.memmove`},
		{"format", `"%s:%03d" strconv.AppendInt`, `key := fmt.Sprintf("%s:%03d", host, port) @50 fmt.Sprintf`},
		{"rebuilt", "constant package", "ok, _ := regexp.MatchString(`^a+$`, s) @80 regexp.MatchString"},
		{"rebuilt", "each different", `re := regexp.MustCompile("^" + prefix) @80 regexp.MustCompile`},
		{"rebuilt", "Replacer", `return r.Replace(s) @50 strings.(*Replacer).Replace strings.(*Replacer).build`},
		{"split", "bytes.Cut", `name := bytes.Split(tag, comma)[0] @50 bytes.Split`},
		{"split", "strings.FieldsSeq", `for _, w := range strings.Fields(s) { @50 strings.Fields`},
		{"case", "EqualFold", `if strings.ToLower(a) == "x" { @50 strings.ToLower`},
		{"append-form", "time.Time.AppendFormat", `buf.WriteString(t.Format(layout)) @50 time.Time.Format`},
		{"buffer-growth", "`e.buf` Grow", `e.buf.WriteString(s) @50 bytes.(*Buffer).WriteString bytes.growSlice`},
		{"concatenation", "`text` Builder", "for _, p := range parts {\n\ttext += p @70 runtime.concatstring2"},
		{"conversion", "`[]rune(s)` Range", `for _, r := range []rune(s) { @40 runtime.stringtoslicerune`},
		{"free-lock", "`g.value` sync/atomic", `
func (g *Gauge) Set(v float64) {
	g.mu.Lock() @30 sync.(*Mutex).Lock
	defer g.mu.Unlock() @30 sync.(*Mutex).Unlock
	g.value = v
}`},
		{"free-lock", "batch", "func (q *Q) Add(v int) {\n\tq.mu.Lock() @50 sync.(*Mutex).Lock\n\tq.sum += v\n\tq.count++"},
		{"contended-lock", "meet", `mu.Lock() @50 sync.(*Mutex).Lock sync.(*Mutex).lockSlow #contention`},
		{"map-as-list", "`s.targets` slice", `for q, e := range s.targets { @20 runtime.mapIterStart @30 runtime.mapIterNext`},
		{"map-twice", "`seen[k]` twice", "if _, ok := seen[k]; !ok { @40 runtime.mapaccess2_faststr\n\tseen[k] = true @40 runtime.mapassign_faststr"},
		{"map-as-table", "array", "a := m[[2]int{s, p}] @30 runtime.mapaccess2\nb := m[[2]int{s, q}] @30 runtime.mapaccess2"},
		{"sort", "slices.Insert", "n.edges = append(n.edges, e)\nsort.Sort(n.edges) @60 sort.Sort"},
		{"divide", "constant", `digit := n % base @50 %` + string(record.Divides)},
		{"copy-loop", "copy", "start() @runs 1\nfor i := range src { @20 @runs 500\n\tdst[at+i] = src[i] @50"},
		{"linear-search", "map", "start() @runs 1\nfor _, v := range all { @30 @runs 90\n\tif v == x { @40\n\t\treturn true"},
	} {
		found := append(find(costsIn("m.F", c.source)...), record.Remedy{})[0]
		for word := range strings.FieldsSeq(c.says) {
			if found.Rule != c.rule || !strings.Contains(found.Seen+found.Change, word) {
				t.Errorf("want %s with %q: got %+v", c.rule, word, found)
				break
			}
		}
	}
}

func TestWhereNoRuleFitsThereIsNoAdvice(t *testing.T) {
	for why, source := range map[string]string{
		"its own arithmetic":         `h = h*31 + uint32(c) @90`,
		"another's function":         `sum := sha256.Sum256(data) @90 crypto/sha256.Sum256`,
		"too little to gain":         `key := fmt.Sprintf("%d", n) @5 fmt.Sprintf`,
		"a clock that is read once":  `id.at = time.Now() @60 time.Now #system @runs 1`,
		"one write":                  `f.Write(all) @90 os.(*File).Write syscall.write #system @runs 1`,
		"a write that is buffered":   `w.Flush() @90 bufio.(*Writer).Flush syscall.write #system @runs 9`,
		"one replacement":            `return strings.ReplaceAll(s, "a", "b") @90 strings.ReplaceAll`,
		"a Replacer that is kept":    `return r.Replace(s) @90 strings.(*Replacer).Replace`,
		"a string that is the end":   `return strconv.Itoa(n) @90 strconv.Itoa`,
		"a buffer with room":         `b.Write(block) @90 bytes.(*Buffer).Write runtime.memmove`,
		"a map that has its size":    `m[k] = v @90 runtime.mapassign_fast64`,
		"a loop that reverses":       "start() @runs 1\nfor i := range s { @runs 99\n\td[n-i] = s[i] @90",
		"a loop that numbers":        "start() @runs 1\nfor i := range s { @runs 99\n\ts[i] = i @90",
		"a short copy":               "start() @runs 1\nfor i := range s { @runs 3\n\td[i] = s[i] @90",
		"a count and not a search":   "start() @runs 1\nfor _, v := range s { @runs 99\n\tif v == x { @90\n\t\tn++",
		"a division without a sign":  `half := n / 2 @90`,
		"a compressor that is kept":  `w.Write(p) @90 compress/gzip.(*Writer).Write compress/flate.(*compressor).deflate`,
		"a checksum's bits":          "for range 8 {\n\tcrc = crc>>1 ^ poly*(crc&1) @80\n\tb >>= 1 @10",
		"a search for one byte":      `strings.ContainsRune(s, 0) @90 strings.ContainsRune strings.IndexRune indexbytebody`,
		"a search in a long text":    `strings.IndexAny(s, "<>") @90 strings.IndexAny strings.(*asciiSet).contains`,
		"one replacement in a loop":  "for i := range all {\n\tall[i] = strings.ReplaceAll(all[i], a, b) @90 strings.ReplaceAll",
		"text that is not ASCII":     "for _, r := range s { @40 runtime.decoderune\n\tif unicode.IsLetter(r) { @50 unicode.IsLetter unicode.isExcludingLatin",
		"large reads":                `f.Read(block) @90 os.(*File).Read syscall.read #system @runs 8`,
		"a gather":                   "start() @runs 1\nfor i, j := range at { @runs 99\n\td[i] = s[j] @90",
		"a scatter":                  "start() @runs 1\nfor _, id := range ids { @runs 99\n\tseen[id] = true @90",
		"a copy that may overlap":    "start() @runs 1\nfor i := range n { @runs 99\n\tb[to+i] = b[from+i] @90",
		"two maps":                   "a[k] = 2 @45 runtime.mapassign\naa[k] = 1 @45 runtime.mapassign",
		"a Fenwick tree":             "for i > 0 {\n\tsum += tree[i] @80\n\ti &= i - 1 @10",
		"long numbers":               `z.Exp(x, y, m) @99 math/big.(*Int).Exp math/big.nat.expNN`,
		"a power of a fraction":      `math.Pow(x, 2.4) @90 math.Pow math.pow math.archExp`,
		"bytes that all change":      "for _, c := range s {\n\tb.WriteByte(c ^ key) @90 bytes.(*Buffer).WriteByte",
		"runes that are indexed":     "r := []rune(s) @50 runtime.stringtoslicerune\nsame := r[i] == r[j] @40",
		"a sleep":                    `time.Sleep(d) @99 time.Sleep #contention`,
		"only a word in its comment": `x := f(y) // s = append(s[:i], append(t, u...)...) @90 runtime.memmove`,
	} {
		if found := find(costsIn("m.F", source)...); len(found) > 0 {
			t.Errorf("%s: got %+v", why, found)
		}
	}
}

func TestASignedDivisionIsToldByItsInstructions(t *testing.T) {
	costs := costsIn("m.F", "for lo < hi {\n\tmid := (lo + hi) / 2 @20\n\tif t[mid] < r { @70")
	costs[0].Instructions = []instr.Op{{Formula: instr.ShiftRight, Constant: 63}}
	if found := find(costs...); len(found) != 1 || found[0].Rule != "signed-division" || !found[0].Around || found[0].Position != "m.go:2" {
		t.Errorf("got %+v", found)
	}
}

func TestCostsWithOneRootAddUp(t *testing.T) {
	copies := costsIn("m.copyOf", `
c := make(map[string]int, len(m)) @20 runtime.makemap #allocation
for k, v := range m { @15 runtime.mapIterNext
	c[k] = v @30 runtime.mapassign_faststr @10 gcWriteBarrier #allocation`)
	ranges := costsIn("m.Each", `for k := range copyOf(m) { @15 runtime.mapIterNext`)
	for _, c := range copies {
		c.Paths[0].Caller = ranges[0].Line
	}
	if found := find(append(copies, ranges...)...); len(found) != 1 || found[0].Rule != "map-as-list" || found[0].Share != 0.9 {
		t.Errorf("a map: got %+v", found)
	}
	found := find(costsIn("m.F", "b := make([]byte, n) @8 runtime.makeslice\ns := string(b) @8 runtime.slicebytetostring\nkeep(s) @8 runtime.convTstring")...)
	if len(found) != 1 || len(found[0].Steps()) != 3 || found[0].Share != 0.24 {
		t.Errorf("what a call allocates: got %+v", found)
	}
}

func TestNoGainIsStatedWhereLittleWouldBeLeft(t *testing.T) {
	for percent, isStated := range map[string]bool{"70": true, "98": false} {
		if found := find(costsIn("m.F", `re := regexp.MustCompile("a") @`+percent+` regexp.MustCompile`)...); found[0].Likely > 0 != isStated {
			t.Errorf("got %+v", found)
		}
	}
}

func TestTheBenchmarksOwnCodeComesLast(t *testing.T) {
	harness := costsIn("m.BenchmarkGet.func1", `key := fmt.Sprint(i) @60 fmt.Sprint`)
	harness[0].File = "m_test.go"
	found := find(append(harness, costsIn("m.Get", `s := string(b) @20 runtime.slicebytetostring`)...)...)
	if len(found) != 2 || found[0].Rule != "conversion" {
		t.Errorf("got %+v", found)
	}
}

func TestAnAllocationsRemedyFollowsTheCompilersReason(t *testing.T) {
	for want, escape := range map[string]record.Decision{
		"Return the value":  {Subject: "&T{...}", Reason: "return &T{...} (return) at m.go:1"},
		"in the place of a": {Subject: "&T{...}", Reason: "append(s, &T{...}) (call parameter) at m.go:1"},
		"not its address":   {Subject: "buf", Reason: "w.Write(buf[:]) (call parameter) at m.go:2"},
		"as an argument":    {Subject: "n", Reason: "n (captured by a closure) at m.go:2"},
	} {
		costs := costsIn("m.F", `x := y @50 runtime.newobject`)
		costs[0].Allocations = []Allocation{{Called: "runtime.newobject", Type: "m.T", Objects: 1, Bytes: 16, Escape: escape}}
		if found := find(costs...); !strings.Contains(found[0].Change, want) {
			t.Errorf("want %q: got %+v", want, found)
		}
	}
}

func TestOnlyAChainThatAccumulatesGetsAccumulators(t *testing.T) {
	for source, isAdvised := range map[string]bool{"for _, v := range s {\n\tsum += v @90": true, "for range n {\n\tx = x*a + b @90": false} {
		l := Limit{Line: costsIn("m.F", source)[0].Line, Local: 0.9, Savable: 0.6}
		l.Cause, l.Kind = record.Dependency, record.FloatAdds
		if found := Find(Input{Limits: []Limit{l}, Samples: 1000}, tuning.Default()); len(found) > 0 != isAdvised {
			t.Errorf("%s: got %+v", source, found)
		}
	}
}

func TestAnyCodeGetsRemediesThatHoldTogether(t *testing.T) {
	texts := []string{"", "}", "for {", "\tfor i := range s {", "\t\ts = append(s, m[k])", "x += `(`", "if a == b {", "var s []int", "mu.Lock()", "\t\t\t["}
	calls := []string{
		"", "runtime.growslice", "runtime.mapaccess1", "runtime.mapIterNext", "runtime.concatstrings", "fmt.Sprintf", "sort.Sort",
		"sync.(*Mutex).Lock", "container/list.(*List).Len", "runtime.memmove", "runtime.newobject", "strings.Split",
	}
	testenv.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(texts), 1, 8).Draw(t, "lines")
		for i := range lines {
			lines[i] += " @" + strconv.Itoa(100/len(lines)) + " " + rapid.SampledFrom(calls).Draw(t, "call")
		}
		for _, r := range find(costsIn("m.F", strings.Join(lines, "\n"))...) {
			if r.Likely != 0 && !(1 < r.Low && r.Low <= r.Likely && r.Likely <= r.High && r.High <= 2.5*r.Low) || r.Share > 1 || r.Change == "" {
				t.Errorf("got %+v", r)
			}
		}
	})
}
