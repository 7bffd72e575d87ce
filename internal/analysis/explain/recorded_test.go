package explain

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgeline-go/ridgeline/internal/analysis/pipeline"
	"github.com/ridgeline-go/ridgeline/internal/analysis/tuning"
	"github.com/ridgeline-go/ridgeline/internal/dev/testenv"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
)

var update = flag.Bool("update", false, "rewrite the golden files") //nolint:gochecknoglobals // a flag of the test binary

// recording is the evidence of one workload, with its host's cases read.
type recording struct {
	workload *evidence.Workload
	host     Host
}

// recordings returns those in testdata and the situations, by name. Each is read when it is first wanted.
func recordings(t *testing.T) map[string]func() (recording, error) {
	paths, err := filepath.Glob(filepath.Join("testdata", "*.json.gz"))
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no recordings", err)
	}
	all := map[string]func() (recording, error){}
	for _, path := range paths {
		all[strings.TrimSuffix(filepath.Base(path), ".json.gz")] = sync.OnceValues(func() (recording, error) { return readRecording(path) })
	}
	for name, s := range situations() {
		all[name] = sync.OnceValues(func() (recording, error) {
			recorded, err := readRecording(filepath.Join("testdata", s.recording+".json.gz"))
			if err == nil {
				s.edit(recorded.workload)
			}
			return recorded, err
		})
	}
	return all
}

func readRecording(path string) (recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return recording{}, err
	}
	defer file.Close()
	decoded, err := input.Decode(file)
	if err != nil {
		return recording{}, err
	}
	saved, err := evidence.Read(decoded)
	if err != nil {
		return recording{}, err
	}
	host, err := HostOf(saved.Host, tuning.Default())
	if err != nil {
		return recording{}, err
	}
	return recording{saved.Workloads[0], *host}, nil
}

func mustExplain(t *testing.T, read func() (recording, error), tuned *tuning.Parameters) *Report {
	recorded, err := read()
	if err != nil {
		t.Fatal(err)
	}
	recorded.host.Core = pipeline.CoreOf(recorded.host.Profile, tuned.Core)
	r, err := Workload(recorded.workload, &recorded.host, tuned)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// outline returns what the model decides of a recording, with a line for each thing.
func outline(t *testing.T, read func() (recording, error), tuned *tuning.Parameters) string {
	r := mustExplain(t, read, tuned)
	lines := []string{fmt.Sprintf("%s: threads %d, numeric %v, kind %q, model %+v", r.Benchmark, r.Threads, r.Numeric, r.Kind, r.Model)}
	for _, finding := range r.Causes {
		line, err := json.Marshal(finding)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	if r.Scaling != nil {
		lines = append(lines, fmt.Sprint("held by ", r.Scaling.Holder, " ", r.Scaling.Share))
	}
	for _, contest := range r.Contests {
		lines = append(lines, fmt.Sprint(contest.Kind, " of ", contest.Name, " ", contest.Share))
	}
	for _, remedy := range r.Remedies {
		lines = append(lines, fmt.Sprint(remedy.Rule, " at ", remedy.Position, " ", remedy.Share, remedy.Gain))
	}
	for _, caveat := range r.Caveats {
		lines = append(lines, reflect.TypeOf(caveat).Name())
	}
	return strings.Join(lines, "\n") + "\n"
}

func goldenOf(name string) string { return filepath.Join("testdata", "golden", name+".txt") }

func TestRecordedEvidenceIsExplainedAsBefore(t *testing.T) {
	for name, read := range recordings(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, path := outline(t, read, tuning.Default()), goldenOf(name)
			if *update {
				testenv.WriteFiles(t, ".", map[string]string{path: got})
			}
			if diff := cmp.Diff(string(testenv.Read(t, path)), got); diff != "" {
				t.Errorf("if this is meant, run the test with -update:\n%s", diff)
			}
		})
	}
}

// The goldens only hold the model still. These are what is known to be right.
func TestRecordedEvidenceHasItsKnownCause(t *testing.T) {
	all := recordings(t)
	for name, read := range all {
		benchmark, isBusy := strings.CutSuffix(name, "-busy")
		if !isBusy && !strings.HasPrefix(name, "corpus-") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := mustExplain(t, read, tuning.Default())
			var known []string
			if isBusy {
				known = []string{string(mustExplain(t, all[benchmark+"-idle"], tuning.Default()).Causes[0].Cause)}
			} else {
				known = strings.Split(regexp.MustCompile(`cause=([^/]+)`).FindStringSubmatch(r.Benchmark)[1], ",")
			}
			if !slices.Contains(known, string(r.Causes[0].Cause)) {
				t.Errorf("got %+v, want %v", r.Causes[0].CauseShare, known)
			}
			for _, f := range r.Causes {
				if f.Cause == record.Contention && f.Share > 0.02 && !slices.Contains(known, string(f.Cause)) {
					t.Errorf("it has no lock, and yet %+v", f.CauseShare)
				}
			}
		})
	}
}

func TestALoopThatOnlyLoadsIsNotEmpty(t *testing.T) {
	all := recordings(t)
	for name, isEmpty := range map[string]bool{"empty-loop": true, "chase-hardly-hidden": false, "stride-over-pages": false} {
		if r := mustExplain(t, all[name], tuning.Default()); r.Empty != isEmpty {
			t.Errorf("%s: got %+v", name, r.Caveats)
		}
	}
}

func TestCodeThatReachesRAMIsNotModelledWithoutItsCosts(t *testing.T) {
	all := recordings(t)
	for name, isModelled := range map[string]bool{"first-touches-of-RAM": true, "RAM-without-its-costs": false} {
		r := mustExplain(t, all[name], tuning.Default())
		saysWhy := slices.ContainsFunc(r.Caveats, func(c Caveat) bool { _, is := c.(NoCosts); return is })
		if r.Model != nil != isModelled || saysWhy == isModelled {
			t.Errorf("%s: got %+v and %+v", name, r.Model, r.Caveats)
		}
	}
}

func TestANeighboursTimeIsNotUnexplained(t *testing.T) {
	explained := func(width float64) (share float64) {
		recorded, err := recordings(t)["beside-a-neighbour"]()
		recorded.workload.Timing.Width = width
		for _, f := range mustExplain(t, func() (recording, error) { return recorded, err }, tuning.Default()).Causes {
			if f.Cause != record.Unexplained {
				share += f.Share
			}
		}
		return share
	}
	alone := explained(0)
	// That host's core does four adds in a cycle.
	for width, want := range map[float64]float64{4: 1, 2.5: 1.6, 1: 2} {
		if got := explained(width) / alone; math.Abs(got/want-1) > 0.05 {
			t.Errorf("at a width of %v, %.2f times as much is explained, want %v", width, got, want)
		}
	}
}
