// Package web is the console: the files in static, which the binary carries and serves as they are.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed static
var static embed.FS

// policy allows nothing inline and nothing from elsewhere. With Trusted Types, the browser also
// refuses to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// mediaTypes does not come from package mime, whose answers depend on the machine.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

type file struct {
	content []byte
	tag     string
}

// files is by the path of their URLs.
var files = sync.OnceValue(func() map[string]file {
	all := map[string]file{}
	_ = fs.WalkDir(static, "static", func(name string, _ fs.DirEntry, _ error) error { // memory does not fail
		if content, err := static.ReadFile(name); err == nil && mediaTypes[path.Ext(name)] != "" {
			all[strings.TrimPrefix(name, "static")] = file{content, fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))}
		}
		return nil
	})
	return all
})

// Serve answers a request for one of the console's files.
func Serve(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	found, exists := files()[name]
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead { // also for the host's other pages, such as /healthz
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "only the routes under /api/v1 take this method", http.StatusMethodNotAllowed)
		return
	} else if !exists {
		http.NotFound(w, r)
		return
	}
	header.Set("Content-Type", mediaTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	// A browser asks each time, so that it never mixes the modules of two versions.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", found.tag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(found.content))
}
