package benchmarks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/oar"
)

const processRounds = 5

// processes times whole programs and keeps the first failure.
type processes struct {
	*session
	err error
}

func (p *processes) time(program string, arguments ...string) (taken time.Duration, output []byte) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(p.ctx, program, arguments...)
	command.Stderr = &stderr
	if program != "gzip" { // whose output goes to the null device
		command.Stdout = &stdout
	}
	start := time.Now()
	if err := command.Run(); err != nil {
		p.fail(fmt.Errorf("%s: %w: %s", program, err, bytes.TrimSpace(stderr.Bytes())))
	}
	return time.Since(start), stdout.Bytes()
}

func (p *processes) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// gunzip is the yardstick of the archive scenes.
func (p *processes) gunzip(archive string) func() time.Duration {
	return func() time.Duration {
		taken, _ := p.time("gzip", "-dc", "--", archive)
		return taken
	}
}

// oneTick runs this program for a tick, and checks how many parts it had.
func (p *processes) oneTick(parts int, arguments ...string) time.Duration {
	self, err := os.Executable()
	if err != nil {
		p.fail(err)
	}
	taken, output := p.time(self, append([]string{"run", "--ticks", "1", "--json", "--workers", fmt.Sprint(p.workers)}, arguments...)...)
	var summary struct{ Ticks, Parts int }
	if err := json.Unmarshal(output, &summary); err != nil || summary.Ticks != 1 || summary.Parts != parts {
		p.fail(fmt.Errorf("the run reports %+v, and the archive has %d parts", summary, parts))
	}
	return taken
}

func load(s *session) ([]result, error) {
	archive, parts, err := s.bigArchive()
	if err != nil {
		return nil, err
	}
	p := &processes{session: s}
	times := s.race(processRounds, func() time.Duration { return p.oneTick(parts, "--ephemeral", "--", archive) }, p.gunzip(archive))
	return []result{{Case: fmt.Sprintf("process, %d prims", parts), Value: times[0] / 1e6, Baseline: times[1] / 1e6, Unit: "ms"}}, p.err
}

// bigArchive returns the archive that was asked for, or else generates one.
func (s *session) bigArchive() (path string, parts int, err error) {
	if s.archive == "" {
		if s.archive, err = s.scratch("big.oar"); err == nil {
			err = writeArchive(s.archive, s.scaled(100_000))
		}
		return s.archive, s.scaled(100_000), err
	}
	_, err = oar.Read(s.ctx, s.archive, oar.Handler{Linkset: func(_ *oar.Region, l *linkset.Linkset) error {
		parts += len(l.Parts)
		return nil
	}})
	return s.archive, parts, err
}
