package telnet

import (
	"strings"

	"github.com/heartland-sim/heartland/host/internal/link"
)

// screen is what a peer is taken to be showing.
type screen struct {
	backlog []byte
	// prompt awaits its answer, and prompts counts all so far.
	prompt       *link.Prompt
	prompts      int
	onPromptLine bool
}

func (c *connection) Write(output link.Output) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case output.Message != nil:
		c.freshLine()
		c.writeLines(output.Message.Text)
	case output.Prompt != nil:
		c.freshLine()
		c.hideInput(output.Prompt.Secret)
		c.prompt, c.prompts = new(*output.Prompt), c.prompts+1
		c.redraw()
	}
}

// redraw shows the prompt unless the cursor is still after it. After messages it waits for the
// writing goroutine, so that a burst of them has one prompt.
func (c *connection) redraw() {
	if c.prompt != nil && !c.onPromptLine {
		c.onPromptLine = true
		if c.writeText(c.prompt.Text); c.spoke {
			c.send(iac, cmdGoAhead)
		}
	}
}

// answered notes that a line has been taken. The peer's own echo has ended the prompt's line,
// unless the answer was hidden or came before the prompt.
func (c *connection) answered(prompts int) {
	if prompts == c.prompts && (!c.offering || !c.echoAgreed) {
		c.onPromptLine = false
	}
	c.prompt = nil
	c.freshLine()
}

func (c *connection) freshLine() {
	if c.onPromptLine {
		c.onPromptLine = false
		c.writeText("\n")
	}
}

func (c *connection) writeLines(text string) {
	c.writeText(wrap(strings.TrimSuffix(text, "\n"), c.info.Width) + "\n")
}

var escaper = strings.NewReplacer("\n", "\r\n", "\r", "\r\x00", "\xff", "\xff\xff")

func (c *connection) writeText(text string) { c.send([]byte(escaper.Replace(text))...) }
