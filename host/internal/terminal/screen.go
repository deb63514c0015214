package terminal

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const clearLine = "\r\x1b[K"

// Screen is standard error. On a terminal it keeps a status line under whatever is written.
type Screen struct {
	out io.Writer
	// file is nil unless out is a terminal.
	file *os.File

	mutex  sync.Mutex
	status string
}

// NewScreen wraps a writer.
func NewScreen(out io.Writer) *Screen {
	s := &Screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.file = file
	}
	return s
}

// Interactive reports whether a person is watching.
func (s *Screen) Interactive() bool { return s.file != nil }

// Write puts whole lines above the status line.
func (s *Screen) Write(lines []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.status == "" {
		return s.out.Write(lines)
	}
	_, err := io.WriteString(s.out, clearLine+string(lines)+s.status)
	return len(lines), err
}

// Status replaces the status line of a terminal with ASCII text, or removes it.
func (s *Screen) Status(line string) {
	if s.file == nil {
		return
	}
	// A line that wrapped could not be erased.
	if width, _, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.status = line
	_, _ = io.WriteString(s.out, clearLine+line) // there is nowhere to report a broken screen
}

// Progress shows a bar on a terminal, and nothing elsewhere. The bar goes when
// done reaches total or end is called.
func (s *Screen) Progress(label string) (update func(done, total int64), end func()) {
	var bar *progressbar.ProgressBar
	update = func(done, total int64) {
		if s.file == nil || total <= 0 {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(s.out),
				progressbar.OptionSetDescription(Text(label)),
				progressbar.OptionSetWidth(24), progressbar.OptionThrottle(50*time.Millisecond),
				progressbar.OptionClearOnFinish())
		}
		_ = bar.Set64(done)
	}
	return update, func() {
		if bar != nil {
			s.Status("")
		}
	}
}
