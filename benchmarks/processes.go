package benchmarks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const processRounds = 5

// processes times whole programs and keeps the first failure.
type processes struct {
	*suite
	err error
	// last is the process that ended last.
	last *os.ProcessState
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
	p.last = command.ProcessState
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

// self runs this program.
func (p *processes) self(arguments ...string) (taken time.Duration, output []byte) {
	self, err := os.Executable()
	p.fail(err)
	return p.time(self, append(arguments, "--json")...)
}

// oneTick runs this program for a tick, and checks how many parts it had.
func (p *processes) oneTick(parts int, arguments ...string) time.Duration {
	taken, output := p.self(append([]string{"run", "--ticks", "1", "--workers", fmt.Sprint(p.workers)}, arguments...)...)
	var summary struct{ Ticks, Parts int }
	if err := json.Unmarshal(output, &summary); err != nil || summary.Ticks != 1 || summary.Parts != parts {
		p.fail(fmt.Errorf("the run reports %+v, and the archive has %d parts", summary, parts))
	}
	return taken
}

// fresh returns a path in the suite's folder at which there is nothing.
func (p *processes) fresh(name string) string {
	path, err := p.scratch(name)
	if p.fail(err); err == nil {
		p.fail(os.RemoveAll(path))
	}
	return path
}

func (p *processes) size(path string) float64 {
	info, err := os.Stat(path)
	if p.fail(err); err != nil {
		return 0
	}
	return float64(info.Size())
}
