package solver

import "github.com/heartland-sim/heartland/systems/internal/vec"

// tiny keeps zero out of a divisor.
const tiny = 1e-18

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

// relax makes one pass over the rows.
func (k *constraint) relax(motions []Motion, rows []row, momentum float32, made *progress) {
	var still Motion
	a, b := k.pair(motions, &still)
	rows = rows[k.first:]
	spinA, spinB := a.Angular, b.Angular
	relative, inverse := a.Linear.Sub(b.Linear), k.inverseA+k.inverseB
	slipU, slipV := k.tangent.Dot(relative), k.bitangent.Dot(relative)

	parting := k.normal.Dot(relative)
	var load, grip, added, changeSq float32
	for i := range rows[:k.points] {
		r := &rows[i]
		old := r.follow(momentum)
		impulse := max(old+r.mass*(r.target-parting-r.armA.Dot(spinA)+r.armB.Dot(spinB)), 0)
		change := impulse - old
		r.impulse, r.change = impulse, change
		spinA, spinB = spinA.Plus(r.turnA, change), spinB.Plus(r.turnB, -change)
		parting += change * inverse
		load, grip, added, changeSq = load+impulse, grip+impulse*r.extra, added+change, changeSq+change*change
	}

	u, v := &rows[k.points], &rows[k.points+1]
	oldU, oldV := u.follow(momentum), v.follow(momentum)
	dragU := oldU + u.mass*(u.target-slipU-u.armA.Dot(spinA)+u.armB.Dot(spinB))
	dragV := oldV + u.mass*(v.target-slipV-v.armA.Dot(spinA)+v.armB.Dot(spinB))
	scale := min(k.friction*load/(vec.Sqrt(dragU*dragU+dragV*dragV)+tiny), 1)
	u.impulse, v.impulse = dragU*scale, dragV*scale
	changeU, changeV := u.impulse-oldU, v.impulse-oldV
	u.change, v.change = changeU, changeV
	spinA = spinA.Plus(u.turnA, changeU).Plus(v.turnA, changeV)
	spinB = spinB.Plus(u.turnB, -changeU).Plus(v.turnB, -changeV)

	if k.points > 1 {
		r, limit := &rows[k.points+2], k.friction*grip
		old := r.follow(momentum)
		r.impulse = max(-limit, min(old+r.mass*(r.target-k.normal.Dot(spinA.Sub(spinB))), limit))
		r.change = r.impulse - old
		spinA, spinB = spinA.Plus(r.turnA, r.change), spinB.Plus(r.turnB, -r.change)
	}

	total := k.normal.Scale(added).Plus(k.tangent, changeU).Plus(k.bitangent, changeV)
	a.Linear, a.Angular = a.Linear.Plus(total, k.inverseA), spinA
	b.Linear, b.Angular = b.Linear.Plus(total, -k.inverseB), spinB
	made.add((changeSq+changeU*changeU+changeV*changeV)*inverse, inverse)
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
		impulse := max(r.extra+r.mass*(r.target-parting-r.armA.Dot(spinA)+r.armB.Dot(spinB)), 0)
		delta := impulse - r.extra
		r.extra = impulse
		spinA, spinB = spinA.Plus(r.turnA, delta), spinB.Plus(r.turnB, -delta)
		parting, added = parting+delta*inverse, added+delta
	}
	total := k.normal.Scale(added)
	a.Linear, a.Angular = a.Linear.Plus(total, k.inverseA), spinA
	b.Linear, b.Angular = b.Linear.Plus(total, -k.inverseB), spinB
}
