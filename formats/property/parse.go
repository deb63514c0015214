package property

import (
	"encoding/json"
	"strings"
)

// Parse reads a value as a person types it: as JSON, as a list of numbers such as 1,2,3 or
// <1,2,3>, or else as text.
func Parse(text string) any {
	for _, form := range []string{text, "[" + strings.Trim(text, "<>") + "]"} {
		if json.Valid([]byte(form)) && (form == text || strings.Contains(text, ",")) {
			var value any
			decoder := json.NewDecoder(strings.NewReader(form))
			decoder.UseNumber()
			_ = decoder.Decode(&value) // it is valid
			if plain, err := Marshal(value); err == nil {
				return plain
			}
		}
	}
	return text
}
