package scan

import "iter"

// longestRun bounds the batches or states that share a transaction, and so what an interruption undoes.
const longestRun = 16

// runFrom yields a piece of work, and then those that are ready as each is finished.
// It never waits for input, so neither does a transaction around it. If the caller stops early, no piece is lost.
func runFrom[T any](first T, rest <-chan T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n, next, open := 1, first, true; open && yield(next) && n < longestRun; n++ {
			select {
			case next, open = <-rest:
			default:
				return
			}
		}
	}
}
