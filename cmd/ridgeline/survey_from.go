package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/survey"
)

// explainFile takes saved evidence, or a pprof profile.
func (f *surveyFlags) explainFile(ctx context.Context, cmd *cobra.Command, packages []string) (result survey.Result, err error) {
	err = input.Open(f.from, cmd.InOrStdin(), func(name string, r io.Reader) error {
		content, err := input.Decode(r)
		switch {
		case err != nil:
		case evidence.IsNext(content):
			result, err = f.explainEvidence(cmd, content, packages)
		default:
			result, err = f.explainProfile(ctx, content, packages)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return result.Failure()
	})
	return result, err
}

func (f *surveyFlags) explainEvidence(cmd *cobra.Command, content *bufio.Reader, packages []string) (survey.Result, error) {
	file, err := evidence.Read(content)
	switch {
	case err != nil:
		return survey.Result{}, err
	case len(packages) > 0 || cmd.Flags().Changed("own"):
		return survey.Result{}, errors.New("it is a survey's evidence, which has its own code: packages and --own go with a pprof profile")
	}
	result, err := survey.Explain(file)
	if err != nil {
		return survey.Result{}, err
	}
	return result, nil
}

func (f *surveyFlags) explainProfile(ctx context.Context, content io.Reader, packages []string) (survey.Result, error) {
	p, err := pprofile.Read(content)
	switch {
	case errors.Is(err, pprofile.ErrNotAProfile):
		return survey.Result{}, errors.New("it is not the evidence of a survey, which `ridgeline survey --evidence FILE` writes, nor a profile in pprof's binary format")
	case err != nil:
		return survey.Result{}, err
	case f.pprof != "":
		return survey.Result{}, errors.New("it is a pprof profile already, so --pprof does not go with it")
	}
	return survey.Import(ctx, p, survey.ImportOptions{Packages: packages, Tags: f.running.tags, Own: f.patterns(), MaxTime: f.running.maxTime})
}
