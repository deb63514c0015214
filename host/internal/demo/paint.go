package demo

import "github.com/heartland-sim/heartland/formats/linkset"

// colour is sRGB, as 0xRRGGBB.
type colour uint32

const (
	white  colour = 0xffffff
	bark   colour = 0x7a5638
	timber colour = 0xc99a62
	steel  colour = 0x66727f
	coral  colour = 0xe2604f
	gold   colour = 0xf0b93c
)

var (
	leaves   = []colour{0x3f7d45, 0x5c9a48, 0x2f6b4f, 0x86a840, 0x4b8a3c, 0xd9953b, 0x3a7550}
	plasters = []colour{0xf4e8d0, 0xf0d3a0, 0xdfe8ea, 0xefcfc0}
	roofs    = []colour{0xb9553c, 0x56708a, 0xcf7b4a}
	toys     = []colour{coral, gold, 0x3f8fd6, 0x35b0a0, 0x9a6fd0}
)

// painted names a new part, and tints all its faces.
func painted(name string, tint colour, part linkset.Part) linkset.Part {
	// A texture entry has the tint, inverted, after the texture's id and the zero that ends that section.
	const tintAt = 17
	entry := []byte(part.TextureEntry)
	copy(entry[tintAt:], []byte{^byte(tint >> 16), ^byte(tint >> 8), ^byte(tint)})
	part.Name, part.TextureEntry = name, string(entry)
	return part
}
