// Package workrule reads the rules by which a user supplies facts that a
// benchmark does not report, as with `ridgeline report --work`.
package workrule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// Facts is what a user says of a benchmark. What is not said is zero.
type Facts struct {
	DType        roofline.DType
	Ops          float64
	OpsPerByte   float64 // of SetBytes, or of Bytes
	Bytes        float64
	Link         roofline.Level
	Footprint    float64
	WritePercent float64
	Threads      int
	Kind         string // a record.Kind of integer work
	ReadOnly     bool   // a WritePercent of 0 was given
	OutOfPlace   bool
}

// Rule gives facts to the benchmarks whose names match.
type Rule struct {
	Names *regexp.Regexp
	Facts Facts
}

// Keys lists those that a rule can have.
const Keys = "dtype, ops, ops-per-byte, bytes, link, footprint, threads, kind, writes, in-place"

// firstKey finds where the pattern ends, which may hold "=" itself.
var firstKey = regexp.MustCompile(`=(` + strings.ReplaceAll(Keys, ", ", "|") + `)[=:]`)

// Parse reads "REGEXP=KEY=VALUE,…".
func Parse(text string) (Rule, error) {
	rule, err := parse(text)
	if err != nil {
		return Rule{}, fmt.Errorf("work rule %q: %w", text, err)
	}
	return rule, nil
}

func parse(text string) (rule Rule, err error) {
	cut := firstKey.FindStringIndex(text)
	if cut == nil {
		return rule, errors.New("want RE=KEY=VALUE,… with keys " + Keys)
	}
	rule.Names, err = regexp.Compile(text[:cut[0]])
	if err != nil {
		return rule, err
	}
	for fact := range strings.SplitSeq(text[cut[0]+1:], ",") {
		key, value, _ := strings.Cut(strings.Replace(fact, ":", "=", 1), "=")
		if err := rule.Facts.set(key, value); err != nil {
			return rule, err
		}
	}
	return rule, rule.Facts.Check()
}

// Matches takes a name as a result has it.
func (r Rule) Matches(name string) bool { return record.Matches(r.Names, name) }

func (f *Facts) set(key, value string) (err error) {
	switch key {
	case "dtype":
		f.DType = roofline.DType(value)
	case "link":
		f.Link = roofline.Level(strings.Replace(strings.ToUpper(value), "CORE", "L1", 1))
	case "kind":
		f.Kind = value
	case "threads":
		f.Threads, err = strconv.Atoi(value)
		if err != nil || f.Threads < 1 {
			return fmt.Errorf("threads is %q, and must be a whole number from 1", value)
		}
	case "ops":
		f.Ops, err = parseAmount(key, value)
	case "ops-per-byte":
		f.OpsPerByte, err = parseAmount(key, value)
	case "writes":
		f.WritePercent, err = strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
		if err != nil {
			return fmt.Errorf("writes is %q, and must be a percentage", value)
		}
		f.ReadOnly = f.WritePercent == 0
	case "in-place":
		if value != "yes" && value != "no" {
			return fmt.Errorf("in-place is %q, and must be yes or no", value)
		}
		f.OutOfPlace = value == "no"
	case "bytes":
		f.Bytes, err = parseSize(key, value)
	case "footprint":
		f.Footprint, err = parseSize(key, value)
	default:
		return fmt.Errorf("unknown key %q: choose from %s", key, Keys)
	}
	return err
}

func parseAmount(key, value string) (float64, error) {
	amount, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
	if err != nil || !record.IsAmount(amount) {
		return 0, fmt.Errorf("%s is %q, and must be a positive, finite number", key, value)
	}
	return amount, nil
}

// parseSize takes a number, which may have a fraction, or a size with a unit.
func parseSize(key, value string) (float64, error) {
	amount, err := parseAmount(key, value)
	if size, notSize := bytesize.Parse(value); err != nil && notSize == nil {
		return float64(size), nil
	}
	return amount, err
}

// Check refuses facts that make no sense.
func (f Facts) Check() error {
	kinds := []record.Kind{"", record.Scalar, record.Logic, record.Shuffle, record.MultiplyAdd, record.Unmatched}
	outOfRange := func(v float64) bool { return v != 0 && !record.IsAmount(v) }
	switch {
	case f.DType != "" && f.DType.Size() == 0:
		return fmt.Errorf("unknown dtype %q: choose from %v", f.DType, record.AllDTypes())
	case f.Link != "" && f.Link.Unit() == "":
		return fmt.Errorf("unknown link %q: choose from %v", f.Link, record.Levels())
	case !slices.Contains(kinds, record.Kind(f.Kind)):
		return fmt.Errorf("unknown kind %q: choose from scalar, logic, shuffle, multiply_add, other", f.Kind)
	case !(f.WritePercent >= 0 && f.WritePercent <= 100):
		return errors.New("writes is a percentage, up to 100")
	case slices.ContainsFunc([]float64{f.Ops, f.OpsPerByte, f.Bytes, f.Footprint}, outOfRange):
		return errors.New("an amount is out of range")
	}
	return nil
}

// Over returns f, with earlier filling in what f does not say.
func (f Facts) Over(earlier Facts) Facts {
	if f.ReadOnly || f.WritePercent > 0 { // a mix is given whole
		earlier.WritePercent, earlier.ReadOnly, earlier.OutOfPlace = 0, false, false
	}
	return Facts{
		DType:        cmp.Or(f.DType, earlier.DType),
		Ops:          cmp.Or(f.Ops, earlier.Ops),
		OpsPerByte:   cmp.Or(f.OpsPerByte, earlier.OpsPerByte),
		Bytes:        cmp.Or(f.Bytes, earlier.Bytes),
		Link:         cmp.Or(f.Link, earlier.Link),
		Footprint:    cmp.Or(f.Footprint, earlier.Footprint),
		WritePercent: cmp.Or(f.WritePercent, earlier.WritePercent),
		Threads:      cmp.Or(f.Threads, earlier.Threads),
		Kind:         cmp.Or(f.Kind, earlier.Kind),
		ReadOnly:     f.ReadOnly || earlier.ReadOnly,
		OutOfPlace:   f.OutOfPlace || earlier.OutOfPlace,
	}
}
