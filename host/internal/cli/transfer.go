package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/host/internal/hosting"
	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// mover is a host that archives can be moved into and out of, stopped or live.
type mover interface {
	Import(context.Context, string, hosting.ImportRequest) (*hosting.ImportResult, error)
	ExportFile(context.Context, string, hosting.ExportRequest) (*region.ExportReport, error)
}

// transferFlags choose between a stopped data folder and a running host.
type transferFlags struct {
	hostFlags
	data       string
	extensions Extensions
}

func (f *transferFlags) add(command *cobra.Command) {
	f.hostFlags.add(command, "")
	command.Flags().StringVar(&f.data, "data", defaultData, "the data `folder` of a host that is stopped")
	command.MarkFlagsMutuallyExclusive("data", "host")
	addJSONFlag(command)
}

func (f *transferFlags) with(command *cobra.Command, use func(mover) (report, error)) error {
	var result report
	if f.address != "" {
		client, err := f.connect()
		if err == nil {
			result, err = use(client)
		}
		if err != nil {
			return err
		}
		return printReport(command, result)
	}
	logger := slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
	h, err := hosting.Open(command.Context(), hosting.Config{
		Data: f.data, Definitions: f.extensions.Definitions, Region: region.Config{Logger: logger, Setup: f.extensions.setUp},
	})
	if errors.Is(err, store.ErrLocked) {
		return fmt.Errorf("%w: reach a running host with --host URL", err)
	} else if err != nil {
		return err
	}
	result, err = use(h)
	if err := errors.Join(err, h.Close()); err != nil {
		return err
	}
	return printReport(command, result)
}

func newImportCommand(extensions Extensions) *cobra.Command {
	where, load, request := transferFlags{extensions: extensions}, loadFlags{}, hosting.ImportRequest{}
	command := &cobra.Command{
		Use: "import FILE", Short: "Bring an archive into a data folder or a running host", Args: exactly("FILE"),
		Long: "Bring an OAR, IAR, .hla, object XML or terrain file into a region, whole or not at all.\n" +
			"Objects are added, with new ids where theirs are in use. Terrain, parcels and settings\n" +
			"are taken by an untouched region, or with --replace.",
		PreRunE: func(*cobra.Command, []string) error { return load.complete(&request) },
		RunE: func(command *cobra.Command, arguments []string) error {
			path := arguments[0]
			if _, err := originOf(path, false); err != nil { // before a folder is made
				return err
			}
			if request.DryRun && !hasHost(where.data) {
				where.data = ""
			}
			return where.with(command, func(target mover) (report, error) {
				progress, end := stagedProgress(terminal.NewScreen(command.ErrOrStderr()), path)
				defer end()
				request.Progress = progress
				result, err := target.Import(command.Context(), path, request)
				return (*importReport)(result), err
			})
		},
	}
	where.add(command)
	load.add(command)
	flags := command.Flags()
	flags.StringVar(&request.Region, "region", "", "import into the region of this `name` (default: the only one, or the archive's name)")
	flags.BoolVar(&request.Create, "create", false, "make the region if there is none of that name")
	flags.BoolVar(&request.Instance, "instance", false, "make a new instance of the archive")
	flags.BoolVar(&request.Persistent, "persistent", false, "with --instance, keep it across restarts")
	flags.BoolVar(&request.Replace, "replace", false, "delete the region's objects, apart from players, and replace its land")
	flags.BoolVar(&request.DryRun, "dry-run", false, "report what would happen, and change nothing")
	flags.StringVar(&request.Item, "item", "", "rez the inventory item of this `path`, name or id")
	vectorFlag(command, "at", "rez the item here (default: on the ground in the middle)", func(v mgl32.Vec3) { request.At = &v })
	command.MarkFlagsMutuallyExclusive("replace", "merge")
	return command
}

// complete puts the flags into a request, as data that can be sent to a host.
func (f *loadFlags) complete(q *hosting.ImportRequest) error {
	if err := f.resolve(userByID); err != nil {
		return err
	}
	q.Placement, q.Merge, q.MergeReplaceObjects, q.MergeTerrain, q.MergeParcels = f.Placement, f.Merge, f.MergeReplaceObjects, f.MergeTerrain, f.MergeParcels
	q.NoObjects, q.SkipAssets, q.ForceAssets, q.SkipBad = f.NoObjects, f.SkipAssets, f.ForceAssets, f.SkipBad
	q.MapOwner, q.DefaultUser = f.owners, f.fallback
	return nil
}

