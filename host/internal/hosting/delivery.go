package hosting

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/grid"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// The kinds of request that hosts serve for one another.
const (
	handoverKind = "handover"
	chunkKind    = "asset"
	noticeKind   = "notice"
	enquiryKind  = "accepted"
	findKind     = "find-region"
	statusKind   = "status"
)

const (
	// answerTimeout is how long another host may take, besides a second for each MiB sent.
	answerTimeout = 2 * time.Second
	// farewellSpace has what deleted regions had accepted, for as long as a sender may be down.
	farewellSpace = "farewell"
	farewellLife  = 30 * 24 * time.Hour
)

var errSealed = failure(region.ErrClosed, "the region is being made, unloaded or deleted")

// serve answers other hosts.
func (h *Host) serve() error {
	if h.node.Embedded() {
		return nil
	}
	failed := func(_ func(), err error) error { return err }
	return errors.Join(
		failed(h.node.Handle(handoverKind, h.answerParcel)),
		failed(h.node.Handle(chunkKind, h.answerChunk)),
		failed(grid.Serve(h.node, noticeKind, h.takeNotices)),
		failed(grid.Serve(h.node, findKind, func(_ context.Context, name string) (RegionInfo, error) { return h.Info(name) })),
		failed(grid.Serve(h.node, enquiryKind, func(_ context.Context, q enquiry) ([]region.Verdict, error) { return h.acceptedBefore(q), nil })),
		failed(grid.Serve(h.node, sightKind, h.answerSight)),
		failed(grid.Serve(h.node, stockKind, h.stockFor)),
		failed(grid.Serve(h.node, adoptKind, h.adopt)),
		failed(grid.Serve(h.node, copyKind, h.takeShipment)),
		failed(grid.Serve(h.node, idsKind, h.inUse)),
		failed(grid.Serve(h.node, statusKind, func(context.Context, struct{}) (hostReport, error) { return h.report(), nil })),
	)
}

func (p *parcel) refuse(format string, arguments ...any) (verdicts []region.Verdict) {
	for _, h := range p.Handovers {
		verdicts = append(verdicts, region.Verdict{Number: h.Number, Refusal: fmt.Sprintf(format, arguments...)})
	}
	return verdicts
}

// deliver takes a parcel to whichever host has its destination. An error leaves the outcome unknown.
func (h *Host) deliver(ctx context.Context, p *parcel) (verdicts []region.Verdict, err error) {
	directory, to := h.node.Directory(), p.to()
	if listed, found := directory.Region(to.Region); found {
		to.Host = listed.Host
	}
	p.Host = h.node.ID()
	if p.Assets, err = p.shelf.NeededBy(p.Delivery); err != nil && h.chatter.Allow() {
		h.logger.Warn("objects cross without their assets, which cannot be read", "error", err)
	}
	switch host := directory.Host(to.Host); {
	case to.Host == h.node.ID():
		return h.receive(ctx, p)
	case host.Gone:
		return p.refuse("host %q has left the grid", host.Name), nil
	}
	if err := h.node.CheckLease(); err != nil {
		return nil, err
	}
	payload, err := p.encode()
	for errors.Is(err, grid.ErrTooLarge) && len(p.Handovers) > 1 {
		p.Handovers, p.Left = p.Handovers[:len(p.Handovers)/2], p.Left[:len(p.Left)/2]
		payload, err = p.encode()
	}
	if errors.Is(err, grid.ErrTooLarge) { // so it has never been sent
		return p.refuse("it takes more than %d MiB", maxParcel>>20), nil
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout+time.Duration(len(payload)>>20)*time.Second)
	defer cancel()
	if payload, err = h.node.Request(ctx, to.Host, handoverKind, payload); err != nil {
		return nil, err
	}
	return verdicts, json.Unmarshal(payload, &verdicts)
}

func (h *Host) answerParcel(ctx context.Context, payload []byte) ([]byte, error) {
	p, err := decodeParcel(payload)
	if err = cmp.Or(err, h.node.CheckLease()); err != nil {
		return nil, err
	}
	verdicts, err := h.receive(ctx, p)
	if err = cmp.Or(err, h.node.CheckLease()); err != nil { // it may have been paused meanwhile
		return nil, err
	}
	return json.Marshal(verdicts)
}

