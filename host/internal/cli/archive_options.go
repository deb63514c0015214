package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/heartland-sim/heartland/formats/archive"
)

// loadFlags are OpenSimulator's options of "load oar". Call add when building the command, and
// resolve in its PreRunE, where a mistake counts as wrong usage.
type loadFlags struct {
	archive.LoadOptions
	defaultUser string
	ownerPairs  []string
	// resolve fills these in from the two above.
	owners   map[uuid.UUID]uuid.UUID
	fallback *uuid.UUID
}

func (f *loadFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&f.Merge, "merge", "m", false, "add to what is there; pass over settings, terrain, parcels and objects of known ids")
	flags.BoolVar(&f.MergeReplaceObjects, "mergeReplaceObjects", false, "with --merge, replace objects of known ids")
	flags.BoolVar(&f.MergeTerrain, "merge-terrain", false, "with --merge, take the terrain too")
	flags.BoolVar(&f.MergeParcels, "merge-parcels", false, "with --merge, cut the parcels out of those that are there")
	flags.BoolVar(&f.NoObjects, "no-objects", false, "take no objects")
	flags.BoolVarP(&f.SkipAssets, "skip-assets", "s", false, "take no assets")
	flags.BoolVar(&f.ForceAssets, "force-assets", false, "take every asset, replacing those of known ids")
	flags.BoolVar(&f.SkipBad, "skip-bad", false, "leave out entries that cannot be read, and list them")
	flags.BoolVar(&f.Crop, "crop", false, "drop what lies outside the region")
	flags.Float64Var(&f.Rotation, "rotation", 0, "turn by this many `degrees`, anticlockwise")
	flags.StringVar(&f.defaultUser, "default-user", "", "give this `user` all that --map-owner does not name")
	flags.StringArrayVar(&f.ownerPairs, "map-owner", nil, "give what one user owns to another, as `OLD=NEW`; may be repeated")
	vectorFlag(command, "rotation-center", "turn about this point (default: the middle of the source)", func(v mgl32.Vec3) { f.RotationCenter = &v })
	vectorFlag(command, "bounding-origin", "the corner of the box to take, after turning (default 0,0,-100)", func(v mgl32.Vec3) { f.BoundingOrigin = &v })
	vectorFlag(command, "bounding-size", "the size of the box to take (default: the region's)", func(v mgl32.Vec3) { f.BoundingSize = &v })
	vectorFlag(command, "displacement", "move by this much, last of all", func(v mgl32.Vec3) { f.Displacement = v })
	for alias, name := range map[string]string{
		"force-terrain": "merge-terrain", "forceterrain": "merge-terrain", "force-parcels": "merge-parcels",
		"forceparcels": "merge-parcels", "merge-replace-objects": "mergeReplaceObjects",
	} {
		twin := *flags.Lookup(name)
		twin.Name, twin.Hidden = alias, true
		flags.AddFlag(&twin)
	}
}

// resolve checks the flags and sets Owners. findUser turns a name or an id into an id.
func (f *loadFlags) resolve(findUser func(string) (uuid.UUID, error)) (err error) {
	if math.IsNaN(f.Rotation) || math.IsInf(f.Rotation, 0) {
		return errors.New("--rotation must be a number of degrees")
	}
	if f.MergeReplaceObjects && !f.Merge {
		return errors.New("--mergeReplaceObjects needs --merge")
	}
	f.owners = map[uuid.UUID]uuid.UUID{}
	for _, pair := range f.ownerPairs {
		oldText, newText, _ := strings.Cut(pair, "=")
		old, err := userByID(oldText)
		if err == nil {
			f.owners[old], err = findUser(newText)
		}
		if err != nil {
			return fmt.Errorf("--map-owner takes OLD=NEW: %w", err)
		}
	}
	if f.defaultUser != "" {
		f.fallback = new(uuid.UUID)
		if *f.fallback, err = findUser(f.defaultUser); err != nil {
			return fmt.Errorf("--default-user: %w", err)
		}
	}
	f.Owners = archive.MapOwners(f.owners, f.fallback)
	return nil
}

// userByID is findUser where there are no accounts.
func userByID(text string) (uuid.UUID, error) {
	id, err := uuid.Parse(strings.TrimSpace(text))
	if err != nil {
		return id, fmt.Errorf("%q is not a user's UUID", text)
	}
	return id, nil
}

// saveFlags are OpenSimulator's options of "save oar". The caller sets EstateOwner and UserName.
type saveFlags struct {
	archive.SaveOptions
	noAssets bool
}

func (f *saveFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.noAssets, "noassets", false, "write no assets")
	flags.BoolVar(&f.Publish, "publish", false, "remove owners and groups")
	flags.StringVar(&f.Home, "home", "", "record this grid's `URL` for creators that have none")
	flags.Func("perm", "write only what grants the estate owner these `permissions`: C (copy), T (transfer), M (modify)",
		func(letters string) (err error) {
			f.Require, err = archive.ParsePermissions(letters)
			return err
		})
}

func vectorFlag(command *cobra.Command, name, usage string, set func(mgl32.Vec3)) {
	command.Flags().Func(name, "`x,y,z`: "+usage, func(text string) error {
		v, err := parseVector(text)
		set(v)
		return err
	})
}

// parseVector reads x,y,z or <x,y,z>.
func parseVector(text string) (v mgl32.Vec3, _ error) {
	axes := strings.Split(strings.Trim(text, "<> "), ",")
	for i, axis := range axes {
		number, err := strconv.ParseFloat(strings.TrimSpace(axis), 32)
		if err != nil || len(axes) != len(v) || math.IsNaN(number) || math.IsInf(number, 0) {
			return v, errors.New("write three numbers, as x,y,z or <x,y,z>")
		}
		v[i] = float32(number)
	}
	return v, nil
}
