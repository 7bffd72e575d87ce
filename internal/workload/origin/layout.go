package origin

import (
	"bufio"
	"context"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/ridgeline-go/ridgeline/internal/input/pprofile"
)

// layout is the line of each instruction of a function, by its offset.
type layout struct {
	size    uint64
	offsets []uint64
	lines   []position
}

type position struct {
	file string // without its folder
	line int
}

var (
	functionHeading = regexp.MustCompile(`^(\S.*) STEXT .*\bsize=(\d+)`)
	instructionLine = regexp.MustCompile(`^\t0x[0-9a-f]+ (\d+) \((.*?):(\d+)\)\t`)
)

// readLayouts takes what the compiler prints for -S.
func readLayouts(assembly io.Reader) (map[string]*layout, error) {
	layouts, function := map[string]*layout{}, &layout{}
	lines := bufio.NewScanner(assembly)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		if heading := functionHeading.FindStringSubmatch(lines.Text()); heading != nil {
			function = &layout{}
			function.size, _ = strconv.ParseUint(heading[2], 10, 64)
			layouts[heading[1]] = function
		} else if in := instructionLine.FindStringSubmatch(lines.Text()); in != nil {
			offset, _ := strconv.ParseUint(in[1], 10, 64)
			line, _ := strconv.Atoi(in[3])
			function.offsets = append(function.offsets, offset)
			function.lines = append(function.lines, position{path.Base(filepath.ToSlash(in[2])), line})
		}
	}
	return layouts, lines.Err()
}

// at returns the zero position beyond its end. Of several entries at one offset, only the last takes up bytes.
func (l *layout) at(offset uint64) position {
	after, _ := slices.BinarySearch(l.offsets, offset+1)
	if after == 0 || offset >= l.size {
		return position{}
	}
	return l.lines[after-1]
}

// fits reports whether the function can lie so that each of some addresses is on its line.
func (l *layout) fits(seen map[uint64]position) bool {
	const alignment = 16 // the least of a function's on a 64-bit processor
	var one uint64
	for address := range seen {
		one = address
	}
	for offset := one % alignment; offset < l.size; offset += alignment {
		isRight := true
		for address, line := range seen {
			if isRight = l.at(address-(one-offset)) == line; !isRight {
				break
			}
		}
		if isRight {
			return true
		}
	}
	return false
}

// compiledOtherwise returns those of some files that have not been shown to compile to the profile's code.
func (o *Origin) compiledOtherwise(ctx context.Context, files map[string]*ownFile) (names []string) {
	var packages []string
	for _, f := range files {
		packages = append(packages, f.pkg.Path())
	}
	if len(packages) == 0 {
		return nil
	}
	var layouts map[string]*layout
	// What does not compile has no layout, and so is not quoted.
	_ = o.Tool.Assemble(ctx, slices.Compact(slices.Sorted(slices.Values(packages))), func(r io.Reader) (err error) {
		layouts, err = readLayouts(r)
		return err
	})
	bySymbol := map[string][]*pprofile.Location{}
	for _, l := range o.profile.Locations {
		if layouts[l.Symbol] != nil {
			bySymbol[l.Symbol] = append(bySymbol[l.Symbol], l)
		}
	}
	fitting, unfitting := map[string]bool{}, map[string]bool{}
	for symbol, locations := range bySymbol {
		seen, verdict := map[uint64]position{}, fitting
		for _, l := range locations {
			innermost := o.profile.Frames[l.Frames[0]]
			seen[l.Address] = position{innermost.File, innermost.Line}
		}
		if !layouts[symbol].fits(seen) {
			verdict = unfitting
		}
		for _, l := range locations {
			for _, id := range l.Frames {
				verdict[o.profile.Frames[id].Path] = true
			}
		}
	}
	for name := range files {
		if !fitting[name] || unfitting[name] {
			names = append(names, name)
		}
	}
	return names
}
