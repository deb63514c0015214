package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/heartland-sim/heartland/host/internal/cli"
)

func TestSigningInAndOut(t *testing.T) {
	h := startHost(t, cli.Extensions{}, "--bots", "0")
	h.call("POST", "/regions/Demo/pause", nil, nil)
	p := openPage(t, h.url+"/#token="+h.token)
	p.waitText("header", "admin")
	if address := evaluate[string](p, "location.href"); strings.Contains(address, h.token) {
		t.Errorf("the token is still in %s", address)
	}
	p.visit("/nowhere")
	p.waitText("main", "There is no such page")
	p.do(chromedp.Reload())
	p.waitText("nav", "Tick budget")
	p.screenshot("shell")

	p.press("Sign out")
	p.expected = []string{"status of 401"}
	p.fill("[name=name]", "ada")
	p.fill("[name=password]", "correct horse\r")
	p.waitText("[role=alert]", "password")
	p.screenshot("sign-in")
	p.press("Register")
	p.visit("/ticks")
	p.fill("[name=password]", "correct horse\r")
	p.waitText("header", "builder")
	if views := strings.Fields(p.text("nav")); strings.Join(views, " ") != "Play" {
		t.Errorf("a builder is offered %v", views)
	}
	p.waitText("main", "for admins")

	p.press("Sign out")
	p.fill("[name=name]", "ada")
	var logins struct{ Tokens []any }
	if h.call("GET", "/users/ada/tokens", nil, &logins); len(logins.Tokens) != 0 {
		t.Errorf("signing out left %v", logins.Tokens)
	}
	p.visit("/ticks")
	p.fill("[name=password]", "correct horse\r")
	p.waitText("header", "ada")

	h.call("DELETE", "/users/ada", nil, nil)
	p.do(chromedp.Reload())
	p.waitText("[role=alert]", "no longer valid")
	p.press("Token")
	p.fill("[name=token]", " "+h.token+"\r")
	p.waitText("h1", "Tick budget")
}
