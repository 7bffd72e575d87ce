package remedy

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// allocationRules are for what a line itself has the runtime allocate.
func allocationRules() []rule {
	const copies = `runtime\.(?:memmove|typedslicecopy|makeslicecopy|wb|bulkBarrier)`
	const mallocs = `operator (?:new|delete)|(?:__rustc::)?__r(?:ust|dl)_|(?:__GI_)?(?:__libc_)?(?:[mc]alloc|realloc|c?free)$`
	return []rule{
		{name: "splice", calls: `runtime\.(?:growslice|makeslice|newobject)|` + copies, claims: says(splices), allocates: true, fit: always(nearlyAll,
			"To put something into a slice, it copies the rest to a new one first.",
			"Move the rest within the slice, with copy or slices.Replace, and not at all if the length stays. To add at the front, append and reverse at the end.")},
		{name: "early", calls: `runtime\.(?:newobject|makeslice)`, claims: func(c *Cost) bool { return c.isSeldomUsed() }, allocates: true, fit: always(nearlyAll,
			"It allocates that on every run, and most runs never use it.", "Make it in the branch that uses it.")},
		{name: "capacity", calls: `runtime\.growslice`, fit: capacity, allocates: true},
		{name: "concatenation", calls: `runtime\.concat`, fit: concatenation, allocates: true},
		{
			name: "conversion", calls: `runtime\.(?:slice(?:byte|rune)tostring|stringtoslice|intstring)|bytes\.\(\*Buffer\)\.String`,
			fit: conversion, allocates: true,
		},
		{name: "boxing", calls: `runtime\.convT`, fit: boxing, allocates: true},
		{name: "scratch", calls: `runtime\.makeslice`, fit: scratch, allocates: true},
		{name: "object", calls: `runtime\.(?:newobject|mallocgc)|` + mallocs, fit: object, allocates: true},
	}
}

var (
	splices    = regexp.MustCompile(`append\([\w.]+\[\w*:[^\]]*\], append\(|append\(\[\][\w.*]+\{[^}]+\}+, [\w.]+(?:\[.*\])?\.\.\.\)`)
	appendedTo = regexp.MustCompile(`\bappend\(([\w.*]+),`)
	// rangedOver wants two variables, since with one it may range over a number or a channel.
	rangedOver = regexp.MustCompile(`, \w+ := range ([\w.]+) \{$|< len\(([\w.]+)\);`)
)

func capacity(costs Costs) *fit {
	top, made := costs[0], costs.allocated()
	name, length := top.find(appendedTo), "n"
	f := &fit{seen: "append outgrows " + quoted(name, "the slice"), of: costs.share(), removes: most}
	if result := top.find(assigned); result != "" && name != "" && result != name && strings.HasSuffix(top.code(), "...)") {
		f.seen, f.change = "append copies its arguments to a new slice each time.", "If that is only read, use them as they are. Else append them to a slice that you keep."
		return f
	}
	declared := top.declarationOf(name)
	if declared != nil {
		f.seen += ", which starts at " + declared.Position() + " as " + quoted(declared.code(), "") + ","
	}
	if loop := top.loop(); loop != nil && loop.find(rangedOver) != "" && declared != nil && declared.loop() == loop.loop() && top.isInEachTrip() {
		length = "len(" + loop.find(rangedOver) + ")"
	}
	f.seen += " and copies it each time."
	f.change = fmt.Sprintf("Give it its final capacity where it is made, `make(%s, 0, %s)`, or keep one slice and cut it back with `[:0]`.",
		top.spelt(cmp.Or(made.Type, "[]T")), length)
	return f
}

var addsTo = regexp.MustCompile(`^([\w.]+) \+= `)

func concatenation(costs Costs) *fit {
	top := costs[0]
	name := top.find(addsTo)
	declared := top.declarationOf(name)
	growsInALoop := top.loop() != nil && (declared == nil || declared.loop() != top.loop())
	if name != "" && (growsInALoop || len(costs) > 2) {
		return &fit{
			"Each += copies all of `" + name + "` to a new string.", "Build it in one strings.Builder, after a Grow.", costs.share(), nearlyAll,
		}
	}
	return &fit{
		"Each + makes a new string.",
		"If that is only compared, measured, written out or joined again, use the pieces as they are. Else append them to one []byte that you keep.",
		costs.share(), most,
	}
}

var converted = regexp.MustCompile(`((?:\bstring|\[\]byte|\[\]rune)\([^()]*(?:\([^()]*\))?\))`)

