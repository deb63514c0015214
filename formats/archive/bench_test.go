package archive_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/heartland-sim/heartland/formats/archive"
	"github.com/heartland-sim/heartland/formats/internal/fixture"
	"github.com/heartland-sim/heartland/formats/linkset"
)

func BenchmarkFormats(b *testing.B) {
	const prims = 20000
	path := filepath.Join(b.TempDir(), "synthetic.oar")
	fixture.Tool(b, "synthoar", path, "--prims", fmt.Sprint(prims))
	region := mustRead(b, path)
	for _, name := range []string{"a.oar", "a.hla"} {
		data := region.write(b, name, archive.WriteOptions{})
		b.Run("write"+filepath.Ext(name), func(b *testing.B) {
			for b.Loop() {
				region.write(b, name, archive.WriteOptions{})
			}
			b.ReportMetric(float64(len(data))/prims, "bytes/part")
		})
		b.Run("read"+filepath.Ext(name), func(b *testing.B) {
			h := archive.Handler{Linkset: func(*archive.Region, *linkset.Linkset) error { return nil }}
			for b.Loop() {
				_, err := archive.ReadFrom(b.Context(), name, bytes.NewReader(data), int64(len(data)), h)
				check(b, err)
			}
		})
	}
}
