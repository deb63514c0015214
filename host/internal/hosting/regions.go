package hosting

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/region"
	"github.com/heartland-sim/heartland/region/store"
)

// The limits of a host.
const (
	// MaxLoaded counts regions and loaded instances.
	MaxLoaded = 1024
	// MaxNameBytes is the length of the longest name of a region.
	MaxNameBytes = 128
)

// RegionInfo describes a region or an instance.
type RegionInfo struct {
	Name string    `json:"name"`
	ID   uuid.UUID `json:"id"`
	Size [2]int    `json:"size"`
	// Cell places a region's south-west corner, in cells of 256 m.
	Cell       [2]int `json:"cell"`
	Instance   bool   `json:"instance"`
	Persistent bool   `json:"persistent"`
	Loaded     bool   `json:"loaded"`
}

func (h *Host) info(e entry) RegionInfo {
	r := e.record
	return RegionInfo{r.Name, r.ID, [2]int{r.SizeX, r.SizeY}, [2]int{r.CellX, r.CellY}, r.Instance, h.folder != nil && !r.Temporary, e.running != nil}
}

// Regions lists the regions and instances, oldest first.
func (h *Host) Regions() []RegionInfo {
	all := []RegionInfo{}
	for _, e := range h.snapshot() {
		all = append(all, h.info(e))
	}
	return all
}

// Loaded returns the regions and loaded instances, oldest first.
func (h *Host) Loaded() (all []*region.Region) {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	for _, e := range h.entries {
		if e.running != nil {
			all = append(all, e.running.Region)
		}
	}
	return all
}

// find goes by name, in any letter case, or by id. It returns a copy too, which may be read at leisure.
func (h *Host) find(name string) (*entry, entry, error) {
	id, isID := asID(name)
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	for _, e := range h.entries {
		if isID && e.record.ID == id || !isID && strings.EqualFold(e.record.Name, name) {
			return e, *e, nil
		}
	}
	return nil, entry{}, failure(region.ErrNotFound, "there is no region %.200q", name)
}

func asID(name string) (id uuid.UUID, isID bool) {
	id, err := uuid.Parse(name)
	return id, err == nil && strings.EqualFold(id.String(), name)
}

// Info describes one region or instance.
func (h *Host) Info(name string) (RegionInfo, error) {
	_, found, err := h.find(name)
	return h.info(found), err
}

// Region returns a region or an instance, which it loads if need be.
func (h *Host) Region(ctx context.Context, name string) (*region.Region, error) {
	r, err := h.reach(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.Region, nil
}

func (h *Host) reach(ctx context.Context, name string) (r *running, err error) {
	if _, found, err := h.find(name); err != nil || found.running != nil {
		return found.running, err
	}
	err = h.inTurn(ctx, func() (err error) {
		r, err = h.load(name)
		return err
	})
	return r, err
}

// runningByID is nil unless the region is here and loaded.
func (h *Host) runningByID(id uuid.UUID) *running {
	_, found, _ := h.find(id.String())
	return found.running
}

// load needs the turn, like all that follows.
func (h *Host) load(name string) (*running, error) {
	e, found, err := h.find(name)
	if err != nil || found.running != nil {
		return found.running, err
	}
	if err := h.checkRoom(1); err != nil {
		return nil, err
	}
	found.record.Unloaded = false
	if found.running, err = h.launch(found.record, h.folder.OpenRegion); err != nil {
		return nil, failure(region.ErrStore, "%v", err)
	}
	h.moving.Lock() // the record's write forgets who lives there
	defer h.moving.Unlock()
	if err := h.keep(func(f *store.Folder) error { return f.Put([]store.RegionRecord{found.record}) }); err != nil {
		return nil, errors.Join(err, h.shut(found.running))
	}
	h.publish(e, found)
	return found.running, nil
}

// publish shows that an instance has loaded, and lets it beat.
func (h *Host) publish(e *entry, loaded entry) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if *e = loaded; h.begun {
		e.running.begin()
	}
}

func (h *Host) checkRoom(more int) error {
	if len(h.Loaded())+more > MaxLoaded {
		return failure(region.ErrConflict, "a host has at most %d regions and instances loaded", MaxLoaded)
	}
	return nil
}

