package api

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// sameSite keeps other sites' pages from using a browser against the host. Such a page could post
// here, or have its own name resolve to this address, which shows in the Host header.
func (s *Server) sameSite(next http.Handler, address string, allowed []string) http.HandlerFunc {
	bound, _ := s.address.(*net.TCPAddr)
	anyHost := slices.Contains(allowed, "*") || len(allowed) == 0 && !bound.IP.IsLoopback()
	names := []string{"localhost", hostName(address)}
	for _, name := range allowed {
		names = append(names, hostName(name))
	}
	protection := http.NewCrossOriginProtection()
	return func(w http.ResponseWriter, r *http.Request) {
		name := hostName(r.Host)
		if _, notAddress := netip.ParseAddr(name); !anyHost && notAddress != nil && name != "" && !slices.Contains(names, name) {
			s.fail(w, refuse(http.StatusMisdirectedRequest, "this host does not answer to the name %.80q: add it with --allow-host", name))
		} else if protection.Check(r) != nil {
			s.fail(w, refuse(http.StatusForbidden, "a page of another site cannot write to this host"))
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func hostName(withPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: withPort}).Hostname(), "."))
}
