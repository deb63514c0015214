package oar

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"unicode"

	"github.com/heartland-sim/heartland/formats/objectxml"
)

// Causes that callers may want to tell apart, with [errors.Is]. A missing file is [fs.ErrNotExist].
var (
	ErrInventoryArchive = errors.New("this is an inventory archive (IAR), not a region archive")
	ErrNotArchive       = errors.New("not an archive")
	ErrVersion          = errors.New("unsupported archive version")
	ErrTruncated        = errors.New("the archive is cut short")
	ErrCorrupt          = errors.New("the archive is corrupt")
	ErrLimit            = objectxml.ErrLimit
)

// Error says why an archive cannot be read.
type Error struct {
	// File is the archive's path as the caller gave it.
	File string
	// Entry is the entry at fault, or empty if the fault lies in no entry.
	Entry string
	Err   error
}

func newError(file, entry string, cause error) *Error {
	// The path is in the message already.
	if pathError, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathError.Err
	}
	return &Error{File: file, Entry: entry, Err: cause}
}

// Error returns one line that is safe to print: it has no control characters, whatever the
// archive holds.
func (e *Error) Error() string {
	const longestEntry, longestCause = 200, 400
	message := printable(e.File) + ": "
	if e.Entry != "" {
		message += "entry " + strconv.Quote(shorten(e.Entry, longestEntry)) + ": "
	}
	return message + printable(shorten(e.Err.Error(), longestCause))
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// shorten cuts the middle, because an object's id is at the end of its entry's name.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"..."+text[len(text)-limit/2:], "")
}

func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
