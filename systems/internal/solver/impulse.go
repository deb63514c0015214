package solver

import "github.com/heartland-sim/heartland/systems/internal/vec"

// pair picks a constraint's two motions; still stands in for an immovable body.
func (k *constraint) pair(motions []Motion, still *Motion) (a, b *Motion) {
	if k.b == Immovable {
		return &motions[k.a], still
	}
	return &motions[k.a], &motions[k.b]
}

// warm applies the impulses carried over from the step before.
func (k *constraint) warm(motions []Motion, rows []row) {
	var still Motion
	a, b := k.pair(motions, &still)
	rows = rows[k.first : k.first+rowCount(k.points)]
	spinA, spinB := a.Angular, b.Angular
	for i := range rows {
		r := &rows[i]
		spinA, spinB = spinA.Plus(r.turnA, r.impulse), spinB.Plus(r.turnB, -r.impulse)
	}
	var load float32
	for i := range k.points {
		load += rows[i].impulse
	}
	total := k.normal.Scale(load).Plus(k.tangent, rows[k.points].impulse).Plus(k.bitangent, rows[k.points+1].impulse)
	a.Linear, a.Angular = a.Linear.Plus(total, k.inverseA), spinA
	b.Linear, b.Angular = b.Linear.Plus(total, -k.inverseB), spinB
}

// relax makes one pass over the rows and returns the size of its corrections, as
// an impulse.
func (k *constraint) relax(motions []Motion, rows []row) (change float32) {
	var still Motion
	a, b := k.pair(motions, &still)
	rows = rows[k.first:]
	spinA, spinB := a.Angular, b.Angular
	relative, inverse := a.Linear.Sub(b.Linear), k.inverseA+k.inverseB

	parting := k.normal.Dot(relative)
	var load, grip, added float32
	for i := range rows[:k.points] {
		r := &rows[i]
		impulse := r.impulse + r.mass*(r.target-parting-r.armA.Dot(spinA)+r.armB.Dot(spinB))
		impulse = (impulse + vec.Abs(impulse)) * 0.5
		delta := impulse - r.impulse
		r.impulse = impulse
		spinA, spinB = spinA.Plus(r.turnA, delta), spinB.Plus(r.turnB, -delta)
		parting += delta * inverse
		load, grip, added, change = load+impulse, grip+impulse*r.extra, added+delta, change+vec.Abs(delta)
	}

	u, v := &rows[k.points], &rows[k.points+1]
	if change == 0 && load == 0 && u.impulse == 0 && v.impulse == 0 {
		return 0
	}
	slipU := u.target - k.tangent.Dot(relative) - u.armA.Dot(spinA) + u.armB.Dot(spinB)
	slipV := v.target - k.bitangent.Dot(relative) - v.armA.Dot(spinA) + v.armB.Dot(spinB)
	// One mass for both tangents keeps sliding friction opposed to the slip.
	mass := min(u.mass, v.mass)
	dragU, dragV := u.impulse+mass*slipU, v.impulse+mass*slipV
	if limit, sizeSq := k.friction*load, dragU*dragU+dragV*dragV; sizeSq > limit*limit {
		scale := limit / vec.Sqrt(sizeSq)
		dragU, dragV = dragU*scale, dragV*scale
	}
	deltaU, deltaV := dragU-u.impulse, dragV-v.impulse
	u.impulse, v.impulse = dragU, dragV
	spinA = spinA.Plus(u.turnA, deltaU).Plus(v.turnA, deltaV)
	spinB = spinB.Plus(u.turnB, -deltaU).Plus(v.turnB, -deltaV)

	if k.points > 1 {
		r, limit := &rows[k.points+2], k.friction*grip
		impulse := max(-limit, min(r.impulse+r.mass*(r.target-k.normal.Dot(spinA.Sub(spinB))), limit))
		spinA, spinB = spinA.Plus(r.turnA, impulse-r.impulse), spinB.Plus(r.turnB, r.impulse-impulse)
		r.impulse = impulse
	}

	total := k.normal.Scale(added).Plus(k.tangent, deltaU).Plus(k.bitangent, deltaV)
	a.Linear, a.Angular = a.Linear.Plus(total, k.inverseA), spinA
	b.Linear, b.Angular = b.Linear.Plus(total, -k.inverseB), spinB
	return change + vec.Abs(deltaU) + vec.Abs(deltaV)
}

// push makes one pass of undoing overlaps.
func (k *constraint) push(pushes []Motion, rows []row) {
	var still Motion
	a, b := k.pair(pushes, &still)
	rows = rows[k.first : k.first+k.points]
	spinA, spinB := a.Angular, b.Angular
	parting, inverse := k.normal.Dot(a.Linear.Sub(b.Linear)), k.inverseA+k.inverseB
	var added float32
	for i := range rows {
		r := &rows[i]
		impulse := r.extra + r.mass*(r.target-parting-r.armA.Dot(spinA)+r.armB.Dot(spinB))
		impulse = (impulse + vec.Abs(impulse)) * 0.5
		delta := impulse - r.extra
		r.extra = impulse
		spinA, spinB = spinA.Plus(r.turnA, delta), spinB.Plus(r.turnB, -delta)
		parting, added = parting+delta*inverse, added+delta
	}
	a.Linear, a.Angular = a.Linear.Plus(k.normal, added*k.inverseA), spinA
	b.Linear, b.Angular = b.Linear.Plus(k.normal, -added*k.inverseB), spinB
}
