package remedy

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// formatsToString has the functions of the standard library that have a twin which appends.
	formatsToString = `strconv\.(?:Itoa|Format(?:Int|Uint|Float)|Quote)$|time\.Time\.Format$|encoding/(?:hex\.|base(?:32|64)\.\(\*Encoding\)\.)EncodeToString`
	writesToBuffer  = `(?:bytes\.\(\*Buffer\)|strings\.\(\*Builder\)|bufio\.\(\*Writer\))\.Write`
)

// The nanoseconds within which a call can have handled only so much.
const fewBytes, oneWordsTransfer = 150, 25

// textRules are for the standard library's work on strings.
func textRules() []rule {
	return []rule{
		{name: "format", calls: `fmt\.(?:Sprint|Fprint|Append)`, fit: format, allocates: true, spreads: true},
		{name: "scan", calls: `fmt\.[SF]scan`, fit: always(nearlyAll, "%s reads its format, and reflects on its arguments, each time.",
			"Cut the text with strings.Cut, and parse the pieces with strconv.")},
		{name: "regexp", calls: `regexp\.\(\*Regexp\)`, fit: always(nearlyAll, "%s runs a general matcher, at tens of nanoseconds for each byte.",
			"Scan the bytes in a loop of your own or with strings.Index, or first rule most inputs out by a cheap test such as strings.Contains.")},
		{name: "split", calls: `(?:strings|bytes)\.(?:Split(?:N|After|AfterN)?|Fields(?:Func)?)$`, fit: split, allocates: true},
		{name: "join", calls: `strings\.Join$`, allocates: true, fit: always(most, "%s copies pieces that were first collected in a slice.",
			"Write each piece straight into one strings.Builder or []byte, as it arises.")},
		{name: "replace-chain", calls: `(?:strings|bytes)\.Replace`, fit: replaceChain, allocates: true},
		{name: "case", calls: `(?:strings|bytes)\.To(?:Lower|Upper)$`, fit: foldCase, allocates: true},
		{
			name: "character-set", calls: `(?:strings|bytes)\.(?:(?:Last)?Index(?:Any|Func)|Contains(?:Any|Func)|Trim(?:Left|Right)?(?:Func)?|Map)$`,
			claims: func(c *Cost) bool { return callsForEach.MatchString(c.Called) || c.hasBeneath(preparesSet) },
			fit: always(half, "%s prepares its set of characters on every call, or calls a function for each character.",
				"If those are ASCII, loop over the bytes, and test each with a switch or a [256]bool table."),
		},
		{
			name: "runes", calls: `unicode\.(?:Is|In|To)`, claims: func(c *Cost) bool { return !c.hasBeneath(beyondLatin) },
			fit: always(half, "%s handles all of Unicode, for each character.",
				"If most are ASCII, deal with one under utf8.RuneSelf first, by a comparison or a table."),
		},
		{name: "append-form", calls: formatsToString, fit: appendForm, allocates: true},
		{
			name: "short-number", calls: `strconv\.(?:Atoi|Parse(?:Int|Uint)|Append(?:Int|Uint))$`,
			fit: always(half, "%s handles any base, sign and length.",
				"Where the number is short and decimal, do its digits in place: `n = n*10 + int(c-'0')`, or `'0' + byte(n%10)`."),
		},
		{
			name: "short-codec", calls: `encoding/base(?:32|64)\.\(\*Encoding\)\.(?:En|De)code`, claims: func(c *Cost) bool { return c.takesUnder(fewBytes) },
			fit: always(half, "%s handles any length and padding, and it is given only a few bytes.",
				"If their number is fixed, write the shifts and the look-ups in a table out, straight into the destination."),
		},
		{name: "buffer-growth", calls: writesToBuffer + `|(?:bytes\.\(\*Buffer\)|strings\.\(\*Builder\))\.(?:ReadFrom|Grow)|io\.ReadAll`, fit: bufferGrowth, allocates: true},
		{name: "piecewise", calls: writesToBuffer + `(?:Byte|Rune)$`, claims: passesOnCharacters, fit: piecewise},
		{
			name: "small-transfer", calls: `io\.ReadFull|(?:bufio|bytes)\.\(\*(?:Reader|Writer|Buffer)\)\.(?:Read|Write)$`,
			claims: func(c *Cost) bool {
				return c.loop() != nil && tripsOf(c.loop()) >= manyTrips && c.takesUnder(oneWordsTransfer)
			},
			fit: always(half, "The loop calls %s for a few bytes at a time.", "Read or write a block at once, and take the values from it or put them into it."),
		},
	}
}

var (
	callsForEach = regexp.MustCompile(`Func$|Map$`)
	preparesSet  = regexp.MustCompile(`\.(?:makeASCIISet|IndexRune|containsRune|trim(?:Left|Right)Unicode)$`)
	beyondLatin  = regexp.MustCompile(`^unicode\.(?:isExcludingLatin|is32|to|To|lookupCaseRange)$`)
	formatText   = regexp.MustCompile(`\.(?:[SF]printf|Appendf)\([^"]*("(?:[^"\\]|\\.)*")`)
	verb         = regexp.MustCompile(`%[-+# 0-9.*\[\]]*[a-zA-Z]`)
)

func format(costs Costs) *fit {
	f := &fit{seen: costs.called() + " boxes its arguments, and finds their types again, each time.", removes: most}
	text := costs[0].find(formatText)
	if text != "" {
		f.seen = costs.called() + " parses " + text + ", and boxes its arguments, each time."
	}
	var means []string
	for _, v := range verb.FindAllString(text, -1) {
		if with := inPlaceOf(v); with != "" && !slices.Contains(means, with) {
			means = append(means, with)
		}
	}
	switch {
	case strings.Contains(costs[0].Called, "Sprint"):
		f.change = "Join the pieces with +, or append them to one []byte"
	default:
		f.change = "Write the pieces themselves, with WriteString or append"
	}
	if len(means) > 0 {
		f.change += ", using " + strings.Join(means, " and ")
	}
	if f.change += "."; text == "" || strings.Contains(text, "%v") {
		f.change += " Where an argument can have any type, take the usual ones in a type switch first."
	}
	f.of = costs.share()
	return f
}

