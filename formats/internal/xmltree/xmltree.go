// Package xmltree holds a small XML document as a tree, so that known values can be edited while
// all else stays as it was.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
)

const maxDepth = 64

// Node is an element. Names keep their prefixes. The methods that only read accept nil.
type Node struct {
	Name       string
	Attributes []Attribute
	Text       string
	Children   []*Node
}

// Attribute is a name and its unescaped value.
type Attribute struct{ Name, Value string }

// encoding/xml refuses control characters and drops carriage returns, both of which OpenSimulator
// writes. They pass through it disguised as private-use characters from here up.
const disguised = 0x10ff00

var (
	controlCharacter = regexp.MustCompile(`&#(x0*1?[0-9a-fA-F]|0*([12]?[0-9]|3[01]));|[\x00-\x08\x0b\x0c\x0e-\x1f]`)
	textWithReturn   = regexp.MustCompile(`>[^<]*\r[^<]*</`)
)

func disguise(text []byte) []byte {
	text = controlCharacter.ReplaceAllFunc(text, func(found []byte) []byte {
		code := uint64(found[0])
		if digits, isHex := strings.CutPrefix(strings.Trim(string(found), "&#;"), "x"); isHex {
			code, _ = strconv.ParseUint(digits, 16, 8)
		} else if len(found) > 1 {
			code, _ = strconv.ParseUint(digits, 10, 8)
		}
		return []byte(string(rune(disguised + code)))
	})
	return textWithReturn.ReplaceAllFunc(text, func(found []byte) []byte {
		return bytes.ReplaceAll(found, []byte("\r"), []byte(string(rune(disguised+'\r'))))
	})
}

func reveal(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= disguised && r < disguised+' ' {
			return r - disguised
		}
		return r
	}, text)
}

// Parse reads a document in any encoding that [xmltext.ToUTF8] knows, whose root must have the given name.
func Parse(data []byte, root string) (*Node, error) {
	text, err := xmltext.ToUTF8(data)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(disguise(xmltext.Repair(text))))
	// The files declare UTF-16 and hold UTF-8.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("there is no XML in it")
		} else if err != nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok {
			if name := fullName(start.Name); name != root {
				return nil, fmt.Errorf("it holds <%.40s> where <%s> should be", name, root)
			}
			return parseElement(decoder, start, 1)
		}
	}
}

func parseElement(decoder *xml.Decoder, start xml.StartElement, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("elements nest more than %d deep", maxDepth)
	}
	n := &Node{Name: fullName(start.Name)}
	for _, attribute := range start.Attr {
		n.Attributes = append(n.Attributes, Attribute{fullName(attribute.Name), reveal(attribute.Value)})
	}
	for text := []byte(nil); ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("the XML ends before <%.40s> does", n.Name)
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.StartElement:
			child, err := parseElement(decoder, token, depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		case xml.EndElement:
			if token.Name != start.Name {
				return nil, fmt.Errorf("<%.40s> ends with </%.40s>", n.Name, fullName(token.Name))
			}
			if n.Text = reveal(string(text)); len(n.Children) > 0 {
				n.Text = strings.TrimSpace(n.Text)
			}
			return n, nil
		}
	}
}

func fullName(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// All returns the children of a name.
func (n *Node) All(name string) (found []*Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Name == name {
			found = append(found, child)
		}
	}
	return found
}

// Child returns the last child of a name, as that is the one that counts, or nil.
func (n *Node) Child(name string) *Node {
	if all := n.All(name); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// Add appends a child and returns it.
func (n *Node) Add(name, text string) *Node {
	child := &Node{Name: name, Text: text}
	n.Text, n.Children = strings.TrimSpace(n.Text), append(n.Children, child)
	return child
}

// Ensure returns the child of a name, adding it if there is none.
func (n *Node) Ensure(name string) *Node {
	if child := n.Child(name); child != nil {
		return child
	}
	return n.Add(name, "")
}

// Take removes the children of a name and returns the last, or an empty node of that name.
func (n *Node) Take(name string) *Node {
	taken := n.Ensure(name)
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return child.Name == name })
	return taken
}

// TakeAttribute removes an attribute and returns its value.
func (n *Node) TakeAttribute(name string) (value string) {
	n.Attributes = slices.DeleteFunc(n.Attributes, func(a Attribute) bool {
		if a.Name == name {
			value = a.Value
		}
		return a.Name == name
	})
	return value
}

// Empty reports whether the element has no children, attributes or text but space.
func (n *Node) Empty() bool {
	return len(n.Children) == 0 && len(n.Attributes) == 0 && strings.TrimSpace(n.Text) == ""
}
