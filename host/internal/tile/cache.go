package tile

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"
)

// A tile is kept for minAge, or for restFactor times as long as it took to draw.
const (
	minAge     = 30 * time.Second
	restFactor = 100
)

// Cache bounds what tiles cost, however many consoles ask: one is drawn at a time, and each seldom.
type Cache struct {
	drawing chan struct{}
	mutex   sync.Mutex
	tiles   map[uuid.UUID]cached
}

type cached struct {
	picture []byte
	until   time.Time
}

// NewCache returns an empty one.
func NewCache() *Cache {
	return &Cache{drawing: make(chan struct{}, 1), tiles: map[uuid.UUID]cached{}}
}

// Get returns a region's tile, which it draws if need be.
func (c *Cache) Get(ctx context.Context, region uuid.UUID, draw func() ([]byte, error)) ([]byte, error) {
	if picture, _ := c.find(region); picture != nil {
		return picture, nil
	}
	select {
	case c.drawing <- struct{}{}:
		defer func() { <-c.drawing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	picture, tiles := c.find(region)
	if picture != nil {
		return picture, nil
	}
	began := time.Now()
	picture, err := draw()
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// After a Clear meanwhile, this is no longer the cache's map.
	tiles[region] = cached{picture, time.Now().Add(max(minAge, restFactor*time.Since(began)))}
	return picture, nil
}

func (c *Cache) find(region uuid.UUID) ([]byte, map[uuid.UUID]cached) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	maps.DeleteFunc(c.tiles, func(_ uuid.UUID, t cached) bool { return !now.Before(t.until) })
	return c.tiles[region].picture, c.tiles
}

// Clear forgets every tile, and the one that is being drawn.
func (c *Cache) Clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.tiles = map[uuid.UUID]cached{}
}