// inPlaceOf returns what does the work of one of fmt's verbs, or "" if nothing is needed.
func inPlaceOf(verb string) string {
	switch verb[len(verb)-1] {
	case 'd':
		return "strconv.AppendInt for " + verb
	case 'x', 'X':
		return "hex.AppendEncode or a table of digits for " + verb
	case 'f', 'g', 'e':
		return "strconv.AppendFloat for " + verb
	case 'q':
		return "strconv.AppendQuote for " + verb
	}
	return ""
}

var takesOnePiece = regexp.MustCompile(`\.SplitN\(.*, 2\)|\.(?:Split|Fields)\w*\(.*\)\[`)

func split(costs Costs) *fit {
	f := &fit{seen: costs.called() + " goes over the text twice, and allocates a slice of all its pieces.", of: costs.share(), removes: most}
	pkg, name, _ := strings.Cut(costs.called(), ".")
	if costs[0].find(takesOnePiece) != "" {
		f.change = "Take the piece with " + pkg + ".Cut, or " + pkg + ".Index and a slice expression."
	} else {
		f.change = "Take the pieces one at a time, with " + pkg + "." + strings.TrimSuffix(name, "N") + "Seq or " + pkg + ".Cut."
	}
	return f
}

func replaceChain(costs Costs) *fit {
	if len(costs) < 2 && strings.Count(costs[0].code(), ".Replace") < 2 {
		return nil
	}
	return &fit{
		"Each call of " + costs.called() + " goes over all the text, and copies it if it has a match.",
		"Make one pass for all the replacements, with a strings.Replacer in a package variable or a loop of your own.",
		costs.share(), half,
	}
}

var compares = regexp.MustCompile(`^(?:if|return|case) [^;]*(?:\.To\w+\([^()]*\) [=!]= |[=!]= \w+\.To(?:Lower|Upper)\()`)

func foldCase(costs Costs) *fit {
	f := &fit{
		seen:   costs.called() + " goes over the text, and copies it if a letter changes.",
		change: "Convert it once and keep that, or fold each byte where it is compared.", of: costs.share(), removes: most,
	}
	if costs[0].find(compares) != "" {
		f.change = "It is only compared: use EqualFold."
	}
	return f
}

var copiedOn = regexp.MustCompile(`\bappend\(|\.Write(?:String)?\(|\[\]byte\(| \+=? `)

func appendForm(costs Costs) *fit {
	isJoined := slices.ContainsFunc(costs[0].Beside, func(l *Line) bool { return strings.Contains(l.code(), "strings.Join(") })
	if len(costs.where(says(copiedOn))) == 0 && !isJoined {
		return nil
	}
	twin := strings.NewReplacer("Itoa", "AppendInt", "Time.Format", "Time.AppendFormat", "Format", "Append", "Quote", "AppendQuote", "EncodeToString", "AppendEncode")
	return &fit{
		costs.called() + " makes a string that is then copied.", "Have " + twin.Replace(costs.called()) + " write into the destination.",
		costs.share(), half,
	}
}

var (
	growsBuffer = regexp.MustCompile(`^(?:runtime\.(?:growslice|makeslice)|bytes\.growSlice|strings\.\(\*Builder\)\.grow)`)
	receiver    = regexp.MustCompile(`([\w.]+)\.(?:Write|ReadFrom|Grow)`)
)

func bufferGrowth(costs Costs) *fit {
	growth, name := costs.beneath(growsBuffer), costs[0].find(receiver)
	if 3*growth < costs.share() {
		return nil
	}
	f := &fit{seen: quoted(name, "The buffer") + " starts too small, so it is allocated and copied as it grows.", of: growth, removes: most}
	switch called := costs[0].Called; {
	case called == "strings.(*Builder).Grow":
		f.seen, f.change = "It builds a new string each time.", "If that is often the same as its input, look for the first change before you build, and else return the input."
	case strings.HasSuffix(called, ".Grow"):
		f.seen, f.change = quoted(name, "The buffer")+" is new each time.", "Keep it in a field or a sync.Pool, and Reset it."
	case strings.HasPrefix(called, "io."):
		f.seen, f.change = "io.ReadAll starts small, and copies as it grows.", "Read into a buffer of the known size, or one that you keep."
	case strings.HasPrefix(called, "bytes."):
		f.change = "Call Grow with the final size first, or keep the buffer in a field or a sync.Pool and Reset it."
	default:
		f.change = "Call Grow with the final size first."
	}
	return f
}

var (
	writesVariable    = regexp.MustCompile(`\.Write(?:Byte|Rune)\([\w.]+(?:\[\w+\])?\)`)
	constantCharacter = regexp.MustCompile(`\('`)
)

// passesOnCharacters tells a loop that writes them as they are, itself or through a function that it calls.
func passesOnCharacters(c *Cost) bool {
	caller := c.Paths[0].Caller
	return c.find(writesVariable) != "" && (c.loop() != nil || caller != nil && caller.loop() != nil && caller.find(constantCharacter) == "")
}

func piecewise(costs Costs) *fit {
	return &fit{
		"A loop writes one character at a time, with " + costs.called() + ".",
		"If most pass unchanged, find the next that does not, and write all before it at once. If there is none, use the input as it is.",
		costs.share(), nearlyAll,
	}
}
