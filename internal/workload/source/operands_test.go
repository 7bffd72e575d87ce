package source

import (
	"strings"
	"testing"
)

func TestOperandsHaveTheirPathsAndRoles(t *testing.T) {
	for line, want := range map[string]string{
		"s.hits.Add(1) // s.misses":             "s.hits.Add()",
		"c.shards[h%n].count += len(`k`)":       "c.shards[i].count= h n",
		"atomic.AddInt64(&counts[id], 1)":       "&counts[i] id",
		`if t.limit == x { log("a.b = 1") }`:    "t.limit x",
		"jobs <- next":                          "&jobs &next",
		"for job := range p.jobs {":             "job &p.jobs",
		"pthread_mutex_lock(&queue->guard);":    "&queue.guard",
		"++total;":                              "total=",
		"self.n.fetch_add(1, Ordering::SeqCst)": "self.n.fetch_add()",
	} {
		var words []string
		for _, o := range Operands(line) {
			word := o.String()
			if o.Method != "" {
				word += "." + o.Method + "()"
			}
			if o.Changed {
				word += "="
			}
			if o.Handed {
				word = "&" + word
			}
			words = append(words, word)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func FuzzOperands(f *testing.F) {
	f.Add("c.shards[a[i]].mu.Lock() /* é */ <-x->y")
	f.Fuzz(func(t *testing.T, line string) {
		for _, o := range Operands(line) {
			if len(o.Path) == 0 || o.Path[0] == "" {
				t.Errorf("got %+v", o)
			}
		}
	})
}
