package growth

import (
	"cmp"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/record"
)

// lineTexts is a set of source lines, which tell code that has moved or has another name.
type lineTexts map[string]bool

// textsOf leaves out the lines that any function might have.
func textsOf(functions ...record.Function) lineTexts {
	texts := lineTexts{}
	for _, f := range functions {
		for _, l := range f.Lines {
			if text := folded(l.Text); len(text) > len("return nil") {
				texts[text] = true
			}
		}
	}
	return texts
}

// shareIn returns the part of the lines that others has too.
func (t lineTexts) shareIn(others lineTexts) (share float64) {
	for text := range t {
		if others[text] {
			share += 1 / float64(len(t))
		}
	}
	return share
}

// isRewritten tells a function that has some earlier lines, and most of its time in new ones.
func isRewritten(f record.Function, earlier lineTexts) bool {
	var inNew float64
	for _, l := range f.Lines {
		if !earlier[folded(l.Text)] && l.Position != f.Position {
			inNew += l.Nanos
		}
	}
	return textsOf(f).shareIn(earlier) > 0 && inNew > f.Nanos/2
}

// withLaterNames returns the earlier survey as if its functions had been renamed already.
func withLaterNames(before, after *record.Survey) *record.Survey {
	const alike = 0.6
	lacks := func(s *record.Survey, f record.Function) bool {
		return !slices.ContainsFunc(s.Functions, func(other record.Function) bool { return other.Name == f.Name })
	}
	added := slices.DeleteFunc(slices.Clone(after.Functions), func(f record.Function) bool { return !lacks(before, f) })
	later := map[string]string{}
	for _, f := range before.Functions {
		texts := textsOf(f)
		i := slices.IndexFunc(added, func(other record.Function) bool { return texts.shareIn(textsOf(other)) > alike })
		if i >= 0 && lacks(after, f) {
			later[f.Name] = added[i].Name
			added = slices.Delete(added, i, i+1)
		}
	}
	renamed := *before
	renamed.Functions = nil
	for _, f := range before.Functions {
		calls := map[string]float64{}
		for callee, count := range f.Calls {
			calls[cmp.Or(later[callee], callee)] = count
		}
		f.Name, f.Calls = cmp.Or(later[f.Name], f.Name), calls
		renamed.Functions = append(renamed.Functions, f)
	}
	return &renamed
}
