package report

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/input/benchtext"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Assumption holds facts that the user gave for a benchmark that does not
// report them. A fact that it does report wins.
type Assumption struct {
	DType        roofline.DType `json:"element_type,omitempty"`
	Ops          float64        `json:"ops_per_op,omitempty"`
	OpsPerByte   float64        `json:"ops_per_byte,omitempty"` // of SetBytes, or of Bytes
	Bytes        float64        `json:"bytes_per_op,omitempty"`
	Link         roofline.Level `json:"link,omitempty"`
	Footprint    float64        `json:"footprint_bytes,omitempty"`
	WritePercent float64        `json:"ram_write_percent,omitempty"`
	Threads      int            `json:"threads,omitempty"`
	Kind         string         `json:"kind,omitempty"` // of integer work
}

type workRule struct {
	names *regexp.Regexp
	facts []string // each "key=value"
}

const workKeys = "dtype|ops|ops-per-byte|bytes|link|footprint|threads|kind|writes"

// Assume supplies missing facts to the benchmarks whose names match. A rule is
// "REGEXP=KEY=VALUE,…", as for `ridgeline report --work`. Later rules win.
func (b *Builder) Assume(rule string) error {
	cut := regexp.MustCompile(`=(` + workKeys + `)[=:]`).FindStringIndex(rule)
	if cut == nil {
		return fmt.Errorf("work rule %q: want RE=KEY=VALUE,… with keys %s", rule, strings.ReplaceAll(workKeys, "|", ", "))
	}
	names, err := regexp.Compile(rule[:cut[0]])
	parsed := workRule{names, strings.Split(rule[cut[0]+1:], ",")}
	if err == nil {
		err = new(Assumption).set(parsed.facts)
	}
	if err != nil {
		return fmt.Errorf("work rule %q: %w", rule, err)
	}
	b.rules = append(b.rules, parsed)
	return nil
}

func (b *Builder) applyRules(benchmarks []*Benchmark) error {
	for _, rule := range b.rules {
		matched := false
		for _, benchmark := range benchmarks {
			base, _ := benchtext.SplitProcs(benchmark.Name)
			if slices.ContainsFunc([]string{base, benchmark.Name, "Benchmark" + base}, rule.names.MatchString) {
				benchmark.Assumed, matched = cmp.Or(benchmark.Assumed, &Assumption{}), true
				if err := benchmark.Assumed.set(rule.facts); err != nil {
					return err
				}
			}
		}
		if !matched {
			return fmt.Errorf("the work rule for %q matches no benchmark", rule.names)
		}
	}
	return nil
}

func (a *Assumption) set(facts []string) error {
	for _, fact := range facts {
		key, value, _ := strings.Cut(strings.Replace(fact, ":", "=", 1), "=")
		number, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
		if err != nil && (key == "bytes" || key == "footprint") {
			size, _ := bytesize.Parse(value)
			number = float64(size)
		}
		numeric := map[string]*float64{"ops": &a.Ops, "ops-per-byte": &a.OpsPerByte, "bytes": &a.Bytes, "footprint": &a.Footprint, "writes": &a.WritePercent}
		switch {
		case key == "dtype":
			a.DType = roofline.DType(value)
		case key == "link":
			a.Link = roofline.Level(strings.Replace(strings.ToUpper(value), "CORE", "L1", 1))
		case key == "kind":
			a.Kind = value
		case key == "threads":
			if a.Threads, err = strconv.Atoi(value); err != nil || a.Threads < 1 {
				return fmt.Errorf("threads is %q, and must be a whole number from 1", value)
			}
		case numeric[key] == nil:
			return fmt.Errorf("unknown key %q: choose from %s", key, strings.ReplaceAll(workKeys, "|", ", "))
		case !isAmount(number):
			return fmt.Errorf("%s is %q, and must be a positive, finite number", key, value)
		default:
			*numeric[key] = number
		}
	}
	return a.check()
}

// isAmount bounds work so that its ratios stay finite.
func isAmount(v float64) bool { return v > 1e-9 && v < 1e30 }

func (a *Assumption) check() error {
	switch {
	case a == nil:
	case a.DType != "" && a.DType.Size() == 0:
		return fmt.Errorf("unknown dtype %q: choose from %v", a.DType, record.AllDTypes())
	case a.Link != "" && a.Link.Unit() == "":
		return fmt.Errorf("unknown link %q: choose from %v", a.Link, record.Levels())
	case !slices.Contains([]record.Kind{"", record.Scalar, record.Logic, record.Shuffle, record.MultiplyAdd, record.Unmatched}, record.Kind(a.Kind)):
		return fmt.Errorf("unknown kind %q: choose from scalar, logic, shuffle, multiply_add, other", a.Kind)
	case a.WritePercent < 0 || a.WritePercent > 100:
		return errors.New("writes is a percentage, up to 100")
	case slices.ContainsFunc([]float64{a.Ops, a.OpsPerByte, a.Bytes, a.Footprint}, func(v float64) bool { return v != 0 && !isAmount(v) }):
		return errors.New("an amount is out of range")
	}
	return nil
}
