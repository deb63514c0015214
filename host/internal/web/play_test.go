package web_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const commandLine = "[name=line]"

// hold keeps a key down until something has happened.
func (p *page) hold(code, what string, done func() bool) {
	p.t.Helper()
	key := func(event input.DispatchKeyEventType) {
		_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: event, Code: code})
		check(p.t, err)
	}
	key("keyDown")
	p.until(what, done)
	key("keyUp")
}

// command types a line, and waits for the log or the prompt to say something.
func (p *page) command(line, answer string) {
	p.t.Helper()
	p.fill(commandLine, line+"\r")
	p.waitText(".play-terminal", answer)
}

func TestPlaying(t *testing.T) {
	const password = "correct horse"
	h := startMeadow(t)
	h.call("POST", "/regions", object{"name": "Moor"}, nil)
	var login struct{ Token string }
	h.call("POST", "/users", object{"name": "ada", "role": "builder", "password": password}, nil)
	h.call("POST", "/users/ada/tokens", nil, &login)
	p := openPage(t, h.url+"/#token="+login.Token)
	p.wait(`document.querySelector("nav a")`)
	p.waitText(".world-status", "Workroom")
	p.waitDrawn(1)
	p.waitText(".world-tags .own", "ada")

	p.press("Go to Meadow")
	p.waitText(".world-status", "Meadow")
	p.command("teleport Meadow at 100,100,22", "@Meadow")
	p.waitText(".world-status", "Meadow · 100, 100")
	var user struct {
		ID      string
		Players []struct{ ID string }
	}
	h.call("GET", "/users/ada", nil, &user)
	avatar := user.Players[0].ID
	h.rez(object{"label": scriptTag, "type": "mob", "position": []int{103, 115, 22}})
	p.waitText(".world-tags span", scriptTag)
	p.command("say "+scriptTag, "You say: "+scriptTag)
	if scripts := evaluate[int](p, `document.querySelectorAll("main script").length`); scripts != 0 {
		t.Errorf("text became %d elements", scripts)
	}

	p.do(chromedp.KeyEvent(kb.Escape))
	p.hold("KeyW", "the avatar walks north", func() bool { return h.position(avatar)[1] > 102 })
	if at := h.position(avatar); math.Abs(at[0]-100) > 0.1 {
		t.Errorf("walking north led to %v", at)
	}
	p.screenshot("play")

	// A wall of her own fills the picture.
	h.rez(object{"label": "Wall", "owner": user.ID, "position": []int{100, 112, 30}, "scale": []int{30, 1, 20}})
	x, y := p.centre(".world canvas")
	p.until("her wall is inspected", func() bool {
		p.drag(x+100, y-100, x+100, y-100)
		return p.text(".world-inspector:not([hidden]) h2") == "Wall"
	})
	p.fill(`[name="world.label"]`, "Fence\r")
	p.waitText(".world-inspector h2", "Fence")
	p.screenshot("play-inspector")
	p.press("✕")

	p.press("Fly")
	p.waitText(".world-tools [aria-pressed=true]", "Fly")
	p.hold("Space", "the avatar rises", func() bool { return h.position(avatar)[2] > 26 })

	p.command("password", "Old password")
	p.wait(fmt.Sprintf(`document.querySelector(%q).type === "password"`, commandLine))
	p.command(password, "New password")
	p.do(chromedp.KeyEvent("\r"))
	p.wait(fmt.Sprintf(`document.querySelector(%q).type === "text"`, commandLine))
	p.do(chromedp.KeyEvent(kb.ArrowUp + kb.ArrowUp))
	if recalled := evaluate[string](p, fmt.Sprintf(`document.querySelector(%q).value`, commandLine)); recalled != "say "+scriptTag || strings.Contains(p.text("main"), password) {
		t.Errorf("two lines back is %q, and the page says:\n%s", recalled, p.text("main"))
	}

	p.command("players new Bea", "Bea@")
	p.waitText(".world-tags .own", "Bea")
	evaluate[bool](p, `(e => (e.value = "ada", e.dispatchEvent(new Event("change"))))(document.querySelector("[aria-label=Player]"))`)
	p.waitText(".world-tags .own", "ada")
	p.waitText(".world-status", "Meadow")

	evaluate[bool](p, `(e => (e.value = "Moor", e.dispatchEvent(new Event("change"))))(document.querySelector("[aria-label=Region]"))`)
	p.waitText(".world-status", "Moor")
	p.screenshot("play-moor")
}