// Unload saves an instance and frees its memory. One that is not persistent is deleted.
// Players who are not persistent are sent to their restore points first.
func (h *Host) Unload(ctx context.Context, name string) error {
	return h.inTurn(ctx, func() error {
		e, found, err := h.find(name)
		switch {
		case err != nil || found.running == nil:
			return err
		case !found.record.Instance:
			return failure(region.ErrConflict, "%q is a region, and only instances can be unloaded", name)
		case !h.info(found).Persistent:
			return h.delete(ctx, e)
		case len(found.running.Accessors()) > 0:
			return failure(region.ErrConflict, "an accessor holds an object of %q", name)
		}
		unseal, err := h.seal(ctx, found.running)
		defer unseal()
		if err != nil {
			return err
		}
		if err := h.evacuate(ctx, found.running, func(player region.Object) bool { return !player.Persistent() }); err != nil {
			return err
		}
		// So that a failing disk is found while the instance is still in memory.
		if err := found.running.Commit(ctx, func(*region.Scene) error { return nil }); err != nil {
			return err
		}
		return h.unload(e)
	})
}

func (h *Host) unload(e *entry) error {
	h.moving.Lock()
	defer h.moving.Unlock()
	was := *e
	h.mutex.Lock()
	e.running, e.record.Unloaded = nil, true
	h.mutex.Unlock()
	err := h.shut(was.running)
	unlisted := h.keep(func(f *store.Folder) error { return f.PutUnloaded(was.record, was.running.IDs()) })
	if unlisted == nil {
		return err
	}
	// Nothing says where its objects are, so it must not stay unloaded.
	var failed error
	if was.running, failed = h.launch(was.record, h.folder.OpenRegion); failed == nil {
		h.publish(e, was)
	}
	return errors.Join(err, unlisted, failed)
}

// Delete removes a region or an instance and its content. Players are sent to their restore
// points first; with nowhere to send one, nothing is deleted.
func (h *Host) Delete(ctx context.Context, name string) error {
	return h.inTurn(ctx, func() error {
		e, _, err := h.find(name)
		if err != nil {
			return err
		}
		return h.delete(ctx, e)
	})
}

func (h *Host) delete(ctx context.Context, e *entry) error {
	r, err := h.load(e.record.Name)
	if err != nil {
		return err
	}
	everyone := func(region.Object) bool { return true }
	unseal, err := h.seal(ctx, r)
	defer unseal()
	if err == nil {
		err = h.evacuate(ctx, r, everyone)
	}
	if err == nil {
		err = h.bidFarewell(ctx, r)
	}
	if err != nil {
		return err
	}
	if err := h.keep(func(f *store.Folder) error { return f.DeleteRegion(e.record, r.IDs()) }); err != nil {
		return err
	}
	h.mutex.Lock()
	h.entries = slices.DeleteFunc(h.entries, func(other *entry) bool { return other == e })
	h.mutex.Unlock()
	// Now that no request can find it, for any player that one made since the last look.
	if err := h.evacuate(context.WithoutCancel(ctx), r, everyone); err != nil {
		h.logger.Warn("a player made during a deletion could not be sent back", "region", e.record.Name, "error", err)
	}
	// It is gone; what is left is to tell its objects.
	_ = insist(r.Do, func(s *region.Scene) error {
		for o := range s.Objects(0) {
			_ = o.ForceDelete() // its parent may have taken it along
		}
		h.announceLater(s.Notices())
		return nil
	})
	h.discard(e)
	h.tidyDirectory()
	return nil
}

// discard shuts a region that has no record, and removes its files.
func (h *Host) discard(e *entry) {
	if e.running != nil {
		_ = h.shut(e.running) // nothing in it is wanted
	}
	remove := h.blobs.Release
	if h.folder != nil {
		remove = h.folder.RemoveFiles
	}
	if err := remove(e.record.ID); err != nil {
		h.logger.Warn("a region's files stay until the next start", "region", e.record.Name, "error", err)
	}
}

func checkRegionName(name string) error {
	if name == "" || name != cleanName(name) {
		return property.Errorf("name", "must be from 1 to %d bytes of UTF-8, with no control characters or outer spaces, and neither a UUID nor only dots and slashes", MaxNameBytes)
	}
	return nil
}

// cleanName makes a name of an archive's text, or returns "".
func cleanName(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(text, "_"))
	text = strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), MaxNameBytes)], ""))
	// The one would be taken for another region's id, and the other cannot stand in a URL's path.
	if _, isID := asID(text); isID || strings.Trim(text, "./") == "" {
		return ""
	}
	return text
}
