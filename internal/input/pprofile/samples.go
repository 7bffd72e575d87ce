package pprofile

import (
	"encoding/binary"
	"errors"
	"slices"
)

// The numbers of fields in profile.proto: a profile's samples, and a sample's locations and values.
const sampleField, locationField, valueField = 2, 1, 2

// lastField is the highest of a profile's.
const lastField = 15

var errDamaged = errors.New("the profile is cut off or damaged")

// field is one of a protocol buffer. Its content is a varint, or a run of bytes without its length.
type field struct {
	number  uint64
	content []byte
}

// cutField takes the first one off a message. A profile has no field of a fixed width.
func cutField(message []byte) (f field, rest []byte, ok bool) {
	const varint, delimited = 0, 2
	key, keyWidth := binary.Uvarint(message)
	if keyWidth <= 0 {
		return field{}, nil, false
	}
	rest = message[keyWidth:]
	length, width := binary.Uvarint(rest)
	switch wireType := key & 7; {
	case width > 0 && wireType == varint:
		return field{key >> 3, rest[:width]}, rest[width:], true
	case width > 0 && wireType == delimited && length <= uint64(len(rest)-width):
		rest = rest[width:]
		return field{key >> 3, rest[:length]}, rest[length:], true
	}
	return field{}, nil, false
}

// withoutSamples returns a profile's other fields.
func withoutSamples(encoded []byte) (others []byte, err error) {
	const telling = 3 // fields; text seldom passes for so many
	count := 0
	for ; len(encoded) > 0; count++ {
		f, rest, ok := cutField(encoded)
		switch {
		case count < telling && (!ok || f.number == 0 || f.number > lastField):
			return nil, ErrNotAProfile
		case !ok:
			return nil, errDamaged
		case f.number != sampleField:
			others = append(others, encoded[:len(encoded)-len(rest)]...)
		}
		encoded = rest
	}
	if count < telling {
		return nil, ErrNotAProfile
	}
	return others, nil
}

// Sample is a stack, the innermost location first, and its values.
type Sample struct {
	Stack  []*Location
	Values []int64
}

// EachSample calls use with the same memory each time.
func (p *Imported) EachSample(use func(*Sample)) error {
	var s Sample
	for encoded := p.encoded; len(encoded) > 0; {
		f, rest, _ := cutField(encoded) // it has been read once
		if encoded = rest; f.number != sampleField {
			continue
		}
		if err := p.decode(f.content, &s); err != nil {
			return err
		}
		use(&s)
	}
	return nil
}

func (p *Imported) decode(encoded []byte, s *Sample) error {
	s.Stack, s.Values = s.Stack[:0], s.Values[:0]
	for len(encoded) > 0 {
		f, rest, ok := cutField(encoded)
		if !ok {
			return errDamaged
		}
		encoded = rest
		// A repeated number is a field of its own, or one of many that are packed into one.
		for numbers := f.content; len(numbers) > 0 && (f.number == locationField || f.number == valueField); {
			number, width := binary.Uvarint(numbers)
			switch {
			case width <= 0:
				return errDamaged
			case f.number == valueField:
				s.Values = append(s.Values, int64(number))
			default:
				s.Stack = append(s.Stack, p.location(number))
			}
			numbers = numbers[width:]
		}
	}
	switch {
	case len(s.Values) != p.values || slices.Contains(s.Stack, nil):
		return errDamaged
	case slices.Min(s.Values) < 0:
		return errors.New("the profile has negative values, as the difference of two has: give one of the two")
	}
	return nil
}

// location returns nil for an ID that there is not.
func (p *Imported) location(id uint64) *Location {
	if id-1 < p.inOrder {
		return p.Locations[id-1]
	}
	return p.byID[id]
}
