package geometry

import (
	"math"

	"github.com/heartland-sim/heartland/formats/geometry/internal/vec"
	"github.com/heartland-sim/heartland/formats/linkset"
)

// ramp is a value at the two ends of an uncut path.
type ramp struct{ from, to float64 }

func (r ramp) at(t float64) float64 { return lerp(r.from, r.to, t) }
func (r ramp) level() bool          { return r.from == r.to }

// narrowing shrinks size at the path's end for a positive percentage, at its start for a negative one.
func narrowing(size float64, percent int) ramp {
	amount := float64(percent) / 100
	return ramp{size * (1 + min(amount, 0)), size * (1 - max(amount, 0))}
}

// path carries a profile along Z, or around X. Its parameter runs from 0 to 1 before cuts.
type path struct {
	circular       bool
	begin, end     float64
	scaleX, scaleY ramp
	twist          ramp // in turns
	shear          point
	// These are for a circular path.
	radius            ramp
	skew, revolutions float64
}

func newPath(s *linkset.Shape) path {
	p := path{circular: s.PathCurve == pathCircle, shear: point{float64(s.PathShearX) / 100, float64(s.PathShearY) / 100}}
	p.begin, p.end = cutRange(s.PathBegin, s.PathEnd)
	if !p.circular {
		p.scaleX, p.scaleY = narrowing(1, int(s.PathScaleX)-100), narrowing(1, int(s.PathScaleY)-100)
		p.twist = ramp{float64(s.PathTwistBegin) / 200, float64(s.PathTwist) / 200}
		return p
	}
	sizeX, sizeY := float64(200-s.PathScaleX)/100, float64(200-s.PathScaleY)/100
	p.skew, p.revolutions = float64(s.PathSkew)/100, 1+0.015*float64(s.PathRevolutions)
	p.scaleX = narrowing(sizeX*(1-math.Abs(p.skew)), int(s.PathTaperX))
	p.scaleY = narrowing(sizeY, int(s.PathTaperY))
	p.radius = narrowing((1-sizeY)/2, int(s.PathRadiusOffset))
	p.twist = ramp{float64(s.PathTwistBegin) / 100, float64(s.PathTwist) / 100}
	return p
}

// even reports whether a circular path only revolves its profile.
func (p *path) even() bool {
	return p.circular && p.skew == 0 && p.revolutions == 1 &&
		p.scaleX.level() && p.scaleY.level() && p.radius.level() && p.twist.level()
}

// closed reports whether the path ends where it began, and so has no end faces.
func (p *path) closed() bool { return p.even() && p.end-p.begin == 1 }

// steps returns how many stretches follow the path's bends and twist.
func (p *path) steps(circleSides int) int {
	turns := max(p.revolutions, math.Abs(p.twist.to-p.twist.from))
	return max(1, int(math.Ceil(turns*(p.end-p.begin)*float64(circleSides)-nearly)))
}

// section is the plane in which the profile lies at one place on the path.
type section struct{ origin, x, y, normal vec.V }

func (s *section) place(p point) vec.V { return s.origin.Add(s.x.Scale(p.x)).Add(s.y.Scale(p.y)) }

// section takes a fraction of what the cuts leave.
func (p *path) section(fraction float64) section {
	t := lerp(p.begin, p.end, fraction)
	across, up := vec.V{X: 1}, vec.V{Y: 1}
	origin := vec.V{X: p.shear.x * t, Y: p.shear.y * t, Z: t - 0.5}
	if p.circular {
		sin, cos := math.Sincos(2 * math.Pi * p.revolutions * t)
		radius := p.radius.at(t)
		up = vec.V{Y: cos, Z: sin}
		origin = vec.V{X: p.skew*(t-0.5) + p.shear.x*sin*radius, Y: (cos + p.shear.y*sin) * radius, Z: sin * radius}
	}
	sin, cos := math.Sincos(2 * math.Pi * p.twist.at(t))
	return section{
		origin: origin,
		x:      across.Scale(cos).Add(up.Scale(sin)).Scale(p.scaleX.at(t)),
		y:      up.Scale(cos).Sub(across.Scale(sin)).Scale(p.scaleY.at(t)),
		normal: across.Cross(up),
	}
}

// sections returns the steps + 1 sections that bound equal stretches.
func (p *path) sections(steps int) []section {
	sections := make([]section, steps+1)
	for i := range sections {
		sections[i] = p.section(float64(i) / float64(steps))
	}
	return sections
}
