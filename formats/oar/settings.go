package oar

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/internal/xmltree"
)

// Settings is a region's file in settings/. Fields are named after OpenSimulator's elements.
type Settings struct {
	AllowDamage, AllowLandResell, AllowLandJoinDivide                bool
	BlockFly, BlockLandShowInSearch, BlockTerraform, RestrictPushing bool
	DisableCollisions, DisablePhysics, DisableScripts                bool
	MaturityRating, AgentLimit                                       int
	ObjectBonus                                                      float64

	// Textures and PBRMaterials run from the lowest ground to the highest.
	Textures, PBRMaterials [4]uuid.UUID
	// ElevationLow and ElevationHigh are for the corners SW, NW, SE and NE, in that order.
	ElevationLow, ElevationHigh [4]float64

	WaterHeight, TerrainRaiseLimit, TerrainLowerLimit float64
	UseEstateSun, FixedSun                            bool
	SunPosition                                       float64

	TelehubObject uuid.UUID
	// SpawnPoints are each "yaw,pitch,distance" from the telehub.
	SpawnPoints []string

	AllowDirectTeleport, AllowEnvironmentOverride bool

	// Raw is the file as it was, or empty. It gives [Settings.Encode] what the fields leave out.
	Raw []byte
}

var defaultGround = [4]uuid.UUID{
	uuid.MustParse("b8d3965a-ad78-bf43-699b-bff8eca6c975"), uuid.MustParse("abb783e6-3e93-26c0-248a-247666855da3"),
	uuid.MustParse("179cdabd-398a-9b6b-1391-4dc333ba321f"), uuid.MustParse("beb169c7-11ea-fff2-efe5-0f24dc881df2"),
}

// DefaultSettings returns the settings of a region whose archive states none.
func DefaultSettings() *Settings {
	return &Settings{
		AllowLandResell: true, AllowLandJoinDivide: true, AgentLimit: 40, ObjectBonus: 1,
		ElevationLow: [4]float64{10, 10, 10, 10}, ElevationHigh: [4]float64{60, 60, 60, 60},
		WaterHeight: 20, TerrainRaiseLimit: 100, TerrainLowerLimit: -100, UseEstateSun: true,
		AllowDirectTeleport: true, Textures: defaultGround,
	}
}

const settingsElement = "RegionSettings"

// sectionOrder is what OpenSimulator insists on. It requires the first three.
var sectionOrder = []string{"General", "GroundTextures", "Terrain", "Telehub", "Environment", "Estate"}

// section binds one section's values. Older releases of OpenSimulator fail on the optional ones,
// which are therefore written only when set.
type section struct {
	name     string
	optional bool
	values   []binding
}

func (s *Settings) sections() []section {
	var textures, materials, low, high []binding
	for i, corner := range []string{"SW", "NW", "SE", "NE"} {
		textures = append(textures, binding{"Texture" + strconv.Itoa(i+1), &s.Textures[i]})
		materials = append(materials, binding{"PBR" + strconv.Itoa(i+1), &s.PBRMaterials[i]})
		low = append(low, binding{"ElevationLow" + corner, &s.ElevationLow[i]})
		high = append(high, binding{"ElevationHigh" + corner, &s.ElevationHigh[i]})
	}
	return []section{
		{"General", false, []binding{
			{"AllowDamage", &s.AllowDamage}, {"AllowLandResell", &s.AllowLandResell},
			{"AllowLandJoinDivide", &s.AllowLandJoinDivide}, {"BlockFly", &s.BlockFly},
			{"BlockLandShowInSearch", &s.BlockLandShowInSearch}, {"BlockTerraform", &s.BlockTerraform},
			{"DisableCollisions", &s.DisableCollisions}, {"DisablePhysics", &s.DisablePhysics},
			{"DisableScripts", &s.DisableScripts}, {"MaturityRating", &s.MaturityRating},
			{"RestrictPushing", &s.RestrictPushing}, {"AgentLimit", &s.AgentLimit}, {"ObjectBonus", &s.ObjectBonus},
		}},
		{"GroundTextures", false, slices.Concat(textures, low, high)},
		{"GroundTextures", true, materials},
		{"Terrain", false, []binding{
			{"WaterHeight", &s.WaterHeight}, {"TerrainRaiseLimit", &s.TerrainRaiseLimit},
			{"TerrainLowerLimit", &s.TerrainLowerLimit}, {"UseEstateSun", &s.UseEstateSun},
			{"FixedSun", &s.FixedSun}, {"SunPosition", &s.SunPosition},
		}},
		{"Telehub", true, []binding{{"TelehubObject", &s.TelehubObject}}},
		{"Estate", true, []binding{
			{"AllowDirectTeleport", &s.AllowDirectTeleport}, {"AllowEnvironmentOverride", &s.AllowEnvironmentOverride},
		}},
	}
}

// ParseSettings reads a file of settings/. The result's Raw is data.
func ParseSettings(data []byte) (*Settings, error) {
	s := DefaultSettings()
	s.Raw = data
	if err := parseDocument(data, settingsElement, s.read); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Settings) read(document *xmltree.Node) error {
	for _, section := range s.sections() {
		if err := readValues(document.Child(section.name), section.values); err != nil {
			return err
		}
	}
	for _, point := range document.Child("Telehub").All("SpawnPoint") {
		s.SpawnPoints = append(s.SpawnPoints, point.Text)
	}
	return nil
}

// Encode returns the file in the form that OpenSimulator reads: Raw, with the fields' values
// wherever they differ from it. It fails only if Raw is damaged.
func (s *Settings) Encode() ([]byte, error) {
	stored := DefaultSettings()
	document, _, err := reopen(s.Raw, settingsElement, stored.read, nil)
	if err != nil {
		return nil, err
	}
	before := stored.sections()
	for i, section := range s.sections() {
		element := document.Take(section.name)
		if !section.optional && len(element.Children) == 0 {
			before[i].values = nil
		}
		writeValues(element, section.values, before[i].values)
		if section.name == "Telehub" && !slices.Equal(s.SpawnPoints, stored.SpawnPoints) {
			element.Take("SpawnPoint")
			for _, point := range s.SpawnPoints {
				element.Add("SpawnPoint", point)
			}
		}
		if !element.Empty() {
			document.Children = append(document.Children, element)
		}
	}
	// Index is -1 for unknown sections, which as an unsigned number puts them last.
	rank := func(n *xmltree.Node) uint { return uint(slices.Index(sectionOrder, n.Name)) }
	slices.SortStableFunc(document.Children, func(a, b *xmltree.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return document.Indented(), nil
}
