package linkset

// Extra is what an XML element held beyond the values of the model. Writers put it back as it is.
type Extra struct {
	// Attributes is the XML of unknown attributes, each with a space before it.
	Attributes string
	// Elements is the XML of unknown child elements, in order.
	Elements string
	// Originals has the known children that the model's value alone would not reproduce.
	Originals []Original
}

// Original keeps a known element that a reader had to interpret: one that was out of range,
// unreadable, repeated, overruled by another, or absent and inferred. A writer uses XML for as
// long as the value still is what was read, so an untouched object goes out as it came in and an
// edit always takes effect.
type Original struct {
	// Element is the element's name.
	Element string
	// ReadAs is the XML that a writer would produce for the value that was read.
	ReadAs string
	// XML is what the file had. It is empty if the element was absent.
	XML string
}

func (e *Extra) visit(c *codec) {
	c.strings(&e.Attributes, &e.Elements)
	for i := range list(c, &e.Originals, func() Original { return Original{} }) {
		outer := c.enter()
		original := &e.Originals[i]
		c.strings(&original.Element, &original.ReadAs, &original.XML)
		c.leave(outer)
	}
}
