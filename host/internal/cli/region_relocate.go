package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/remote"
)

func relocationCommands(f *hostFlags) []*cobra.Command {
	content := func(verb, summary string) *cobra.Command {
		request := hosting.CopyRequest{Move: verb == "move"}
		command := liveCommand(f, verb+" FROM TO", summary, exactly("FROM", "TO"), func(l live) (report, error) {
			request.To = l.arguments[1]
			return l.document(http.MethodPost, remote.Path(nil, "regions", l.arguments[0], "copy"), request)
		})
		command.Flags().StringVar(&request.Host, "create-at", "", "make TO, with the land too, at the `host` of this name or id")
		command.Flags().BoolVar(&request.Land, "land", false, "also replace TO's terrain and add the parcels")
		return command
	}
	return []*cobra.Command{
		content("copy", "Add copies of a region's objects, with new ids, to a region at any host"),
		content("move", "Move a region's objects, with their ids, to a region at any host"),
		liveCommand(f, "drain NAME HOST", "Move a whole region to the host of a name or an id", exactly("NAME", "HOST"), func(l live) (report, error) {
			return l.document(http.MethodPost, remote.Path(nil, "regions", l.arguments[0], "drain"), document{"host": l.arguments[1]})
		}),
	}
}
