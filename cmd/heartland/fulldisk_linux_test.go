package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of the host's files makes its writes fail as on a full disk.
func TestFullDiskLosesNothingAndSavingResumes(t *testing.T) {
	data := ledgerFolder(t)
	h := startHost(t, "--data", data)
	var original unix.Rlimit
	check(t, unix.Prlimit(h.Process.Pid, unix.RLIMIT_FSIZE, nil, &original))
	check(t, unix.Prlimit(h.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: original.Max}, nil))
	put := func(key int) int {
		return h.request("PUT", fmt.Sprint("/regions/East/data/notes/", key), jsonObject{"value": strings.Repeat("x", 100_000)}, nil)
	}
	failed := 0
	for ; put(failed) == http.StatusNoContent; failed++ {
		if failed > 100 {
			t.Fatal("the limit has no effect")
		}
	}
	if ready, _ := h.get(t, "/readyz"); failed == 0 || ready != http.StatusServiceUnavailable || put(failed+1) != http.StatusServiceUnavailable {
		t.Fatalf("after %d writes, /readyz answers %d", failed, ready)
	}
	if status := h.request("GET", "/regions/East/data/notes/0", nil, nil); status != http.StatusOK {
		t.Errorf("a read answers %d", status)
	}

	check(t, unix.Prlimit(h.Process.Pid, unix.RLIMIT_FSIZE, &original, nil))
	for ready := 0; ready != http.StatusOK; {
		ready, _ = h.get(t, "/readyz")
	}
	if status := put(failed + 2); status != http.StatusNoContent {
		t.Errorf("with room again, a write answers %d", status)
	}
	h.stop(os.Kill)

	h = startHost(t, "--data", data)
	for key := range failed + 3 {
		// The write that met the failure was kept and saved later; the one after it was refused.
		if status := h.request("GET", fmt.Sprint("/regions/East/data/notes/", key), nil, nil); (status == http.StatusOK) == (key == failed+1) {
			t.Errorf("key %d of %d answers %d", key, failed, status)
		}
	}
}
