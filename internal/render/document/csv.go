package document

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// Field is one cell of a record. The zero value is an empty one.
type Field struct {
	value  string
	isText bool
}

// Text returns a field that no spreadsheet may take for anything else.
func Text[T ~string](text T) Field { return Field{string(text), true} }

// Number returns a field with v in full, without an exponent where that is practical.
func Number(v float64) Field { return Field{value: strconv.FormatFloat(v, 'g', 12, 64)} }

// Integer returns a field with every digit of n.
func Integer[T int | int64](n T) Field { return Field{value: strconv.FormatInt(int64(n), 10)} }

// Optional is Number, or an empty field for nil.
func Optional(v *float64) Field {
	if v == nil {
		return Field{}
	}
	return Number(*v)
}

// Header returns a field for each of the names, which spaces part.
func Header(names string) (fields []Field) {
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, Text(name))
	}
	return fields
}

// WriteCSV writes the records.
func (d *Document) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	var cells []string
	d.Records(func(record ...Field) {
		cells = cells[:0]
		for _, field := range record {
			if field.isText {
				field.value = csvText(field.value)
			}
			cells = append(cells, field.value)
		}
		_ = out.Write(cells) // the writer keeps its first error for out.Error
	})
	out.Flush()
	return out.Error()
}

// csvText keeps a spreadsheet from running text as a formula, also one that splits cells at semicolons.
func csvText(text string) string {
	if !strings.ContainsAny(text, "=+-@") {
		return Printable(text)
	}
	parts := strings.Split(Printable(text), ";")
	for i, part := range parts {
		if trimmed := strings.TrimLeft(part, ` "`); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
