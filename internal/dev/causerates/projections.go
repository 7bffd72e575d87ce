package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/survey"
)

// judgeProjections holds the evidence in each folder, projected onto each other one's host, to the time that was measured there.
func judgeProjections(folders string) error {
	hosts, err := filepath.Glob(filepath.Join(folders, "*", suiteFile))
	if err != nil || len(hosts) < 2 {
		return fmt.Errorf("%s needs the folders of two hosts, as its README says", folders)
	}
	for _, from := range hosts {
		for _, to := range hosts {
			if from == to {
				continue
			}
			if err := judgeProjection(filepath.Dir(from), filepath.Dir(to)); err != nil {
				return err
			}
		}
	}
	return nil
}

const suiteFile = "bench.txt.gz"

func judgeProjection(from, to string) error {
	fmt.Printf("\n## From %s to %s\n\n| benchmark | estimate ÷ measured | its range | by the clock |\n|---|--:|--:|--:|\n", filepath.Base(from), filepath.Base(to))
	paths, _ := filepath.Glob(filepath.Join(from, "*.json.gz"))
	var near, inside int
	var ownError, clockError float64
	for _, path := range paths {
		there, err := recorded(to, filepath.Base(path), nil)
		if err != nil {
			return err
		}
		here, err := recorded(from, filepath.Base(path), []projection.Host{{Label: to, Profile: there.Profile}})
		if err != nil {
			return err
		}
		w, measured := here.Workloads[0], there.Workloads[0].Nanos
		estimates := here.Elsewhere.Of(w)
		if len(estimates) == 0 || estimates[0].Withheld != "" {
			fmt.Printf("| %s | withheld | | |\n", w.Name)
			continue
		}
		e, byClock := estimates[0], w.Nanos*clockOf(here)/clockOf(there)
		if math.Abs(e.Likely/measured-1) <= 0.25 {
			near++
		}
		if e.Low <= measured && measured <= e.High {
			inside++
		}
		ownError += math.Abs(e.Likely/measured - 1)
		clockError += math.Abs(byClock/measured - 1)
		fmt.Printf("| %s | %.2f | %.2f to %.2f | %.2f |\n", w.Name, e.Likely/measured, e.Low/measured, e.High/measured, byClock/measured)
	}
	all := float64(len(paths))
	fmt.Printf("\nOf %d, %d are within 25%% and %d inside their range. The mean error is %.1f%%, and by the clock %.1f%%.\n",
		len(paths), near, inside, 100*ownError/all, 100*clockError/all)
	return nil
}

func clockOf(r *analysis.Result) float64 {
	return r.AtBest().Rate(record.Name{Family: record.Clock}, 1)
}

// recorded analyses one survey's evidence together with its host's run of the suite.
func recorded(folder, name string, onto []projection.Host) (*analysis.Result, error) {
	var b analysis.Builder
	b.ProjectOnto(onto, nil)
	read := func(file string, add func(io.Reader) error) error {
		return input.Open(filepath.Join(folder, file), os.Stdin, func(_ string, r io.Reader) error {
			text, err := input.Decode(r)
			if err != nil {
				return err
			}
			return add(text)
		})
	}
	if err := read(suiteFile, func(text io.Reader) error { return b.AddText(suiteFile, text) }); err != nil {
		return nil, err
	}
	err := read(name, func(text io.Reader) error {
		file, err := evidence.Read(text)
		if err != nil {
			return err
		}
		surveyed, err := survey.Explain(file)
		if err != nil {
			return err
		}
		b.AddEvidence(surveyed.Reports[0].ID(), surveyed.Reports[0])
		return b.AddText(name, bytes.NewReader(surveyed.Text))
	})
	if err != nil {
		return nil, err
	}
	return b.Result()
}
