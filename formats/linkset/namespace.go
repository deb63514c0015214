package linkset

// Namespace is an object's values in one namespace. It goes by name, so it means the same
// on every host, with or without the plug-in that understands it.
type Namespace struct {
	Name string
	// Data is a map of values, encoded by package property.
	Data string
}
