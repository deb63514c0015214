package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/heartland-sim/heartland/host/internal/terminal"
	"github.com/heartland-sim/heartland/region/profile"
)

const (
	watchWindow = 5 * time.Second
	// The terminal's other screen, which leaves what was on the first as it is.
	enterScreen, leaveScreen      = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
	toTop, clearRight, clearBelow = "\x1b[H", "\x1b[K", "\x1b[J"
)

// watchHost redraws a terminal each second. To anything else it writes one report after another.
func (p *profileCommand) watchHost(l live) error {
	p.filter.Window = cmp.Or(p.filter.Window, watchWindow)
	asJSON, _ := p.command.Flags().GetBool("json")
	out := bufio.NewWriter(p.command.OutOrStdout())
	screen, _ := p.command.OutOrStdout().(*os.File)
	redraws := !asJSON && terminal.NewScreen(p.command.OutOrStdout()).Interactive()
	if redraws {
		fmt.Fprint(screen, enterScreen)
		defer fmt.Fprint(screen, leaveScreen)
	}
	for due := time.Tick(time.Second); ; {
		var whole profileReport
		var recent tickList
		err := l.call(http.MethodGet, p.path(p.top), nil, &whole)
		if err == nil && !asJSON {
			err = l.call(http.MethodGet, p.path(0, "ticks"), nil, &recent)
		}
		switch {
		case l.ctx.Err() != nil:
			return nil //nolint:nilerr // an interrupt is how a watch ends
		case err != nil:
			return err
		case asJSON:
			line, _ := json.Marshal(whole) // it came from JSON
			fmt.Fprintln(out, terminal.JSON(string(line)))
		case redraws:
			columns, rows, _ := term.GetSize(int(screen.Fd()))
			columns, rows = cmp.Or(max(columns, 0), 80), cmp.Or(max(rows, 0), 24)
			redraw(out, watchText(&whole, recent.Ticks, columns-1), columns, rows)
		default:
			fmt.Fprintln(out, watchText(&whole, recent.Ticks, 80))
		}
		if err := out.Flush(); err != nil {
			return err
		}
		select {
		case <-l.ctx.Done():
			return nil
		case <-due:
		}
	}
}

func watchText(whole *profileReport, recent []profile.Tick, columns int) string {
	var text strings.Builder
	fmt.Fprintln(&text, sparkline(recent[max(len(recent)-columns, 0):], whole.Period))
	whole.writeSystems(&text)
	writeBlame(&text, &whole.Blame)
	writeTicks(&text, whole.Worst)
	return text.String()
}

// sparkline has a bar for each tick, which is full at the period, or ! for a slow one.
func sparkline(ticks []profile.Tick, period profile.Time) string {
	bars, line := []rune("▁▂▃▄▅▆▇█"), make([]rune, len(ticks))
	for i, t := range ticks {
		if line[i] = '!'; !t.Slow {
			line[i] = bars[min(int(t.Duration*profile.Time(len(bars))/max(period, 1)), len(bars)-1)]
		}
	}
	return string(line)
}

// redraw cuts text to the screen, since a line that wrapped would scroll it.
func redraw(out io.Writer, text string, columns, rows int) {
	lines := strings.Split(text, "\n")
	lines = lines[:min(len(lines), rows)]
	for i, line := range lines {
		used := 0
		for at, r := range line {
			if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
				used++
			}
			if used++; used >= columns {
				lines[i] = line[:at]
				break
			}
		}
	}
	fmt.Fprint(out, toTop, strings.Join(lines, clearRight+"\n"), clearBelow)
}
