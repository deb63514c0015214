package web_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/formats/linkset"
	"github.com/heartland-sim/heartland/formats/stream"
)

// TestTheMirrorOfTheStream gives the console frames from the host's encoder, at times of its own choosing.
func TestTheMirrorOfTheStream(t *testing.T) {
	p := startMeadow(t).open("/nowhere")
	evaluate[bool](p, `Promise.all([import("/world/scene.js"), import("/world/shapes.js")]).then(([{ Scene }, { Shapes }]) => {
		const scene = new Scene(new Shapes(), () => {});
		window.feed = (frame, now) => scene.apply(Uint8Array.from(atob(frame), (c) => c.charCodeAt(0)).buffer, now);
		window.shown = (now) => {
			scene.advance(now, { sees: () => true });
			return [...scene.things.values()].map((t) => [t.title, t.region.about.name, ...t.position.map((n) => n.toFixed(1))].join(" ")).join();
		};
		return true;
	})`)
	feed := func(now float64, header stream.Header, records ...stream.Record) {
		frame := header.Append(nil)
		for _, record := range records {
			frame = record.Append(frame)
		}
		evaluate[bool](p, fmt.Sprintf(`(feed(%q, %v), true)`, base64.StdEncoding.EncodeToString(frame), now))
	}
	want := func(now float64, things string) {
		t.Helper()
		if got := evaluate[string](p, fmt.Sprintf(`shown(%v)`, now)); got != things {
			t.Errorf("at %v s it shows %q, not %q", now, got, things)
		}
	}
	region := func(name string, cellX int32) stream.Record {
		return stream.Record{Kind: stream.KindRegion, Body: (&stream.Region{Name: name, Size: [2]int32{256, 256}, Cell: [2]int32{cellX, 1000}, Hz: 10}).Append(nil)}
	}
	motion := func(tick uint32, x, speed float32) stream.Record {
		m := stream.Motion{Tick: tick, Position: mgl32.Vec3{x, 5, 20}, Rotation: mgl32.QuatIdent(), Velocity: mgl32.Vec3{speed}}
		return stream.Record{Kind: stream.KindMotion, Handle: 300, Body: m.Append(nil)}
	}
	look := stream.Look{ID: uuid.New(), Label: "Käfer", Materials: []string{"wood"}}
	enter := stream.Record{Kind: stream.KindEnter, Handle: 300, Body: look.Append(nil, []linkset.Part{linkset.Sphere(1)})}
	west, east := uuid.New(), uuid.New()

	// The motion is a second old, from before the beats' count wrapped.
	feed(0, stream.Header{Flags: stream.Reset, Region: west, Tick: 5}, region("West", 1000), stream.Record{Kind: 99, Body: []byte{1}}, enter, motion(1<<32-5, 250, 2))
	want(0.5, "Käfer West 253.0 5.0 20.0")
	feed(1, stream.Header{Region: west, Tick: 15}, motion(15, 255, 0))
	want(1, "Käfer West 254.0 5.0 20.0") // a correction does not jump
	want(2, "Käfer West 255.0 5.0 20.0")

	feed(2, stream.Header{Flags: stream.Reset | stream.Paused, Region: east}, region("East", 1001), enter, motion(0, -1, 4))
	want(3, "Käfer West 255.0 5.0 20.0")
	feed(3, stream.Header{Region: west, Tick: 35}, stream.Record{Kind: stream.KindLeave, Handle: 300})
	want(4, "Käfer East 255.0 5.0 20.0")
	feed(4, stream.Header{Region: east})
	want(5, "Käfer East 259.0 5.0 20.0")
	want(60, "Käfer East 261.0 5.0 20.0") // with no frames, it coasts and stops
	feed(60, stream.Header{Flags: stream.Ended, Region: east})
	want(60, "")
}
