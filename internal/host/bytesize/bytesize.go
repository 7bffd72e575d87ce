// Package bytesize reads and writes sizes such as "48 KiB".
package bytesize

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Binary multiples.
const (
	KiB = 1 << 10
	MiB = 1 << 20
	GiB = 1 << 30
)

// Parse reads a positive size. K, M, G and T, alone or with "iB", are binary
// as in sysfs; with "B" they are decimal.
func Parse(text string) (int64, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRight(lower, "kmgtib")
	scale := 1.0
	if suffix := lower[len(number):]; suffix != "" && suffix != "b" {
		power := float64(strings.IndexByte("kmgt", suffix[0]) + 1)
		switch rest := suffix[1:]; {
		case power > 0 && (rest == "" || rest == "i" || rest == "ib"):
			scale = math.Pow(1024, power)
		case power > 0 && rest == "b":
			scale = math.Pow(1000, power)
		default:
			scale = 0
		}
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if value *= scale; err == nil && value >= 1 && value < 1<<60 {
		return int64(value), nil
	}
	return 0, fmt.Errorf("%q is not a size such as 512KiB, 8MiB or 2GB", text)
}

// Format writes n in binary units, to four significant digits.
func Format(n int64) string { return format(n, 4) }

// Short writes n for a caption.
func Short(n int64) string { return format(n, 3) }

// Rough writes a size that was measured, and so is known to two significant digits. A power of two is no measurement, and is written whole.
func Rough(n int64) string {
	if n&(n-1) == 0 {
		return Format(n)
	}
	return format(n, 2)
}

func format(n int64, digits int) string {
	value, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	// Two digits would round 1010 KiB to 1000.
	for value >= 1024 || digits <= 2 && value >= 995 {
		value, units = value/1024, units[1:]
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64) + " " + units[0]
}

// Flag writes n as a flag's value, rounded up to whole units.
func Flag(n int64) string {
	if n >= 4*MiB || n%MiB == 0 {
		return fmt.Sprintf("%dMiB", (n+MiB-1)/MiB)
	}
	return fmt.Sprintf("%dKiB", (n+KiB-1)/KiB)
}