func conversion(costs Costs) *fit {
	top := costs[0]
	f := &fit{seen: quoted(top.find(converted), "The conversion") + " makes a copy.", of: costs.share(), removes: nearlyAll}
	switch called := top.Called; {
	case strings.HasSuffix(called, ".String"):
		f.seen, f.change = "The String method of a bytes.Buffer makes a copy.", "Use a strings.Builder, which does not, or go on with Bytes."
	case strings.HasSuffix(called, "rune") && top.isIndexedLater():
		return nil // a string cannot be, and decoding it again and again is slower
	case strings.HasSuffix(called, "rune"), strings.Contains(called, "slicerune"):
		f.seen = quoted(top.find(converted), "The conversion") + " recodes all the text into a copy."
		f.change, f.removes = "Range over the string itself, or use utf8.DecodeRuneInString, and slice it by byte offsets.", most
	case strings.HasSuffix(called, "intstring"):
		f.change = "Compare or write the character itself, as with WriteRune or utf8.AppendRune."
	case strings.HasSuffix(called, "tostring"):
		f.change = "Go on with the bytes, by package bytes or by `m[string(b)]` and `string(b) == s`, which copy nothing. " +
			"If the string is the result, build it in a strings.Builder, or slice the string that it came from."
	default:
		f.change = "Go on with the string, by package strings, WriteString, copy or `append(b, s...)`. If it is constant, convert it once."
	}
	return f
}

// because words the compiler's reason, or returns "".
func because(made Allocation) string {
	if made.Escape.Reason == "" {
		return ""
	}
	return " The compiler puts it on the heap because of " + made.Escape.Reason + "."
}

func boxing(costs Costs) *fit {
	made := costs.allocated()
	return &fit{
		quoted(made.Escape.Subject, "A value") + " is copied to the heap to go into an interface." + because(made),
		"Pass and keep it as its own type, with a type parameter if there are several; or box it once, or only where it is needed.",
		costs.share(), nearlyAll,
	}
}

var (
	assigned = regexp.MustCompile(`^(?:var )?([\w.]+) :?= `)
	returned = regexp.MustCompile(`\(return\)`)
	passedOn = regexp.MustCompile(`\(call parameter\)`)
	captured = regexp.MustCompile(`\(captured by a closure\)|\(reference\)`)
	variable = regexp.MustCompile(`^\w+$`)
)

// fitsOnStack is the most bytes of a buffer that costs less to clear than to allocate.
const fitsOnStack = 512

func scratch(costs Costs) *fit {
	made, name := costs.allocated(), quoted(costs[0].find(assigned), "a slice")
	f := &fit{seen: "It makes " + name + " anew each time." + because(made), of: costs.share(), removes: most}
	switch reason := made.Escape.Reason; {
	case returned.MatchString(reason):
		f.change = "Have the caller pass a slice to append to, and make it no larger than is used. If it is only converted or copied, write into the destination."
	case passedOn.MatchString(reason):
		f.change, f.removes = "Keep the buffer in the receiver or a sync.Pool, or make that call on the concrete type.", nearlyAll
	case made.Objects > 0 && made.Bytes/made.Objects <= fitsOnStack && !strings.Contains(reason, "(assign"):
		f.change, f.removes = "It is small: slice an array on the stack when that is enough, or keep one slice in the receiver.", nearlyAll
	default:
		f.change = "Keep one in the receiver or a sync.Pool and cut it back with `[:0]`, or make it only when, and as large as, it is needed."
	}
	return f
}

func object(costs Costs) *fit {
	made := costs.allocated()
	subject, reason := made.Escape.Subject, made.Escape.Reason
	f := &fit{seen: "It allocates a new " + quoted(made.Type, "object") + " each time." + because(made), of: costs.share(), removes: most}
	switch isVariable := variable.MatchString(subject); {
	case !strings.HasPrefix(costs[0].Called, "runtime."):
		f.seen, f.change = "It calls "+costs.called()+" each time.", "Allocate once and reuse the memory, or take many objects from one block."
	case made.Type == Closure:
		f.seen = "It allocates a closure each time." + because(made)
		f.change, f.removes = "Use a method or a plain loop, or make the closure once.", nearlyAll
	case isVariable && captured.MatchString(reason):
		f.seen = "`" + subject + "` is on the heap because a closure captures it."
		f.change = "Pass it as an argument, or use a method or a plain loop."
	case isVariable && !returned.MatchString(reason):
		f.seen = "The variable `" + subject + "` is allocated each time that it is declared." + because(made)
		f.change = "Pass or keep the value and not its address, take the address of a copy that only that path makes, or keep it in the receiver."
		f.removes = nearlyAll
	case returned.MatchString(reason):
		f.change = "Return the value itself, fill in one that the caller passes, or take it from a sync.Pool."
	case passedOn.MatchString(reason) && !strings.HasPrefix(reason, "append("):
		f.change = "Keep one in the receiver or a sync.Pool, or make that call on the concrete type."
	default:
		f.change = "Hold the value itself in the place of a pointer, take many from one slice, or reuse them."
	}
	return f
}
