// Package topdown draws a region from above, one pixel to the metre, with parts as boxes.
package topdown

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/terrain"
)

// skyHeight is how far above the ground a part may be and still be drawn.
const skyHeight = 256

// Map gathers parts. The zero value is empty.
type Map struct{ boxes []box }

type box struct {
	centre, half mgl32.Vec3
	rotation     mgl32.Quat
	color        color.NRGBA
}

// Add puts a part of l on the map, unless it is nearly invisible.
func (m *Map) Add(l *linkset.Linkset, part int) {
	tint := geometry.FaceColor(l.Parts[part].TextureEntry, 0)
	// Plain white is how most textured prims are tinted, and would glare.
	tint.R, tint.G, tint.B = tint.R-tint.R/5, tint.G-tint.G/5, tint.B-tint.B/5
	if kind := l.Parts[part].Shape.Kind(); kind == linkset.KindTree || kind == linkset.KindGrass {
		tint = color.NRGBA{40, 90, 40, 255}
	}
	if tint.A >= 32 {
		centre, rotation := l.WorldTransform(part)
		m.boxes = append(m.boxes, box{centre, l.Parts[part].Scale.Mul(0.5), rotation, tint})
	}
}

// Draw returns the picture, with north at the top.
func (m *Map) Draw(ground *terrain.Heightmap, water float32) image.Image {
	picture := image.NewRGBA(image.Rect(0, 0, ground.Width, ground.Height))
	tops := make([]float32, len(ground.Samples))
	for y := range ground.Height {
		for x := range ground.Width {
			tops[y*ground.Width+x] = max(ground.At(x, y), water)
			picture.SetRGBA(x, ground.Height-1-y, groundColor(ground, x, y, water))
		}
	}
	for _, b := range m.boxes {
		b.draw(picture, ground, tops)
	}
	return picture
}

func groundColor(ground *terrain.Heightmap, x, y int, water float32) color.RGBA {
	height := ground.At(x, y) - water
	if !(height >= 0) {
		return paint(blend(mgl32.Vec3{70, 130, 170}, mgl32.Vec3{25, 60, 105}, -height/15))
	}
	sand, grass, rock := mgl32.Vec3{200, 185, 140}, mgl32.Vec3{85, 130, 65}, mgl32.Vec3{150, 140, 130}
	// The light comes from the north-west.
	slope := ground.At(x, y) - ground.At(max(x-1, 0), min(y+1, ground.Height-1))
	return paint(blend(blend(sand, grass, height/2), rock, (height-15)/45).Mul(0.7 + 0.6*unit(0.5+slope/3)))
}

// unit clamps to 0–1, and takes NaN as 0.
func unit(v float32) float32 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

func blend(from, to mgl32.Vec3, share float32) mgl32.Vec3 {
	return from.Add(to.Sub(from).Mul(unit(share)))
}

func paint(c mgl32.Vec3) color.RGBA {
	return color.RGBA{uint8(min(c[0], 255)), uint8(min(c[1], 255)), uint8(min(c[2], 255)), 255}
}

func (b *box) draw(picture *image.RGBA, ground *terrain.Heightmap, tops []float32) {
	var axes [3]mgl32.Vec3
	var reach mgl32.Vec3
	for i := range axes {
		axes[i][i] = 1
		axes[i] = b.rotation.Rotate(axes[i])
		// A thin wall must not slip between pixels.
		b.half[i] = max(b.half[i], (mgl32.Abs(axes[i][0])+mgl32.Abs(axes[i][1]))/2)
		reach = reach.Add(mgl32.Vec3{mgl32.Abs(axes[i][0]), mgl32.Abs(axes[i][1])}.Mul(b.half[i]))
	}
	pixel := func(metres float32, size int) int { return int(unit(metres/float32(size)) * float32(size)) }
	for y := pixel(b.centre[1]-reach[1], ground.Height); y < pixel(b.centre[1]+reach[1]+1, ground.Height); y++ {
		for x := pixel(b.centre[0]-reach[0], ground.Width); x < pixel(b.centre[0]+reach[0]+1, ground.Width); x++ {
			top, hit := b.topAt(mgl32.Vec3{float32(x) + 0.5, float32(y) + 0.5}, &axes)
			if at := y*ground.Width + x; hit && top > tops[at] && top < ground.Samples[at]+skyHeight {
				tops[at] = top
				picture.SetRGBA(x, ground.Height-1-y, color.RGBA{b.color.R, b.color.G, b.color.B, 255})
			}
		}
	}
}

// topAt returns where a vertical line through foot leaves the box upwards.
func (b *box) topAt(foot mgl32.Vec3, axes *[3]mgl32.Vec3) (top float32, hit bool) {
	bottom, top := float32(-math.MaxFloat32), float32(math.MaxFloat32)
	for i, axis := range axes {
		along := foot.Sub(b.centre).Dot(axis)
		if mgl32.Abs(axis[2]) > 1e-6 {
			first, second := (-b.half[i]-along)/axis[2], (b.half[i]-along)/axis[2]
			bottom, top = max(bottom, min(first, second)), min(top, max(first, second))
		} else if mgl32.Abs(along) > b.half[i] {
			return 0, false
		}
	}
	return top, bottom <= top
}
