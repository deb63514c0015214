package oar

import "context"

func read(ctx context.Context, name string, src source, h Handler) (*Manifest, error) {
	l, err := findLayout(ctx, src)
	if err != nil {
		return nil, err
	}
	return l.manifest, nil
}
