package scan

import (
	"slices"
	"testing"
)

func TestARunTakesWhatIsReadyAndLosesNothing(t *testing.T) {
	queue := make(chan int, 2*longestRun)
	for n := range longestRun + 3 {
		queue <- n
	}
	if got := slices.Collect(runFrom(<-queue, queue)); len(got) != longestRun {
		t.Errorf("a full queue gave %v", got)
	}
	for range runFrom(<-queue, queue) {
		break
	}
	if got, want := slices.Collect(runFrom(<-queue, queue)), []int{longestRun + 1, longestRun + 2}; !slices.Equal(got, want) {
		t.Errorf("after a run that stopped early came %v, want %v", got, want)
	}
	close(queue)
	if got := slices.Collect(runFrom(7, queue)); !slices.Equal(got, []int{7}) {
		t.Errorf("a closed queue gave %v", got)
	}
}
