package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func newRegionCommand() *cobra.Command {
	f := &hostFlags{}
	// The arguments have been checked by the time that these parse them.
	patch := func(l live, names int, method string, segments ...string) (report, error) {
		values, _ := parseAssignments(l.arguments[names:])
		return l.document(method, remote.Path(nil, segments...), values)
	}
	verb := func(use, summary, method string, route ...string) *cobra.Command {
		return liveCommand(f, use+" NAME", summary, exactly("NAME"), func(l live) (report, error) {
			return l.document(method, remote.Path(nil, append([]string{"regions", l.arguments[0]}, route...)...), nil)
		})
	}
	command := group("region", "Create, delete and edit the regions and instances of a running host",
		liveCommand(f, "list", "List regions and instances", exactly(), listRegions),
		liveCommand(f, "show NAME", "Show a region and its settings", exactly("NAME"), showRegion),
		newRegionCreateCommand(f),
		verb("delete", "Delete a region or an instance and all in it but players", http.MethodDelete),
		verb("load", "Load an instance", http.MethodPost, "load"),
		verb("unload", "Unload an instance, or delete it if it is not persistent", http.MethodPost, "unload"),
		liveCommand(f, "set NAME KEY=VALUE...", "Edit a region's settings, as in water_height=18", assignments("NAME"), func(l live) (report, error) {
			return patch(l, 1, http.MethodPatch, "regions", l.arguments[0], "settings")
		}),
		liveCommand(f, "parcels NAME", "List a region's parcels", exactly("NAME"), func(l live) (_ report, err error) {
			list := &parcelList{}
			list.Parcels, err = allPages[document](l, "parcels", url.Values{}, "regions", l.arguments[0], "parcels")
			return list, err
		}),
		liveCommand(f, "set-parcel NAME PARCEL [KEY=VALUE...]", "Edit or show the parcel of a name or an id", assignments("NAME", "PARCEL"), func(l live) (report, error) {
			return patch(l, 2, http.MethodPatch, "regions", l.arguments[0], "parcels", l.arguments[1])
		}),
		liveCommand(f, "add-parcel NAME rectangle=WEST,SOUTH,EAST,NORTH [KEY=VALUE...]", "Cut a new parcel out of the others", assignments("NAME"), func(l live) (report, error) {
			return patch(l, 1, http.MethodPost, "regions", l.arguments[0], "parcels")
		}),
	)
	command.AddCommand(relocationCommands(f)...)
	f.add(command, "http://"+defaultListen)
	return command
}

func newRegionCreateCommand(f *hostFlags) *cobra.Command {
	var spec hosting.NewRegion
	command := liveCommand(f, "create NAME", "Create a region or an instance, empty or from a template", exactly("NAME"), func(l live) (report, error) {
		body, path := document{"name": l.arguments[0], "template": spec.Template, "size": spec.Size}, "/regions"
		if spec.Cell != nil {
			body["cell"] = spec.Cell[:]
		}
		if spec.Instance {
			body["persistent"], path = spec.Persistent, "/instances"
		}
		return l.document(http.MethodPost, path, body)
	})
	flags := command.Flags()
	flags.StringVar(&spec.Template, "template", "", "fill it from the template of regions of this `name`")
	flags.IntVar(&spec.Size, "size", 0, "each side in `metres`, a multiple of 256 (default: the template's, or 256)")
	flags.Func("position", "its south-west corner as `x,y`, in cells of 256 m (default: east of all others)", func(text string) error {
		x, y, _ := strings.Cut(text, ",")
		cellX, badX := strconv.Atoi(strings.TrimSpace(x))
		cellY, badY := strconv.Atoi(strings.TrimSpace(y))
		if spec.Cell = &[2]int{cellX, cellY}; badX != nil || badY != nil {
			return errors.New("wants two whole numbers, as in 1000,1001")
		}
		return nil
	})
	flags.BoolVar(&spec.Instance, "instance", false, "make an instance, which is on no grid and can be unloaded")
	flags.BoolVar(&spec.Persistent, "persistent", false, "with --instance, keep it across restarts")
	return command
}

func showRegion(l live) (report, error) {
	var settings map[string]any
	result := document{}
	err := l.call(http.MethodGet, remote.Path(nil, "regions", l.arguments[0]), nil, &result)
	if err == nil && result["loaded"] == true {
		err = l.call(http.MethodGet, remote.Path(nil, "regions", l.arguments[0], "settings"), nil, &settings)
		result["settings"] = settings
	}
	return result, err
}

type regionList struct {
	Regions []hosting.RegionInfo `json:"regions"`
}

func listRegions(l live) (report, error) {
	list := &regionList{}
	if err := l.call(http.MethodGet, "/regions", nil, list); err != nil {
		return nil, err
	}
	instances, err := allPages[hosting.RegionInfo](l, "instances", url.Values{}, "instances")
	if list.Regions = append(list.Regions, instances...); forbidden(err) {
		return list, nil
	}
	return list, err
}

func (list *regionList) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintln(table, "name\tsize\tplace\tpersistent\tloaded\tid")
	for _, r := range list.Regions {
		place := fmt.Sprintf("%d,%d", r.Cell[0], r.Cell[1])
		if r.Instance {
			place = "instance"
		}
		fmt.Fprintf(table, "%s\t%dx%d\t%s\t%t\t%t\t%s\n", terminal.Text(r.Name), r.Size[0], r.Size[1], place, r.Persistent, r.Loaded, r.ID)
	}
	_ = table.Flush() // out keeps the error
}

type parcelList struct {
	Parcels []document `json:"parcels"`
}

func (list *parcelList) writeText(out io.Writer) {
	table := newTable(out)
	fmt.Fprintln(table, "local id\tarea\towner\tglobal id\tname\t")
	for _, parcel := range list.Parcels {
		for _, key := range []string{"local_id", "area", "owner_id", "global_id", "name"} {
			fmt.Fprint(table, terminal.Text(fmt.Sprint(parcel[key])), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // out keeps the error
}
