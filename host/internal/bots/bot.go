package bots

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/client"
)

const (
	joinTimeout = 30 * time.Second
	// A bot turns after one to three strides.
	stride = time.Second
	// lostTurn is how long it waits to see a turn.
	lostTurn = 5 * time.Second
)

type bot struct {
	*client.Client
	random    *rand.Rand
	err       error
	firstView time.Duration
	first     sample
	turns     []turn
}

type turn struct {
	sent time.Time
	took time.Duration
}

// sample is a bot's counts at one moment.
type sample struct {
	client.Traffic
	region   uuid.UUID
	hz       float64
	tick     uint32
	received time.Time
	objects  int
}

func (b *bot) sample() sample {
	s := sample{Traffic: b.Traffic()}
	b.View(func(w *client.World) {
		if _, r := b.self(w); r != nil {
			s.region, s.hz, s.tick, s.received, s.objects = r.ID, float64(r.Hz), r.Tick, r.Received, r.Len()
		}
	})
	return s
}

func (b *bot) self(w *client.World) (*client.Object, *client.Region) {
	return w.Find(b.State().Current)
}

func (b *bot) join(ctx context.Context, config Config) (err error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	start := time.Now()
	if b.Client, err = client.Dial(ctx, config.Host, client.Options{}); err != nil {
		return err
	}
	if _, err = b.Login(ctx, config.Token); err == nil {
		_, err = b.Command(ctx, strings.TrimSpace("guest "+config.Region))
	}
	if err == nil {
		err = b.Await(ctx, func(w *client.World) bool { _, r := b.self(w); return r != nil && r.Loaded })
	}
	if b.firstView = time.Since(start); err != nil {
		b.Close()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it had no whole view after %v", joinTimeout)
	}
	return err
}

// walk heads for one random spot after another, until the context or the connection ends.
func (b *bot) walk(ctx context.Context) {
	for pause := time.Duration(0); ; pause = stride + time.Duration(b.random.Int64N(int64(2*stride))) {
		select {
		case <-ctx.Done():
			return
		case <-b.Done():
			return
		case <-time.After(pause):
			b.turn(ctx)
		}
	}
}

func (b *bot) turn(ctx context.Context) {
	var course mgl32.Vec2
	b.View(func(w *client.World) {
		if me, r := b.self(w); me != nil {
			at, _ := r.Pose(me, time.Now())
			course = mgl32.Vec2{b.random.Float32() * float32(r.Size[0]), b.random.Float32() * float32(r.Size[1])}.Sub(at.Vec2())
		}
	})
	if course.Len() < 1 {
		return
	}
	course, sent := course.Normalize(), time.Now()
	// A write that the end of the run cut short would look like a dropped connection.
	writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), lostTurn)
	defer cancel()
	if b.Steer(writing, client.Steer{Direction: course}) != nil {
		return
	}
	waiting, stop := context.WithTimeout(ctx, lostTurn)
	defer stop()
	err := b.Await(waiting, func(w *client.World) bool {
		me, _ := b.self(w)
		return me != nil && me.Motion.Rotation.Rotate(mgl32.Vec3{1, 0, 0}).Vec2().Dot(course) > 0.9999
	})
	if err == nil || ctx.Err() == nil {
		b.turns = append(b.turns, turn{sent, time.Since(sent)})
	}
}
