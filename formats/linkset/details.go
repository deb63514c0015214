package linkset

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"
)

// Details is all of a part that simulation does not need. Fields are named after OpenSimulator's
// elements. Start from [DefaultDetails] or [Part.Details].
type Details struct {
	CreatorID, OwnerID, LastOwnerID, RezzerID, GroupID uuid.UUID
	// CreatorData is "home URL;name" for a creator from another grid.
	CreatorData string
	// CreationDate is in Unix seconds.
	CreationDate int32
	RegionHandle uint64

	BaseMask, OwnerMask, GroupMask, EveryoneMask, NextOwnerMask uint32

	Category, SalePrice, OwnershipCost int32
	ObjectSaleType                     uint8
	PayPrice                           [5]int32

	Description, Text, SitName, TouchName, MediaURL string
	// TextColor is the red, green, blue and alpha of the hover text.
	TextColor [4]uint8

	ClickAction                              uint8
	AllowedDrop, PassTouches, PassCollisions bool
	ScriptAccessPin                          int32

	InventorySerial uint32
	Inventory       []Item

	SitTargetPosition, SitTargetPositionLL, StandTarget mgl32.Vec3
	SitTargetOrientation, SitTargetOrientationLL        mgl32.Quat
	SitActRange                                         float32
	CameraEyeOffset, CameraAtOffset, AttachedPos        mgl32.Vec3
	LastAttachPoint                                     uint8

	CollisionSound, SoundID uuid.UUID
	CollisionSoundVolume    float32
	SoundGain, SoundRadius  float64
	SoundFlags              uint8
	SoundQueueing           bool

	Force, Torque mgl32.Vec3

	// SculptTexture is the sculpt map or mesh asset.
	SculptTexture uuid.UUID
	Flexi         Flexi
	Light         PointLight
	// Media is an XML document that describes media on faces.
	Media string
	// These are packed bytes.
	ExtraParams, MaterialOverrides, TextureAnimation, ParticleSystem, Animations string
	// These are the XML inside the elements of the same names.
	DynAttrs, Vehicle, PhysicsInertia string

	Shadowed Shadowed
	// Extra and ShapeExtra belong to the part's element and to its Shape element.
	Extra, ShapeExtra Extra
}

// Flexi is how a flexible prim bends. It counts when [Shape.Flexible] is set.
type Flexi struct {
	Softness                     int32
	Tension, Drag, Gravity, Wind float32
	Force                        mgl32.Vec3
}

// PointLight is the light that a part gives when Enabled.
type PointLight struct {
	Enabled                            bool
	Color                              mgl32.Vec4
	Radius, Cutoff, Falloff, Intensity float32
}

// Shadowed holds a part's own copies of values for which the linkset's count. They are kept only
// so that they can be written back.
type Shadowed struct {
	// Position is the root's stored offset, or a child's copy of the linkset's position where
	// that differed. A child with zero here is written with the linkset's position.
	Position mgl32.Vec3
	// The rest are a child's, and are unused on the root.
	Velocity, AngularVelocity, Acceleration mgl32.Vec3
	Buoyancy                                float32
	AxisLocks                               AxisLocks
}

// noExtraParams is a list of zero blocks.
const noExtraParams = "\x00"

// DefaultDetails returns the details of a part whose Cold is empty.
func DefaultDetails() Details {
	const all, moveAndTransfer = 647168, 532480
	return Details{
		BaseMask: all, OwnerMask: all, NextOwnerMask: moveAndTransfer,
		PayPrice:             [5]int32{-2, -2, -2, -2, -2},
		TextColor:            [4]uint8{3: 255},
		SitTargetOrientation: mgl32.QuatIdent(), SitTargetOrientationLL: mgl32.QuatIdent(),
		Light:       PointLight{Color: mgl32.Vec4{3: 1}, Intensity: 1},
		ExtraParams: noExtraParams,
	}
}

