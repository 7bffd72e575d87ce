package remedy

import "regexp"

// setUpRules are for what is built on each call, and could be built once.
func setUpRules() []rule {
	return []rule{
		{name: "empty-pool", calls: `.`, claims: fillsPool, spreads: true, fit: always(nearlyAll,
			"That is the New function of a sync.Pool, so the pool is often empty.", "Find the path on which what Get returned is never Put back.")},
		{
			name: "rebuilt", claims: isRebuilt, fit: rebuilt,
			calls: `regexp\.(?:(?:Must)?Compile|Match)|(?:strings\.(?:NewReplacer|\(\*Replacer\)))|time\.LoadLocation|` +
				`(?:text|html)/template\.(?:New|\(\*Template\)\.Parse)|hash/crc(?:32|64)\.MakeTable|math/rand\.(?:New|Seed|\(\*Rand\)\.Seed)|` +
				`crypto/(?:aes\.NewCipher|cipher\.NewGCM)|encoding/base(?:32|64)\.(?:NewEncoding|Encoding\.With)`,
		},
		{name: "reset", calls: `.`, claims: makesBuffers, allocates: true, fit: always(nearlyAll,
			"Each time, %s has a reader or a writer make new buffers and tables.",
			"Keep that one, in a field or a sync.Pool, and call its Reset method.")},
	}
}

var (
	buildsReplacer = regexp.MustCompile(`^strings\.(?:NewReplacer|\(\*Replacer\)\.build)`)
	usesReplacer   = regexp.MustCompile(`^strings\.\(\*Replacer\)`)
	resettable     = regexp.MustCompile(`^(?:(?:compress/\w+|bufio)\.New(?:Reader|Writer)|crypto/hmac\.New)`)
	compresses     = regexp.MustCompile(`^compress/(?:gzip|zlib)\.\(\*Writer\)`)
	// constantArgument matches a call whose first argument is a literal.
	constantArgument = regexp.MustCompile(`(?:Compile|Match|MatchString|NewReplacer|LoadLocation|Parse)\((?:"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60)[,)]`)
	seeds            = regexp.MustCompile(`^math/rand`)
)

// makesBuffers allows for a compressor's being made when it is first written to.
func makesBuffers(c *Cost) bool {
	return resettable.MatchString(c.Called) || Costs{c}.areMostly(min(Costs{c}.beneath(resettable), Costs{c}.beneath(compresses)))
}

func fillsPool(c *Cost) bool {
	return Costs{c}.areMostly(Costs{c}.shareWhere(func(p *Path) bool { return p.CalledBy == "sync.(*Pool).Get" }))
}

// isRebuilt allows for a Replacer's being built when it is first used.
func isRebuilt(c *Cost) bool {
	return !usesReplacer.MatchString(c.Called) || Costs{c}.beneath(buildsReplacer) > 0
}

func rebuilt(costs Costs) *fit {
	replacers := costs.calling(usesReplacer.String())
	f := &fit{
		seen:   "It calls " + costs.called() + " each time, and that does all its preparation again.",
		change: "Do that once for each different argument, and keep the result: in a package variable, a field or a map.",
		of:     costs.share() - replacers.share() + replacers.beneath(buildsReplacer), removes: nearlyAll,
	}
	switch {
	case len(replacers) > 0:
		f.seen, f.change = "It builds a new strings.Replacer each time.", "Make it once, in a package variable."
	case seeds.MatchString(costs[0].Called):
		f.seen, f.change = "It seeds a new generator each time.", "Keep one generator, or call the functions of math/rand/v2."
	case costs[0].find(constantArgument) != "":
		f.change = "Its argument is constant: do that once, in a package variable."
	}
	return f
}
