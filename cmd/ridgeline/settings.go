package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/input/settings"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/workload/gitbench"
	"github.com/ridgeline-go/ridgeline/internal/workload/runner"
)

// applySettings sets each of the command's flags that the file has and the command line has not. Unless packages are
// given it returns the file's, as seen from the folder that prefix leads to from the file's.
func applySettings(cmd *cobra.Command, file settings.Settings, prefix string, packages []string) ([]string, error) {
	for _, flag := range file.Flags() {
		if cmd.Flags().Lookup(flag.Name) == nil || cmd.Flags().Changed(flag.Name) {
			continue
		}
		for _, value := range flag.Values {
			if err := cmd.Flags().Set(flag.Name, value); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", file.Name, flag.Key, err)
			}
		}
	}
	if len(packages) > 0 || file.Name == "" {
		return packages, nil
	}
	if len(file.Packages()) == 0 {
		return []string{"./..."}, nil
	}
	for _, pattern := range file.Packages() {
		if (pattern == "." || strings.HasPrefix(pattern, "./")) && prefix != "" {
			pattern = strings.Repeat("../", strings.Count(path.Clean(prefix), "/")+1) + path.Clean(pattern)
		}
		packages = append(packages, pattern)
	}
	return packages, nil
}

// blameSettings names the file in an error of flags that were sound without it.
func blameSettings(file settings.Settings, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", file.Name, err)
}

// settingsHere returns those of the working tree that the command runs in, and the way from its top to here.
func settingsHere() (file settings.Settings, prefix string, err error) {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) { // without one, the go command will say so
		if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
			prefix = path.Join(filepath.Base(dir), prefix)
			continue
		}
		files, err := gitbench.ReadFiles(dir, settings.Names(), settings.MaxBytes+1)
		if err == nil {
			file, err = settings.Parse(files)
		}
		return file, prefix, err
	}
	return file, "", nil
}

// withSettingsHere returns the options once the working tree's settings have filled in the flags.
func (f *runFlags) withSettingsHere(cmd *cobra.Command, packages []string) (runner.Options, error) {
	options, err := f.options(cmd, packages)
	if err != nil {
		return options, err
	}
	file, prefix, err := settingsHere()
	if err == nil {
		packages, err = applySettings(cmd, file, prefix, packages)
	}
	if err != nil {
		return options, err
	}
	options, err = f.options(cmd, packages)
	return options, blameSettings(file, err)
}

// settingsOfCommits returns the head's, and the rules that tell how those differ from the base's.
func settingsOfCommits(cmd *cobra.Command, revisions string) (head settings.Settings, prefix string, rules []record.Rule, err error) {
	top, err := gitbench.ReadTop(cmd.Context(), "", revisions, settings.Names(), settings.MaxBytes+1)
	if err == nil {
		head, err = settings.Parse(top.Files[gitbench.Head])
	}
	if err != nil {
		return head, "", nil, err
	}
	// A change that mends a broken file must be able to pass.
	base, err := settings.Parse(top.Files[gitbench.Base])
	changes := head.ChangesSince(base)
	if err != nil {
		changes = append([]string{"that one cannot be read"}, changes...)
	}
	for _, change := range changes {
		rules = append(rules, record.Rule{Kind: record.ChangedRule, Text: change})
	}
	for _, accepted := range head.AcceptedSince(base) {
		rules = append(rules, record.Rule{Kind: record.AcceptedRule, Text: accepted.Threshold, Reason: accepted.Reason})
	}
	return head, top.Prefix, rules, nil
}
