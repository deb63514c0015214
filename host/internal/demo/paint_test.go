package demo

import (
	"image/color"
	"testing"

	"github.com/heartland-sim/heartland/formats/geometry"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func TestPaintIsReadBack(t *testing.T) {
	part := painted("Ball", 0x123456, linkset.Sphere(1))
	if got := geometry.FaceColor(part.TextureEntry, 2); got != (color.NRGBA{R: 0x12, G: 0x34, B: 0x56, A: 255}) {
		t.Errorf("the face is %v", got)
	}
}
