package ecs_test

import (
	"flag"
	"fmt"
	"log"
	"strings"
	"testing"
)

// TestMain seeds the property tests. Pass -rapid.seed to try other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func mustPanic(t *testing.T, want string, action func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("panic = %q, want it to say %q", got, want)
		}
	}()
	action()
}
