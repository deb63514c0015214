package benchmarks

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/heartland-sim/heartland/ecs"
)

func churn(s *suite) ([]result, error) {
	count := s.scaled(100_000)
	w := ecs.NewWorld()
	position, velocity := ecs.Register[point](w, "position"), ecs.Register[point](w, "velocity")
	entities := slices.Clone(w.CreateBatch(count, position).Entities())
	var want float64
	for i, e := range entities {
		position.Set(e, point{x: float32(i % 1000)})
		want += float64(i % 1000)
	}
	shuffled := slices.Clone(entities)
	rand.New(rand.NewPCG(1, 1)).Shuffle(count, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	moving := ecs.NewFilter(w, ecs.With(velocity))

	correct := true
	toggle := timed(1, func() {
		for _, e := range entities {
			velocity.Add(e, point{1, 2, 3})
		}
		correct = correct && moving.Count() == count
		for _, e := range entities {
			velocity.Remove(e)
		}
		correct = correct && moving.Count() == 0
	})
	create := func() time.Duration {
		start := time.Now()
		batch := w.CreateBatch(count, position, velocity)
		positions, velocities := position.In(batch), velocity.In(batch)
		for i := range positions {
			positions[i], velocities[i] = point{1, 2, 3}, point{4, 5, 6}
		}
		taken := time.Since(start)
		correct = correct && moving.Count() == count
		w.DestroyAll(moving)
		return taken
	}
	lookUp := timed(1, func() {
		total := sumAt(position, shuffled)
		correct = correct && total == want
	})

	var results []result
	for i, contender := range []func() time.Duration{toggle, create, lookUp} {
		name := []string{"add and remove", "create in a batch", "look up at random"}[i]
		results = append(results, result{Case: name, Value: s.race(41, contender)[0] / float64(count), Unit: "ns"})
	}
	if !correct {
		return nil, errors.New("the store lost or mixed up entities")
	}
	return results, nil
}

func sumAt(position *ecs.Component[point], entities []ecs.Entity) (total float64) {
	for _, e := range entities {
		total += float64(position.Get(e).x)
	}
	return total
}
