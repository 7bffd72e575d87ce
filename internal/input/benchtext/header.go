package benchtext

import (
	"bytes"
	"regexp"
)

// header is the lines with which testing starts a block: goos, goarch, pkg and cpu.
type header struct {
	goos      string // on the last line, which the next one may show to be a header's
	goosAlone bool   // nothing was before it
	goarch    string
	pkg       string // in force
	target    string // from Bazel's heading, since its binaries print no pkg line
	// fresh holds the standard keys that were given since the last block.
	fresh map[string]bool
}

var (
	goosLine   = regexp.MustCompile(`goos: ([a-z\d]+)\s*$`)
	goarchLine = regexp.MustCompile(`goarch: [a-z\d]+\s*$`)
	bazelLine  = regexp.MustCompile(`(?:Test output for|Executing tests from) (@*[\w.~+-]*//\S*[^\s:])`)
)

// findGOARCH is the anchor for a log's prefix. The goos line would not do: the
// first benchmark runs once before it, and may leave text in front of it.
func findGOARCH(line []byte) int {
	if !bytes.Contains(line, []byte("goarch: ")) || !goarchLine.Match(line) {
		return -1
	}
	return bytes.LastIndex(line, []byte("goarch: "))
}

// readHeader takes the first two lines of a header, and the heading of a Bazel target.
func (p *parser) readHeader(text []byte) bool {
	if goos := p.header.goos; goos != "" {
		p.header.goos = ""
		if start := findGOARCH(text); start >= 0 {
			p.startBlock()
			p.setStandard("goos", goos)
			p.header.goarch = string(bytes.TrimSpace(text[start+len("goarch: "):]))
			p.setStandard("goarch", p.header.goarch)
			return true
		}
		if p.header.goosAlone && !p.started.running {
			p.setStandard("goos", goos)
		}
		p.block.open = p.block.open || p.line.Unfinished
	}
	// The header's own line again, without its goos line, is from another run's header.
	if p.block.headed && findGOARCH(text) >= 0 && bytes.HasSuffix(bytes.TrimSpace(text), []byte(" "+p.header.goarch)) {
		p.problems.add(p.line.Number, "the lines of two runs are mixed: save each one's output apart")
	}
	if bytes.Contains(text, []byte("goos: ")) {
		if at := goosLine.FindSubmatchIndex(text); at != nil {
			p.header.goos, p.header.goosAlone = string(text[at[2]:at[3]]), at[0] == 0
			return at[0] == 0
		}
	}
	if bytes.Contains(text, []byte("//")) {
		if target := bazelLine.FindSubmatch(text); target != nil {
			p.header.target = string(target[1])
			return true
		}
	}
	return false
}

// startBlock follows a header's first two lines.
func (p *parser) startBlock() {
	if p.block.open {
		p.abandon()
		p.problems.add(p.line.Number-1, "a new run starts before the last one's PASS or ok, so that one is cut off")
		p.endBlock()
	}
	// A header that leaves a key out must not inherit the last one's.
	if !p.header.fresh["cpu"] {
		p.setStandard("cpu", "")
	}
	if !p.header.fresh["pkg"] {
		p.setStandard("pkg", p.header.target)
	}
	p.abandon()
	p.header.target = ""
	p.newBlock()
	p.block.headed, p.block.open = true, true
}

// isStandardKey tells the keys that `go test` prints.
func isStandardKey(key string) bool {
	return key == "goos" || key == "goarch" || key == "pkg" || key == "cpu"
}

func (p *parser) setStandard(key, value string) {
	line := []byte(key + ": " + value)
	p.pass(line)
	if value != "" {
		p.keep(line)
	}
	if key == "pkg" {
		p.header.pkg = value
	}
	p.context = nil
}