type importReport hosting.ImportResult

func (r *importReport) writeText(out io.Writer) {
	if r.DryRun {
		fmt.Fprintln(out, "This was a dry run, and changed nothing.")
	}
	for _, each := range r.Regions {
		table, verb := newTable(out), "into"
		if slices.Contains(r.Created, each.Region) {
			verb = "into the new region"
		}
		fmt.Fprintf(table, "Imported %s %s\n  added\t%s (%s), %s\n", verb, terminal.Text(each.Region),
			countOf(each.Added, "object"), countOf(each.Parts, "part"), countOf(each.AssetsAdded, "asset"))
		fmt.Fprintf(table, "  given new ids\t%d\n  replaced\t%d\n  skipped\t%s, %s\n  cropped\t%d\n  repaired\t%d\n",
			each.NewIDs, each.Replaced, countOf(each.Skipped, "object"), countOf(each.AssetsSkipped, "asset"), each.Cropped, each.Repaired)
		if len(each.LandTaken) > 0 {
			fmt.Fprintf(table, "  land taken\t%s\n", terminal.Text(strings.Join(each.LandTaken, ", ")))
		}
		if len(each.LandSkipped) > 0 {
			fmt.Fprintf(table, "  land skipped\t%s (see --replace, --merge-terrain and --merge-parcels)\n", terminal.Text(strings.Join(each.LandSkipped, ", ")))
		}
		_ = table.Flush() // out keeps the error
	}
	for _, entry := range r.SkippedEntries {
		fmt.Fprintln(out, "left out:", terminal.Text(entry))
	}
}

func newExportCommand(extensions Extensions) *cobra.Command {
	where, save, request := transferFlags{extensions: extensions}, saveFlags{}, hosting.ExportRequest{}
	command := &cobra.Command{
		Use: "export FILE", Short: "Write regions or chosen objects to an archive",
		Long: "Write a region, as it stands at one tick, in the format of FILE's extension.\n" +
			"A selection of objects has no land, and only the assets that they need.",
		Args: cobra.MatchAll(exactly("FILE"), func(_ *cobra.Command, arguments []string) error { return archive.CheckOutputName(arguments[0]) }),
		RunE: func(command *cobra.Command, arguments []string) error {
			if where.address == "" && !hasHost(where.data) {
				return fmt.Errorf("%s is not a data folder: name one with --data, or a running host with --host", where.data)
			}
			request.NoAssets, request.Publish, request.Home = save.noAssets, save.Publish, save.Home
			for letter, permission := range map[string]archive.Permissions{"C": archive.Copy, "T": archive.Transfer, "M": archive.Modify} {
				if save.Require&permission != 0 {
					request.Perm += letter
				}
			}
			return where.with(command, func(source mover) (report, error) {
				progress, end := terminal.NewScreen(command.ErrOrStderr()).Progress("Writing " + filepath.Base(arguments[0]))
				defer end()
				request.Progress = progress
				result, err := source.ExportFile(command.Context(), arguments[0], request)
				return (*exportReport)(result), err
			})
		},
	}
	where.add(command)
	save.add(command)
	addSelectionFlags(command, &request.Selection)
	flags := command.Flags()
	flags.StringVar(&request.Region, "region", "", "export the region or instance of this `name` (default: the only region)")
	flags.BoolVar(&request.All, "all", false, "export every region")
	flags.BoolVar(&request.Heightmap, "heightmap", false, "make a .png hold heights")
	command.MarkFlagsMutuallyExclusive("region", "all")
	return command
}

type exportReport region.ExportReport

func (r *exportReport) writeText(out io.Writer) {
	fmt.Fprintf(out, "Exported %s: %s (%s), %s\n", countOf(r.Regions, "region"), countOf(r.Objects, "object"), countOf(r.Parts, "part"), countOf(r.Assets, "asset"))
	if r.Skipped > 0 {
		fmt.Fprintf(out, "skipped for their permissions: %s\n", countOf(r.Skipped, "object"))
	}
	for _, omission := range r.LeftOut {
		fmt.Fprintf(out, "left out, as the format cannot hold them: %d %s\n", omission.Count, terminal.Text(omission.What))
	}
}
