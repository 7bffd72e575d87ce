package remedy

import (
	"regexp"
	"slices"
	"strings"
)

const (
	rangesOverMap = `runtime\.map[iI]ter|internal/runtime/maps\.\(\*Iter\)`
	readsMap      = `runtime\.mapaccess`
	writesMap     = `runtime\.(?:mapassign|mapdelete|makemap|mapclear|mapclone)|internal/runtime/maps\.`
	anyMap        = rangesOverMap + `|` + readsMap + `|` + writesMap
)

// mapRules each take all that a function spends on maps: hashing, growth, iteration and write barriers.
func mapRules() []rule {
	return []rule{
		{name: "map-as-list", calls: anyMap, fit: mapAsList},
		{name: "map-growth", calls: anyMap, fit: mapGrowth, allocates: true},
		{name: "map-twice", calls: anyMap, fit: mapTwice},
		{name: "map-as-table", calls: anyMap, fit: mapAsTable},
	}
}

var (
	mapName        = regexp.MustCompile(`range ([\w.]+(?:\(\))?) \{|^(\w+) :?= (?:make\()?map\[|([\w.]+)\[`)
	mapEntry       = regexp.MustCompile(`([\w.]+\[(?:[^\[\]]|\[[^\]]*\])+\])`)
	rangesOverKeys = regexp.MustCompile(`^for (\w+)(?:, _)? := range ([\w.]+) \{`)
	reassigned     = regexp.MustCompile(`^(\w+)(?:, \w+)?(?: [-+*/|&^]?= |\+\+|--)`)
	word           = regexp.MustCompile(`\w+`)
	growsMap       = regexp.MustCompile(`^(?:runtime\.(?:makemap|mallocgc)|internal/runtime/maps\.\(\*(?:table|Map)\)\.(?:rehash|grow|split))`)
)

func nameOfMap(costs Costs) string { return quoted(costs[0].find(mapName), "the map") }

func mapAsList(costs Costs) *fit {
	ranging, reading, writing := costs.calling(rangesOverMap), costs.calling(readsMap), costs.calling(writesMap)
	const little = 10 // times less
	switch {
	case little*ranging.share() < costs.share() || little*reading.share() > costs.share():
		return nil
	case costs.areMostly(ranging.share()):
		return &fit{
			"It ranges over " + nameOfMap(ranging) + ", which costs tens of nanoseconds to start and several for each entry.",
			"Keep the entries in a slice too, or instead, and range over that.", ranging.share(), nearlyAll,
		}
	case len(ranging) > 1 && len(writing) > 0:
		return &fit{
			"It copies entries into " + nameOfMap(writing) + ", hashing each key, and that map is then only ranged over.",
			"Collect them in a slice of keys and values, made with its capacity.", costs.share(), most,
		}
	}
	return nil
}

func mapGrowth(costs Costs) *fit {
	growth, name := costs.beneath(growsMap), nameOfMap(costs)
	if 4*growth < costs.share() {
		return nil
	}
	f := &fit{
		seen:   "A new map is made or grown each time, and growing hashes all its keys again.",
		change: "Make " + name + " with its final size, `make(map[K]V, n)`, or keep one and clear it.", of: growth, removes: most,
	}
	if made := costs.allocated(); made.Objects > 0 && made.Bytes/max(1, costs[0].calls()) < smallMap {
		f.change = "It stays small: make " + name + " only when it is first written, keep one and clear it, or use a slice of pairs."
		f.of = costs.share()
	}
	return f
}

// smallMap is about the most bytes of one with a single group of eight entries.
const smallMap = 600

// changesKey reports whether a line's function sets a variable of an entry's key after it has declared that.
func changesKey(l *Line, entry string) bool {
	_, key, _ := strings.Cut(entry, "[")
	return slices.ContainsFunc(l.Beside, func(other *Line) bool {
		name := other.find(reassigned)
		return name != "" && slices.Contains(word.FindAllString(key, -1), name)
	})
}

func mapTwice(costs Costs) *fit {
	for _, read := range costs.calling(readsMap) {
		if loop := read.loop(); loop != nil {
			if parts := rangesOverKeys.FindStringSubmatch(loop.code()); parts != nil && strings.Contains(read.code(), parts[2]+"["+parts[1]+"]") {
				return &fit{"It looks up each key of the map that it ranges over.", "Range over the values too.", read.Share(), most}
			}
		}
		for _, other := range costs {
			if entry := read.find(mapEntry); other != read && entry != "" && other.find(mapEntry) == entry && 3*other.Share() > read.Share() && !changesKey(read.Line, entry) {
				return &fit{
					"`" + entry + "` is hashed and looked up twice.",
					"Do it once: keep the value or a pointer to it, or assign without asking first and see whether len has changed.",
					min(read.Share(), other.Share()), most,
				}
			}
		}
	}
	return nil
}

var (
	updatesEntry = regexp.MustCompile(`^[\w.]+\[.+\](?: [-+|]= |\+\+$)`)
	hashesString = regexp.MustCompile(`_faststr$`)
	hashesAny    = regexp.MustCompile(`^runtime\.(?:nil)?interhash$|^runtime\.typehash$|^type:\.hash\.`)
)

// mapAsTable takes an entry that is added to for one that is read. It says nothing of a map that is being filled.
func mapAsTable(costs Costs) *fit {
	const little = 10 // times less
	reading := costs.where(func(c *Cost) bool {
		return strings.HasPrefix(c.Called, "runtime.mapaccess") || c.find(updatesEntry) != ""
	})
	if !costs.areMostly(reading.share()) {
		return nil
	}
	f := &fit{seen: "Each look-up in " + nameOfMap(reading) + " hashes its key.", of: reading.share(), removes: most}
	switch {
	case little*reading.beneath(hashesAny) > reading.share():
		f.change, f.removes = "Its key is an interface or a struct: use an integer or a string, which have faster maps.", half
	case reading.areMostly(reading.beneath(hashesString)):
		f.change, f.removes = "If its keys are few and fixed, use a switch. If the same key comes again, look it up once and keep the value.", half
	default:
		f.change = "If its keys are made of small numbers or characters, switch on them, or index an array or a slice with them."
	}
	return f
}
