package oar

import (
	"cmp"
	"encoding/xml"
	"strconv"

	"github.com/google/uuid"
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

	// Raw is the file as it was, with whatever the fields above leave out.
	Raw []byte
}

// DefaultSettings returns the settings of a region whose archive states none.
func DefaultSettings() *Settings {
	return &Settings{
		AllowLandResell: true, AllowLandJoinDivide: true, AgentLimit: 40, ObjectBonus: 1,
		ElevationLow: [4]float64{10, 10, 10, 10}, ElevationHigh: [4]float64{60, 60, 60, 60},
		WaterHeight: 20, TerrainRaiseLimit: 100, TerrainLowerLimit: -100, UseEstateSun: true,
		AllowDirectTeleport: true,
	}
}

func parseSettings(data []byte) (*Settings, error) {
	var file struct {
		XMLName xml.Name `xml:"RegionSettings"`

		General, GroundTextures, Terrain, Telehub, Estate section
	}
	if err := unmarshal(data, &file); err != nil {
		return nil, err
	}
	s := DefaultSettings()
	s.Raw = data
	targets := map[string]any{
		"AllowDamage": &s.AllowDamage, "AllowLandResell": &s.AllowLandResell,
		"AllowLandJoinDivide": &s.AllowLandJoinDivide, "BlockFly": &s.BlockFly,
		"BlockLandShowInSearch": &s.BlockLandShowInSearch, "BlockTerraform": &s.BlockTerraform,
		"RestrictPushing": &s.RestrictPushing, "DisableCollisions": &s.DisableCollisions,
		"DisablePhysics": &s.DisablePhysics, "DisableScripts": &s.DisableScripts,
		"MaturityRating": &s.MaturityRating, "AgentLimit": &s.AgentLimit, "ObjectBonus": &s.ObjectBonus,
		"WaterHeight": &s.WaterHeight, "TerrainRaiseLimit": &s.TerrainRaiseLimit,
		"TerrainLowerLimit": &s.TerrainLowerLimit, "UseEstateSun": &s.UseEstateSun, "FixedSun": &s.FixedSun,
		"SunPosition": &s.SunPosition, "TelehubObject": &s.TelehubObject, "SpawnPoint": &s.SpawnPoints,
		"AllowDirectTeleport": &s.AllowDirectTeleport, "AllowEnvironmentOverride": &s.AllowEnvironmentOverride,
	}
	for i, corner := range []string{"SW", "NW", "SE", "NE"} {
		targets["Texture"+strconv.Itoa(i+1)] = &s.Textures[i]
		targets["PBR"+strconv.Itoa(i+1)] = &s.PBRMaterials[i]
		targets["ElevationLow"+corner] = &s.ElevationLow[i]
		targets["ElevationHigh"+corner] = &s.ElevationHigh[i]
	}
	return s, cmp.Or(
		file.General.assign(targets), file.GroundTextures.assign(targets), file.Terrain.assign(targets),
		file.Telehub.assign(targets), file.Estate.assign(targets),
	)
}
