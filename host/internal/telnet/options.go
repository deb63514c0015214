package telnet

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// The options of RFCs 857, 1091 and 1073.
const (
	optionEcho       = 1
	optionTerminal   = 24
	optionWindowSize = 31

	terminalIs, terminalSend = 0, 1
)

// patience is the wait for a first answer, and then again for the rest.
const patience = 400 * time.Millisecond

// options is what has been agreed. No refusal is ever answered, so negotiation cannot loop.
type options struct {
	// spoke says that the peer knows telnet.
	spoke bool
	// unsettled is the options that the welcome waits for.
	unsettled     []byte
	askedTerminal bool
	// Offering to echo, and then not doing so, is how a secret is hidden. offers counts those unanswered.
	offering, echoAgreed, echoRefused bool
	offers                            int
}

// negotiate returns when the peer has answered, has sent a line instead, or has been silent for a while.
func (c *connection) negotiate(ctx context.Context) {
	for wait, spoke := 0, true; wait < 2 && spoke; wait++ {
		select {
		case <-time.After(patience):
		case <-c.settled:
		case <-ctx.Done():
		}
		c.locked(func() { spoke = c.spoke })
	}
	c.locked(func() { c.hideInput(false) })
}

func (c *connection) ask() {
	c.unsettled = []byte{optionTerminal, optionWindowSize, optionEcho}
	c.send(iac, do, optionTerminal, iac, do, optionWindowSize)
	c.hideInput(true)
}

func (c *connection) hideInput(hide bool) {
	if c.offering == hide || c.echoRefused {
		return
	}
	if c.offering = hide; hide {
		c.offers++
		c.send(iac, will, optionEcho)
	} else {
		c.send(iac, wont, optionEcho)
	}
}

func (c *connection) settle(option byte) {
	if c.unsettled = slices.DeleteFunc(c.unsettled, func(o byte) bool { return o == option }); len(c.unsettled) == 0 {
		c.stopWaiting()
	}
}

func (c *connection) onOption(verb, option byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch c.spoke = true; {
	case verb == do && option == optionEcho && (c.offers > 0 || c.offering):
		c.echoAgreed, c.offers = true, max(c.offers-1, 0)
		c.settle(option)
	case verb == dont && option == optionEcho:
		// After an agreement, this only acknowledges the end of a secret.
		if !c.echoAgreed {
			c.echoRefused, c.offering, c.offers = true, false, 0
		}
		c.settle(option)
	case verb == will && option == optionTerminal:
		if !c.askedTerminal {
			c.askedTerminal = true
			c.send(iac, cmdBegin, optionTerminal, terminalSend, iac, cmdEnd)
		}
	case verb == will && option != optionWindowSize:
		c.send(iac, dont, option)
	case verb == do:
		c.send(iac, wont, option)
	case verb == wont && option != optionEcho:
		c.settle(option)
	}
}

func (c *connection) onSubnegotiation(data []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case len(data) == 5 && data[0] == optionWindowSize:
		c.info.Width, c.info.Height = int(binary.BigEndian.Uint16(data[1:])), int(binary.BigEndian.Uint16(data[3:]))
	case len(data) >= 2 && data[0] == optionTerminal && data[1] == terminalIs:
		const longestName = 40
		c.info.TerminalName, c.info.Terminal = string(data[2:min(len(data), 2+longestName)]), "ansi"
		if slices.Contains([]string{"", "dumb", "unknown", "network", "network-virtual-terminal", "vt52"}, strings.ToLower(c.info.TerminalName)) {
			c.info.Terminal = "plain"
		}
	default:
		return
	}
	c.settle(data[0])
}
