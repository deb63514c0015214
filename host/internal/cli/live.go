package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

// live is one run of a command against a running host.
type live struct {
	*remote.Client
	ctx       context.Context
	arguments []string
}

func (l live) call(method string, path string, body, into any) error {
	return l.Call(l.ctx, method, path, body, into)
}

// liveCommand makes a command whose work is calls to a host.
func liveCommand(flags *hostFlags, use, summary string, arguments cobra.PositionalArgs, work func(live) (report, error)) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: summary, Args: arguments,
		RunE: func(command *cobra.Command, arguments []string) error {
			client, err := flags.connect()
			if err != nil {
				return err
			}
			result, err := work(live{client, command.Context(), arguments})
			if err != nil {
				return err
			}
			return printReport(command, result)
		},
	}
	addJSONFlag(command)
	return command
}

// regionOr returns a name, or if it is empty, that of the host's only region.
func (l live) regionOr(name string) (string, error) {
	if name != "" {
		return name, nil
	}
	var list regionList
	if err := l.call(http.MethodGet, "/regions", nil, &list); err != nil {
		return "", err
	}
	if len(list.Regions) != 1 {
		return "", fmt.Errorf("the host has %s: name one with --region", countOf(len(list.Regions), "region"))
	}
	return list.Regions[0].Name, nil
}

// forbidden reports whether a call failed because the caller is no admin.
func forbidden(err error) bool {
	var refusal remote.Refusal
	return errors.As(err, &refusal) && refusal.Status == http.StatusForbidden
}

// allPages follows a listing to its end, and returns the items under a key.
func allPages[T any](l live, key string, query url.Values, segments ...string) ([]T, error) {
	all := []T{}
	for query.Set("limit", "1000"); ; {
		var page map[string]json.RawMessage
		var items []T
		var next string
		if err := l.call(http.MethodGet, remote.Path(query, segments...), nil, &page); err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(bytes.NewReader(page[key]))
		decoder.UseNumber()
		if err := cmp.Or(decoder.Decode(&items), json.Unmarshal(page["next"], &next)); err != nil {
			return nil, err
		}
		if all = append(all, items...); next == "" {
			return all, nil
		}
		query.Set("after", next)
	}
}

// assignments checks that arguments, from the given one on, are KEY=VALUE.
func assignments(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) < len(names) {
			return exactly(names...)(command, arguments)
		}
		_, err := parseAssignments(arguments[len(names):])
		return err
	}
}

func parseAssignments(arguments []string) (map[string]any, error) {
	values := map[string]any{}
	for _, argument := range arguments {
		key, text, found := strings.Cut(argument, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("%q is not KEY=VALUE", argument)
		}
		values[key] = property.Parse(text)
	}
	return values, nil
}

// document is any JSON object. As text it is one line for each value.
type document map[string]any

func (d document) writeText(out io.Writer) {
	table := newTable(out)
	d.writeRows(table, "")
	_ = table.Flush() // out keeps the error
}

func (d document) writeRows(table io.Writer, prefix string) {
	for _, key := range slices.Sorted(maps.Keys(d)) {
		if inner, isMap := d[key].(map[string]any); isMap && len(inner) > 0 {
			document(inner).writeRows(table, strings.TrimPrefix(prefix+key+".", "namespaces."))
			continue
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(d[key]) // it came from JSON
		fmt.Fprintf(table, "%s\t%s\n", terminal.Text(prefix+key), terminal.Text(strings.TrimSpace(text.String())))
	}
}

func (l live) document(method, path string, body any) (report, error) {
	result := document{}
	return result, l.call(method, path, body, &result)
}
