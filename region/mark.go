package region

// Mark notes a large event, such as an import, in the profile of the beat in hand or the next.
// Any goroutine may call it. Long text is cut short.
func (r *Region) Mark(text string) { r.flight.mark(text) }
