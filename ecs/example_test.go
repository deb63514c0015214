package ecs_test

import (
	"fmt"

	"github.com/heartland-sim/heartland/ecs"
)

func Example() {
	w := ecs.NewWorld()
	height := ecs.Register[float32](w, "height")
	speed := ecs.Register[float32](w, "speed")
	landed := ecs.RegisterTag(w, "landed")

	batch := w.CreateBatch(3, height, speed)
	copy(height.In(batch), []float32{1, 5, 9})
	copy(speed.In(batch), []float32{-2, -2, -2})

	falling := ecs.NewQuery2(ecs.Write(height), ecs.Read(speed), ecs.Without(landed))
	changes := ecs.NewBuffer(w)
	for falling.Count() > 0 {
		falling.Each(func(entities []ecs.Entity, heights, speeds []float32) {
			for i := range heights {
				if heights[i] += speeds[i]; heights[i] <= 0 {
					landed.QueueAdd(changes, entities[i])
				}
			}
		})
		if err := changes.Apply(); err != nil {
			panic(err)
		}
		fmt.Print(falling.Count(), " ")
	}
	// Output: 2 2 1 1 0
}
