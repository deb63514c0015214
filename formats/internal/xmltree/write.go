package xmltree

import (
	"fmt"
	"strings"

	"github.com/heartland-sim/heartland/formats/internal/xmltext"
)

// OpenSimulator writes this, although what follows is not UTF-16.
const declaration = `<?xml version="1.0" encoding="utf-16"?>`

// Indented returns a document with one element to a line. Text is ASCII, with references.
func (n *Node) Indented() []byte { return n.append([]byte(declaration+"\n"), "\n") }

// Compact is [Node.Indented] without the layout.
func (n *Node) Compact() []byte { return n.append([]byte(declaration), "") }

// String returns the element without layout or a declaration.
func (n *Node) String() string { return string(n.append(nil, "")) }

func (n *Node) append(buf []byte, newline string) []byte {
	buf = append(append(buf, '<'), n.Name...)
	for _, attribute := range n.Attributes {
		buf = append(appendEscaped(fmt.Appendf(buf, ` %s="`, attribute.Name), attribute.Value, "\"\n\t"), '"')
	}
	if n.Text == "" && len(n.Children) == 0 {
		return append(buf, " />"...)
	}
	buf = appendEscaped(append(buf, '>'), n.Text, "")
	deeper := newline
	if newline != "" {
		deeper += "  "
	}
	for _, child := range n.Children {
		buf = child.append(append(buf, deeper...), deeper)
	}
	if len(n.Children) > 0 {
		buf = append(buf, newline...)
	}
	return fmt.Appendf(buf, "</%s>", n.Name)
}

func appendEscaped(buf []byte, text, alsoEscaped string) []byte {
	for _, r := range string(xmltext.Repair([]byte(text))) {
		if r > '~' || strings.ContainsRune(alsoEscaped, r) {
			buf = fmt.Appendf(buf, "&#x%X;", r)
		} else {
			buf = xmltext.AppendEscaped(buf, []byte{byte(r)})
		}
	}
	return buf
}
