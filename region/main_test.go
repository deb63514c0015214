package region_test

import (
	"flag"
	"log"
	"testing"

	_ "pgregory.net/rapid" // for its flags
)

// TestMain seeds the property tests. Pass -rapid.seed and -rapid.checks to try other cases.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.steps": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
