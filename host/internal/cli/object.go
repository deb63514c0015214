package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/api"
	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
)

func addSelectionFlags(command *cobra.Command, selection *region.Selection) {
	flags := command.Flags()
	flags.Func("id", "select the object of this `UUID`; may be repeated", func(text string) error {
		id, err := uuid.Parse(text)
		selection.IDs = append(selection.IDs, id)
		return err
	})
	flags.Func("owner", "select what this `UUID` owns", func(text string) error {
		owner, err := userByID(text)
		selection.Owner = &owner
		return err
	})
	flags.Func("parcel", "select what stands on the parcel of this `name`, local id or global id", func(text string) error {
		if selection.Parcel = text; text == "" {
			return errors.New("it is empty")
		}
		return nil
	})
	flags.Func("box", "select roots between two corners, `x,y,z,x,y,z`", func(text string) error {
		axes := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("<>,: ", r) })
		low, badLow := parseVector(strings.Join(axes[:len(axes)/2], ","))
		high, badHigh := parseVector(strings.Join(axes[len(axes)/2:], ","))
		if selection.Box = &[2]mgl32.Vec3{low, high}; badLow != nil || badHigh != nil {
			return errors.New("write six numbers, as x,y,z,x,y,z")
		}
		return nil
	})
}

// objectFlags choose the objects of one region.
type objectFlags struct {
	hostFlags
	selection  region.Selection
	region     string
	all, force bool
}

// target returns the region's name and the selection as a query. Objects chosen by id say where they are.
func (f *objectFlags) target(l live) (name string, query url.Values, err error) {
	s, name, query := f.selection, f.region, url.Values{}
	for _, id := range s.IDs {
		var view api.ObjectView
		if err := l.call(http.MethodGet, remote.Path(nil, "objects", id.String()), nil, &view); err != nil {
			return "", nil, err
		}
		if name = cmp.Or(name, view.Region); !strings.EqualFold(name, view.Region) {
			return "", nil, fmt.Errorf("object %s is in %q, not in %q", id, view.Region, name)
		}
		query.Add("id", id.String())
	}
	if s.Owner != nil {
		query.Set("owner", s.Owner.String())
	}
	if s.Parcel != "" {
		query.Set("parcel", s.Parcel)
	}
	if b := s.Box; b != nil {
		query.Set("box", fmt.Sprintf("%v,%v,%v,%v,%v,%v", b[0][0], b[0][1], b[0][2], b[1][0], b[1][1], b[1][2]))
	}
	for parameter, set := range map[string]bool{"all": f.all, "force": f.force} {
		if set {
			query.Set(parameter, "true")
		}
	}
	name, err = l.regionOr(name)
	return name, query, err
}

// selecting makes a command that takes a selection: ids as its first arguments, or flags.
func (f *objectFlags) selecting(use, summary string, rest cobra.PositionalArgs, work func(l live, region string, query url.Values) (report, error)) *cobra.Command {
	ids := 0
	command := liveCommand(&f.hostFlags, use, summary, func(command *cobra.Command, arguments []string) error {
		for ; ids < len(arguments) && uuid.Validate(arguments[ids]) == nil; ids++ {
			f.selection.IDs = append(f.selection.IDs, uuid.MustParse(arguments[ids]))
		}
		if ids < len(arguments) && !strings.Contains(arguments[ids], "=") {
			return fmt.Errorf("%q is not an id or KEY=VALUE; 'heartland object show NAME' shows a name's id", arguments[ids])
		}
		if err := rest(command, arguments[ids:]); err != nil {
			return err
		}
		if command.Flags().Lookup("all") != nil && f.selection.All() != f.all {
			return errors.New("select by id, --owner, --parcel or --box, or else say --all")
		}
		return nil
	}, func(l live) (report, error) {
		name, query, err := f.target(l)
		if err != nil {
			return nil, err
		}
		l.arguments = l.arguments[ids:]
		return work(l, name, query)
	})
	addSelectionFlags(command, &f.selection)
	command.Flags().StringVar(&f.region, "region", "", "the region's `name` (default: the only one)")
	return command
}

func (f *objectFlags) changing(use, summary string, rest cobra.PositionalArgs, method, route string) *cobra.Command {
	command := f.selecting(use, summary, rest, func(l live, name string, query url.Values) (report, error) {
		values, _ := parseAssignments(l.arguments) // they have been checked
		result := &selectionReport{}
		return result, l.call(method, remote.Path(query, "regions", name, route), values, result)
	})
	command.Flags().BoolVar(&f.all, "all", false, "select every object of the region")
	return command
}

