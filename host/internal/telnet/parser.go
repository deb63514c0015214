package telnet

import (
	"strings"
	"unicode/utf8"

	"github.com/heartland-sim/heartland/host/internal/link"
)

// The commands of RFC 854, and the end of file of RFC 1184.
const (
	cmdEOF            = 236
	cmdEnd            = 240
	cmdInterrupt      = 244
	cmdEraseCharacter = 247
	cmdEraseLine      = 248
	cmdGoAhead        = 249
	cmdBegin          = 250
	will              = 251
	wont              = 252
	do                = 253
	dont              = 254
	iac               = 255
)

const (
	controlD = 0x04
	controlU = 0x15
	rubout   = 0x7f

	maxSubnegotiation = 512
)

// listener hears what a parser finds.
type listener interface {
	onLine(link.Input)
	onOption(verb, option byte)
	onSubnegotiation(data []byte)
	onEnd(reason string)
}

type parserState uint8

const (
	inText parserState = iota
	inCommand
	inOption
	inSubnegotiation
	inSubnegotiationCommand
)

// parser takes a peer's bytes one at a time, so it does not matter how packets divide them.
type parser struct {
	listener
	state            parserState
	verb             byte
	afterCR, tooLong bool
	line, data       []byte
}

func (p *parser) feed(b byte) {
	switch state := p.state; {
	case state == inText && b == iac:
		p.state = inCommand
	case state == inText:
		p.text(b)
	case state == inCommand:
		p.command(b)
	case state == inOption:
		p.state = inText
		p.onOption(p.verb, b)
	case state == inSubnegotiation && b == iac:
		p.state = inSubnegotiationCommand
	case state == inSubnegotiationCommand && b == cmdEnd:
		p.state = inText
		p.onSubnegotiation(p.data)
	case len(p.data) == maxSubnegotiation:
		p.onEnd("Your client sent a telnet subnegotiation that is too long.")
	default:
		// Some clients do not double a 255 in a window size.
		if state == inSubnegotiationCommand && b != iac && len(p.data) < maxSubnegotiation-1 {
			p.data = append(p.data, iac)
		}
		p.state, p.data = inSubnegotiation, append(p.data, b)
	}
}

func (p *parser) command(b byte) {
	switch p.state = inText; b {
	case will, wont, do, dont:
		p.state, p.verb = inOption, b
	case cmdBegin:
		p.state, p.data = inSubnegotiation, p.data[:0]
	case iac:
		p.text(iac)
	case cmdEraseCharacter:
		p.text(rubout)
	case cmdEraseLine, cmdInterrupt:
		p.text(controlU)
	case cmdEOF:
		p.text(controlD)
	}
}

func (p *parser) text(b byte) {
	afterCR := p.afterCR
	switch p.afterCR = b == '\r'; {
	case b == 0:
	case b == '\r' || b == '\n':
		if b == '\r' || !afterCR {
			p.endLine()
		}
	case b == '\b' || b == rubout:
		_, size := utf8.DecodeLastRune(p.line)
		p.line = p.line[:len(p.line)-size]
	case b == controlU:
		p.line, p.tooLong = p.line[:0], false
	case b == controlD:
		if len(p.line) == 0 {
			p.onEnd("")
		}
	case len(p.line) == link.MaxLineBytes:
		p.tooLong = true
	default:
		p.line = append(p.line, b)
	}
}

func (p *parser) endLine() {
	input := link.Input{TooLong: p.tooLong}
	if !p.tooLong {
		input.Line = strings.TrimPrefix(string(p.line), "\uFEFF")
	}
	p.line, p.tooLong = p.line[:0], false
	p.onLine(input)
}
