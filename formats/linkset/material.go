package linkset

// Material picks a part's default friction and restitution. An unknown one behaves as Wood.
type Material uint8

// The materials.
const (
	Stone Material = iota
	Metal
	Glass
	Wood
	Flesh
	Plastic
	Rubber
	Light
)

var surfaces = [...]struct{ friction, restitution float32 }{
	Stone: {0.8, 0.4}, Metal: {0.3, 0.4}, Glass: {0.2, 0.7}, Wood: {0.6, 0.5},
	Flesh: {0.9, 0.3}, Plastic: {0.4, 0.7}, Rubber: {0.9, 0.95}, Light: {0, 0},
}

// Friction returns the friction of a part that states none.
func (m Material) Friction() float32 { return surfaces[m.known()].friction }

// Restitution returns the restitution of a part that states none.
func (m Material) Restitution() float32 { return surfaces[m.known()].restitution }

func (m Material) known() Material {
	if m > Light {
		return Wood
	}
	return m
}
