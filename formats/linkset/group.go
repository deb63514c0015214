package linkset

// GroupDetails is what belongs to a whole linkset and simulation does not need. The zero value is
// the default.
type GroupDetails struct {
	// StartString is the string parameter that the object was rezzed with.
	StartString string
	// Data is the scripts' linkset data, as packed bytes.
	Data string
	// ScriptStates is the XML inside GroupScriptStates.
	ScriptStates string
	// Extra belongs to the group's element, and WrapperExtra to the elements that wrap its parts.
	Extra, WrapperExtra Extra
}

// Details decodes the linkset's cold record into a value that the caller owns. It fails only if
// Cold did not come from [GroupDetails.Record].
func (l *Linkset) Details() (GroupDetails, error) {
	var d GroupDetails
	err := decode(l.Cold, d.visit)
	return d, err
}

// Record encodes the details, for [Linkset.Cold]. Equal details give equal records.
func (d *GroupDetails) Record() Record {
	var c codec
	d.visit(&c)
	return Record(c.out)
}

// visit fixes the numbering of stored fields: add new ones at the end only.
func (d *GroupDetails) visit(c *codec) {
	c.strings(&d.StartString, &d.Data, &d.ScriptStates)
	d.Extra.visit(c)
	d.WrapperExtra.visit(c)
}
