package remedy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ridgeline-go/ridgeline/internal/record"
	"github.com/ridgeline-go/ridgeline/internal/record/instr"
)

// loopRules are for a line's own instructions, where its text and its counts show what they do.
func loopRules() []rule {
	return []rule{
		{name: "copy-loop", claims: isInLoopThat(onlyCopies), fit: wholeLoop(nearlyAll,
			"The loop copies or fills one element at a time.", "Use copy, clear, `append(dst, src...)` or bytes.Repeat, which move many at once.")},
		{name: "linear-search", calls: `$|runtime\.memequal|slices\.(?:Contains|Index)`, claims: isLongSearch, fit: linearSearch},
		{name: "several-rows", claims: updatesRow, fit: wholeLoop(half,
			"For each multiply and add, the loop loads and stores an element of the result.",
			"Take four steps of the loop around it at once, so that each element is loaded and stored once for four products.")},
		{name: "bit-loop", claims: isInLoopThat(walksBits), fit: wholeLoop(most,
			"The loop takes one bit at a time.", "Take a word at a time, with masks and package math/bits: OnesCount, Len, TrailingZeros or Reverse.")},
		{name: "bit-scan", claims: func(c *Cost) bool { return bitScanAround(c) != nil }, fit: bitScan},
		{name: "byte-loop", claims: isInLoopThat(walksBytes), fit: wholeLoop(most,
			"The loop takes a word apart, or puts one together, a byte at a time.", "Use the methods of binary.BigEndian or LittleEndian, such as Uint64 and PutUint64.")},
		slowUnit("divide", record.Divides, most, "It divides by a variable, which is one of the slowest instructions.",
			"Divide by a constant, which the compiler turns into a multiply. Or take several digits with one division, mask with a power of two, or compare and subtract."),
		slowUnit("float-divide", record.FloatDivides, most, "It divides, which takes several times as long as multiplying.",
			"Multiply by a reciprocal that is worked out once, or put several terms over one denominator."),
		slowUnit("square-root", record.SquareRoots, most, "It takes a square root, which is one of the slowest instructions.",
			"Compare squares, or take one root at the end."),
		slowUnit("atomic", record.Atomics, nearlyAll, "It is an atomic instruction, which waits for all stores before it.",
			"Skip it where its result is not needed, or add up in a local variable and publish the result once."),
		{name: "signed-division", claims: dividesSigned, fit: signedDivision},
	}
}

// slowUnit goes by the samples at the instruction itself.
func slowUnit(name string, unit record.Kind, removes part, seen, change string) rule {
	at := func(costs Costs) float64 { return costs.shareWhere(func(p *Path) bool { return p.Unit == unit }) }
	return rule{
		name: name, calls: `$|math\.[sS]qrt|math/bits\.(?:Div|Rem)|sync/atomic\.`,
		claims: func(c *Cost) bool { return !c.IsAssembly() && Costs{c}.areMostly(at(Costs{c})) },
		fit:    func(costs Costs) *fit { return &fit{seen, change, at(costs), removes} },
	}
}

func isInLoopThat(holds func(loop *Line) bool) func(*Cost) bool {
	return func(c *Cost) bool { return c.loopAround() != nil && holds(c.loopAround()) }
}

func wholeLoop(removes part, seen, change string) func(Costs) *fit {
	return func(costs Costs) *fit { return &fit{seen, change, costs.share(), removes} }
}

var (
	movesElement = regexp.MustCompile(`^(?:([\w.]+)\[([\w +]+)\] = |([\w.]+) = append\([\w.]+, )([\w.]+|'.+')(?:\[([\w +]+)\])?\)?$`)
	stepsByOne   = regexp.MustCompile(`^for (?:(\w+)(?:, \w+)? :?= range |range |(\w+) :?= .*\+\+ \{$)`)
	shiftsByOne  = regexp.MustCompile(`(?:>>|<<)= 1\b`)
)

// onlyCopies tells a loop that only moves or sets elements in their order, and not within one slice, where they may overlap.
func onlyCopies(loop *Line) bool {
	body, variables := loop.body(), stepsByOne.FindStringSubmatch(loop.code())
	if len(body) != 1 || variables == nil || loop.Cumulative > 2*loop.OwnShare+body[0].OwnShare || tripsOf(loop) < manyTrips {
		return false
	}
	counter, parts := cmp.Or(variables[1], variables[2], "_"), movesElement.FindStringSubmatch(body[0].code())
	if parts == nil {
		return false
	}
	to, toIndex, from, fromIndex := cmp.Or(parts[1], parts[3]), parts[2], parts[4], parts[5]
	isInOrder := func(index string) bool {
		return index == "" || slices.Contains(strings.Split(strings.ReplaceAll(index, " ", ""), "+"), counter)
	}
	return from != counter && from != to && isInOrder(toIndex) && isInOrder(fromIndex)
}

// manyTrips is from how many a call of the runtime, or a map, is faster than a loop.
const manyTrips = 16

// tripsOf returns how many a loop makes each time that it is entered, or 0 if that is not known.
func tripsOf(loop *Line) float64 {
	entered := loop.calls()
	if outer := loop.loop(); outer != nil {
		entered = outer.Runs
	}
	if entered == 0 {
		return 0
	}
	return loop.Runs / entered
}

