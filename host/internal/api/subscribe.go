package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
)

// The limits of subscriptions.
const (
	maxStreams = 64
	// A subscriber that falls this many updates behind is dropped, so that it never slows a beat.
	maxBacklog = 8 * maxPage
	keepAlive  = 15 * time.Second
)

// subscription carries updates from any number of regions to one client.
type subscription struct {
	updates chan region.Update
	end     context.CancelCauseFunc
}

// subscribe sends server-sent events: each object's current values, then its changes.
func subscribe(c *call) (any, error) {
	ids, err := c.ids("id")
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 || len(ids) > maxPage {
		return nil, property.Errorf("id", "wants from 1 to %d ids", maxPage)
	}
	select {
	case c.server.streams <- struct{}{}:
		defer func() { <-c.server.streams }()
	default:
		return nil, refuse(http.StatusTooManyRequests, "the limit is %d subscriptions at once", maxStreams)
	}
	byRegion := map[*region.Region][]uuid.UUID{}
	for _, id := range ids {
		r, err := c.host.Locate(c.Context(), id)
		if err != nil {
			return nil, err
		}
		byRegion[r] = append(byRegion[r], id)
	}
	ctx, end := context.WithCancelCause(c.Context())
	defer end(nil)
	s := subscription{make(chan region.Update, maxBacklog), end}
	for r, ids := range byRegion {
		if err := s.watch(ctx, r, ids, c.list("namespace")); err != nil {
			return nil, err
		}
	}
	c.answered = true
	return nil, s.stream(ctx, c.writer)
}

// watch lasts until the context ends.
func (s subscription) watch(ctx context.Context, r *region.Region, ids []uuid.UUID, namespaces []string) error {
	var cancel func()
	err := r.Do(ctx, func(scene *region.Scene) (err error) {
		objects := make([]region.Object, len(ids))
		for i, id := range ids {
			if objects[i], err = scene.Find(id); err != nil {
				return err
			}
		}
		for _, name := range namespaces {
			if !scene.KnowsNamespace(name) {
				return property.Errorf("namespace", "there is no namespace %.80q", name)
			}
		}
		cancel = scene.Watch(objects, namespaces, func(update region.Update) {
			select {
			case s.updates <- update:
			default:
				s.end(errors.New("the subscriber fell too far behind: subscribe again"))
			}
		})
		return nil
	})
	if err != nil {
		return err
	}
	go func() {
		select {
		case <-r.Closed():
			s.end(fmt.Errorf("the region %q was unloaded or deleted", r.Name()))
		case <-ctx.Done():
			for errors.Is(r.Submit(func(*region.Scene) { cancel() }), region.ErrQueueFull) {
				time.Sleep(r.Period())
			}
		}
	}()
	return nil
}

func (s subscription) stream(ctx context.Context, w http.ResponseWriter) (err error) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	control, idle := http.NewResponseController(w), time.NewTicker(keepAlive)
	defer idle.Stop()
	event := func(name string, data any) string {
		text, _ := json.Marshal(data) // property values always encode
		return fmt.Sprintf("event: %s\ndata: %s\n\n", name, text)
	}
	for ended := false; err == nil && !ended; {
		var text string
		select {
		case update := <-s.updates:
			text = event("update", update)
		case <-idle.C:
			text = ":\n\n"
		case <-ctx.Done():
			text, ended = event("end", ErrorBody{Error: context.Cause(ctx).Error()}), true
		}
		limitWrite(w)
		if _, err = io.WriteString(w, text); err == nil && len(s.updates) == 0 {
			err = control.Flush()
		}
	}
	return err
}
