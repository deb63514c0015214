// Package objectxml reads and writes OpenSimulator's object XML without loss.
//
// It reads the xml2 form of region archives, the original form of object assets, coalesced objects
// and whole-scene dumps, and it writes the first two. Whatever it does not understand travels in
// [linkset.Extra]. It drops only comments, layout, and what OpenSimulator assigns afresh on every
// load: LocalId, ParentID, FolderID and ParentPartID.
package objectxml

import (
	"errors"
	"fmt"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Limits on a document. Past one, parsing fails with [ErrLimit].
const (
	// MaxSize is in bytes.
	MaxSize = 1 << 30
	// MaxParts counts the parts of one linkset.
	MaxParts = 16384
	// MaxSceneParts counts the parts of a scene dump.
	MaxSceneParts = 1 << 20
	// MaxChildren counts the elements directly in a group, part, item or inventory.
	MaxChildren = 65536
	// MaxDepth is how deep elements may nest within one value or unknown element.
	MaxDepth = 64
)

// ErrLimit is the cause of an [Error] for a document that is past a limit.
var ErrLimit = errors.New("over a limit")

// Error says where a document is at fault and why. Text from the document is quoted.
type Error struct {
	// Element is the name of the element at fault, or empty outside any.
	Element string
	// Line and Column count from 1. Column is in bytes of UTF-8.
	Line, Column int
	Err          error
}

// Error returns the place and the cause on one line.
func (e *Error) Error() string {
	if e.Element == "" {
		return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err)
	}
	return fmt.Sprintf("element %.60q at line %d, column %d: %v", e.Element, e.Line, e.Column, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Parser reads documents. The zero value is ready to use, by one goroutine at a time.
//
// Reuse a Parser for many documents: it reads a part by its differences from the one before, and
// lets equal names, textures and cold records share memory. Results never depend on what it read
// earlier, and never alias the input. Its own memory is bounded.
type Parser struct {
	scanner
	pool stringPool

	part partState
	// parts collects the current linkset.
	parts     []linkset.Part
	group     groupState
	item      itemValues
	itemSpans []span
	decoded   []byte
	record    []byte

	// unassisted turns prediction off, so that tests can compare the two paths.
	unassisted bool
}

// Parse reads a document that holds one linkset. A failure is an [*Error].
func (p *Parser) Parse(data []byte) (*linkset.Linkset, error) {
	var l *linkset.Linkset
	if root := p.begin(data); p.err == nil {
		l = p.readGroup(root)
	}
	if err := p.end(); err != nil {
		return nil, err
	}
	return l, nil
}

// begin returns the document's root element.
func (p *Parser) begin(data []byte) (root tag) {
	p.scanner = scanner{unescaped: p.unescaped}
	if p.limit(&root, len(data), MaxSize, "bytes"); p.err != nil {
		return root
	}
	var err error
	if p.src, err = xmltext.ToUTF8(data); err != nil {
		p.fail(&root, err)
	} else if p.skipFiller(&root); p.pos == len(p.src) {
		p.fail(&root, errors.New("the document is empty"))
	} else if p.src[p.pos] != '<' {
		p.fail(&root, errors.New("this is not XML"))
	} else {
		p.startTag(&root)
	}
	return root
}

func (p *Parser) end() error {
	var outside tag
	if p.skipFiller(&outside); p.pos < len(p.src) {
		p.fail(&outside, errors.New("there is more after the root element"))
	}
	p.src = nil
	if p.err != nil {
		return p.err
	}
	return nil
}
