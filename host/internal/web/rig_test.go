package web_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/heartland-sim/heartland/host/internal/cli"
)

// patience ends a wait for something that will never happen.
const patience = 90 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// require skips a test on a developer's machine, but not in CI, where a skip would go unnoticed.
func require(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	check(t, err)
}

// shared is the path of a file in the folder "shared" beside the repository.
func shared(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs("../../../../shared/" + name)
	check(t, err)
	_, err = os.Stat(path)
	require(t, err)
	return path
}

func eventually(done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

// journal is text that one goroutine writes while another reads.
type journal struct {
	mutex sync.Mutex
	text  []byte
}

func (j *journal) Write(more []byte) (int, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.text = append(j.text, more...)
	return len(more), nil
}

func (j *journal) String() string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return string(j.text)
}

// liveHost is `heartland run`, in this process.
type liveHost struct {
	t          *testing.T
	url, token string
	// stop returns when it has ended. The end of the test calls it too.
	stop func()
}

// startHost runs the demo, unless the arguments name an archive. They may set another --data or --listen.
func startHost(t *testing.T, extensions cli.Extensions, arguments ...string) *liveHost {
	t.Helper()
	arguments = append([]string{"run", "--listen", "127.0.0.1:0", "--data", t.TempDir()}, arguments...)
	ctx, cancel := context.WithCancel(context.Background())
	log, ended := new(journal), make(chan struct{})
	go func() {
		defer close(ended)
		if status := cli.Execute(ctx, extensions, arguments, io.Discard, log); status != 0 {
			t.Errorf("the host ended with status %d:\n%s", status, log)
		}
	}()
	h := &liveHost{t: t, stop: func() { cancel(); <-ended }}
	t.Cleanup(h.stop)
	if !eventually(func() bool { return t.Failed() || strings.Contains(log.String(), "msg=running") }) || t.Failed() {
		t.Fatalf("the host did not start:\n%s", log)
	}
	h.url = regexp.MustCompile(`http://127.0.0.1:\d+`).FindString(log.String())
	_, h.token, _ = strings.Cut(regexp.MustCompile(`#token=\w+`).FindString(log.String()), "=")
	return h
}

// call uses the API as the admin. Neither body nor result need be given.
func (h *liveHost) call(method, path string, body, result any) {
	h.t.Helper()
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(h.t.Context(), method, h.url+"/api/v1"+path, bytes.NewReader(text))
	check(h.t, err)
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := http.DefaultClient.Do(request)
	check(h.t, err)
	defer func() { check(h.t, response.Body.Close()) }()
	text, err = io.ReadAll(response.Body)
	check(h.t, err)
	if response.StatusCode >= http.StatusBadRequest {
		h.t.Fatalf("%s %s: %s %s", method, path, response.Status, text)
	} else if result != nil {
		check(h.t, json.Unmarshal(text, result))
	}
}

// page is a browser's one tab. Any error in its console fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
	// expected has parts of the console errors that the test causes on purpose.
	expected  []string
	errors    journal
	downloads string
}

func findBrowser(t *testing.T) (path string) {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser is slow")
	}
	for _, name := range []string{os.Getenv("HEARTLAND_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require(t, fmt.Errorf("install Chromium, or name it in HEARTLAND_BROWSER: %w", exec.ErrNotFound))
	return ""
}

// open follows the host's link as its admin, and goes to a route such as "/world?at=10,20".
func (h *liveHost) open(route string) *page {
	h.t.Helper()
	p := openPage(h.t, h.url+"/#/nowhere") // and not by way of the World view, which is slow without a GPU
	p.wait(`document.querySelector("form")`)
	evaluate[any](p, fmt.Sprintf(`addEventListener("hashchange", () => location.hash = %q, {once: true}); location.hash = "token=%s"`, route, h.token))
	p.wait(`document.querySelector("nav a")`)
	return p
}

// pixelRatio is low unless the pictures are for people, since Chromium draws them in software.
func pixelRatio() float64 {
	if os.Getenv("HEARTLAND_SCREENSHOTS") != "" || os.Getenv("HEARTLAND_FIRST_VIEW") != "" {
		return 1
	}
	return 0.5
}

func openPage(t *testing.T, url string) *page {
	t.Helper()
	downloads := t.TempDir()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findBrowser(t)),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p, messages, read := &page{t: t, ctx: ctx}, chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err != nil {
				return
			} else if message.Type == chromedp.ConsoleError || message.IsException() {
				fmt.Fprintf(&p.errors, "%s:%d: %q\n", message.URL, message.Line+1, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		<-read
		for line := range strings.Lines(p.errors.String()) {
			if !slices.ContainsFunc(p.expected, func(part string) bool { return strings.Contains(line, part) }) {
				t.Errorf("console error at %s", line)
			}
		}
	})
	p.downloads = downloads
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	check(t, err)
	p.do(chromedp.EmulateViewport(1366, 768, chromedp.EmulateScale(pixelRatio())), chromedp.Navigate(url))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	check(p.t, chromedp.Do(ctx, steps...))
}

// evaluate gives the value of some JavaScript, or of its promise.
func evaluate[T any](p *page, expression string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	check(p.t, err)
	return value
}

// wait returns once some JavaScript is true.
func (p *page) wait(condition string) {
	p.t.Helper()
	if !eventually(func() bool { return evaluate[bool](p, "Boolean("+condition+")") }) {
		p.screenshot("failure")
		p.t.Fatalf("this never came true: %s\nThe page says:\n%s", condition, p.text("body"))
	}
}

func (p *page) waitText(selector, text string) {
	p.t.Helper()
	p.wait(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.innerText.includes(%q))`, selector, text))
}

func (p *page) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector))
}

func (p *page) visit(route string) {
	p.t.Helper()
	evaluate[string](p, fmt.Sprintf(`location.hash = %q`, route))
}

// press clicks the button or link that has a text.
func (p *page) press(text string) {
	p.t.Helper()
	p.wait(fmt.Sprintf(`(e => e && (e.click(), true))([...document.querySelectorAll("button:enabled, a")].find(e => e.innerText.trim() === %q))`, text))
}

// fill types over what a field holds.
func (p *page) fill(selector, text string) {
	p.t.Helper()
	p.wait(fmt.Sprintf(`(e => e && (e.focus(), e.select(), true))(document.querySelector(%q))`, selector))
	p.do(chromedp.KeyEvent(text))
}

// downloaded waits for a file whose name matches a pattern, and returns its content.
func (p *page) downloaded(pattern string) string {
	p.t.Helper()
	var content []byte
	if !eventually(func() bool {
		if paths, _ := filepath.Glob(filepath.Join(p.downloads, pattern)); len(paths) > 0 {
			content, _ = os.ReadFile(paths[0])
		}
		return len(content) > 0
	}) {
		p.t.Fatalf("%s was not downloaded. The page says:\n%s", pattern, p.text("body"))
	}
	return string(content)
}

// screenshot writes NAME-light.png and NAME-dark.png, if HEARTLAND_SCREENSHOTS names a folder.
func (p *page) screenshot(name string) {
	p.t.Helper()
	folder := os.Getenv("HEARTLAND_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		check(p.t, err)
		evaluate[bool](p, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		check(p.t, err)
		check(p.t, os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), picture, 0o644))
	}
}
