package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/survey"
)

func readInputs(cmd *cobra.Command, files []input.File, workRules ...string) (*analysis.Builder, error) {
	var inputs analysis.Builder
	for _, rule := range workRules {
		if err := inputs.Assume(rule); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		err := file.Open(cmd.InOrStdin(), func(name string, r io.Reader) error { return survey.Load(&inputs, name, r) })
		if err != nil {
			return nil, err
		}
	}
	return &inputs, nil
}

// analyse is for the commands that take benchmarks and the suite's results, and no trace.
func analyse(cmd *cobra.Command, files []input.File) (*analysis.Result, error) {
	inputs, err := readInputs(cmd, files)
	if err != nil {
		return nil, err
	}
	result, err := inputs.Result()
	if err != nil {
		return nil, err
	}
	for _, trace := range result.Traces {
		text := trace.Name + " is a trace of a model, which only `ridgeline report` reads, as one of its files"
		if len(result.Cases)+len(result.Benchmarks) == 0 {
			return nil, errors.New(text)
		}
		warn(cmd, []string{text + "."})
	}
	return result, nil
}
