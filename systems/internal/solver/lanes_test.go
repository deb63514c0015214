// From amd64.v3 on the compiler fuses multiplications, and the kernels always run.

//go:build amd64 && !amd64.v3

package solver

import "testing"

func TestKernelsGiveTheSameBitsAsPlainGo(t *testing.T) {
	if !hasLanes {
		t.Skip("no vector kernels here")
	}
	wantSameResult(t, false, false)
}
