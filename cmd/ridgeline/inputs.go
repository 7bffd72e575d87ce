package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record/evidence"
	"github.com/ridgeline-go/ridgeline/internal/survey"
	"github.com/ridgeline-go/ridgeline/report"
)

func readInputs(cmd *cobra.Command, files []input.File, workRules ...string) (*report.Builder, error) {
	var inputs report.Builder
	for _, rule := range workRules {
		if err := inputs.Assume(rule); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		err := file.Open(cmd.InOrStdin(), func(name string, r io.Reader) error { return addInput(&inputs, name, r) })
		if err != nil {
			return nil, err
		}
	}
	return &inputs, nil
}

// addInput also takes a survey's evidence, which only the command can explain.
func addInput(inputs *report.Builder, name string, r io.Reader) error {
	text, err := input.Decode(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if head, _ := text.Peek(100); !evidence.IsNext(text) || !evidence.MayStart(head) {
		return inputs.Add(name, text)
	}
	file, err := evidence.Read(text)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	result, err := survey.Explain(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, explained := range result.Reports {
		analysis.Inside(inputs).AddEvidence(explained.ID(), explained)
	}
	return inputs.Add(name, bytes.NewReader(result.Text))
}

// analyse is for the commands that take benchmarks and the suite's results, and no trace.
func analyse(cmd *cobra.Command, files []input.File) (*analysis.Result, error) {
	inputs, err := readInputs(cmd, files)
	if err != nil {
		return nil, err
	}
	result, err := analysis.Inside(inputs).Result()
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
