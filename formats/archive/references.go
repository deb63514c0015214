package archive

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
)

// OpenSimulator's asset types that this package looks into.
const (
	legacyMaterialAsset = -2
	callingCardAsset    = 2
	clothingAsset       = 5
	objectAsset         = 6
	notecardAsset       = 7
	scriptAsset         = 10
	bodyPartAsset       = 13
	gestureAsset        = 21
	itemLink            = 24
	folderLink          = 25
	meshAsset           = 49
	settingsAsset       = 56
	materialAsset       = 57
)

// References is a set of asset ids. The value is false for an id that was only seen in text, such
// as a script's, and may be no asset at all. Make one with References{}.
type References map[uuid.UUID]bool

func (r References) add(ids ...uuid.UUID) {
	for _, id := range ids {
		if id != uuid.Nil && id != uuid.Max {
			r[id] = true
		}
	}
}

// addAt adds the id at an offset of packed bytes, if they reach that far.
func (r References) addAt(packed string, offset int) {
	var id uuid.UUID
	if offset <= len(packed) && copy(id[:], packed[offset:]) == len(id) {
		r.add(id)
	}
}

var idInText = regexp.MustCompile(idPattern)

func (r References) addMentioned(text string) {
	for _, found := range idInText.FindAllString(text, -1) {
		if id := uuid.MustParse(found); id != uuid.Nil && !r[id] {
			r[id] = false
		}
	}
}

// addMatches adds the id that is the first group of each match.
func (r References) addMatches(pattern *regexp.Regexp, text string) {
	for _, found := range pattern.FindAllStringSubmatch(text, -1) {
		r.add(uuid.MustParse(found[1]))
	}
}

// AddLinkset adds the assets that l's parts and their items use.
func (r References) AddLinkset(l *linkset.Linkset) error {
	for i := range l.Parts {
		part := &l.Parts[i]
		if i == 0 || part.TextureEntry != l.Parts[i-1].TextureEntry {
			eachFaceValue(part.TextureEntry, func(section int, value string) {
				if section == textureSection || section == materialSection {
					r.addAt(value, 0)
				}
			})
		}
		if i == 0 || part.Cold != l.Parts[i-1].Cold {
			details, err := part.Details()
			if err != nil {
				return fmt.Errorf("part %s: %w", part.ID, err)
			}
			r.addDetails(&details)
		}
	}
	return nil
}

var materialMap = regexp.MustCompile(`(?:NormMap|SpecMap)</key>\s*<[a-z]+>\s*(` + idPattern + `)`)

func (r References) addDetails(d *linkset.Details) {
	r.add(d.SculptTexture, d.CollisionSound, d.SoundID)
	for _, item := range d.Inventory {
		r.addHeld(item.AssetID, int(item.AssetType))
	}
	const shortParticles = 86
	if len(d.ParticleSystem) == shortParticles {
		r.addAt(d.ParticleSystem, 36)
	} else if len(d.ParticleSystem) > shortParticles {
		r.addAt(d.ParticleSystem, 40)
	}
	// Animations are a count, then for each an id and a name with its length.
	for at := 2; at+16 < len(d.Animations); at += 17 + int(d.Animations[at+16]) {
		r.addAt(d.Animations, at)
	}
	r.addExtraParams(d.ExtraParams)
	r.addMentioned(d.MaterialOverrides)
	r.addMatches(materialMap, d.DynAttrs)
}

func (r References) addExtraParams(packed string) {
	const header, projector, materials = 6, 0x40, 0x80
	for rest := packed[min(1, len(packed)):]; len(rest) >= header; {
		kind, size := binary.LittleEndian.Uint16([]byte(rest[:2])), binary.LittleEndian.Uint32([]byte(rest[2:header]))
		block := rest[header:min(int64(len(rest)), header+int64(size))]
		if rest = rest[header+len(block):]; kind == projector {
			r.addAt(block, 0)
		}
		// Materials are a count, then for each a face and an id.
		for at := 2; kind == materials && at < len(block); at += 17 {
			r.addAt(block, at)
		}
	}
}

func (r References) addHeld(id uuid.UUID, assetType int) {
	if assetType != itemLink && assetType != folderLink && assetType != callingCardAsset {
		r.add(id)
	}
}

// AddItem adds an inventory item's asset. Links and calling cards have none.
func (r References) AddItem(item *Item) { r.addHeld(item.AssetID, item.AssetType) }

var environment = regexp.MustCompile(`(?s)<Environment>.*</Environment>`)

// AddLand adds a region's ground textures, its parcels' media, and what its environments name.
func (r References) AddLand(l *Land) {
	if s := l.Settings; s != nil {
		r.add(slices.Concat(s.Textures[:], s.PBRMaterials[:])...)
		r.addMentioned(string(environment.Find(s.Raw)))
	}
	for _, p := range l.Parcels {
		r.add(p.MediaID)
		r.addMentioned(string(environment.Find(p.Raw)))
	}
}

var builtIn = strings.Fields(`
	89556747-24cb-43ed-920b-47caed15465f 5748decc-f629-461c-9a36-a35a221fe21f 8dcd4a48-2d37-4909-9f78-f7a9eb4ef903
	8b5fec65-8d8d-9dc5-cda8-8fdf2716e361 c228d1cf-4b5d-4ba8-84f4-899a0796aa97 3a367d1c-bef1-6d43-7595-e88c1e3aadb3
	38b86f85-2575-52a9-a531-23108d8da837 e97cf410-8e61-7005-ec06-629eba4cd1fb be293869-d0d9-0a69-5989-ad27f1946fd4
	b8d3965a-ad78-bf43-699b-bff8eca6c975 abb783e6-3e93-26c0-248a-247666855da3 179cdabd-398a-9b6b-1391-4dc333ba321f
	beb169c7-11ea-fff2-efe5-0f24dc881df2 968cbad0-4dad-d64e-71b5-72bf13ad051a`)

// BuiltIn reports whether an asset is known to come with every viewer or every OpenSimulator, as
// plywood, the default ground and the library's textures do.
func BuiltIn(id uuid.UUID) bool {
	const library = "00000000-0000-"
	return strings.HasPrefix(id.String(), library) || slices.Contains(builtIn, id.String())
}
