package survey

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// Findings is the result of a check.
type Findings struct {
	Problems []Finding `json:"problems"`
	// Notes are no fault of the archive, and do not fail the check.
	Notes []Finding `json:"notes"`
}

// Finding is a problem or a note.
type Finding struct {
	Kind   string    `json:"kind"`
	ID     uuid.UUID `json:"id,omitzero"`
	Detail string    `json:"detail"`
	// Objects are the linksets, items or regions concerned.
	Objects []NamedID `json:"objects,omitempty"`
}

// NamedID is a linkset, an item or a region.
type NamedID struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
}

type checker struct {
	Findings
	// owners has the linkset or item that each id was first seen in.
	owners map[uuid.UUID]NamedID
	used   archive.References
	users  map[uuid.UUID][]NamedID
	shapes map[geometry.Key][]NamedID
	links  []*archive.Item
	assets archive.AssetSpool
}

// Check reads all of an archive. It fails only if the container is damaged.
func Check(read Reader, path string) (*Findings, error) {
	c := &checker{
		Findings: Findings{[]Finding{}, []Finding{}}, owners: map[uuid.UUID]NamedID{},
		used: archive.References{}, users: map[uuid.UUID][]NamedID{}, shapes: map[geometry.Key][]NamedID{},
	}
	defer c.assets.Close()
	h := archive.Handler{Linkset: c.linkset, Item: c.item, Asset: c.asset, BadEntry: func(e *archive.Error) error {
		c.problem("unreadable entry", uuid.Nil, e.Error())
		return nil
	}}
	lands := archive.Lands{}
	lands.Gather(&h)
	m, err := read(path, h)
	if err != nil {
		return nil, err
	}
	for _, r := range m.Regions {
		c.land(r, lands[r])
	}
	for _, link := range c.links {
		if _, ok := c.owners[link.AssetID]; !ok {
			c.problem("broken link", link.AssetID, "the item that it stands for is not in the archive", NamedID{link.ID, link.Name})
		}
	}
	c.findStandIns()
	if err := c.findMissingAssets(m.AssetsIncluded); err != nil {
		return nil, err
	}
	for _, findings := range [][]Finding{c.Problems, c.Notes} {
		slices.SortFunc(findings, func(a, b Finding) int {
			return cmp.Or(strings.Compare(a.Kind, b.Kind), slices.Compare(a.ID[:], b.ID[:]), strings.Compare(a.Detail, b.Detail))
		})
	}
	return &c.Findings, nil
}

func (c *checker) problem(kind string, id uuid.UUID, detail string, objects ...NamedID) {
	c.Problems = append(c.Problems, Finding{kind, id, detail, objects})
}

func (c *checker) note(kind string, id uuid.UUID, detail string, objects ...NamedID) {
	c.Notes = append(c.Notes, Finding{kind, id, detail, objects})
}

func (c *checker) claim(id uuid.UUID, by NamedID) {
	if first, ok := c.owners[id]; ok {
		c.problem("duplicate id", id, "it is used twice", first, by)
	} else {
		c.owners[id] = by
	}
}

func (c *checker) uses(user NamedID, references archive.References) {
	for id, sure := range references {
		c.used[id], c.users[id] = c.used[id] || sure, append(c.users[id], user)
	}
}

func (c *checker) linkset(r *archive.Region, l *linkset.Linkset) error {
	object, references := NamedID{l.ID, l.Name()}, archive.References{}
	if len(l.Parts) == 0 {
		c.claim(l.ID, object)
	} else if !l.Despawned && allFinite(l.Position[:]...) && !archive.SizeOf(r).Holds(l.Position) {
		c.problem("out of bounds", l.ID, fmt.Sprintf("it is at %v in a region of %d by %d m", l.Position, r.SizeX, r.SizeY), object)
	}
	for i := range l.Parts {
		part := &l.Parts[i]
		if c.claim(part.ID, object); part.Shape.Sculpted {
			key := geometry.KeyOf(part)
			c.shapes[key] = slices.Compact(append(c.shapes[key], object))
		}
	}
	for id, fault := range badValues(l) {
		c.problem("bad value", id, fault, object)
	}
	_ = references.AddLinkset(l) // badValues has reported a damaged record
	c.uses(object, references)
	return nil
}

func (c *checker) item(item *archive.Item) error {
	user, references := NamedID{item.ID, archive.ItemPath(item)}, archive.References{}
	if c.claim(item.ID, user); item.IsLink() {
		c.links = append(c.links, item)
	}
	references.AddItem(item)
	c.uses(user, references)
	return nil
}

func (c *checker) asset(a archive.Asset, content io.Reader) error {
	if _, _, err := c.assets.Open(a.ID); err == nil {
		c.problem("duplicate id", a.ID, "two assets have it")
	}
	if a.Size == 0 {
		c.note("empty asset", a.ID, "it has no bytes")
	}
	// The bulk of an archive refers to nothing, so only its presence is kept.
	if strings.HasPrefix(a.Suffix, "texture.") || strings.HasPrefix(a.Suffix, "sound.") {
		a.Size, content = 0, strings.NewReader("")
	}
	return c.assets.Add(a, content)
}

func (c *checker) land(r *archive.Region, land *archive.Land) {
	region, references := NamedID{r.ID, "region " + r.Name}, archive.References{}
	for _, p := range land.Parcels {
		c.claim(p.GlobalID, NamedID{p.GlobalID, "parcel " + p.Name})
	}
	for _, fault := range badLand(r, land) {
		c.problem("bad land", r.ID, fault, region)
	}
	references.AddLand(land)
	c.uses(region, references)
}

func (c *checker) findStandIns() {
	for key, users := range c.shapes {
		switch _, err := geometry.Tessellate(key, geometry.High, archive.OpenAsset(c.assets.Open).Content); {
		case errors.Is(err, geometry.ErrSculpt), errors.Is(err, fs.ErrNotExist):
			c.note("stand-in shape", key.Asset(), err.Error(), users...)
		case err != nil:
			c.problem("stand-in shape", key.Asset(), err.Error(), users...)
		}
	}
}

func (c *checker) findMissingAssets(included bool) error {
	closure, err := c.used.Follow(c.assets.Open)
	if err != nil {
		return err
	}
	for id, root := range closure.Missing {
		detail := "it is not in the archive"
		if root != id {
			detail += fmt.Sprintf(", and asset %s leads to it", root)
		}
		switch {
		case archive.BuiltIn(id):
			c.note("built-in asset", id, "it is not in the archive, but comes with viewers or OpenSimulator")
		case !included:
			c.note("missing asset", id, "the file was saved without assets", c.users[root]...)
		default:
			c.problem("missing asset", id, detail, c.users[root]...)
		}
	}
	return nil
}
