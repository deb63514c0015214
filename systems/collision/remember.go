package collision

// Remember passes pointers to all that it keeps outside the tables, between ticks, to a
// function that saves or restores them. The ground is left to Heights and SetHeights.
//
// The indexes could be built again, but the order of their items decides that of contacts.
func (s *System) Remember(visit func(pointers ...any)) {
	x := &s.index
	visit(&s.step, &s.ticks, &s.stepsLeft, &s.library)
	visit(&s.contacts[s.step&1])
	visit(&x.proxies, &s.bodies) // together, since they share colliders
	visit(x.statics.Lend(), x.kinematics.Lend(), x.sleepers.Lend(), x.triggers.Lend(), &x.proxyOf, &x.freeProxies, &x.movers, &x.freeMovers)
	visit(&x.unscouted, &x.disturbed, &x.woken, &x.stirred, &s.colliders.borrowed, &s.crowd.roused)
	visit(&s.events.touching.open, &s.events.visiting.open)
	for _, tracker := range append(x.edits[:], x.nudges, s.crowd.writes) {
		tracker.Remember(visit)
	}
	// A finder's order decides which geometry a query asks for.
	for i := range s.finders {
		f := &s.finders[i]
		inUse := f.changes != nil
		if visit(&inUse); !inUse {
			f.drop()
			continue
		}
		f.start(s.tables, i == 0)
		f.changes.Remember(visit)
		visit(f.forest.Lend(), &f.entities, &f.usedAt)
	}
}
