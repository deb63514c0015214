// Package xmltext copes with the encodings and number spellings found in OpenSimulator's XML.
package xmltext

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ToUTF8 converts UTF-16, and drops a byte-order mark and final NULs. It goes by the bytes, since
// OpenSimulator's declarations name the wrong encoding. The result may alias data.
func ToUTF8(data []byte) ([]byte, error) {
	if order, ok := utf16Order(data); ok {
		if len(data)%2 == 1 && data[len(data)-1] == 0 {
			data = data[:len(data)-1]
		}
		if len(data)%2 == 1 {
			return nil, errors.New("the UTF-16 text ends in half a character")
		}
		var err error
		if data, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	return bytes.TrimRight(bytes.TrimPrefix(data, []byte("\ufeff")), "\x00"), nil
}

func utf16Order(data []byte) (unicode.Endianness, bool) {
	if len(data) < 2 {
		return unicode.LittleEndian, false
	}
	switch first, second := data[0], data[1]; {
	case first == 0xff && second == 0xfe, first != 0 && second == 0:
		return unicode.LittleEndian, true
	case first == 0xfe && second == 0xff, first == 0 && second != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

// Repair returns valid UTF-8 as it is. In other text it reads each stray byte as Windows-1252,
// which is what an editor on Windows saves.
func Repair(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	repaired := make([]byte, 0, len(text)+len(text)/4)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		repaired, text = utf8.AppendRune(repaired, r), text[size:]
	}
	return repaired
}

// ParseFloat reads one number, also with a decimal comma or as ∞. As in .NET, a number too large
// for bitSize is infinite.
func ParseFloat(text string, bitSize int) (float64, bool) {
	if strings.ContainsAny(text, "xX_") {
		return 0, false
	}
	text = strings.Replace(strings.Replace(text, ",", ".", 1), "∞", "Inf", 1)
	f, err := strconv.ParseFloat(text, bitSize)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// AppendEscaped appends text as the content of an element.
func AppendEscaped(buf, text []byte) []byte {
	for _, c := range text {
		switch {
		case c == '&':
			buf = append(buf, "&amp;"...)
		case c == '<':
			buf = append(buf, "&lt;"...)
		case c == '>':
			buf = append(buf, "&gt;"...)
		case c < ' ' && c != '\n' && c != '\t':
			buf = fmt.Appendf(buf, "&#x%X;", c)
		default:
			buf = append(buf, c)
		}
	}
	return buf
}
