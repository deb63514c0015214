package api

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/heartland-sim/heartland/formats/property"
	"github.com/heartland-sim/heartland/host/internal/recordings"
	"github.com/heartland-sim/heartland/region"
)

// Recording is what the routes of this file use.
type Recording struct {
	Recordings *recordings.Library
}

// How long a recording lasts, in seconds of simulated time.
const defaultRecording, maxRecording = 30, 86400

func recordingRoutes() map[string]handler {
	return map[string]handler{
		"POST /regions/{name}/recordings": withRecordings(startRecording),
		"GET /recordings":                 withRecordings(listRecordings),
		"GET /recordings/{id}":            withRecordings(func(c *call) (any, error) { return c.Recordings.Get(c.PathValue("id")) }),
		"DELETE /recordings/{id}":         withRecordings(func(c *call) (any, error) { return nil, c.Recordings.Delete(c.Context(), c.PathValue("id")) }),
		"POST /recordings/{id}/stop":      withRecordings(func(c *call) (any, error) { return c.Recordings.Stop(c.Context(), c.PathValue("id")) }),
		"GET /recordings/{id}/file":       withRecordings(sendRecording),

		"GET /regions/{name}/heartbeat": steerHeartbeat(func(*region.Region) {}),
		"POST /regions/{name}/pause":    steerHeartbeat((*region.Region).Pause),
		"POST /regions/{name}/resume":   steerHeartbeat((*region.Region).Resume),
		"POST /regions/{name}/step":     stepRegion,
		"GET /regions/{name}/tables":    listTables,
	}
}

func withRecordings(handle handler) handler {
	return func(c *call) (any, error) {
		if c.Recordings == nil {
			return nil, refuse(http.StatusNotFound, "this host keeps no recordings")
		}
		return handle(c)
	}
}

func startRecording(c *call) (any, error) {
	var body struct {
		Ticks   *uint64
		Seconds *float64
	}
	switch err := c.decode(&body); {
	case err != nil:
		return nil, err
	case body.Ticks != nil && body.Seconds != nil:
		return nil, property.Errorf("ticks", "cannot go with seconds")
	case body.Ticks != nil && (*body.Ticks < 1 || *body.Ticks > maxRecording*region.MaxHz):
		return nil, property.Errorf("ticks", "must be from 1 to %d", maxRecording*region.MaxHz)
	case body.Seconds == nil:
		body.Seconds = new(float64(defaultRecording))
	case !(*body.Seconds > 0 && *body.Seconds <= maxRecording):
		return nil, property.Errorf("seconds", "must be more than 0 and at most %d", maxRecording)
	}
	c.status = http.StatusAccepted
	return c.inScene(0, func(s *region.Scene) (any, error) {
		if body.Ticks == nil {
			body.Ticks = new(recordings.Ticks(s.Region(), time.Duration(*body.Seconds*float64(time.Second))))
		}
		return c.Recordings.Start(s, *body.Ticks)
	})
}

// listRecordings is not paged, since the cap keeps them few.
func listRecordings(c *call) (any, error) {
	all, err := c.Recordings.List()
	return object{"recordings": all, "cap_bytes": c.Recordings.Cap()}, err
}

func sendRecording(c *call) (_ any, err error) {
	file, size, err := c.Recordings.File(c.PathValue("id"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return nil, c.sendAttachment(c.PathValue("id")+recordings.Extension, file, size)
}

func (c *call) sendAttachment(name string, content io.Reader, size int64) error {
	header := c.writer.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	header.Set("Content-Disposition", "attachment; filename="+name)
	c.answered = true
	_, err := io.Copy(c.writer, steady{content, http.NewResponseController(c.writer).SetWriteDeadline})
	return err
}

// HeartbeatView says whether a region is beating, and which beat was its last.
type HeartbeatView struct {
	Paused bool   `json:"paused"`
	Tick   uint64 `json:"tick"`
}

func steerHeartbeat(steer func(*region.Region)) handler {
	return func(c *call) (any, error) {
		return c.inScene(0, func(s *region.Scene) (any, error) {
			steer(s.Region())
			return HeartbeatView{s.Region().Paused(), s.Tick()}, nil
		})
	}
}

func stepRegion(c *call) (any, error) {
	r, err := c.host.Region(c.Context(), c.PathValue("name"))
	if err != nil {
		return nil, err
	}
	tick, err := r.StepPaused(c.Context())
	return HeartbeatView{true, tick}, err
}

func listTables(c *call) (any, error) {
	return c.inScene(0, func(s *region.Scene) (any, error) {
		tables, rows, bytes := append([]region.TableStats{}, s.TableStats()...), 0, 0
		for _, table := range tables {
			rows, bytes = rows+table.Rows, bytes+table.Bytes
		}
		return object{"tick": s.Tick(), "tables": tables, "rows": rows, "bytes": bytes}, nil
	})
}