// Details decodes the part's cold record into a value that the caller owns. It fails only if Cold
// did not come from [Details.Record].
func (p *Part) Details() (Details, error) {
	d := DefaultDetails()
	err := decode(p.Cold, d.visit)
	return d, err
}

// Record encodes the details, for [Part.Cold]. Equal details give equal records, and one record
// may be shared by any number of parts.
func (d *Details) Record() Record { return Record(d.AppendRecord(nil)) }

// AppendRecord appends the bytes of [Details.Record] to buf.
func (d *Details) AppendRecord(buf []byte) []byte {
	c := codec{out: buf}
	d.visit(&c)
	return c.out
}

var defaultDetails = DefaultDetails()

// visit fixes the numbering of stored fields: add new ones at the end only.
func (d *Details) visit(c *codec) {
	base := &defaultDetails
	c.ids(&d.CreatorID, &d.OwnerID, &d.LastOwnerID, &d.RezzerID, &d.GroupID)
	c.ids(&d.CollisionSound, &d.SoundID, &d.SculptTexture)
	c.strings(&d.CreatorData, &d.Description, &d.Text, &d.SitName, &d.TouchName, &d.MediaURL, &d.Media)
	c.strings(&d.MaterialOverrides, &d.TextureAnimation, &d.ParticleSystem, &d.Animations)
	c.strings(&d.DynAttrs, &d.Vehicle, &d.PhysicsInertia)
	c.string(&d.ExtraParams, base.ExtraParams)
	integer(c, &d.RegionHandle, 0)
	integer(c, &d.BaseMask, base.BaseMask)
	integer(c, &d.OwnerMask, base.OwnerMask)
	integer(c, &d.NextOwnerMask, base.NextOwnerMask)
	integers(c, &d.GroupMask, &d.EveryoneMask, &d.InventorySerial)
	integers(c, &d.CreationDate, &d.Category, &d.SalePrice, &d.OwnershipCost, &d.ScriptAccessPin, &d.Flexi.Softness)
	integers(c, &d.ObjectSaleType, &d.ClickAction, &d.LastAttachPoint, &d.SoundFlags)
	for i := range d.PayPrice {
		integer(c, &d.PayPrice[i], base.PayPrice[i])
	}
	for i := range d.TextColor {
		integer(c, &d.TextColor[i], base.TextColor[i])
	}
	c.bools(&d.AllowedDrop, &d.PassTouches, &d.PassCollisions, &d.SoundQueueing, &d.Light.Enabled)
	c.vectors(&d.SitTargetPosition, &d.SitTargetPositionLL, &d.StandTarget, &d.CameraEyeOffset, &d.CameraAtOffset)
	c.vectors(&d.AttachedPos, &d.Force, &d.Torque, &d.Flexi.Force)
	c.rotations(&d.SitTargetOrientation, &d.SitTargetOrientationLL)
	c.floats(&d.SitActRange, &d.CollisionSoundVolume, &d.Flexi.Tension, &d.Flexi.Drag, &d.Flexi.Gravity, &d.Flexi.Wind)
	c.floats(&d.Light.Radius, &d.Light.Cutoff, &d.Light.Falloff)
	c.float(&d.Light.Intensity, base.Light.Intensity)
	for i := range d.Light.Color {
		c.float(&d.Light.Color[i], base.Light.Color[i])
	}
	c.doubles(&d.SoundGain, &d.SoundRadius)
	c.vectors(&d.Shadowed.Position, &d.Shadowed.Velocity, &d.Shadowed.AngularVelocity, &d.Shadowed.Acceleration)
	c.floats(&d.Shadowed.Buoyancy)
	integers(c, &d.Shadowed.AxisLocks)
	for i := range list(c, &d.Inventory, DefaultItem) {
		outer := c.enter()
		d.Inventory[i].visit(c)
		c.leave(outer)
	}
	d.Extra.visit(c)
	d.ShapeExtra.visit(c)
}
