package remedy

import (
	"regexp"
	"slices"
	"strings"
)

// libraryRules are for general functions of the standard library that have a particular, cheaper form.
func libraryRules() []rule {
	return []rule{
		{name: "failing-call", calls: `(?:time|strconv|net|net/\w+)\.(?:Parse|Atoi)`, claims: makesErrors, fit: always(most,
			"%s often fails there, and allocates an error each time.",
			"Try the likeliest form first, or rule a form out by its length or its first characters before the call.")},
		{name: "binary", calls: `encoding/binary\.(?:Read|Write|Size)$`, allocates: true, spreads: true, fit: always(nearlyAll,
			"%s takes any type, and allocates for each value.",
			"Use the byte order's own methods, such as Uint64 and AppendUint64, on one buffer.")},
		{name: "json", calls: `encoding/json\.(?:Marshal|Unmarshal|\(\*Encoder\)\.Encode)$`, fit: always(most,
			"%s reflects on the value, and goes over its text more than once.",
			"For the usual types, write or read the text directly, with strconv and append.")},
		{name: "reflect", calls: `reflect\.`, spreads: true, fit: always(most,
			"It asks package reflect each time, most of all %s.",
			"Take the usual types in a type switch before any reflection, and keep what depends only on the type in a map by reflect.Type.")},
		{name: "sort", calls: `sort\.(?:Slice|SliceStable|Sort|Stable)$`, fit: sorting},
		{name: "list", calls: `container/(?:list|ring)\.`, fit: linkedList},
		{name: "heap", calls: `container/heap\.`, fit: always(most,
			"%s boxes each item, and calls Less and Swap through an interface.", "Write the heap's up and down for the slice's own type.")},
		{name: "big", calls: `math/big\.`, claims: func(c *Cost) bool { return !c.hasBeneath(onLongNumbers) && c.mayTakeUnder(fewWords) }, spreads: true, fit: always(most,
			"It computes with package big, most of all %s, which keeps each number on the heap and takes any length.",
			"If the values often fit in a word or two, use uint64 and math/bits for those. Keep constants and powers in package variables, and use one big.Int again for each step.")},
		{name: "min-max", calls: `math\.(?:Min|Max)$`, fit: always(nearlyAll,
			"%s is a call, and looks for NaN and the infinities.", "Compare with an `if`, or use the built-in min and max.")},
		{name: "power", calls: `math\.(?:Pow|Mod)$`, claims: func(c *Cost) bool { return !c.hasBeneath(forFractions) }, fit: always(nearlyAll,
			"%s takes any operands, and loops over their bits.",
			"For a whole number, multiply, shift, use integers or look it up in a table. Work out once what does not change.")},
		{name: "secure-random", calls: `crypto/rand\.`, claims: func(c *Cost) bool { return c.mayTakeUnder(fewWords) }, fit: always(most,
			"Each call of %s asks the system's generator.",
			"If each is for a few bytes, read a few kilobytes at once and hand them out, or use math/rand/v2 if the numbers need not be secret.")},
		{name: "hasher", calls: `hash/fnv\.|(?:crypto/(?:md5|sha\d+)|hash/\w+)\.New`, allocates: true, fit: hasher},
		{name: "error-text", calls: `fmt\.Errorf$|errors\.New$`, allocates: true, fit: always(nearlyAll,
			"%s builds an error on a path that is taken often.",
			"Return an error from a package variable, or one of a type that words itself only when Error is called.")},
		{name: "log", calls: `log\.(?:\(\*Logger\)\.)?Print|log/slog\.(?:\(\*Logger\)\.)?(?:Debug|Info)`, spreads: true, fit: always(nearlyAll,
			"It logs each time, and pays for the arguments of %s even if nobody reads that.",
			"Take that line off the hot path, or put it behind a test of the level.")},
		{name: "loop-defer", calls: `runtime\.defer(?:proc|return)`, fit: always(nearlyAll,
			"Its defer is in a loop or in a large function, so the runtime keeps a record of each.",
			"Make the call directly, or move the defer into a small function of its own.")},
	}
}

// fewWords is the nanoseconds within which a call can have worked on only so much.
const fewWords = 1500

var (
	onLongNumbers = regexp.MustCompile(`^math/big\.(?:nat\.(?:expNN|montgomery|divRecursive)|karatsuba)`)
	forFractions  = regexp.MustCompile(`^math\.(?:arch)?(?:[eE]xp|[lL]og)`)
)

func makesErrors(c *Cost) bool {
	return slices.ContainsFunc(c.Allocations, func(a Allocation) bool {
		return a.Called == c.Called && strings.HasSuffix(a.Type, "Error") && 3*a.Objects > c.Runs
	})
}

func sorting(costs Costs) *fit {
	top := costs[0]
	f := &fit{
		seen:   costs.called() + " compares and swaps through an interface, or through package reflect.",
		change: "Use slices.Sort or slices.SortFunc.", of: costs.share(), removes: half,
	}
	if before := top.before(); len(before) > 0 && before[len(before)-1].find(appendsOne) != "" && before[len(before)-1].indent() == top.indent() {
		f.seen, f.change = "It sorts all of a field after adding one item to it.", "If that was in order before, find the item's place with slices.BinarySearchFunc, and use slices.Insert."
		f.removes = nearlyAll
	}
	return f
}

var appendsOne = regexp.MustCompile(`\.\w+ = append\([^,]+, .*[^.]\)$`)

func linkedList(costs Costs) *fit {
	share := costs.share()
	if loop := costs[0].loopAround(); loop != nil {
		share += loop.withBody()
	}
	return &fit{
		"A container/list has each item in an object of its own, behind a pointer and an interface.",
		"Keep the items themselves in a slice, and insert and delete with copy.", share, most,
	}
}

func hasher(costs Costs) *fit {
	if costs.allocated().Objects == 0 {
		return nil
	}
	return &fit{
		"It makes a new hash for each use.", "Call the package's Sum function, write the few lines of FNV in place, or keep the hash and Reset it.",
		costs.share(), half,
	}
}
