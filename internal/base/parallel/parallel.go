// Package parallel spreads work over the processors.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Workers is how many jobs run at once. The bound is for those that each hold a file open.
func Workers() int { return min(runtime.GOMAXPROCS(0), 64) }

// Each calls do for every item. It begins no more after an error or the end of ctx, and returns the first of those.
func Each[T any](ctx context.Context, items []T, do func(T) error) error {
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(Workers())
	for _, item := range items {
		if stopped.Err() != nil {
			break
		}
		group.Go(func() error { return do(item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// All is Each for work that keeps its own failures, and is too short to interrupt.
func All[T any](items []T, do func(T)) {
	_ = Each(context.Background(), items, func(item T) error { // Nothing can fail.
		do(item)
		return nil
	})
}