var shiftsByBytes = regexp.MustCompile(`= (?:byte|uint8)\(.*>> ?\(?[\w(]*(?:8 ?\*|.*\* ?8\b)|<< ?8 ?\| ?\w+\(|(?:>>|<<)= 8$|\|= .*<< ?.*(?:8 ?\*|\* ?8\b)`)

var addsProduct = regexp.MustCompile(`^\w+\[\w+\] [-+]= [\w\[\]]+ \* [\w\[\]]+$`)

// updatesRow tells the innermost loop of a product of matrices, or of a matrix and a vector.
func updatesRow(c *Cost) bool {
	loop, caller := c.loopAround(), c.Paths[0].Caller
	if loop == nil {
		return false
	}
	body, outer := loop.body(), loop.loop()
	if outer == nil && caller != nil && !caller.isBenchmarks() && caller.loop() != nil && caller.loop().loop() != nil {
		outer = caller.loop()
	}
	return len(body) == 1 && body[0].find(addsProduct) != "" && outer != nil && loop.Runs >= manyTrips*max(1, outer.Runs) &&
		strings.Contains(strings.Fields(body[0].code())[0], "["+loop.find(stepsByOne)+"]")
}

func walksBytes(loop *Line) bool {
	const few = 2 // lines
	return len(loop.body()) <= few && slices.ContainsFunc(loop.body(), func(l *Line) bool { return l.find(shiftsByBytes) != "" })
}

var (
	testsBit = regexp.MustCompile(`& ?\(\w*\(?1\)? ?<<|>> ?[^)]*\)+ ?& ?1\b`)
	counter  = regexp.MustCompile(`\b(\w+)(?:\+\+|--)(?: \{)?$|^for (\w+) := range |\((\w+) ?\+ ?1\) \{$`)
)

// bitScanAround returns the loop whose counter picks the one bit that a line tests, itself or through its caller, or nil.
func bitScanAround(c *Cost) *Line {
	if c.find(testsBit) == "" || c.Runs < manyTrips {
		return nil
	}
	for _, user := range []*Line{c.Line, c.Paths[0].Caller} {
		if user == nil || user.loop() == nil {
			continue
		}
		for _, l := range append([]*Line{user.loop()}, user.loop().body()...) {
			if name := l.find(counter); name != "" && regexp.MustCompile(`[(\[]`+name+`\b`).MatchString(user.code()) {
				return user.loop()
			}
		}
	}
	return nil
}

func bitScan(costs Costs) *fit {
	loop := bitScanAround(costs[0])
	share := loop.Cumulative
	for _, l := range loop.body() {
		share += l.Cumulative
	}
	return &fit{
		"The loop at " + loop.Position() + " tests one bit after another.",
		"Take a word at a time: combine words with & and &^, skip those that are 0, and find a bit with bits.TrailingZeros64 or bits.Len64.",
		share, nearlyAll,
	}
}

func walksBits(loop *Line) bool {
	const few = 4 // lines
	body := loop.body()
	return len(body) <= few && slices.ContainsFunc(append(slices.Clone(body), loop), func(l *Line) bool { return l.find(shiftsByOne) != "" }) &&
		!slices.ContainsFunc(body, func(l *Line) bool { return l.find(multiplies) != "" })
}

var (
	multiplies  = regexp.MustCompile(`[*^%\[]|\.\w+\(`)
	testsEquals = regexp.MustCompile(`^if [\w.\[\]*]+ == [\w.\[\]*]+ \{$`)
	leaves      = regexp.MustCompile(`^(?:return|break|continue \w|\}$|\w+ = (?:true|false)$)`)
	searches    = regexp.MustCompile(`^slices\.`)
)

func isLongSearch(c *Cost) bool {
	if searches.MatchString(c.Called) {
		return c.loop() != nil
	}
	loop := c.loopAround()
	if loop == nil || len(loop.body()) == 0 || loop.body()[0].find(testsEquals) == "" {
		return false
	}
	return tripsOf(loop) >= manyTrips && !slices.ContainsFunc(loop.body()[1:], func(l *Line) bool { return l.find(leaves) == "" })
}

func linearSearch(costs Costs) *fit {
	return &fit{
		"It compares with one item after another, each time.",
		"If the same items are searched again, put them in a map or a table once, or sort them. For one byte, use bytes.IndexByte.",
		costs.share(), most,
	}
}

var byPowerOfTwo = regexp.MustCompile(`([/%])=? ?(?:2|4|8|16|32|64|128|256|512|1024|4096)\b`)

// dividesSigned looks for the shift that takes the sign, with which the compiler rounds towards zero.
func dividesSigned(c *Cost) bool {
	takesSign := func(op instr.Op) bool {
		return (op.Formula == instr.ShiftRight || op.Formula == instr.SignMask) && (op.Constant == 63 || op.Constant == 31)
	}
	return c.find(byPowerOfTwo) != "" && c.has(takesSign)
}

// signedDivision takes in a loop of which it is a notable part, since the instructions after it wait for its result.
func signedDivision(costs Costs) *fit {
	f := &fit{
		seen:   "It divides a signed number by a power of two, which takes three more instructions in a row than a shift or a mask.",
		change: "If that is never negative, use `>>` for / and `&` for %, or an unsigned type.", of: costs.share(), removes: half,
	}
	const short, notable = 12, 8 // lines, and times less
	if loop := costs[0].loop(); loop != nil && len(loop.body()) <= short && notable*costs.share() >= loop.withBody() {
		f.of, f.removes = loop.withBody(), some
	}
	return f
}