func newObjectCommand() *cobra.Command {
	f := &objectFlags{}
	someAssignments := func(command *cobra.Command, arguments []string) error {
		if len(arguments) == 0 {
			return errors.New("NAMESPACE.KEY=VALUE is missing")
		}
		return assignments()(command, arguments)
	}
	remove := f.changing("delete [ID...]", "Delete objects and their children", exactly(), http.MethodDelete, "objects")
	remove.Flags().BoolVar(&f.force, "force", false, "do not let behaviours delay it")
	command := group("object", "List, show and change the objects of a running host",
		f.selecting("list [ID...]", "List objects", exactly(), func(l live, name string, query url.Values) (_ report, err error) {
			list := &objectList{}
			list.Objects, err = allPages[api.ObjectView](l, "objects", query, "regions", name, "objects")
			return list, err
		}),
		f.showCommand(), f.createCommand(),
		f.changing("set [ID...] NAMESPACE.KEY=VALUE...", "Set properties, as in world.position=128,128,30", someAssignments, http.MethodPatch, "objects"),
		f.changing("freeze [ID...]", "Make objects static: not physical, not moving and off their paths", exactly(), http.MethodPost, "freeze"),
		remove)
	f.add(command, "http://"+defaultListen)
	return command
}

func (f *objectFlags) showCommand() *cobra.Command {
	dump := false
	command := liveCommand(&f.hostFlags, "show ID|NAME", "Show an object and all its properties", exactly("ID"), func(l live) (report, error) {
		segments := []string{"objects", l.arguments[0]}
		if uuid.Validate(l.arguments[0]) != nil {
			var found objectList
			name, err := l.regionOr(f.region)
			if err == nil {
				err = l.call(http.MethodGet, remote.Path(url.Values{"name": l.arguments}, "regions", name, "search"), nil, &found)
			}
			if err != nil || len(found.Objects) == 0 {
				return nil, cmp.Or(err, fmt.Errorf("%q has no object named %q", name, l.arguments[0]))
			}
			segments[1] = found.Objects[0].ID.String()
		}
		if dump {
			segments = append(segments, "dump")
		}
		return l.document(http.MethodGet, remote.Path(nil, segments...), nil)
	})
	command.Flags().BoolVar(&dump, "components", false, "show its raw components, for debugging")
	command.Flags().StringVar(&f.region, "region", "", "look for the name in the region of this `name` (default: the only one)")
	return command
}

func (f *objectFlags) createCommand() *cobra.Command {
	var persistent, spawn bool
	command := liveCommand(&f.hostFlags, "create TEMPLATE [NAMESPACE.KEY=VALUE...]", "Generate an object", assignments("TEMPLATE"), func(l live) (report, error) {
		name, err := l.regionOr(f.region)
		if err != nil {
			return nil, err
		}
		overrides, _ := parseAssignments(l.arguments[1:]) // they have been checked
		body := document{"template": l.arguments[0], "overrides": overrides, "persistent": persistent, "spawn": spawn}
		return l.document(http.MethodPost, remote.Path(nil, "regions", name, "objects"), body)
	})
	command.Flags().BoolVar(&persistent, "persistent", false, "save it")
	command.Flags().BoolVar(&spawn, "spawn", false, "put it in the world")
	command.Flags().StringVar(&f.region, "region", "", "the region's `name` (default: the only one)")
	return command
}

type objectList struct {
	Objects []api.ObjectView `json:"objects"`
}

func (list *objectList) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintln(table, "id\tname\tstate\tpersistent\tparts\tposition\tlabel")
	for _, o := range list.Objects {
		position := "-"
		if at := o.Position; at != nil {
			position = fmt.Sprintf("%.2f,%.2f,%.2f", at[0], at[1], at[2])
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%t\t%d\t%s\t%s\n", o.ID, terminal.Text(o.Name), terminal.Text(o.State), o.Persistent, o.PartCount, position, terminal.Text(o.Label))
	}
	_ = table.Flush() // out keeps the error
}

type selectionReport api.SelectionResult

func (r *selectionReport) writeText(out io.Writer) {
	fmt.Fprintf(out, "%s matched, %d changed\n", countOf(r.Matched, "object"), r.Changed)
	if r.InTransit > 0 {
		fmt.Fprintf(out, "%d in transit were passed over\n", r.InTransit)
	}
}
