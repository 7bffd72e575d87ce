package measure

import (
	"errors"
	"flag"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/host/bytesize"
	"github.com/ridgeline-go/ridgeline/roofline"
)

// AddFlags defines the options that `ridgeline run` and `go test` share, each
// with prefix before its name.
func (o *Options) AddFlags(flags *flag.FlagSet, prefix string) {
	flags.BoolVar(&o.Quick, prefix+"quick", false,
		"take 6 short samples of bandwidth, latency and peak arithmetic, without the ceilings of slower code or the caches' usable sizes")
	flags.BoolVar(&o.Deep, prefix+"deep", false, "add loaded latency, the TLB, core-to-core latency, NUMA and more")
	flags.Func(prefix+"policy", "measure only these `policies`: single, physical, logical, class1 and so on",
		func(text string) error {
			for policy := range strings.SplitSeq(text, ",") {
				o.Policies = append(o.Policies, roofline.Policy(strings.TrimSpace(policy)))
			}
			return nil
		})
	flags.Func(prefix+"cpu", "run the single policy on CPU `N`", func(text string) error {
		cpu, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("want a CPU number")
		}
		o.CPU = &cpu
		return nil
	})
	flags.Func(prefix+"budget", "use at most `SIZE` of memory (default half of what is available)",
		func(text string) (err error) {
			o.Budget, err = bytesize.Parse(text)
			return err
		})
	flags.Var(negated{&o.SkipLatency}, prefix+"latency", "measure latency")
	AddCacheFlag(flags, prefix, &o.Caches)
	flags.Func(prefix+"kernel", "measure the cases that match RE with the loop called NAME, and not the fastest one, as `[RE=]NAME`; repeatable", func(text string) error {
		o.Kernels = append(o.Kernels, text)
		return nil
	})
}

// AddCacheFlag defines the option that overrides cache sizes.
func AddCacheFlag(flags *flag.FlagSet, prefix string, sizes *map[roofline.Level]int64) {
	*sizes = map[roofline.Level]int64{}
	flags.Func(prefix+"cache", "override a cache's size, as `LEVEL=SIZE`, such as L3=8MiB",
		func(list string) (err error) {
			for item := range strings.SplitSeq(list, ",") {
				level, size, found := strings.Cut(item, "=")
				if !found {
					return errors.New("want LEVEL=SIZE, such as L3=8MiB")
				}
				if (*sizes)[roofline.Level(strings.ToUpper(level))], err = bytesize.Parse(size); err != nil {
					return err
				}
			}
			return nil
		})
}

// negated is a boolean flag that stores its opposite.
type negated struct{ opposite *bool }

func (n negated) IsBoolFlag() bool { return true }

// Type is for the command's help.
func (n negated) Type() string { return "BOOL" }

func (n negated) String() string { return strconv.FormatBool(n.opposite != nil && !*n.opposite) }

func (n negated) Set(text string) error {
	value, err := strconv.ParseBool(text)
	*n.opposite = !value
	return err
}
