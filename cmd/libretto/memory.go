package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// postponeFirstCollection lets the heap reach 16 MB before it is collected, which a short command never does.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// releaseMemoryWhenIdle gives the system back what a burst of work has left
// over, such as a password's hashing. The runtime alone would keep it for minutes.
func releaseMemoryWhenIdle(ctx context.Context) {
	const idleBelow = 256 << 10 // bytes allocated in a second
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var before, released uint64
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		// A collection costs by what is alive, so it waits for garbage in proportion to that.
		if allocated-before < idleBelow && allocated-released > live/4 {
			debug.FreeOSMemory()
			released = allocated
		}
		before = allocated
	}
}
