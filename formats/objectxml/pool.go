package objectxml

// stringPool lets equal strings share memory. It forgets everything when full, which bounds it.
type stringPool struct {
	known map[string]string
	bytes int
}

func (p *stringPool) get(text []byte) string {
	const mostStrings, mostBytes = 1 << 14, 4 << 20
	if len(text) == 0 {
		return ""
	}
	if s, ok := p.known[string(text)]; ok {
		return s
	}
	if p.known == nil || len(p.known) == mostStrings || p.bytes > mostBytes {
		p.known, p.bytes = map[string]string{}, 0
	}
	s := string(text)
	p.known[s] = s
	p.bytes += len(s)
	return s
}
