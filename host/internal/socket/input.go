package socket

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/coder/websocket"
	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/time/rate"

	"github.com/heartland-sim/heartland/host/internal/link"
	"github.com/heartland-sim/heartland/region"
)

// The limits on what a client sends.
const (
	// maxFrameBytes has room for the longest line with every byte escaped.
	maxFrameBytes = 32 << 10
	// Frames a second, on average, and in a burst.
	maxRate, maxBurst = 200, 400
	// maxBacklog is how many inputs may wait for the sessions.
	maxBacklog = 256
)

// request is a text frame from a client: input for the sessions, or else a change of camera.
type request struct {
	input *link.Input
	// camera is nil to put it away.
	camera *cameraRequest
}

type cameraRequest struct {
	Region string
	Eye    mgl32.Vec3
	Radius float32
}

func decodeStrictly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
		return fmt.Errorf("%s cannot be a JSON %.40s", strings.TrimSpace("its value "+wrong.Field), wrong.Value)
	}
	return err
}

var errNoRequest = errors.New("a frame must be a JSON object with one key: line, token, steer or camera")

func parseRequest(text []byte) (r request, err error) {
	var keys map[string]json.RawMessage
	if json.Unmarshal(text, &keys) != nil || len(keys) != 1 {
		return r, errNoRequest
	}
	in := new(link.Input)
	for key, value := range keys {
		switch key {
		case "line":
			err = decodeStrictly(value, &in.Line)
			if in.Line = strings.TrimRight(in.Line, "\r\n"); len(in.Line) > link.MaxLineBytes {
				*in = link.Input{TooLong: true}
			} else if strings.ContainsAny(in.Line, "\r\n") {
				err = errors.New("it holds a line break")
			}
		case "token":
			if err = decodeStrictly(value, &in.Token); err == nil && in.Token == "" {
				err = errors.New("it is empty")
			}
		case "steer":
			in.Steer = new(region.Intent)
			err = decodeStrictly(value, in.Steer)
		case "camera":
			in, err = nil, decodeStrictly(value, &r.camera)
		default:
			return r, errNoRequest
		}
		if err != nil {
			return request{}, fmt.Errorf("%s: %w", key, err)
		}
	}
	r.input = in
	return r, nil
}

// read never waits for the sessions, so that pongs are always seen.
func (c *connection) read() {
	c.ws.SetReadLimit(-1) // the limit below has a clearer reason
	limiter := rate.NewLimiter(maxRate, maxBurst)
	var text bytes.Buffer
	for c.life.Err() == nil {
		kind, frame, err := c.ws.Reader(context.Background())
		if text.Reset(); err == nil {
			_, err = text.ReadFrom(io.LimitReader(frame, maxFrameBytes+1))
		}
		switch {
		case err != nil:
			c.Close("")
		case text.Len() > maxFrameBytes:
			c.drop("size", websocket.StatusMessageTooBig, fmt.Sprintf("a frame may have at most %d bytes", maxFrameBytes))
		case kind != websocket.MessageText:
			c.drop("protocol", websocket.StatusUnsupportedData, "only the host sends binary frames")
		case !limiter.Allow():
			c.drop("rate", websocket.StatusPolicyViolation, fmt.Sprintf("the limit is %d frames a second", maxRate))
		default:
			if r, err := parseRequest(text.Bytes()); err != nil {
				c.drop("protocol", websocket.StatusInvalidFramePayloadData, err.Error())
			} else if !c.accept(r) {
				c.drop("backlog", websocket.StatusPolicyViolation, fmt.Sprintf("more than %d inputs were waiting: wait for each prompt", maxBacklog))
			}
		}
	}
}

func (c *connection) accept(r request) (hadRoom bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch last := len(c.inputs) - 1; {
	case r.input == nil:
		c.camera = r.camera
		if c.redirected.raise(); last < 0 { // any other input shows as much
			c.inputs = append(c.inputs, link.Input{Active: true})
			c.readable.raise()
		}
	case r.input.Steer != nil && last >= 0 && c.inputs[last].Steer != nil:
		was, now := c.inputs[last].Steer, r.input.Steer
		if now.Jump = now.Jump || was.Jump; now.Gait == "" {
			now.Gait = was.Gait
		}
		c.inputs[last].Steer = now
	case len(c.inputs) >= maxBacklog:
		return false
	default:
		c.inputs = append(c.inputs, *r.input)
		c.readable.raise()
	}
	return true
}

// Read gives what came before the client closed, and nothing after the host has.
func (c *connection) Read(ctx context.Context) (link.Input, error) {
	for {
		c.mutex.Lock()
		closed := c.life.Err() != nil
		if len(c.inputs) > 0 && c.reason == "" {
			in := c.inputs[0]
			c.inputs = slices.Delete(c.inputs, 0, 1)
			c.mutex.Unlock()
			return in, nil
		}
		c.mutex.Unlock()
		if closed {
			return link.Input{}, net.ErrClosed
		}
		select {
		case <-c.readable:
		case <-c.life.Done():
		case <-ctx.Done():
			return link.Input{}, ctx.Err()
		}
	}
}
