package corpus

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func setUpPairs() []rulePair {
	compiled, writer := regexp.MustCompile(`^[a-z]+\d+$`), gzip.NewWriter(nil)
	pool := sync.Pool{New: func() any {
		return new([256]byte)
	}}
	compress := func(w *gzip.Writer, word string) int {
		n, _ := io.WriteString(w, word)
		_ = w.Close()
		return n
	}
	return []rulePair{
		twinsOver("rebuilt", words(few), func(word string) int {
			pattern := regexp.MustCompile(`^[a-z]+\d+$`)
			return len(pattern.FindString(word))
		}, func(word string) int { return len(compiled.FindString(word)) }),
		twinsOver("reset", words(2), func(word string) int {
			return compress(gzip.NewWriter(io.Discard), word)
		}, func(word string) int {
			writer.Reset(io.Discard)
			return compress(writer, word)
		}),
		twinsOver("empty-pool", words(few), func(word string) int {
			return copy(pool.Get().(*[256]byte)[:], word)
		}, func(word string) int {
			buffer := pool.Get().(*[256]byte)
			defer pool.Put(buffer)
			return copy(buffer[:], word)
		}),
	}
}

func isWordByte(c byte) bool { return c|' '-'a' < 26 || c-'0' < 10 || c == '_' }

func textPairs() []rulePair {
	items, numbers, identifier := words(few), []string{"12", "2026", "7", "59", "365", "1", "23", "800"}, regexp.MustCompile(`^\w+$`)
	escaper := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;")
	var out []byte
	return append(bufferPairs(items),
		twinsOver("format", items, func(word string) int {
			return len(fmt.Sprintf("%s:%d", word, len(word)))
		}, func(word string) int { return len(word + ":" + strconv.Itoa(len(word))) }),
		twinsOver("scan", []string{"12:30", "7:45"}, func(text string) int {
			var hours, minutes int
			_, _ = fmt.Sscanf(text, "%d:%d", &hours, &minutes)
			return 60*hours + minutes
		}, func(text string) int {
			before, after, _ := strings.Cut(text, ":")
			hours, _ := strconv.Atoi(before)
			minutes, _ := strconv.Atoi(after)
			return 60*hours + minutes
		}),
		twinsOver("regexp", items, func(word string) int {
			return len(identifier.FindString(word))
		}, func(word string) int {
			for i := range len(word) {
				if !isWordByte(word[i]) {
					return 0
				}
			}
			return len(word)
		}),
		twinsOver("replace-chain", items, func(word string) int {
			word = strings.ReplaceAll(word, "&", "&amp;")
			word = strings.ReplaceAll(word, "<", "&lt;")
			word = strings.ReplaceAll(word, ">", "&gt;")
			word = strings.ReplaceAll(word, `"`, "&#34;")
			return len(strings.ReplaceAll(word, "'", "&#39;"))
		}, func(word string) int { return len(escaper.Replace(word)) }),
		twinsOver("case", items, func(word string) int {
			if strings.ToLower(word) == "alpha4" {
				return 1
			}
			return 0
		}, func(word string) int {
			if strings.EqualFold(word, "alpha4") {
				return 1
			}
			return 0
		}),
		twinsOver("character-set", items, func(word string) int {
			return strings.IndexAny(word, "<>&\"'")
		}, func(word string) int {
			for i := range len(word) {
				switch word[i] {
				case '<', '>', '&', '"', '\'':
					return i
				}
			}
			return -1
		}),
		twinsOver("runes", items, func(word string) (marks int) {
			for _, r := range word {
				if unicode.Is(unicode.Mn, r) {
					marks++
				}
			}
			return marks
		}, func(word string) (marks int) {
			for _, r := range word {
				if r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
					marks++
				}
			}
			return marks
		}),
		twinsOver("append-form", items, func(word string) int {
			out = append(out[:0], strconv.Itoa(1000*len(word))...)
			return len(out)
		}, func(word string) int {
			out = strconv.AppendInt(out[:0], int64(1000*len(word)), 10)
			return len(out)
		}),
		twinsOver("short-number", numbers, func(text string) int {
			n, _ := strconv.ParseInt(text, 10, 32)
			return int(n)
		}, func(text string) (n int) {
			for _, c := range []byte(text) {
				if c-'0' > 9 {
					return 0
				}
				n = n*10 + int(c-'0')
			}
			return n
		}),
	)
}

func bufferPairs(items []string) []rulePair {
	var kept bytes.Buffer
	pieces, line := make([]string, 0, len(items)), strings.Join(items, " ")
	build := func(size int) string {
		var text strings.Builder
		if size > 0 {
			text.Grow(size)
		}
		for _, word := range items {
			text.WriteString(word)
		}
		return text.String()
	}
	return []rulePair{
		twins("buffer-growth", func() string { return build(0) }, func() string { return build(len(line)) }),
		twins("join", func() string {
			pieces = pieces[:0]
			for _, word := range items {
				pieces = append(pieces, word[:2])
			}
			return strings.Join(pieces, ",") + ","
		}, func() string {
			text := make([]byte, 0, 3*few)
			for _, word := range items {
				text = append(text, word[0], word[1], ',')
			}
			return string(text)
		}),
		twins("piecewise", func() int {
			kept.Reset()
			for i := range len(line) {
				if line[i] != '<' {
					kept.WriteByte(line[i])
				}
			}
			return kept.Len()
		}, func() int {
			kept.Reset()
			for run := range strings.SplitSeq(line, "<") {
				kept.WriteString(run)
			}
			return kept.Len()
		}),
	}
}
