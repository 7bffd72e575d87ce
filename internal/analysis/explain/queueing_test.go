package explain

import (
	"reflect"
	"testing"

	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

func TestOtherProgramsAreBlamedOnlyForWhatTheyTook(t *testing.T) {
	for name, c := range map[string]struct {
		queued, taken float64
		threads       int
		want          []Caveat
	}{
		"behind the collector, on an idle host": {0.21, 0.01, 1, []Caveat{Queued{0.21}}},
		"on a busy host":                        {0.4, 1.3, 1, []Caveat{OffTheCPU{0.4}}},
		"partly behind its own threads":         {0.4, 0.5, 2, []Caveat{OffTheCPU{0.25}}},
		"beside a program on another CPU":       {0.01, 1, 1, nil},
	} {
		r := &Report{}
		r.Evidence, r.tuned = &evidence.Workload{Profile: &evidence.Sampled{Taken: c.taken}}, tuning.Default()
		if r.noteQueueing(c.queued, c.threads); !reflect.DeepEqual(r.Caveats, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, r.Caveats, c.want)
		}
	}
}
