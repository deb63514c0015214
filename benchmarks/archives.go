package benchmarks

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"time"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
)

// withArchive has the archive that was asked for, or else generates one.
func withArchive(s *suite) *processes {
	p := &processes{suite: s}
	switch {
	case s.parts > 0:
	case s.archive == "":
		s.archive, s.parts = p.fresh("big.oar"), s.scaled(100_000)
		p.fail(writeArchive(s.archive, s.parts))
	default:
		_, err := oar.Read(s.ctx, s.archive, oar.Handler{Linkset: func(_ *oar.Region, l *linkset.Linkset) error {
			s.parts += len(l.Parts)
			return nil
		}})
		p.fail(err)
	}
	return p
}

// againstGunzip times a process beside gzip -dc of the archive.
func (p *processes) againstGunzip(contender func() time.Duration) result {
	if p.err != nil {
		return result{}
	}
	times := p.race(processRounds, contender, p.gunzip(p.archive))
	return result{Case: fmt.Sprintf("process, %d prims", p.parts), Value: times[0] / 1e6, Baseline: times[1] / 1e6, Unit: "ms"}
}

func (p *processes) sizeAgainstArchive(path string) result {
	return result{Case: "size", Value: p.size(path) / 1e6, Baseline: p.size(p.archive) / 1e6, Unit: "MB"}
}

func (p *processes) filledFolder() string {
	folder := p.fresh("data")
	p.oneTick(p.parts, p.archive, "--data", folder)
	return folder
}

// checkSame fails unless a file holds the archive's parts.
func (p *processes) checkSame(path string) {
	_, want := p.self("archive", "parts", p.archive)
	_, got := p.self("archive", "parts", path)
	// A region that its archive did not name has been given a name since.
	names := regexp.MustCompile(`"region": .*`)
	if !bytes.Equal(names.ReplaceAll(got, nil), names.ReplaceAll(want, nil)) {
		p.fail(fmt.Errorf("the parts of %s are not those of the archive", filepath.Base(path)))
	}
}

func load(s *suite) ([]result, error) {
	p := withArchive(s)
	timing := p.againstGunzip(func() time.Duration { return p.oneTick(s.parts, s.archive, "--ephemeral") })
	return []result{timing}, p.err
}

func importScene(s *suite) ([]result, error) {
	p, folder := withArchive(s), ""
	timing := p.againstGunzip(func() time.Duration {
		folder = p.fresh("data")
		return p.oneTick(s.parts, s.archive, "--data", folder)
	})
	if p.err == nil {
		p.oneTick(s.parts, "--data", folder)
	}
	return []result{timing}, p.err
}

func restart(s *suite) ([]result, error) {
	p := withArchive(s)
	folder := p.filledFolder()
	timing := p.againstGunzip(func() time.Duration { return p.oneTick(s.parts, "--data", folder) })
	return []result{timing}, p.err
}

func export(s *suite) ([]result, error) {
	p := withArchive(s)
	folder, out := p.fresh("data"), p.fresh("export.oar")
	p.self("import", s.archive, "--data", folder)
	timing := p.againstGunzip(func() time.Duration {
		taken, _ := p.self("export", out, "--data", folder)
		return taken
	})
	p.checkSame(out)
	results := []result{timing, p.sizeAgainstArchive(out)}
	return results, p.err
}

func native(s *suite) ([]result, error) {
	p := withArchive(s)
	out := p.fresh("native.hla")
	p.self("archive", "convert", s.archive, out)
	p.checkSame(out)
	results := []result{p.againstGunzip(func() time.Duration { return p.oneTick(s.parts, out, "--ephemeral") }), p.sizeAgainstArchive(out)}
	return results, p.err
}

// memory generates its own two archives, since they must differ in nothing but size.
func memory(s *suite) (results []result, err error) {
	p, counts := &processes{suite: s}, [...]int{s.scaled(100_000), s.scaled(300_000)}
	var peaks [2][2]float64
	for size, prims := range counts {
		archive := p.fresh("memory.oar")
		p.fail(writeArchive(archive, prims))
		forgetOwnPeak()
		for range 3 {
			for way, flags := range [][]string{{"--ephemeral"}, {"--data", p.fresh("data")}} {
				if p.oneTick(prims, append(flags, archive)...); p.err != nil {
					return nil, p.err
				}
				peaks[way][size] = max(peaks[way][size], peakResident(p.last))
			}
		}
	}
	for way, name := range []string{"ephemeral", "into a data folder"} {
		added := result{Case: "for each prim, " + name, Value: (peaks[way][1] - peaks[way][0]) / float64(counts[1]-counts[0]), Unit: "B"}
		if added.Note = fmt.Sprintf("peaks %.0f and %.0f MB", peaks[way][0]/1e6, peaks[way][1]/1e6); peaks[way][0] == 0 {
			added.Note = "this system does not report it"
		}
		results = append(results, added)
	}
	return results, nil
}
