package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/remote"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

func gridCommands(Extensions) []*cobra.Command {
	f := &hostFlags{}
	command := liveCommand(f, "grid", "Show the hosts and regions of a running host's grid", exactly(), showGrid)
	command.AddCommand(liveCommand(f, "forget HOST_ID", "Take a host whose data folder is lost, and its regions, off the grid", exactly("HOST_ID"),
		func(l live) (report, error) {
			if err := l.call(http.MethodDelete, remote.Path(nil, "grid", "hosts", l.arguments[0]), nil, nil); err != nil {
				return nil, err
			}
			return showGrid(l)
		}))
	f.add(command, "http://"+defaultListen)
	return []*cobra.Command{command}
}

func showGrid(l live) (report, error) {
	status := &gridReport{}
	return status, l.call(http.MethodGet, "/grid", nil, status)
}

type gridReport struct{ hosting.GridStatus }

func (g *gridReport) writeText(out io.Writer) {
	if !g.Connected {
		fmt.Fprint(out, "NATS is away, so other hosts show as down.\n\n")
	}
	names, table := map[uuid.UUID]string{}, newTable(out)
	fmt.Fprintln(table, "HOST\tID\tSTATE\tDEPARTED\tARRIVED\tREFUSED\tRETRIES\tIN TRANSIT")
	for _, host := range g.Hosts {
		state, counts := "down", "-\t-\t-\t-\t-"
		if c := host.Crossings; c != nil {
			state, counts = "alive", fmt.Sprintf("%d\t%d\t%d\t%d\t%d", c.Departed, c.Arrived, c.Refused, c.Retries, c.InTransit)
		} else if host.Alive {
			state = "silent"
		}
		names[host.ID] = terminal.Text(host.Name)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", names[host.ID], host.ID, state, counts)
	}
	fmt.Fprintln(table, "\nREGION\tCELL\tSIZE\tHOST\tEPOCH\tHEALTH\tIN TRANSIT")
	for _, r := range g.Regions {
		names[r.ID] = terminal.Text(r.Name)
		fmt.Fprintf(table, "%s\t%d,%d\t%dx%d\t%s\t%d\t%s\t%d\n", names[r.ID], r.Cell[0], r.Cell[1], r.Size[0], r.Size[1], cmp.Or(names[r.Host], "-"),
			r.Epoch, terminal.Text(r.Health), r.InTransit)
	}
	heading := "\nHELD\tIN\tFOR\tSECONDS\n"
	for _, r := range g.Regions {
		for _, held := range r.Held {
			fmt.Fprintf(table, "%s%s\t%s\t%s\t%.1f\n", heading, held.Object, names[r.ID], cmp.Or(names[held.To], held.To.String()), held.Seconds)
			heading = ""
		}
	}
	_ = table.Flush() // out keeps the error
}
