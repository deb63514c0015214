package oar

// unpacker is the goroutine that walks the source and turns its entries into steps.
type unpacker struct {
	*reader
	filling *batch
}

func (u *unpacker) run() error {
	err := u.src.walk(u.ctx, u.visit)
	// Objects that came before a fault are still delivered, so the first fault is the one reported.
	u.flush()
	return err
}

func (u *unpacker) visit(m member) error {
	if litter, err := m.isLitter(); litter || err != nil || m.name == "" || m.name == u.wrapper+controlName {
		return err
	}
	p, err := u.locate(m)
	switch {
	case m.isFolder() && !u.isInventory(p):
		return nil
	case err != nil:
		return &fault{p.Name, err}
	case p.folder == "objects" && u.handler.Linkset != nil:
		m.name = p.Name
		return u.gather(m, p.Region)
	case p.folder == "objects":
		return nil
	}
	u.flush()
	// There is room: steps holds every batch and one entry more.
	u.steps <- step{place: p, body: m.body}
	select {
	case <-u.returned:
		return nil
	case <-u.ctx.Done():
		return u.ctx.Err()
	}
}

func (u *unpacker) gather(m member, region *Region) error {
	if err := overLimit(m.size, MaxObjectSize, "bytes"); err != nil {
		return &fault{m.name, err}
	}
	// Counting objects too keeps empty files from filling memory.
	const mostObjects = 1024
	if b := u.filling; b != nil && (len(b.text)+int(m.size) > batchSize || len(b.objects) == mostObjects) {
		u.flush()
	}
	if u.filling == nil {
		if err := u.takeSpare(m.size); err != nil {
			return err
		}
	}
	text, err := m.appendTo(u.filling.text)
	if err != nil {
		return err
	}
	u.filling.text = text
	u.filling.objects = append(u.filling.objects, object{name: m.name, region: region, end: len(text)})
	return nil
}

// takeSpare gets a batch to fill. For a huge object it first waits until all others are idle, so
// that only one such buffer exists at a time.
func (u *unpacker) takeSpare(size int64) error {
	const huge = 8 * batchSize
	needed := 1
	if size > huge {
		needed = cap(u.spare)
	}
	taken := make([]*batch, needed)
	for i := range taken {
		select {
		case taken[i] = <-u.spare:
		case <-u.ctx.Done():
			return u.ctx.Err()
		}
	}
	for _, b := range taken[1:] {
		u.spare <- b
	}
	if u.filling = taken[0]; u.filling.text == nil {
		u.filling.text = make([]byte, 0, batchSize)
	}
	return nil
}

func (u *unpacker) flush() {
	if u.filling != nil {
		u.unparsed <- u.filling
		u.steps <- step{batch: u.filling}
		u.filling = nil
	}
}
