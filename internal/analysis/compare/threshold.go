package compare

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// DefaultThreshold is the least change that counts where the user names none.
const DefaultThreshold = 0.05

// Thresholds holds the least changes that count. The last that matches a row applies.
type Thresholds []threshold

type threshold struct {
	text  string
	names *regexp.Regexp
	unit  string
	share float64
}

// Add reads "[RE[@UNIT]=]N%". In the place of N%, "any" lets even a change from 0 pass.
func (t *Thresholds) Add(text string) error {
	cut := strings.LastIndexByte(text, '=')
	pattern, unit := text[:max(cut, 0)], ""
	if at := strings.LastIndexByte(pattern, '@'); at >= 0 {
		pattern, unit = pattern[:at], pattern[at+1:]
	}
	number, isPercent := strings.CutSuffix(text[cut+1:], "%")
	percent, err := strconv.ParseFloat(number, 64)
	if number == "any" && pattern+unit != "" {
		percent = 100 * largestChange
	} else if err != nil || !isPercent || !(percent >= 0 && percent < 1e9) {
		return fmt.Errorf("threshold %q: want [RE[@UNIT]=]N%%, such as 5%% or Parse@B/op=20%%", text)
	}
	names, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("threshold %q: %w", text, err)
	}
	*t = append(*t, threshold{text, names, strings.Replace(unit, "sec/", "ns/", 1), percent / 100})
	return nil
}

func (t threshold) matches(row *Row) bool {
	// Quiet cycles are judged in the place of the time.
	standsIn := t.unit == record.TimeUnit && row.Unit == string(record.QuietCycles)
	return (t.unit == "" || t.unit == strings.Replace(row.Unit, "sec/", "ns/", 1) || standsIn) &&
		record.Matches(t.names, row.Name)
}

// of lets a bare percentage set the default, wherever it stands.
func (t Thresholds) of(row *Row, share float64) float64 {
	specific := false
	for _, candidate := range t {
		general := candidate.names.String() == "" && candidate.unit == ""
		if candidate.matches(row) && (!general || !specific) {
			share, specific = candidate.share, !general
		}
	}
	return share
}
