// Package tomlfile reads TOML as people save it, and remembers the line of each key.
package tomlfile

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse returns a document and the line of each key, by its path, as in "a.b[0].c".
// An error starts with its line number and a colon.
func Parse(content []byte, limit int) (document map[string]any, lines map[string]int, err error) {
	if content, err = Clean(content, limit); err != nil {
		return nil, nil, err
	}
	if err := toml.Unmarshal(content, &document); err != nil {
		line, key := 1, ""
		if fault := new(toml.DecodeError); errors.As(err, &fault) {
			if line, _ = fault.Position(); len(fault.Key()) > 0 {
				key = strings.Join(fault.Key(), ".") + ": "
			}
		}
		text := bytes.Split(content, []byte("\n"))
		return nil, nil, fmt.Errorf("%d: %s%s, in %.80q", line, key, strings.TrimPrefix(err.Error(), "toml: "), bytes.TrimSpace(text[min(line, len(text))-1]))
	}
	return document, linesOf(content), nil
}

// Clean gives text without a byte-order mark, with \n for its line ends. Its errors are as those of Parse.
func Clean(content []byte, limit int) (_ []byte, err error) {
	if len(content) > limit {
		return nil, fmt.Errorf("1: the file is larger than %d bytes", limit)
	}
	// A byte-order mark picks UTF-16; without one the bytes pass as they are.
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return nil, fmt.Errorf("1: %w", err)
	}
	if !bytes.Contains(content, []byte("\n")) {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(bytes.TrimRight(content, "\x1a"), []byte("\r\n"), []byte("\n")), nil
}

type indexer struct {
	content []byte
	lines   map[string]int
	// Keys come in order, so newlines are counted once.
	offset, line int
}

func linesOf(content []byte) map[string]int {
	index := indexer{content: content, lines: map[string]int{}, line: 1}
	var parser unstable.Parser
	parser.Reset(content)
	table, counts := "", map[string]int{}
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table:
			table = index.key("", node)
		case unstable.ArrayTable:
			list := index.key("", node)
			table = fmt.Sprintf("%s[%d]", list, counts[list])
			index.lines[table] = index.line
			counts[list]++
		case unstable.KeyValue:
			index.value(index.key(table, node), node.Value())
		}
	}
	return index.lines
}

// key notes each step of a dotted key, and returns the whole path.
func (x *indexer) key(path string, node *unstable.Node) string {
	for steps := node.Key(); steps.Next(); {
		step := steps.Node()
		if at := int(step.Raw.Offset); at > x.offset {
			x.line, x.offset = x.line+bytes.Count(x.content[x.offset:at], []byte("\n")), at
		}
		if path = strings.TrimPrefix(path+"."+string(step.Data), "."); x.lines[path] == 0 {
			x.lines[path] = x.line
		}
	}
	return path
}

func (x *indexer) value(path string, node *unstable.Node) {
	for children, i := node.Children(), 0; children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			x.value(x.key(path, child), child.Value())
		} else {
			x.value(fmt.Sprintf("%s[%d]", path, i), child)
		}
	}
}

// Write writes property values. TOML has no null, so a key whose value is nil is left out,
// as is a top-level table that is empty.
func Write(w io.Writer, document map[string]any) error {
	kept := map[string]any{}
	for key, value := range document {
		if table, isTable := value.(map[string]any); !isTable || len(table) > 0 {
			kept[key] = writable(value)
		}
	}
	return toml.NewEncoder(w).Encode(kept)
}

func writable(value any) any {
	switch value := value.(type) {
	case float32: // as its shortest text, not as the float64 that equals it
		number, _ := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', -1, 32), 64)
		return number
	case []byte:
		return base64.StdEncoding.EncodeToString(value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = writable(item)
		}
		return list
	case map[string]any:
		table := map[string]any{}
		for key, item := range value {
			if item != nil {
				table[key] = writable(item)
			}
		}
		return table
	}
	return value
}
