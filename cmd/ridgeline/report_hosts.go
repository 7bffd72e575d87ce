package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ridgeline-go/ridgeline/internal/analysis/projection"
	"github.com/ridgeline-go/ridgeline/internal/input"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// hostFlags is --on and --price.
type hostFlags struct{ on, prices []string }

func addHostFlags(cmd *cobra.Command) *hostFlags {
	var f hostFlags
	cmd.Flags().StringArrayVar(&f.on, "on", nil, "estimate the workloads' times on the saved host in `[LABEL=]FILE`; repeatable")
	cmd.Flags().StringArrayVar(&f.prices, "price", nil,
		"rank by cost, with a host's price for an hour as `LABEL=N`; the host that they ran on is "+projection.Here)
	return &f
}

func (f *hostFlags) paths() (paths []string) {
	for _, group := range input.ByLabel(f.on) {
		for _, file := range group.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (f *hostFlags) read(cmd *cobra.Command) (hosts []projection.Host, prices map[string]float64, err error) {
	groups := input.ByLabel(f.on)
	if prices, err = f.readPrices(groups); err != nil {
		return nil, nil, err
	}
	for _, group := range groups {
		if group.Label == projection.Here {
			return nil, nil, fmt.Errorf("--on: the label %q is that of the host that the workloads ran on; choose another", group.Label)
		}
		result, err := analyse(cmd, group.Files)
		if err != nil {
			return nil, nil, fmt.Errorf("--on: %w", err)
		}
		if len(result.Cases) == 0 {
			return nil, nil, fmt.Errorf("--on: %s has no results of the suite: give the bench.txt or profile.json of `ridgeline run` on that host", group.Label)
		}
		hosts = append(hosts, projection.Host{Label: group.Label, Profile: result.Profile})
	}
	return hosts, prices, nil
}

// readPrices also knows a host without a label by its path.
func (f *hostFlags) readPrices(groups []input.Group) (map[string]float64, error) {
	if len(f.prices) > 0 && len(groups) == 0 {
		return nil, errors.New("--price goes with --on")
	}
	labels, prices := []string{projection.Here}, map[string]float64{}
	for _, group := range groups {
		labels = append(labels, group.Label)
	}
	for _, arg := range f.prices {
		cut := strings.LastIndex(arg, "=")
		price, err := strconv.ParseFloat(arg[cut+1:], 64)
		if cut < 0 || err != nil || !record.IsAmount(price) {
			return nil, fmt.Errorf("--price %q: want a label and a positive number, such as large=0.34", arg)
		}
		label := arg[:cut]
		if at := slices.IndexFunc(groups, func(g input.Group) bool { return !g.IsLabelled && g.Files[0].Path == label }); at >= 0 {
			label = groups[at].Label
		}
		switch {
		case !slices.Contains(labels, label):
			return nil, fmt.Errorf("--price %q: no host has that label; choose from %s", arg, strings.Join(labels, ", "))
		case prices[label] != 0:
			return nil, fmt.Errorf("--price %q: that host has a price already", arg)
		}
		prices[label] = price
	}
	return prices, nil
}
