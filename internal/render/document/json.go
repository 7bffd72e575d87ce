package document

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
)

// WriteJSON writes the data, indented. encoding/json holds all its text in memory
// several times over, so the long lists of the outer object are written entry by entry.
func (d *Document) WriteJSON(w io.Writer) error {
	data, err := d.Data()
	if err != nil {
		return err
	}
	outline, lists := withoutLongLists(reflect.ValueOf(data))
	text, err := json.MarshalIndent(outline.Interface(), "", "  ")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, list := range lists {
		start := bytes.Index(text, []byte("\n  \""+list.key+"\": ["))
		end := start + bytes.Index(text[start:], []byte("\n  ]"))
		writeDisarmed(out, text[:end])
		text = text[end:]
		for i := 1; i < list.entries.Len(); i++ {
			entry, err := json.MarshalIndent(list.entries.Index(i).Addr().Interface(), "    ", "  ")
			if err != nil {
				return err
			}
			out.WriteString(",\n    ")
			writeDisarmed(out, entry)
		}
	}
	writeDisarmed(out, text)
	out.WriteByte('\n')
	return out.Flush()
}

type longList struct {
	key     string
	entries reflect.Value
}

// withoutLongLists returns a copy of a struct in which each has only its first entry. It leaves any other value as it is.
func withoutLongLists(data reflect.Value) (outline reflect.Value, lists []longList) {
	const long = 100
	_, writesItself := data.Interface().(json.Marshaler)
	if writesItself || data.Kind() != reflect.Pointer || data.Elem().Kind() != reflect.Struct {
		return data, nil
	}
	outline = reflect.New(data.Type().Elem())
	outline.Elem().Set(data.Elem())
	for field, value := range data.Elem().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key != "" && key != "-" && value.Kind() == reflect.Slice && field.Type.Elem().Kind() != reflect.Uint8 && value.Len() > long {
			outline.Elem().FieldByIndex(field.Index).Set(value.Slice(0, 1))
			lists = append(lists, longList{key, value})
		}
	}
	return outline, lists
}

// writeDisarmed takes whole lines of JSON. None starts with a string's text, so only # matters.
func writeDisarmed(out *bufio.Writer, text []byte) {
	if bytes.Contains(text, []byte("##")) {
		text = []byte(disarmed(string(text)))
	}
	_, _ = out.Write(text) // it keeps its first error for Flush
}
