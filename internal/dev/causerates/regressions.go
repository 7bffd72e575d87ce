package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/analysis/compare"
	"github.com/ridgeline-go/ridgeline/internal/gate"
	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/render/wording"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/internal/workload/process"
)

const gonum = "gonum.org/v1/gonum"

// regression is an edit of another's library: the first old after start becomes edited, and added is a new file.
type regression struct {
	kind, module, file, bench string
	start, old, edited, added string
	// culprits matches the changed function, and those that it is inlined into.
	culprits string
}

func regressions() []regression {
	const numbers, image = gonum + "@v0.17.0", "golang.org/x/image@v0.46.0"
	return []regression{
		{
			"an allocation", "golang.org/x/perf@v0.0.0-20260908200009-22c9c6c9d4da", "benchfmt/reader.go", "Reader$",
			") intern(", "{", "{\nlastUnit = string(x)", "var lastUnit string", `intern|parseBenchmarkLine`,
		},
		{
			"an allocation", numbers, "floats/floats.go", "LogSumExpMed$",
			"func LogSumExp(", "{", "{\ns = append([]float64(nil), s...)", "", `LogSumExp$`,
		},
		{
			"a lost inlining", image, "vector/vector.go", "GlyphAlpha64Src$",
			"func clamp(", "{", "{\nif width < 0 { defer println() }", "", `clamp|LineTo`,
		},
		{
			"a lost inlining", "golang.org/x/mod@v0.43.0", "semver/semver.go", "Compare$",
			"func isIdentChar(", "{", "{\nif c == 0 { defer println() }", "", `isIdentChar|parseBuild|parsePrerelease`,
		},
		{
			"a bounds check", numbers, "floats/floats.go", "MinMed$",
			"func MinIdx(", "for i, v := range s {", "for i := range cap(s) {\nv := s[i]", "", `floats.(benchmark)?Min`,
		},
		{
			"a copy", "golang.org/x/mod@v0.43.0", "semver/semver.go", "^BenchmarkCompare$",
			"func parse(", "{", "{\nv = string(append(copied[:0], v...))", "var copied [64]byte", `semver.parse$`,
		},
		{
			"a worse algorithm", "github.com/rivo/uniseg@v0.4.7", "properties.go", "GraphemesFunctionString$",
			"func propertySearch", "(from + to) / 2", "from + (to-from)/16", "", `property|transitionGraphemeState`,
		},
		{
			"a worse algorithm",
			numbers,
			"graph/topo/tarjan.go",
			"TarjanSCCGnp_100_half$",
			") strongconnect(",
			"t.onStack.Has(wID)",
			"t.holds(wID)",
			"func (t *tarjan) holds(id int64) bool {\nfor _, n := range t.stack {\nif n.ID() == id { return true }\n" +
				"}\nreturn false\n}",
			`strongconnect|holds`,
		},
		{
			"a lock", "github.com/mattn/go-runewidth@v0.0.27", "runewidth.go", "RuneWidth768$/regular",
			"(c *Condition) RuneWidth(", "{", "{\nsettings.RLock()\ndefer settings.RUnlock()",
			"import \"sync\"\nvar settings sync.RWMutex", `RuneWidth`,
		},
		{
			"a copy", numbers, "stat/stat.go", "^BenchmarkVarianceMedium$",
			"func meanUnnormalisedVarianceSumWeights(", "{", "{\nscratch = append(scratch[:0], x...)\nx = scratch",
			"var scratch []float64", `meanUnnormalised`,
		},
	}
}

func judgeRegressions(ctx context.Context, cases string) error {
	scratch, err := process.NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	fmt.Println("| regression | benchmark | named first | at | new decisions | right |\n|---|---|---|---|--:|---|")
	for _, r := range regressions() {
		if wanted, err := regexp.MatchString(cases, r.bench); err != nil || !wanted {
			continue
		}
		c, err := r.compare(ctx, scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", r.bench, err)
		}
		fmt.Fprintln(os.Stderr, wording.ComparisonSummary(c), phrase.Sentences(c.Warnings))
		if len(c.Explained) == 0 || len(c.Explained[0].Functions) == 0 {
			fmt.Printf("| %s | %s | nothing, of %s | | | no |\n",
				r.kind, r.bench, phrase.Count(len(c.Regressed()), "regression"))
			continue
		}
		first := c.Explained[0].Functions[0]
		fmt.Fprintln(os.Stderr, wording.Growth(c.Explained[0]))
		fmt.Printf("| %s | %s | %s | %s | %d | %s |\n",
			r.kind, r.bench, first.Name, first.Line.Position, len(first.Decisions),
			phrase.YesOrNo(regexp.MustCompile(r.culprits).MatchString(first.Name)))
	}
	return nil
}

func (r regression) compare(ctx context.Context, scratch *process.Scratch) (*compare.Comparison, error) {
	dir, err := r.checkOut(ctx, scratch)
	if err == nil {
		err = r.apply(dir)
	}
	if err != nil {
		return nil, err
	}
	options := gate.Options{Survey: &survey.Settings{MeasureHost: measureHost}}
	options.Dir, options.Packages, options.TestFlags = dir, []string{"./" + filepath.Dir(r.file)}, []string{"-bench=" + r.bench}
	options.Range, options.Rules = "HEAD", []record.Rule{{Kind: record.ThresholdRule, Text: "2%"}}
	options.Progress = func(string) {}
	result, err := gate.Run(ctx, options)
	return result.Comparison, err
}

// checkOut makes a repository of the module, or takes back the edits in the one that it made before.
func (r regression) checkOut(ctx context.Context, scratch *process.Scratch) (dir string, err error) {
	dir = filepath.Join(scratch.Dir, filepath.Base(r.module))
	commands := []string{"git checkout -q .", "git clean -fq"}
	if _, missing := os.Stat(dir); missing != nil {
		var module struct{ Dir string }
		found, err := scratch.Output(ctx,
			process.Command{Dir: scratch.Dir, Args: []string{"go", "mod", "download", "-json", r.module}})
		if err := errors.Join(
			err,
			json.Unmarshal([]byte(found), &module),
			os.CopyFS(dir, os.DirFS(module.Dir)),
		); err != nil {
			return "", err
		}
		commands = []string{
			"git init -q",
			"git add .",
			"git -c user.name=causerates -c user.email=causerates@example.com commit -qm base",
		}
	}
	for _, command := range commands {
		if _, err := scratch.Output(ctx, process.Command{Dir: dir, Args: strings.Fields(command)}); err != nil {
			return "", err
		}
	}
	return dir, nil
}

func (r regression) apply(dir string) error {
	path := filepath.Join(dir, r.file)
	source, err := os.ReadFile(path)
	before, after, found := strings.Cut(string(source), r.start)
	if err != nil || !found || !strings.Contains(after, r.old) {
		return fmt.Errorf("the edit does not fit %s", r.file)
	}
	clause := regexp.MustCompile(`(?m)^package \w+`).FindString(before)
	return errors.Join(os.WriteFile(path, []byte(before+r.start+strings.Replace(after, r.old, r.edited, 1)), 0o666),
		os.WriteFile(filepath.Join(filepath.Dir(path), "added.go"), []byte(clause+"\n"+r.added+"\n"), 0o666))
}
