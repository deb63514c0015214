// Package bots loads a host with clients that walk about, and reports how it served them.
package bots

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// joining is how many bots log in at once.
const joining = 32

// Config describes a run.
type Config struct {
	Host, Token string
	// Region may be empty.
	Region   string
	Count    int
	Duration time.Duration
	Seed     uint64
	// OnJoined is told how many got in, as the measured time starts. It may be nil.
	OnJoined func(count int)
}

// Report covers the time after all had joined. Rates and objects are means over the bots that stayed.
type Report struct {
	Bots        int     `json:"bots"`
	Joined      int     `json:"joined"`
	Dropped     int     `json:"dropped"`
	JoinSeconds float64 `json:"join_seconds"`
	Seconds     float64 `json:"seconds"`
	// Hz is the region's setting, and TickRate the beats a second that its frames showed.
	Hz       float64 `json:"hz"`
	TickRate float64 `json:"tick_rate"`
	// FirstViewMS is from dialling until the view had loaded, and SteerMS from a turn until it was seen.
	FirstViewMS      Spread    `json:"first_view_ms"`
	SteerMS          Spread    `json:"steer_ms"`
	Objects          float64   `json:"objects"`
	FramesPerSecond  float64   `json:"frames_per_second"`
	UpdatesPerSecond float64   `json:"updates_per_second"`
	BytesPerSecond   float64   `json:"bytes_per_second"`
	Failures         []Failure `json:"failures"`
}

// Failure is why some bots were refused or dropped.
type Failure struct {
	Cause string `json:"cause"`
	Bots  int    `json:"bots"`
}

// Spread summarises times, in milliseconds.
type Spread struct {
	Count int     `json:"count"`
	P50   float64 `json:"p50"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

func (s Spread) String() string {
	if s.Count == 0 {
		return "not measured"
	}
	return fmt.Sprintf("p50 %.0f ms, p99 %.0f ms, max %.0f ms", s.P50, s.P99, s.Max)
}

func spreadOf(times []time.Duration) Spread {
	if len(times) == 0 {
		return Spread{}
	}
	slices.Sort(times)
	at := func(percent int) float64 { return 1000 * times[(len(times)*percent+99)/100-1].Seconds() }
	return Spread{len(times), at(50), at(99), at(100)}
}

// Run fails if the first bot cannot join, or the context ends while they are joining. Ending it
// later cuts the run short.
func Run(ctx context.Context, config Config) (Report, error) {
	all, began := make([]bot, config.Count), time.Now()
	for i := range all {
		all[i].random = rand.New(rand.NewPCG(config.Seed, uint64(i)))
	}
	if err := all[0].join(ctx, config); err != nil {
		return Report{}, err
	}
	walk, halt := context.WithCancel(ctx)
	defer halt()
	var joiners, walkers sync.WaitGroup
	turns := make(chan struct{}, joining)
	for i := range all {
		b := &all[i]
		turns <- struct{}{}
		joiners.Go(func() {
			defer func() { <-turns }()
			if i > 0 {
				b.err = b.join(ctx, config)
			}
			if b.err == nil {
				walkers.Go(func() { b.walk(walk) })
			}
		})
	}
	joiners.Wait()
	interrupted := ctx.Err()
	joined := slices.DeleteFunc(pointers(all), func(b *bot) bool { return b.err != nil })
	report := Report{Bots: len(all), Joined: len(joined), JoinSeconds: time.Since(began).Seconds(), Failures: []Failure{}}
	if config.OnJoined != nil && ctx.Err() == nil {
		config.OnJoined(len(joined))
	}
	start := time.Now()
	for _, b := range joined {
		b.first = b.sample()
	}
	timer := time.AfterFunc(config.Duration, halt)
	defer timer.Stop()
	walkers.Wait()
	report.Seconds = time.Since(start).Seconds()
	report.measure(joined, start)
	report.countFailures(all)
	for _, b := range joined {
		walkers.Go(b.Close)
	}
	walkers.Wait()
	return report, interrupted
}

func pointers(all []bot) []*bot {
	each := make([]*bot, len(all))
	for i := range all {
		each[i] = &all[i]
	}
	return each
}

func (r *Report) measure(joined []*bot, start time.Time) {
	var views, turns []time.Duration
	var ticks, seconds float64
	for _, b := range joined {
		views = append(views, b.firstView)
		for _, turn := range b.turns {
			if turn.sent.After(start) {
				turns = append(turns, turn.took)
			}
		}
		if b.err = b.Err(); b.err != nil {
			r.Dropped++
			continue
		}
		first, last := b.first, b.sample()
		if first.region == last.region {
			r.Hz, ticks, seconds = last.hz, ticks+float64(last.tick-first.tick), seconds+last.received.Sub(first.received).Seconds()
		}
		r.Objects += float64(last.objects)
		r.FramesPerSecond += float64(last.Frames-first.Frames) / r.Seconds
		r.UpdatesPerSecond += float64(last.Updates-first.Updates) / r.Seconds
		r.BytesPerSecond += float64(last.Bytes-first.Bytes) / r.Seconds
	}
	for _, total := range []*float64{&r.Objects, &r.FramesPerSecond, &r.UpdatesPerSecond, &r.BytesPerSecond} {
		*total /= float64(max(r.Joined-r.Dropped, 1))
	}
	if r.FirstViewMS, r.SteerMS = spreadOf(views), spreadOf(turns); seconds > 0 {
		r.TickRate = ticks / seconds
	}
}

func (r *Report) countFailures(all []bot) {
	const mostListed = 10
	causes := map[string]int{}
	for i := range all {
		if err := all[i].err; err != nil {
			causes[err.Error()]++
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		r.Failures = append(r.Failures, Failure{cause, causes[cause]})
	}
	slices.SortStableFunc(r.Failures, func(a, b Failure) int { return b.Bots - a.Bots })
	r.Failures = r.Failures[:min(len(r.Failures), mostListed)]
}