// receive returns verdicts once they are on the disk.
func (h *Host) receive(ctx context.Context, p *parcel) (verdicts []region.Verdict, err error) {
	id := p.to().Region
	if accepted := h.acceptedBefore(p.enquiry()); len(accepted) > 0 {
		return accepted, nil
	}
	// In this order, since a new region is listed before it can be found.
	_, listed := h.node.Directory().Region(id)
	r, err := h.reach(ctx, id.String())
	if errors.Is(err, region.ErrNotFound) && !listed && h.life.Err() == nil {
		if accepted := h.acceptedBefore(p.enquiry()); len(accepted) > 0 { // it has been deleted since the first look
			return accepted, nil
		}
		if h.epochOf(id) > 1 {
			if accepted, err := h.acceptedAtOthers(ctx, p); err != nil || len(accepted) > 0 {
				return accepted, err
			}
		}
		return p.refuse("there is no region %s", id), nil
	} else if err != nil {
		return nil, err
	}
	if err := h.stock(ctx, r, p); err != nil {
		return nil, err
	}
	err = r.Commit(ctx, func(s *region.Scene) error {
		if r.sealed.Load() {
			return errSealed
		}
		// The next beat moves them on from the moment of the last.
		for i, left := range p.Left {
			if p.Handovers[i].Elapsed = 0; !left.IsZero() && !r.courier.beat.IsZero() {
				p.Handovers[i].Elapsed = r.courier.beat.Sub(left)
			}
		}
		verdicts = s.Admit(p.Delivery, h.config.Capacity)
		return nil
	})
	return verdicts, err
}

// farewell is the hand-overs that a deleted region had accepted, by sender.
type farewell struct {
	Region   uuid.UUID
	Deleted  time.Time
	Accepted map[uuid.UUID][]uint64
}

// enquiry asks which of a sender's hand-overs a deleted region had accepted.
type enquiry struct {
	Region, From uuid.UUID
	Numbers      []uint64
}

func (p *parcel) enquiry() enquiry {
	q := enquiry{Region: p.to().Region, From: p.From}
	for _, handover := range p.Handovers {
		q.Numbers = append(q.Numbers, handover.Number)
	}
	return q
}

func (h *Host) acceptedBefore(q enquiry) (verdicts []region.Verdict) {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	for _, f := range h.farewells[q.Region] {
		for _, number := range q.Numbers {
			if slices.Contains(f.Accepted[q.From], number) {
				verdicts = append(verdicts, region.Verdict{Number: number})
			}
		}
	}
	return verdicts
}

// acceptedAtOthers is for a region that has been drained, and so was deleted at some other host.
func (h *Host) acceptedAtOthers(ctx context.Context, p *parcel) (verdicts []region.Verdict, err error) {
	if h.node.Embedded() {
		return nil, failure(grid.ErrUnreachable, "region %s has been drained to another host of its grid", p.to().Region)
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	for _, reply := range grid.CallOthers[[]region.Verdict](ctx, h.node, enquiryKind, p.enquiry()) {
		if len(reply.Answer) > 0 {
			return reply.Answer, nil
		}
		err = errors.Join(err, reply.Err)
	}
	return nil, err
}

// bidFarewell takes over the answers of a sealed region. Without them, a sender that had missed one
// would take its object back.
func (h *Host) bidFarewell(ctx context.Context, r *running) error {
	f := farewell{Region: r.ID(), Deleted: time.Now()}
	// Committed, since a verdict must not be given before the arrival that it stands for is safe.
	if err := r.Commit(ctx, func(s *region.Scene) error { f.Accepted = s.Accepted(); return nil }); err != nil || len(f.Accepted) == 0 {
		return err
	}
	data, _ := json.Marshal(f) // it has only ids, numbers and a time
	if err := h.keepValue(farewellSpace, uuid.NewString(), string(data)); err != nil {
		return err
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.farewells[f.Region] = append(h.farewells[f.Region], f)
	return nil
}

func (h *Host) restoreFarewells() error {
	var expired []store.Value
	for _, v := range h.values {
		if v.Space != farewellSpace {
			continue
		}
		var f farewell
		if err := json.Unmarshal([]byte(v.Data), &f); err != nil {
			return fmt.Errorf("the host's stored %s %q: %w", v.Space, v.Key, err)
		} else if time.Since(f.Deleted) > farewellLife {
			expired = append(expired, store.Value{Space: v.Space, Key: v.Key})
		} else {
			h.farewells[f.Region] = append(h.farewells[f.Region], f)
		}
	}
	if len(expired) == 0 {
		return nil
	}
	return h.keep(func(f *store.Folder) error { return f.Put(nil, expired...) })
}
