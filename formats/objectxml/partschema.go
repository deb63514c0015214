package objectxml

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/linkset"
)

const (
	partElement  = "SceneObjectPart"
	shapeElement = "Shape"
)

// partValues has one value for each element of a part, as the file has it: with the root's
// rotation and flags still in the part, and with the values that overrule one another apart.
type partValues struct {
	part    linkset.Part
	details linkset.Details

	position, velocity, angularVelocity, acceleration mgl32.Vec3
	buoyancy                                          float32
	axisLocks                                         linkset.AxisLocks
	volumeDetect                                      bool

	profile    profileShape
	hollow     hollowShape
	shapeScale mgl32.Vec3

	localID, parentID int32
}

var partSchema = newSchema(partValues{
	part: linkset.Part{
		Rotation: mgl32.QuatIdent(), Density: linkset.DefaultDensity, GravityModifier: 1,
		Material: linkset.Wood, Shape: linkset.Shape{PCode: linkset.PCodePrim},
	},
	details: linkset.DefaultDetails(),
}, []field[partValues]{
	{"AllowedDrop", 0, func(v *partValues) any { return &v.details.AllowedDrop }},
	{"CreatorID", 0, func(v *partValues) any { return &v.details.CreatorID }},
	{"CreatorData", optional, func(v *partValues) any { return &v.details.CreatorData }},
	{"FolderID", derived | hot, func(v *partValues) any { return &v.part.ID }},
	{"InventorySerial", 0, func(v *partValues) any { return &v.details.InventorySerial }},
	{"TaskInventory", optional, func(v *partValues) any { return &v.details.Inventory }},
	{"UUID", hot, func(v *partValues) any { return &v.part.ID }},
	{"LocalId", derived | hot, func(v *partValues) any { return &v.localID }},
	{"Name", hot, func(v *partValues) any { return &v.part.Name }},
	{"Material", hot, func(v *partValues) any { return (*uint8)(&v.part.Material) }},
	{"PassTouches", 0, func(v *partValues) any { return &v.details.PassTouches }},
	{"PassCollisions", 0, func(v *partValues) any { return &v.details.PassCollisions }},
	{"RegionHandle", 0, func(v *partValues) any { return &v.details.RegionHandle }},
	{"ScriptAccessPin", 0, func(v *partValues) any { return &v.details.ScriptAccessPin }},
	{"GroupPosition", hot, func(v *partValues) any { return &v.position }},
	{"OffsetPosition", hot, func(v *partValues) any { return &v.part.Offset }},
	{"RotationOffset", hot, func(v *partValues) any { return &v.part.Rotation }},
	{"Velocity", hot, func(v *partValues) any { return &v.velocity }},
	{"AngularVelocity", hot, func(v *partValues) any { return &v.angularVelocity }},
	{"Acceleration", hot, func(v *partValues) any { return &v.acceleration }},
	{"Description", 0, func(v *partValues) any { return &v.details.Description }},
	{"Color", 0, func(v *partValues) any { return &v.details.TextColor }},
	{"Text", 0, func(v *partValues) any { return &v.details.Text }},
	{"SitName", 0, func(v *partValues) any { return &v.details.SitName }},
	{"TouchName", 0, func(v *partValues) any { return &v.details.TouchName }},
	{"LinkNum", hot, func(v *partValues) any { return &v.part.LinkNum }},
	{"ClickAction", 0, func(v *partValues) any { return &v.details.ClickAction }},
	{"ProfileCurve", inShape | hot, func(v *partValues) any { return &v.part.Shape.ProfileCurve }},
	{"TextureEntry", inShape | hot, func(v *partValues) any { return (*blob)(&v.part.TextureEntry) }},
	{"ExtraParams", inShape, func(v *partValues) any { return (*blob)(&v.details.ExtraParams) }},
	{"PathBegin", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathBegin }},
	{"PathCurve", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathCurve }},
	{"PathEnd", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathEnd }},
	{"PathRadiusOffset", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathRadiusOffset }},
	{"PathRevolutions", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathRevolutions }},
	{"PathScaleX", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathScaleX }},
	{"PathScaleY", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathScaleY }},
	{"PathShearX", inShape | hot, func(v *partValues) any { return (*shear)(&v.part.Shape.PathShearX) }},
	{"PathShearY", inShape | hot, func(v *partValues) any { return (*shear)(&v.part.Shape.PathShearY) }},
	{"PathSkew", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathSkew }},
	{"PathTaperX", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathTaperX }},
	{"PathTaperY", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathTaperY }},
	{"PathTwist", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathTwist }},
	{"PathTwistBegin", inShape | hot, func(v *partValues) any { return &v.part.Shape.PathTwistBegin }},
	{"PCode", inShape | hot, func(v *partValues) any { return &v.part.Shape.PCode }},
	{"ProfileBegin", inShape | hot, func(v *partValues) any { return &v.part.Shape.ProfileBegin }},
	{"ProfileEnd", inShape | hot, func(v *partValues) any { return &v.part.Shape.ProfileEnd }},
	{"ProfileHollow", inShape | hot, func(v *partValues) any { return &v.part.Shape.ProfileHollow }},
	{"Scale", inShape | optional | hot, func(v *partValues) any { return &v.shapeScale }},
	{"State", inShape | hot, func(v *partValues) any { return &v.part.Shape.State }},
	{"LastAttachPoint", inShape, func(v *partValues) any { return &v.details.LastAttachPoint }},
	{"ProfileShape", inShape | hot, func(v *partValues) any { return &v.profile }},
	{"HollowShape", inShape | hot, func(v *partValues) any { return &v.hollow }},
	{"SculptTexture", inShape, func(v *partValues) any { return &v.details.SculptTexture }},
	{"SculptType", inShape | hot, func(v *partValues) any { return &v.part.Shape.SculptType }},
	{"FlexiSoftness", inShape, func(v *partValues) any { return &v.details.Flexi.Softness }},
	{"FlexiTension", inShape, func(v *partValues) any { return &v.details.Flexi.Tension }},
	{"FlexiDrag", inShape, func(v *partValues) any { return &v.details.Flexi.Drag }},
	{"FlexiGravity", inShape, func(v *partValues) any { return &v.details.Flexi.Gravity }},
	{"FlexiWind", inShape, func(v *partValues) any { return &v.details.Flexi.Wind }},
	{"FlexiForceX", inShape, func(v *partValues) any { return &v.details.Flexi.Force[0] }},
	{"FlexiForceY", inShape, func(v *partValues) any { return &v.details.Flexi.Force[1] }},
	{"FlexiForceZ", inShape, func(v *partValues) any { return &v.details.Flexi.Force[2] }},
	{"LightColorR", inShape, func(v *partValues) any { return &v.details.Light.Color[0] }},
	{"LightColorG", inShape, func(v *partValues) any { return &v.details.Light.Color[1] }},
	{"LightColorB", inShape, func(v *partValues) any { return &v.details.Light.Color[2] }},
	{"LightColorA", inShape, func(v *partValues) any { return &v.details.Light.Color[3] }},
	{"LightRadius", inShape, func(v *partValues) any { return &v.details.Light.Radius }},
	{"LightCutoff", inShape, func(v *partValues) any { return &v.details.Light.Cutoff }},
	{"LightFalloff", inShape, func(v *partValues) any { return &v.details.Light.Falloff }},
	{"LightIntensity", inShape, func(v *partValues) any { return &v.details.Light.Intensity }},
	{"FlexiEntry", inShape | hot, func(v *partValues) any { return &v.part.Shape.Flexible }},
	{"LightEntry", inShape, func(v *partValues) any { return &v.details.Light.Enabled }},
	{"SculptEntry", inShape | hot, func(v *partValues) any { return &v.part.Shape.Sculpted }},
	{"Media", inShape | optional, func(v *partValues) any { return &v.details.Media }},
	{"MatOvrd", inShape | optional, func(v *partValues) any { return (*blob)(&v.details.MaterialOverrides) }},
	{"Scale", hot, func(v *partValues) any { return &v.part.Scale }},
	{"SitTargetOrientation", 0, func(v *partValues) any { return &v.details.SitTargetOrientation }},
	{"SitTargetPosition", 0, func(v *partValues) any { return &v.details.SitTargetPosition }},
	{"SitTargetPositionLL", 0, func(v *partValues) any { return &v.details.SitTargetPositionLL }},
	{"SitTargetOrientationLL", 0, func(v *partValues) any { return &v.details.SitTargetOrientationLL }},
	{"StandTarget", optional, func(v *partValues) any { return &v.details.StandTarget }},
	{"ParentID", derived | hot, func(v *partValues) any { return &v.parentID }},
	{"CreationDate", 0, func(v *partValues) any { return &v.details.CreationDate }},
	{"Category", 0, func(v *partValues) any { return &v.details.Category }},
	{"SalePrice", 0, func(v *partValues) any { return &v.details.SalePrice }},
	{"ObjectSaleType", 0, func(v *partValues) any { return &v.details.ObjectSaleType }},
	{"OwnershipCost", 0, func(v *partValues) any { return &v.details.OwnershipCost }},
	{"GroupID", 0, func(v *partValues) any { return &v.details.GroupID }},
	{"OwnerID", 0, func(v *partValues) any { return &v.details.OwnerID }},
	{"LastOwnerID", 0, func(v *partValues) any { return &v.details.LastOwnerID }},
	{"RezzerID", 0, func(v *partValues) any { return &v.details.RezzerID }},
	{"BaseMask", 0, func(v *partValues) any { return &v.details.BaseMask }},
	{"OwnerMask", 0, func(v *partValues) any { return &v.details.OwnerMask }},
	{"GroupMask", 0, func(v *partValues) any { return &v.details.GroupMask }},
	{"EveryoneMask", 0, func(v *partValues) any { return &v.details.EveryoneMask }},
	{"NextOwnerMask", 0, func(v *partValues) any { return &v.details.NextOwnerMask }},
	{"Flags", hot, func(v *partValues) any { return &v.part.Flags }},
	{"CollisionSound", 0, func(v *partValues) any { return &v.details.CollisionSound }},
	{"CollisionSoundVolume", 0, func(v *partValues) any { return &v.details.CollisionSoundVolume }},
	{"MediaUrl", optional, func(v *partValues) any { return &v.details.MediaURL }},
	{"AttachedPos", 0, func(v *partValues) any { return &v.details.AttachedPos }},
	{"DynAttrs", optional, func(v *partValues) any { return (*innerXML)(&v.details.DynAttrs) }},
	{"TextureAnimation", 0, func(v *partValues) any { return (*blob)(&v.details.TextureAnimation) }},
	{"ParticleSystem", 0, func(v *partValues) any { return (*blob)(&v.details.ParticleSystem) }},
	{"PayPrice0", 0, func(v *partValues) any { return &v.details.PayPrice[0] }},
	{"PayPrice1", 0, func(v *partValues) any { return &v.details.PayPrice[1] }},
	{"PayPrice2", 0, func(v *partValues) any { return &v.details.PayPrice[2] }},
	{"PayPrice3", 0, func(v *partValues) any { return &v.details.PayPrice[3] }},
	{"PayPrice4", 0, func(v *partValues) any { return &v.details.PayPrice[4] }},
	{"Buoyancy", hot, func(v *partValues) any { return &v.buoyancy }},
	{"Force", 0, func(v *partValues) any { return &v.details.Force }},
	{"Torque", 0, func(v *partValues) any { return &v.details.Torque }},
	{"VolumeDetectActive", hot, func(v *partValues) any { return &v.volumeDetect }},
	{"Vehicle", optional, func(v *partValues) any { return (*innerXML)(&v.details.Vehicle) }},
	{"PhysicsInertia", optional, func(v *partValues) any { return (*innerXML)(&v.details.PhysicsInertia) }},
	{"RotationAxisLocks", optional | hot, func(v *partValues) any { return (*uint8)(&v.axisLocks) }},
	{"PhysicsShapeType", hot, func(v *partValues) any { return (*uint8)(&v.part.PhysicsShape) }},
	{"Density", optional | hot, func(v *partValues) any { return &v.part.Density }},
	{"Friction", byMaterial | hot, func(v *partValues) any { return &v.part.Friction }},
	{"Bounce", byMaterial | hot, func(v *partValues) any { return &v.part.Restitution }},
	{"GravityModifier", optional | hot, func(v *partValues) any { return &v.part.GravityModifier }},
	{"CameraEyeOffset", 0, func(v *partValues) any { return &v.details.CameraEyeOffset }},
	{"CameraAtOffset", 0, func(v *partValues) any { return &v.details.CameraAtOffset }},
	{"SoundID", 0, func(v *partValues) any { return &v.details.SoundID }},
	{"SoundGain", 0, func(v *partValues) any { return &v.details.SoundGain }},
	{"SoundFlags", 0, func(v *partValues) any { return &v.details.SoundFlags }},
	{"SoundRadius", 0, func(v *partValues) any { return &v.details.SoundRadius }},
	{"SoundQueueing", 0, func(v *partValues) any { return &v.details.SoundQueueing }},
	{"SOPAnims", optional, func(v *partValues) any { return (*blob)(&v.details.Animations) }},
	{"SitActRange", optional, func(v *partValues) any { return &v.details.SitActRange }},
})
