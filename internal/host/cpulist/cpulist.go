// Package cpulist reads and writes sets of CPUs as Linux spells them.
package cpulist

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limit is above any kernel's CPU count. It keeps a bad range from filling memory.
const Limit = 1 << 16

// List is a set of CPU numbers. As text it reads like "0-3,8".
type List []int

// Parse reads a list such as "0-3,8" into ascending order.
func Parse(text string) (List, error) {
	var list List
	for part := range strings.FieldsFuncSeq(strings.TrimSpace(text), func(r rune) bool { return r == ',' }) {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.ParseUint(from, 10, 16)
		last, err2 := strconv.ParseUint(to, 10, 16)
		if err1 != nil || err2 != nil || first > last || len(list)+int(last-first) >= Limit {
			return nil, fmt.Errorf("%.40q is not a list of CPUs below %d", text, Limit)
		}
		for cpu := first; cpu <= last; cpu++ {
			list = append(list, int(cpu))
		}
	}
	slices.Sort(list)
	return slices.Compact(list), nil
}

// ParseMask reads a hexadecimal mask such as "ff,00000003".
func ParseMask(text string) (List, error) {
	digits := strings.ReplaceAll(strings.TrimSpace(text), ",", "")
	var list List
	for i := range len(digits) {
		nibble, err := strconv.ParseUint(digits[len(digits)-1-i:][:1], 16, 4)
		if err != nil || 4*i >= Limit {
			return nil, fmt.Errorf("%.40q is not a CPU mask", text)
		}
		for bit := range 4 {
			if nibble>>bit&1 == 1 {
				list = append(list, 4*i+bit)
			}
		}
	}
	return list, nil
}

// Within returns the CPUs of l that are in the ascending list other.
func (l List) Within(other List) List {
	return slices.DeleteFunc(slices.Clone(l), func(cpu int) bool { return !other.Has(cpu) })
}

// Has reports whether the ascending list l holds cpu.
func (l List) Has(cpu int) bool {
	_, found := slices.BinarySearch(l, cpu)
	return found
}

func (l List) String() string {
	l = slices.Sorted(slices.Values(l))
	var parts []string
	for i := 0; i < len(l); i++ {
		first := l[i]
		for i+1 < len(l) && l[i+1] <= l[i]+1 {
			i++
		}
		part := strconv.Itoa(first)
		if l[i] > first {
			part += "-" + strconv.Itoa(l[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// MarshalText implements encoding.TextMarshaler.
func (l List) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *List) UnmarshalText(text []byte) (err error) {
	*l, err = Parse(string(text))
	return err
}
